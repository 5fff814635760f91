// The metadata blocks that are in memory.
#include "lib/storage/block_cache.hpp"

#include <climits>

namespace slab5::internal {
namespace {

/// A very large block counts for less than it takes. Else each use of another would evict it, or write it out.
std::size_t weight_of(const CachedBlock& block) {
  return sizeof(CachedBlock) + std::min<std::size_t>(block.room(), kMiB);
}

}  // namespace

void CachedBlock::destroy() noexcept {
  Budget& owner = *budget;
  const std::size_t size = room();
  this->~CachedBlock();
  owner.deallocate(this, sizeof(CachedBlock) + size);
}

BlockCache::BlockCache(Budget& budget, const DecodeContext& context)
    : budget_(budget), context_(context), capacity_(budget.share(share::kBlockCache)), blocks_(budget) {
  budget_.add(*this);
}

BlockCache::~BlockCache() { budget_.remove(*this); }

Result<Block> BlockCache::make(const Extent& extent, std::size_t spare) {
  const bool can_grow = kFavoursSpeed && spare > 0 && checked_add(extent.size, spare) <= kMiB;
  const std::uint64_t room = can_grow ? std::bit_ceil(extent.size + spare) : extent.size;
  SLAB5_TRY_ASSIGN(void* const memory, budget_.allocate(checked_add(sizeof(CachedBlock), room)));
  auto* const block = ::new (memory) CachedBlock;
  block->extent = extent;
  block->data = block->bytes().data();
  block->context = &context_;
  block->budget = &budget_;
  if (can_grow) block->room_bits = static_cast<std::uint8_t>(std::countr_zero(room));
  return Block(block);
}

Result<Block> BlockCache::insert(Block block, State state) {
  const Guard guard(mutex_);
  SLAB5_TRY(make_room(weight_of(CachedBlock::of(block))));
  SLAB5_TRY_ASSIGN(const bool is_first, blocks_.insert(block.address(), block));
  if (!is_first) return *blocks_.find(block.address());
  link(CachedBlock::of(block), state);
  return block;
}

Result<void> BlockCache::make_room(std::size_t weight) {
  // No more goes than comes, so that the allocator can hand the same memory out again. The steps are bounded, so that
  // an insertion stays cheap though a caller pins more than the capacity.
  constexpr std::size_t kStepsForAnInsertion = 64;
  constexpr std::size_t kPartsForHeaders = 16;
  const auto trim = [&](const List& clean, std::size_t capacity) {
    if (clean.weight > capacity)
      shrink(clean, clean.weight - std::min(weight, clean.weight - capacity), kStepsForAnInsertion);
  };
  trim(list(State::clean), capacity_);
  trim(lists_[kCleanHeaders], std::min<std::size_t>(capacity_ / kPartsForHeaders, 512 * kKiB));
  growing_.store(true, std::memory_order_relaxed);
  Result<void> result = blocks_.make_room();
  if (!result) {
    shrink_by(SIZE_MAX);
    result = blocks_.make_room();
  }
  growing_.store(false, std::memory_order_relaxed);
  return result;
}

void BlockCache::remove_if(FunctionRef<bool(const CachedBlock&)> predicate) {
  const Guard guard(mutex_);
  for (const List& blocks : lists_) {
    for (CachedBlock* next = blocks.first(); next != nullptr;) {
      CachedBlock& block = *std::exchange(next, next->links.next);
      if (predicate(block)) drop(block);
    }
  }
}

void BlockCache::clear() {
  remove_if([](const CachedBlock& /*block*/) { return true; });
}

void BlockCache::link(CachedBlock& block, State state) {
  block.state = state;
  List& blocks = list_of(block);
  blocks.add(block);
  blocks.weight += weight_of(block);
}

void BlockCache::unlink(CachedBlock& block) {
  List& blocks = list_of(block);
  block.state = State::detached;
  blocks.remove(block);
  blocks.weight -= weight_of(block);
}

void BlockCache::drop(CachedBlock& block) {
  ++block.revision;
  unlink(block);
  blocks_.erase(block.extent.address);
}

void BlockCache::shrink(const List& clean, std::size_t weight, std::size_t steps) {
  // The clock algorithm: a block that was used goes round once more.
  for (steps = std::min(steps, 2 * blocks_.size()); steps > 0 && clean.weight > weight; --steps) {
    CachedBlock& block = *clean.first();
    if (block.recently_used || block.is_pinned()) {
      block.recently_used = false;
      unlink(block);
      if (kFavoursSpeed) block.is_transient = false;
      link(block, State::clean);
    } else {
      drop(block);
    }
  }
}

void BlockCache::shrink_by(std::size_t bytes) {
  for (const List* const clean : {&lists_[kCleanHeaders], &list(State::clean)}) {
    const std::size_t before = clean->weight;
    shrink(*clean, before - std::min(before, bytes));
    bytes -= std::min(bytes, before - clean->weight);
  }
}

void BlockCache::reclaim(std::size_t bytes) {
  if (growing_.load(std::memory_order_relaxed)) return;
  const Guard guard(mutex_);
  shrink_by(bytes);
}

#if SLAB5_WRITE

namespace {

// These go by the blocks' forward links only.

CachedBlock* merge_blocks(CachedBlock* low, CachedBlock* high) {
  CachedBlock* first = nullptr;
  CachedBlock** tail = &first;
  for (; low != nullptr && high != nullptr; tail = &(*tail)->links.next) {
    CachedBlock*& least = high->extent.address < low->extent.address ? high : low;
    *tail = std::exchange(least, least->links.next);
  }
  *tail = low != nullptr ? low : high;
  return first;
}

/// Merges up to 2^`depth` of the next rising runs. New blocks make long ones.
CachedBlock* sort_blocks(CachedBlock*& rest, unsigned depth) {
  CachedBlock* sorted = rest;
  CachedBlock* last = rest;
  while (last->links.next != nullptr && last->extent.address < last->links.next->extent.address)
    last = last->links.next;
  rest = std::exchange(last->links.next, nullptr);
  for (unsigned level = 0; level < depth && rest != nullptr; ++level)
    sorted = merge_blocks(sorted, sort_blocks(rest, level));
  return sorted;
}

}  // namespace

void BlockCache::remove(CachedBlock& block) {
  const Guard guard(mutex_);
  drop(block);
}

void BlockCache::set_state(CachedBlock& block, State state) {
  const Guard guard(mutex_);
  unlink(block);
  link(block, state);
}

void BlockCache::sort(State state) {
  CachedBlock* rest = std::exchange(list(state), {}).first();
  if (rest == nullptr) return;
  for (CachedBlock* next = sort_blocks(rest, UINT_MAX); next != nullptr;) {
    CachedBlock& block = *next;
    next = std::exchange(block.links, {}).next;
    link(block, state);
  }
}

Result<void> BlockCache::for_each(State state, FunctionRef<Result<void>(CachedBlock&)> visit) {
  for (CachedBlock* next = list(state).first(); next != nullptr;)
    SLAB5_TRY(visit(*std::exchange(next, next->links.next)));
  return {};
}

#endif

}  // namespace slab5::internal
