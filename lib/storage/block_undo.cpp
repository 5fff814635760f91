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
  SLAB5_TRY(log_.save(bytes, [pin = block, checksum = block.extent().checksum, whole = block.extent().size]() mutable {
    ++pin.state()->revision;
    std::swap(checksum, pin.state()->extent.checksum);
    if (kFavoursSpeed) std::swap(whole, pin.state()->extent.size);
  }));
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
