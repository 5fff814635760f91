// Repairs what a writer's death leaves in a file.
#include <slab5/recover.hpp>

#include "lib/driver/system.hpp"
#include "lib/object/open_root.hpp"
#include "lib/object/reachable.hpp"

namespace slab5 {
namespace internal {
namespace {

/// In one transaction, so that a damaged file is left as it is.
Result<void> remove_uncommitted_values(const File& file) {
  const Handle& root = Handles::of(file);
  return root.edit([&]() -> Result<void> {
    SLAB5_TRY(for_each_reachable(*root.file, root.address(), [&](const ObjectHeader& header) -> Result<void> {
      SLAB5_TRY_ASSIGN(const Object object, file.object_at(header.address()));
      if (object.kind() != ObjectKind::dataset) return {};
      const Handle& handle = Handles::of(object);
      // Nothing else holds the dataset, so its changes in memory need no undoing.
      return handle.edit([&] { return handle.object->dataset->clear_past_extent(); });
    }));
    root.file->storage().cut_leftovers();
    return {};
  });
}

}  // namespace
}  // namespace internal

Result<Recovery> recover(std::string_view path, const FileOptions& options) {
  using namespace internal;
  // libhdf5 writes without a lock in SWMR mode, or if told to. What it has not flushed would look like leftovers.
  if (options.driver == nullptr && is_open_for_writing(path)) {
    return Error(ErrorCode::locked, "a program still has it open for writing").within(path);
  }
  FileOptions writing = options;
  writing.mode = Mode::read_write;
  const auto open_storage = [&](const FileOptions& kept, Budget& budget) {
    return Storage::open(path, kept, budget, Purpose::recover);
  };
  SLAB5_TRY_ASSIGN(const File file, open_root(path, path, writing, open_storage));
  const Recovery recovery = Handles::of(file).file->storage().recovery();
  SLAB5_TRY(file.flush());
  SLAB5_TRY(remove_uncommitted_values(file));
  SLAB5_TRY(file.close());
  return recovery;
}

}  // namespace slab5
