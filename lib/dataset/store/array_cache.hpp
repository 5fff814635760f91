// Serves small reads of contiguous data from memory.
#pragma once

#include "lib/dataset/store/plain_array.hpp"
#include "lib/dataset/store/repeats.hpp"

namespace slab5::internal {

/// Keeps a strip of neighbouring columns in the chunk cache, or after many scattered reads the whole array. A column
/// costs a request for each row, or a read of all of them, and a few hundred bytes of each row cost hardly more. It
/// works only in files that cannot change.
class ArrayCache {
 public:
  explicit ArrayCache(DatasetContext& context) : context_(context) {}
  ArrayCache(const ArrayCache&) = delete;
  ArrayCache& operator=(const ArrayCache&) = delete;
  ~ArrayCache() {
    if (kFavoursSpeed && was_used_) context_.cache().drop_all(cached_);
  }

  /// False if caching does not pay for this read.
  Result<bool> read(const ByteStore& bytes, const Datatype& stored, const Region& region, const ReadTransfer& transfer);

 private:
  /// In elements, or 0.
  [[nodiscard]] std::uint64_t width_for(const Region& region, std::size_t element_size) const;
  bool pays_to_keep_all(const Region& region, std::size_t element_size);
  Result<bool> read_strip(const ByteStore& bytes, const Datatype& stored, const Region& region, std::uint64_t width,
                          const ReadTransfer& transfer);
  Result<ChunkCache::Pin> load(const ByteStore& bytes, const Datatype& stored, const Region& strip, ChunkPosition key);

  DatasetContext& context_;
  DatasetChunks cached_;
  Repeats repeats_;
  AvoidableWork avoidable_;
  /// The offset behind the last read's elements.
  std::atomic<std::size_t> last_end_ = 0;
  std::atomic<bool> was_used_ = false;
};

}  // namespace slab5::internal
