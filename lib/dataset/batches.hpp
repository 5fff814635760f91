// Streams a selection in batches that keep to the memory budget.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"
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
  /// The same, but another thread may call `read` for the next batches meanwhile. `receive` runs on this one.
  Result<void> run_ahead(DatasetContext& context, const Region& region, Read read, Receive receive);

 private:
  class Relay;

  struct Room {
    explicit Room(Budget& budget) : bytes(budget) {}

    Buffer<> bytes;
    Arena arena;
  };

  void start(const Region& region);
  [[nodiscard]] Region next_batch(const Region& region, std::uint64_t done, std::uint64_t count) const;
  /// ErrorCode::cancelled if a batch of several elements is much too large.
  Result<void> fill(Room& room, const Region& batch, std::uint64_t first, Read read) const;
  /// How many elements should follow a batch that was allowed `count`.
  [[nodiscard]] std::uint64_t count_after(const Room& room, std::uint64_t count) const;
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
  Room room_;
};

}  // namespace slab5::internal
