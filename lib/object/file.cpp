// The calls of File.
#include <slab5/drivers.hpp>
#include <slab5/space_info.hpp>

#include "format/base/result_limit.hpp"
#include "lib/driver/system.hpp"
#include "lib/file/transaction.hpp"
#include "lib/object/open_root.hpp"
#include "lib/object/source_files.hpp"

namespace slab5 {

using namespace internal;

Result<File> internal::open_root(std::string_view name, std::string_view path, const FileOptions& options,
                                 OpenFile::StorageOpener open_storage) {
  const OtherFilesMaker make_sources = [](OpenFile& file) -> std::shared_ptr<OtherFiles> {
    return kHasLinkedFiles ? std::make_shared<SourceFiles>(file) : nullptr;
  };
  return OpenFile::open(name, path, options, open_storage, make_sources).transform(Handles::root_of);
}

Result<File> File::open(std::string_view path, const FileOptions& options) {
  const auto storage = [&](const FileOptions& kept, Budget& budget) { return Storage::open(path, kept, budget); };
  return open_root(path, path, options, storage);
}

Result<File> File::open(std::shared_ptr<Driver> driver, const FileOptions& options, std::string_view name) {
  const auto storage = [&](const FileOptions& kept, Budget& budget) { return Storage::open(driver, kept, budget); };
  return open_root(name, {}, options, storage);
}

Result<File> File::open_image(std::span<const std::byte> image, const FileOptions& options) {
  constexpr std::string_view kName = "(image)";
  if (options.mode != Mode::read_only) {
    return fail(ErrorCode::read_only, {"a borrowed image is read-only; edit one through a MemoryDriver"}).within(kName);
  }
  return open(std::make_shared<MemoryDriver>(image), options, kName);
}

Group File::root() const { return *this; }

const std::string& File::name() const& noexcept { return Handles::of(*this).file->name(); }

Result<FileInfo> File::file_info() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&]() -> Result<FileInfo> { return handle.file->storage().info(); });
}

Result<SpaceInfo> File::space_info() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&] { return handle.file->storage().space_info(); });
}

Result<void> File::read_image(std::uint64_t offset, std::span<std::byte> target) const {
  const Handle& handle = Handles::of(*this);
#if SLAB5_WRITE
  SLAB5_TRY(flush());
#endif
  return handle.read([&] { return handle.file->storage().read_image(offset, target); });
}

Result<std::shared_ptr<const Driver>> File::driver() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&]() -> Result<std::shared_ptr<const Driver>> { return handle.file->storage().driver(); });
}

Result<std::vector<std::byte>> File::user_block() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&]() -> Result<std::vector<std::byte>> {
    const std::uint64_t size = handle.file->storage().info().user_block;
    const std::uint64_t limit = largest_result(handle.file->options().limits);
    if (size > limit) return result_too_large({"the user block"}, size, limit);
    std::vector<std::byte> bytes(static_cast<std::size_t>(size));
    SLAB5_TRY(handle.file->storage().read_user_block(bytes));
    return bytes;
  });
}

Result<void> File::close() const { return Handles::of(*this).file->close(); }

#if SLAB5_WRITE

namespace {

FileOptions for_new_file(const FileOptions& given) {
  FileOptions options = given;
  options.mode = Mode::read_write;
  return options;
}

Result<void> check_mode_of_new_file(const FileOptions& options, std::string_view name) {
  if (options.mode != Mode::swmr_read && options.mode != Mode::swmr_write) return {};
  return fail(ErrorCode::invalid_argument, {"SWMR needs an existing file: create its datasets, close it and open it"})
      .within(name);
}

/// Runs `work` between two calls on the file, once that has the datasets' buffered changes.
Result<void> with_storage_alone(const Handle& handle, FunctionRef<Result<void>(Storage&)> work) {
  const FileLock lock(*handle.file, FileLock::Kind::between_calls);
  Result<void> result = lock.status();
  if (result) result = handle.file->write_back();
  if (result) result = work(handle.file->storage());
  return result ? result : result.error().within(handle.file->name());
}

}  // namespace

Result<File> File::create(std::string_view path, const FileOptions& options) {
  SLAB5_TRY(check_mode_of_new_file(options, path));
  const auto storage = [&](const FileOptions& kept, Budget& budget) { return Storage::create(path, kept, budget); };
  return open_root(path, path, for_new_file(options), storage);
}

Result<File> File::create(std::shared_ptr<Driver> driver, const FileOptions& options, std::string_view name) {
  SLAB5_TRY(check_mode_of_new_file(options, name));
  const auto storage = [&](const FileOptions& kept, Budget& budget) { return Storage::create(driver, kept, budget); };
  return open_root(name, {}, for_new_file(options), storage);
}

Result<void> File::write_user_block(std::span<const std::byte> bytes) const {
  const Handle& handle = Handles::of(*this);
  return handle.edit([&] { return handle.file->storage().write_user_block(bytes); });
}

Result<void> File::run_transaction(FunctionRef<Result<void>()> work) const {
  SLAB5_NEEDS(transactions);
  // The work may drop the handle that it was started from.
  const std::shared_ptr<OpenFile> file = Handles::of(*this).file;
  Transaction transaction(*file);
  if (const Result<void> begun = transaction.begin(); !begun) return begun.error().within(file->name());
  SLAB5_TRY(work());
  const Result<void> finished = transaction.finish();
  return finished ? finished : finished.error().within(file->name());
}

Result<void> File::flush() const { return Handles::of(*this).file->flush(); }

Result<void> File::start_swmr() const {
  SLAB5_TRY(flush());
  return with_storage_alone(Handles::of(*this), [](Storage& storage) -> Result<void> {
    if (storage.mode() == Mode::swmr_write) return fail(ErrorCode::invalid_argument, {"it is in SWMR mode already"});
    if (!storage.writable()) return fail(ErrorCode::read_only, {"the file is open for reading only"});
    return storage.start_swmr();
  });
}

Result<void> File::set_format(Format format, FormatBound bound) const {
  return with_storage_alone(Handles::of(*this), [&](Storage& storage) { return storage.set_format(format, bound); });
}

#endif

}  // namespace slab5
