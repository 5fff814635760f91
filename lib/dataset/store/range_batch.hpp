// Reads many ranges of a file in few requests.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"

namespace slab5::internal {

/// Collects ranges, merges those that lie closer than a request costs, and hands them to the driver together.
class RangeBatch {
 public:
  /// Gets a range's bytes, which are good until it returns, or the reason why they could not be read.
  using Receiver = FunctionRef<Result<void>(std::size_t tag, const Result<Bytes>& bytes)>;

  RangeBatch(DatasetContext& context, Structure kind)
      : context_(context),
        kind_(kind),
        ranges_(context.budget()),
        requests_(context.budget()),
        firsts_(context.budget()) {}

  Result<void> reserve(std::uint64_t count) { return ranges_.reserve(count); }
  /// The range must lie within the file. `tag` is the caller's number for it.
  Result<void> add(Address address, std::uint64_t size, std::size_t tag) {
    return ranges_.push_back({address.value, size, tag});
  }
  /// Passes each range on as it arrives, in any order, and stops at the first error. `buffer` grows to `memory` bytes,
  /// or to the largest range.
  Result<void> read(std::size_t memory, Buffer<>& buffer, Receiver receive);

 private:
  struct TaggedRange {
    std::uint64_t start;
    std::uint64_t size;
    std::size_t tag;
  };

  /// The tag of a range that has been passed on.
  static constexpr std::size_t kReceived = SIZE_MAX;

  struct Merging {
    std::uint64_t longest_gap;
    std::uint64_t longest_request;
  };

  /// Passes on the ranges that the page cache of a distant file serves, and removes them.
  Result<void> read_prefetched(Buffer<>& buffer, Receiver receive);
  /// For the sorted ranges.
  [[nodiscard]] Merging choose_merging(std::size_t memory) const;
  /// Makes requests for the ranges from `first` on, as many as fit the memory.
  Result<void> plan(std::size_t first, Merging merging, std::size_t memory, Buffer<>& buffer);
  Result<void> fetch(Receiver receive);

  DatasetContext& context_;
  Structure kind_;
  Buffer<TaggedRange> ranges_;
  Buffer<ReadRequest> requests_;
  /// The first range of each request, and then the one after the last request's.
  Buffer<std::size_t> firsts_;
};

}  // namespace slab5::internal
