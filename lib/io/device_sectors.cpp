// How a Device's writes reach a driver that states a sector size: as whole, aligned sectors that leave no gap.
#include "lib/io/device.hpp"

namespace slab5::internal {

Result<void> Device::write_to_driver(std::uint64_t offset, Bytes bytes) {
  const std::size_t sector = costs_.sector_size;
  if (sector == 0 || bytes.empty()) return driver_->write(offset, bytes);
  SLAB5_TRY(grow_by_sectors(offset - offset % sector));
  while (!bytes.empty()) {
    const auto within = static_cast<std::size_t>(offset % sector);
    const bool is_whole = within == 0 && bytes.size() >= sector;
    const Bytes part = bytes.first(is_whole ? bytes.size() / sector * sector : std::min(bytes.size(), sector - within));
    SLAB5_TRY(is_whole ? driver_->write(offset, part) : rewrite_sector(offset, part));
    offset += part.size();
    bytes = bytes.subspan(part.size());
  }
  return {};
}

/// `bytes` lie within one sector. What the file lacks of it reads as zeros.
Result<void> Device::rewrite_sector(std::uint64_t offset, Bytes bytes) {
  const std::uint64_t start = offset - offset % costs_.sector_size;
  SLAB5_TRY(sector_.resize(costs_.sector_size));
  SLAB5_TRY(driver_->read(start, sector_.span()));
  copy_overlap(offset, bytes, start, sector_.span());
  return driver_->write(start, sector_.span());
}

/// Makes the file reach at least that offset. A driver that had to fill the gap itself would do so in one long call.
Result<void> Device::grow_by_sectors(std::uint64_t end) {
  SLAB5_TRY_ASSIGN(std::uint64_t size, driver_->size());
  for (; size < end; size = round_up(size + 1, costs_.sector_size)) SLAB5_TRY(rewrite_sector(size, {}));
  return {};
}

}  // namespace slab5::internal
