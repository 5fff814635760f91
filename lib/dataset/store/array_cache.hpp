// Serves reads of one column after another from a strip of neighbouring columns.
#pragma once

#include "lib/dataset/store/plain_array.hpp"
#include "lib/dataset/store/repeats.hpp"

namespace slab5::internal {

/// A column of contiguous data costs a request for each row, or a read of all of them, and a few hundred bytes of each
/// row cost hardly more. The strip lies in the chunk cache. Only files that cannot change get one.
class ColumnStrip {
 public:
  explicit ColumnStrip(DatasetContext& context) : context_(context) {}
  ColumnStrip(const ColumnStrip&) = delete;
  ColumnStrip& operator=(const ColumnStrip&) = delete;
  ~ColumnStrip() {
    if (kFavoursSpeed && was_used_) context_.cache().drop_all(cached_);
  }

  /// False if a strip does not pay for this read.
  Result<bool> read(const ByteStore& bytes, const Datatype& stored, const Region& region, const ReadTransfer& transfer);

 private:
  /// In elements, or 0.
  [[nodiscard]] std::uint64_t width_for(const Region& region, std::size_t element_size) const;
  Result<ChunkCache::Pin> load(const ByteStore& bytes, const Datatype& stored, const Region& strip, ChunkPosition key);

  DatasetContext& context_;
  DatasetChunks cached_;
  Repeats repeats_;
  std::atomic<bool> was_used_ = false;
};

}  // namespace slab5::internal
