#include "lib/object/source_files.hpp"

#include "lib/driver/system.hpp"
#include "lib/object/other_file.hpp"

namespace slab5::internal {
namespace {

bool has_elements_of_its_own(const Handle& source) {
  const auto is_stored = [&] {
    return Result<bool>(source.dataset().description().layout.layout != Layout::virtual_dataset);
  };
  return source.read(is_stored).value_or(false);
}

/// Another thread may close a file that a resolver has just given, before its lock is taken. Then nothing has been done
/// to it, and the resolver is asked again.
Result<void> retry_if_closed(const OpenFile& holder, FunctionRef<Result<void>()> use_source) {
  constexpr int kAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    Result<void> result = use_source();
    const bool was_closed = !result && result.error().code() == ErrorCode::closed;
    if (!was_closed || holder.options().external.resolver == nullptr || attempt == kAttempts) return result;
  }
}

}  // namespace

Result<void> SourceFiles::check_version(std::string_view name, const Driver& driver) {
  if (locator_of(file_.options()) == nullptr) return {};
  const std::uint64_t version = std::hash<std::string>()(driver.identity()) | 1U;
  const Guard lock(mutex_);
  std::uint64_t& first = versions_[std::string(name)];
  if (first == 0) first = version;
  return first == version ? Result<void>() : fail(ErrorCode::io, {"\"", name, "\" has changed on the server"});
}

Result<Dataset> SourceFiles::open(const SourceName& name) {
  if (file_.root() == nullptr) return fail(ErrorCode::damaged, {"the root is not a group"});
  if (name.file == ".") return Handles::root_of(file_.shared_from_this()).dataset(name.dataset);
  SLAB5_TRY_ASSIGN(auto file, open_other_file(file_, {ExternalUse::virtual_source, name.file, name.dataset}));
  const File root = Handles::root_of(std::move(file));
  const Handle& handle = Handles::of(root);
  SLAB5_TRY(handle.read([&] { return check_version(name.file, *handle.file->storage().driver()); }));
  return root.dataset(name.dataset);
}

Result<Dataset> SourceFiles::find_or_open(const SourceName& name) {
  // Two linked files could keep each other open, and an edit could give a name another meaning.
  const Mode mode = file_.options().mode;
  if (!kFavoursSpeed || file_.is_linked() || (mode != Mode::read_only && mode != Mode::swmr_read)) return open(name);
  {
    const Guard lock(mutex_);
    const auto found = kept_.find(name);
    if (found != kept_.end() && (found->second.file == nullptr || !found->second.file->is_closed())) {
      const Kept& kept = found->second;
      return Handles::make<Dataset>(kept.file != nullptr ? kept.file : file_.shared_from_this(), kept.object,
                                    kept.path);
    }
  }
  SLAB5_TRY_ASSIGN(Dataset source, open(name));
  const Handle& handle = Handles::of(source);
  // A source that is virtual itself has no cached chunks to keep, and its shape depends on the way that led to it.
  if (has_elements_of_its_own(handle)) keep(name, handle);
  return source;
}

void SourceFiles::keep(const SourceName& name, const Handle& source) {
  const bool is_own = source.file.get() == &file_;
  // What is replaced or dropped may close a file, which must not happen under the lock.
  Kept replaced{is_own ? nullptr : source.file, source.object, source.path};
  const Guard lock(mutex_);
  const auto [place, is_new] = kept_.try_emplace(name);
  std::swap(place->second, replaced);
  if (!is_new) return;
  Ring& ring = is_own ? own_sources_ : other_sources_;
  if (ring.places.size() <= file_.budget().share(is_own ? share::kOwnVirtualSources : share::kVirtualSources))
    return ring.places.push_back(&place->first);
  const auto dropped = kept_.find(*std::exchange(ring.places[ring.oldest], &place->first));
  ring.oldest = (ring.oldest + 1) % ring.places.size();
  std::swap(dropped->second, replaced);
  kept_.erase(dropped);
}

Result<void> SourceFiles::read_source(const SourceName& name, Freshness freshness, SourceReader use) {
  return retry_if_closed(file_, [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(const Dataset& source, find_or_open(name));
    const Handle& handle = Handles::of(source);
    // Only another process can have changed what an open source knows. A virtual one may be the very dataset that is
    // being refreshed, and the source's lock may be held shared already.
    if (freshness == Freshness::refreshed && file_.options().mode == Mode::swmr_read &&
        has_elements_of_its_own(handle)) {
      const Result<void> refreshed = source.refresh();
      if (!refreshed && refreshed.error().code() != ErrorCode::locked) return refreshed;
    }
    return handle.read([&] { return use(handle.dataset()); });
  });
}

#if SLAB5_WRITE
Result<void> SourceFiles::edit_source(const SourceName& name, FunctionRef<Result<void>(SourceDataset&)> use) {
  return retry_if_closed(file_, [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(const Dataset& source, open(name));
    return Handles::of(source).edit_dataset([&](StoredDataset& dataset) { return use(dataset); });
  });
}
#endif

Result<std::unique_ptr<Driver>> SourceFiles::open_raw(std::string_view name, Access access) {
  FileResolver* const resolver = file_.options().external.resolver.get();
  SLAB5_TRY_BIND(const std::string& path, resolver != nullptr
                                              ? resolver->find_raw_file(name, access)
                                              : file_.set().paths().resolve_raw(name, access != Access::read));
  const FileOptions& options = file_.options();
  Result<std::unique_ptr<Driver>> driver =
      locator_of(options) != nullptr ? options.driver->open(path, access) : open_system_file(path, access);
  if (!driver) return driver.error().within(shown_name(path, options));
  SLAB5_TRY(check_version(name, **driver));
  return driver;
}

std::uint64_t SourceFiles::note_raw_size(const std::string& name, std::uint64_t size) {
  const Guard lock(mutex_);
  std::uint64_t& largest = raw_sizes_[name];
  largest = std::max(largest, size);
  return largest;
}

}  // namespace slab5::internal
