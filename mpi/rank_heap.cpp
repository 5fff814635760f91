#include "mpi/rank_heap.hpp"

namespace slab5::internal {

RankHeap::RankHeap(const ValueHeap& file, Address start, Sink sink)
    : AddressSpace(file.space().budget(), file.space().limits()),
      end_(start),
      sink_(sink),
      blocks_(budget(), context_),
      heap_(*this) {
  context_.sizes = file.space().sizes();
  parameters_ = file.space().parameters();
  heap_.set_origin(file.origin());
}

Result<std::vector<std::uint64_t>> RankHeap::finish() {
  SLAB5_TRY(pass_on_open_collection());
  return std::move(sizes_);
}

Result<void> RankHeap::pass_on_open_collection() {
  const Block block = std::exchange(open_, {});
  return block ? sink_(block.address(), block.bytes()) : Result<void>();
}

Result<Block> RankHeap::load(const Extent& extent) {
  if (!open_ || open_.address() != extent.address) return unneeded();
  return open_;
}

Result<Address> RankHeap::allocate(Structure /*kind*/, std::uint64_t size) {
  sizes_.push_back(size);
  return std::exchange(end_, end_ + size);
}

Result<Block> RankHeap::place(const Extent& extent) {
  SLAB5_TRY(pass_on_open_collection());
  SLAB5_TRY_ASSIGN(open_, blocks_.make(extent));
  const MutableBytes bytes = CachedBlock::of(open_).bytes();
  std::fill(bytes.begin(), bytes.end(), std::byte{0});
  return open_;
}

Result<MutableBytes> RankHeap::modify(const Block& block, std::uint64_t offset, std::uint64_t size) {
  return CachedBlock::of(block).bytes().subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
}

Error RankHeap::unneeded() { return fail(ErrorCode::unsupported, {"a rank can only add to the global heap"}); }

}  // namespace slab5::internal
