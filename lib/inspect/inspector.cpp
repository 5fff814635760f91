// The public calls of <slab5/inspect.hpp>.
#include <slab5/drivers.hpp>

#include "format/base/sort.hpp"
#include "lib/file/external_path.hpp"
#include "lib/inspect/checker.hpp"
#include "lib/object/prefetch_objects.hpp"

namespace slab5 {
namespace internal {

struct InspectedFile {
  InspectedFile(std::string_view name, const FileOptions& given)
      : path(name), options(given), budget(given.limits.memory) {
    options.mode = Mode::read_only;
  }

  /// Empty if it was not opened by one.
  std::string path;
  FileOptions options;
  Budget budget;
  std::unique_ptr<Storage> storage;
};

namespace {

Error moved_from_inspector() { return {ErrorCode::closed, "the inspector has been moved from"}; }

Result<void> prefetch_structures(Storage& storage) {
  const Address root = storage.root();
  return storage.prefetcher() != nullptr ? prefetch_objects(storage, {&root, 1}, {.chunk_indexes = true})
                                         : Result<void>();
}

/// Keeps the first name that each stretch of bytes is read under.
class FieldCollector final : public FieldObserver {
 public:
  FieldCollector(Budget& budget, Address start, std::uint64_t size)
      : start_(start), end_(start + size), seen_(budget), fields_(budget) {}

  void on_field(const char* name, Address address, Bytes bytes) override {
    if (!status_ || address < start_ || address >= end_) return;
    const Result<bool> is_new = seen_.insert(address);
    if (!is_new) status_ = is_new.error();
    if (is_new.value_or(false)) status_ = fields_.push_back({name, address, bytes.size()});
  }

  Result<std::vector<Field>> sorted() {
    SLAB5_TRY(status_);
    sort_items(fields_, [](const Field& left, const Field& right) { return left.address < right.address; });
    return std::vector<Field>(fields_.begin(), fields_.end());
  }

 private:
  Address start_;
  Address end_;
  VisitedSet seen_;
  Buffer<Field> fields_;
  Result<void> status_;
};

}  // namespace
}  // namespace internal

using internal::Storage;

std::string_view to_string(Severity severity) noexcept {
  constexpr std::array kNames{"note", "warning", "unchecked", "damage"};
  return kNames[static_cast<std::size_t>(severity)];
}

Severity CheckReport::severity() const noexcept {
  Severity worst = Severity::note;
  for (const Finding& finding : findings) worst = std::max(worst, finding.severity);
  return worst;
}

Result<Inspector> Inspector::open(std::string_view path, const FileOptions& options) {
  auto file = std::make_shared<internal::InspectedFile>(path, options);
  auto storage = Storage::open(path, file->options, file->budget, internal::Purpose::inspect);
  if (!storage) return storage.error().within(internal::shown_name(path, options));
  file->storage = *std::move(storage);
  return Inspector(std::move(file));
}

Result<Inspector> Inspector::open(std::shared_ptr<Driver> driver, const FileOptions& options) {
  auto file = std::make_shared<internal::InspectedFile>("", options);
  SLAB5_TRY_ASSIGN(file->storage,
                   Storage::open(std::move(driver), file->options, file->budget, internal::Purpose::inspect));
  return Inspector(std::move(file));
}

Result<Inspector> Inspector::open_image(std::span<const std::byte> image, const FileOptions& options) {
  return open(std::make_shared<MemoryDriver>(image), options);
}

Result<StructureMap> Inspector::map() const {
  if (file_ == nullptr) return internal::moved_from_inspector();
  SLAB5_TRY(internal::prefetch_structures(*file_->storage));
  internal::Mapper mapper(*file_->storage);
  mapper.run();
  return mapper.map();
}

Result<std::vector<Field>> Inspector::fields(Address start, std::uint64_t size) const {
  if (file_ == nullptr) return internal::moved_from_inspector();
  internal::FieldCollector collector(file_->budget, start, size);
  file_->storage->observe(&collector);
  internal::Checker(*file_->storage, false).run();
  file_->storage->observe(nullptr);
  return collector.sorted();
}

Result<void> Inspector::read(Structure kind, Address address, std::span<std::byte> target) const {
  if (file_ == nullptr) return internal::moved_from_inspector();
  return file_->storage->read(kind, address, target);
}

Result<CheckReport> Inspector::check() const {
  return run_check([](std::uint64_t /*bytes*/) {});
}

Result<CheckReport> Inspector::run_check(FunctionRef<void(std::uint64_t bytes)> progress) const {
  if (file_ == nullptr) return internal::moved_from_inspector();
  SLAB5_TRY(internal::prefetch_structures(*file_->storage));
  internal::Checker checker(*file_->storage, true);
  checker.report_progress_to(progress);
  checker.run();
  if (checker.needs_other_files() && !file_->path.empty()) {
    // If it does not open, the walk has said why.
    if (const Result<File> file = File::open(file_->path, file_->options)) checker.check_other_files(*file);
  }
  return checker.finish();
}

}  // namespace slab5
