// The commit on a driver whose sync is atomic, which needs no journal.
#include "format/base/checksum.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {

/// A file system that copies on write copies the rest of the file after each write that does not continue the last
/// one. So if memory allows, the changes and all that lies between them go out as one write.
Result<void> Editor::write_deferred_in_place() {
  Range hull;
  const auto include = [&](Range range) -> Result<void> {
    hull = hull_of(hull, range);
    return {};
  };
  SLAB5_TRY(for_commit_.for_each([&](const Patch& patch) { return include(patch); }));
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) { return include(range_of(block.extent)); }));
  Buffer<> image(budget_);
  const bool is_one_write = hull.size <= budget_.share(share::kDeferredPlaces) && image.resize(hull.size);
  if (is_one_write) SLAB5_TRY(device_.read(hull.start, image.span(), Locality::scattered));

  const auto put = [&](std::uint64_t address, Bytes bytes) -> Result<void> {
    if (!is_one_write) return device_.write(address, bytes);
    copy_overlap(address, bytes, hull.start, image.span());
    return {};
  };
  SLAB5_TRY(for_commit_.for_each([&](const Patch& patch) {
    return for_each_piece(patch.size, [&](std::uint64_t offset, MutableBytes piece) -> Result<void> {
      SLAB5_TRY(for_commit_.read(patch, patch.start + offset, piece));
      return put(patch.start + offset, piece);
    });
  }));
  cache_.sort(State::deferred);
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) {
    seal(block.extent.checksum, block.bytes());
    return put(block.extent.address.value, block.bytes());
  }));
  if (is_one_write) SLAB5_TRY(device_.write(hull.start, image.span()));
  return device_.flush();
}

}  // namespace slab5::internal
