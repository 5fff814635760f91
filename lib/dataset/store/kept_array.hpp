// Serves scattered reads of an unfiltered dataset from memory.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/description.hpp"
#include "lib/dataset/store/transfer.hpp"

namespace slab5::internal {

/// Elements in stored form that stay in the chunk cache, each array under a key.
class CachedArrays {
 public:
  using Read = FunctionRef<Result<void>(const Region&, const ReadTransfer&)>;

  CachedArrays(DatasetContext& context, const DatasetDescription& description)
      : context_(context), description_(description) {}
  CachedArrays(const CachedArrays&) = delete;
  CachedArrays& operator=(const CachedArrays&) = delete;
  ~CachedArrays() { drop(); }

  [[nodiscard]] ChunkCache::Pin find(ChunkPosition key) const {
    return was_used_.load(std::memory_order_relaxed) ? context_.cache().find(cached_, key) : nullptr;
  }
  /// Reads the region into an array that takes the place of the others.
  Result<ChunkCache::Pin> load(ChunkPosition key, const Region& region, Read read);
  void drop() {
    if (kFavoursSpeed && was_used_.load(std::memory_order_relaxed)) context_.cache().drop_all(cached_);
  }

 protected:
  DatasetContext& context_;
  const DatasetDescription& description_;

 private:
  DatasetChunks cached_;
  std::atomic<bool> was_used_ = false;
};

/// Adds up the work that reads would have been spared if the whole dataset had been in memory, and loads it once that
/// has grown to half the price of doing so. That costs at most three times the better choice, whatever calls follow,
/// and a program that has made so many mostly goes on. Threads may share it, and then it may miscount.
class KeptArray : private CachedArrays {
 public:
  using CachedArrays::CachedArrays;

  /// `work` counts bytes that could have been copied meanwhile.
  void note_avoidable(std::uint64_t work) {
    const std::uint64_t sum = checked_add(avoidable_.load(kOrder), work);
    avoidable_.store(static_cast<std::size_t>(std::min<std::uint64_t>(sum, SIZE_MAX)), kOrder);
  }
  /// Null unless it is kept.
  [[nodiscard]] ChunkCache::Pin find() const { return CachedArrays::find({}); }
  [[nodiscard]] bool is_due() const {
    // Filling new memory and freeing it takes about as long as four copies of it.
    constexpr std::uint64_t kHalfPriceOfAByte = 2;
    const std::size_t avoidable = avoidable_.load(kOrder);
    return avoidable != 0 && avoidable / kHalfPriceOfAByte >= description_.byte_size() && can_keep();
  }
  /// Null after a failure, since the call may still get its own part.
  ChunkCache::Pin load(Read read);
  /// Before the elements change.
  void forget() {
    avoidable_.store(0, kOrder);
    drop();
  }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  [[nodiscard]] bool can_keep() const;

  std::atomic<std::size_t> avoidable_ = 0;
};

}  // namespace slab5::internal
