#include "lib/storage/block_undo.hpp"

namespace slab5::internal {

Result<void> BlockUndo::save(const Block& block, std::size_t offset, std::size_t size) {
  const auto covers = [&](const Saved& saved) {
    return saved.block == block.state() && (size == 0 || (saved.offset <= offset && offset + size <= saved.end));
  };
  for (std::size_t index = std::min(saves_, recent_.size()); index-- > 0;) {
    if (covers(recent_[index])) return {};
  }
  const MutableBytes bytes = CachedBlock::of(block).bytes().subspan(offset, size);
  auto restore = [pin = block, checksum = block.extent().checksum]() mutable {
    ++pin.state()->revision;
    std::swap(checksum, pin.state()->extent.checksum);
  };
  SLAB5_TRY(log_.save(bytes, std::move(restore)));
  // The record above keeps the block alive for this one.
  if (CachedBlock::of(block).can_grow()) SLAB5_TRY(log_.save_value(block.state()->extent.size));
  recent_[saves_++ % recent_.size()] = {block.state(), offset, offset + size};
  return {};
}

Result<void> BlockUndo::for_each_removal(FunctionRef<Result<void>(const Removal&)> visit) const {
  for (std::size_t index = removals_.size(); index-- > 0;) SLAB5_TRY(visit(removals_[index]));
  return {};
}

void BlockUndo::clear() {
  log_.clear();
  if (!removals_.empty()) removals_ = Buffer<Removal>(removals_.budget());
  saves_ = 0;
}

}  // namespace slab5::internal
