#include "lib/dataset/store/chunk_cache.hpp"

#include "lib/driver/huge_pages.hpp"

namespace slab5::internal {

void ChunkCache::Unpin::operator()(CachedChunk* chunk) const {
  if (chunk->users_.fetch_sub(1, std::memory_order_acq_rel) == 1) budget->deallocate(chunk, chunk->footprint());
}

ChunkCache::ChunkCache(Budget& budget)
    : budget_(budget), buckets_(budget), capacity_(budget.share(share::kCleanChunks)) {
  budget_.add(*this);
}

ChunkCache::~ChunkCache() { budget_.remove(*this); }

void ChunkCache::reserve(std::uint64_t count, std::uint64_t size) {
  const std::uint64_t bytes = checked_multiply(count, checked_add(size, CachedChunk::head_size(max_rank)));
  const Guard guard(mutex_);
  if (bytes <= budget_.share(share::kMostCleanChunks)) capacity_ = std::max(capacity_, static_cast<std::size_t>(bytes));
}

CachedChunk*& ChunkCache::slot(const DatasetChunks& owner, ChunkPosition position) {
  constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(&owner) * kMixer;
  for (const std::uint64_t number : position) hash = ((hash ^ hash >> 32U) + number) * kMixer;
  CachedChunk** link = &buckets_[static_cast<std::size_t>(hash >> 32U) & (buckets_.size() - 1)];
  // With a predicate the comparison stays inline, and is no call of memcmp().
  const auto is_wanted = [&](const CachedChunk& chunk) {
    return chunk.owner_ == &owner &&
           std::equal(position.begin(), position.end(), chunk.position().begin(), std::equal_to());
  };
  while (*link != nullptr && !is_wanted(**link)) link = &(*link)->next_in_bucket_;
  return *link;
}

void ChunkCache::enqueue(CachedChunk& chunk, bool dirty) {
  chunk.dirty_ = dirty;
  (dirty ? chunk.owner_->dirty : clean_).add(chunk);
  (dirty ? dirty_bytes_ : clean_bytes_) += chunk.weight();
  if (dirty) ++dirty_count_;
}

void ChunkCache::dequeue(CachedChunk& chunk) {
  (chunk.dirty_ ? chunk.owner_->dirty : clean_).remove(chunk);
  (chunk.dirty_ ? dirty_bytes_ : clean_bytes_) -= chunk.weight();
  if (chunk.dirty_) --dirty_count_;
}

void ChunkCache::link(DatasetChunks& owner, CachedChunk& chunk, bool dirty) {
  chunk.users_.fetch_add(1, std::memory_order_relaxed);
  chunk.owner_ = &owner;
  chunk.next_in_bucket_ = nullptr;
  slot(owner, chunk.position()) = &chunk;
  owner.chunks.add(chunk);
  enqueue(chunk, dirty);
  ++count_;
}

void ChunkCache::unlink(CachedChunk& chunk) {
  slot(*chunk.owner_, chunk.position()) = chunk.next_in_bucket_;
  chunk.owner_->chunks.remove(chunk);
  dequeue(chunk);
  --count_;
  chunk.owner_ = nullptr;
  // Other threads may be looking at a clean chunk, so nothing that they read is written.
  if (chunk.dirty_) chunk.dirty_ = false;
  Unpin{&budget_}(&chunk);
}

void ChunkCache::evict_down_to(std::size_t bytes) {
  while (clean_bytes_ > bytes) unlink(*clean_.first());
}

void ChunkCache::reclaim(std::size_t bytes) {
  const Guard guard(mutex_);
  evict_down_to(clean_bytes_ - std::min(bytes, clean_bytes_));
}

ChunkCache::Pin ChunkCache::find(const DatasetChunks& owner, ChunkPosition position) {
  if (count_ == 0) return nullptr;
  const Guard guard(mutex_);
  CachedChunk* const chunk = slot(owner, position);
  if (chunk == nullptr) return nullptr;
  if (!chunk->dirty_) {
    clean_.remove(*chunk);
    clean_.add(*chunk);
  }
  return pin(*chunk);
}

/// Evicts before the allocation, so that the allocator can hand the same memory out again.
Result<void> ChunkCache::make_room(std::uint64_t footprint) {
  std::size_t wanted = 0;
  {
    const Guard guard(mutex_);
    evict_down_to(capacity_ - static_cast<std::size_t>(std::min<std::uint64_t>(footprint, capacity_)));
    if (count_ < buckets_.size()) return {};
    wanted = std::max<std::size_t>(16, 2 * buckets_.size());
  }
  Buffer<CachedChunk*> table(budget_);
  SLAB5_TRY(table.assign(wanted, nullptr));
  const Guard guard(mutex_);
  if (buckets_.size() >= wanted) return {};
  table.swap(buckets_);
  for (CachedChunk* chunk : table) {
    while (chunk != nullptr) {
      slot(*chunk->owner_, chunk->position()) = chunk;
      chunk = std::exchange(chunk->next_in_bucket_, nullptr);
    }
  }
  return {};
}

Result<ChunkCache::Pin> ChunkCache::make(ChunkPosition position, std::uint64_t size) {
  const std::uint64_t footprint = checked_add(CachedChunk::head_size(position.size()), size);
  SLAB5_TRY(make_room(footprint));
  SLAB5_TRY_ASSIGN(void* const memory, budget_.allocate(footprint));
  prefer_huge_pages(memory, static_cast<std::size_t>(footprint));
  auto* const chunk = ::new (memory) CachedChunk;
  chunk->rank_ = position.size();
  chunk->size_ = static_cast<std::size_t>(size);
  std::copy(position.begin(), position.end(), reinterpret_cast<std::uint64_t*>(chunk + 1));
  return Pin(chunk, {&budget_});
}

void ChunkCache::insert(DatasetChunks& owner, CachedChunk& chunk) {
  const Guard guard(mutex_);
  if (slot(owner, chunk.position()) == nullptr) link(owner, chunk, false);
}

void ChunkCache::drop(CachedChunk& chunk) {
  const Guard guard(mutex_);
  if (chunk.owner_ != nullptr) unlink(chunk);
}

void ChunkCache::drop_clean(DatasetChunks& owner) {
  const Guard guard(mutex_);
  for (CachedChunk* next = owner.chunks.first(); next != nullptr;) {
    CachedChunk& chunk = *std::exchange(next, next->siblings.next);
    if (!chunk.dirty_) unlink(chunk);
  }
}

void ChunkCache::drop_all(DatasetChunks& owner) {
  const Guard guard(mutex_);
  while (!owner.chunks.empty()) unlink(*owner.chunks.first());
}

#if SLAB5_WRITE

CachedChunk* ChunkCache::find_dirty(const DatasetChunks& owner, ChunkPosition position) {
  CachedChunk* const chunk = dirty_count_ != 0 ? slot(owner, position) : nullptr;
  return chunk != nullptr && chunk->dirty_ ? chunk : nullptr;
}

void ChunkCache::mark_dirty(DatasetChunks& owner, CachedChunk& chunk) {
  if (chunk.dirty_) return;
  const Guard guard(mutex_);
  if (CachedChunk* const listed = slot(owner, chunk.position())) unlink(*listed);
  link(owner, chunk, true);
}

void ChunkCache::mark_clean(CachedChunk& chunk) {
  const Guard guard(mutex_);
  dequeue(chunk);
  enqueue(chunk, false);
}

#endif

}  // namespace slab5::internal
