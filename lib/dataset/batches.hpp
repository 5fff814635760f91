// Streams a selection in batches that keep to the memory budget.
#pragma once

#include "lib/dataset/store/description.hpp"
#include "lib/dataset/store/transfer.hpp"

namespace slab5::internal {

/// It holds nothing of the file but memory of its budget, so the file's lock need be held only within `read`.
class Batches {
 public:
  using Read = FunctionRef<Result<void>(const Region&, const Destination&)>;
  using Receive = FunctionRef<Result<void>(const Elements&)>;

  Batches(const DatasetDescription& description, Budget& budget, const Datatype& type, Overflow overflow,
          BudgetShare plain_size = share::kPlainBatch);

  /// `region` comes from Region::select().
  Result<void> run(const Region& region, Read read, Receive receive);

 private:
  [[nodiscard]] std::size_t size_for(const Region& region) const;
  void end_at_chunk(Region& batch, const Region& region) const;
  /// `first` is the ordinal of the region's first element.
  Result<void> split(const Region& region, std::uint64_t first, Read read, Receive receive);
  Result<void> run_list(const Region& region, Read read, Receive receive);
  Result<void> pass(const Region& batch, std::uint64_t first, Read read, Receive receive);

  Datatype type_;
  Overflow overflow_;
  BudgetShare plain_size_;
  /// Empty unless the dataset has chunks.
  Shape chunk_;
  /// Bytes of a chunk that must be decoded whole, or else 0.
  std::uint64_t decoded_size_;
  /// The bytes that a batch should take, and the elements that the next one may have.
  std::size_t size_ = 0;
  std::uint64_t count_ = 0;
  Buffer<> bytes_;
  Arena arena_;
};

}  // namespace slab5::internal
