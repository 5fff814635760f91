// Serves reads of neighbouring columns of contiguous data from memory.
#pragma once

#include "lib/dataset/store/kept_array.hpp"
#include "lib/dataset/store/plain_array.hpp"
#include "lib/dataset/store/repeats.hpp"

namespace slab5::internal {

/// A column costs a request for each row, or a read of all of them, and a strip of a few hundred bytes of each row
/// costs hardly more. It works only in files that cannot change.
class ColumnStrips : private CachedArrays {
 public:
  using CachedArrays::CachedArrays;

  /// False if a strip does not pay for this read.
  Result<bool> read(const ByteStore& bytes, const Region& region, const ReadTransfer& transfer);

 private:
  /// In elements, or 0.
  [[nodiscard]] std::uint64_t width_for(const Region& region, std::size_t element_size) const;

  Repeats repeats_;
};

}  // namespace slab5::internal
