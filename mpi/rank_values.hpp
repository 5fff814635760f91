// The elements that one rank brings to a write.
#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "lib/dataset/stored_dataset.hpp"
#include "mpi/element_file.hpp"
#include "mpi/rank_heap.hpp"

namespace slab5::internal {

/// Elements in stored form that lie one after another, as the source of a write that only copies them.
class StoredElements {
 public:
  /// `type` is the stored one. The bytes are borrowed.
  static Result<std::unique_ptr<StoredElements>> make(const Datatype& type, Bytes bytes, Budget& budget);
  StoredElements(const Datatype& opaque, Converter copier, Bytes bytes, Budget& budget)
      : elements_{opaque, bytes}, packed_(budget), copier_(std::move(copier)) {}
  StoredElements(const StoredElements&) = delete;
  StoredElements& operator=(const StoredElements&) = delete;
  ~StoredElements() = default;

  [[nodiscard]] WriteTransfer transfer(WriteMode mode) { return {source_, copier_, context_, mode}; }

 private:
  ConstElements elements_;
  Placement packed_;
  Source source_{elements_, packed_, Overflow::error};
  Converter copier_;
  ConversionContext context_{nullptr};
};

/// Gives whole stored elements for each ordinal of a region. Mostly those are converted from the caller's buffer on the
/// way. They are converted beforehand if they point to the heap, or if the write leaves some members as they are.
class RankValues {
 public:
  /// It borrows all three.
  RankValues(const StoredDataset& dataset, const Region& region, const Source& source)
      : dataset_(dataset), region_(region), source_(source), converted_(dataset.context().budget()) {}

  /// Finds every value that does not fit, and writes nothing.
  Result<void> prepare();
  /// The sizes of the heap collections that the values need, and their sum.
  [[nodiscard]] const std::vector<std::uint64_t>& collections() const { return collections_; }
  [[nodiscard]] std::uint64_t heap_size() const {
    return std::accumulate(collections_.begin(), collections_.end(), std::uint64_t{0});
  }
  /// Writes those. It comes before any use of transfer().
  Result<void> write_heap(Address start, ElementFile& file);

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] std::size_t element_size() const { return dataset_.description().type.size(); }
  [[nodiscard]] WriteTransfer transfer() {
    return stored_ != nullptr ? stored_->transfer({}) : WriteTransfer(source_, converter_, context_, {.fresh = true});
  }

  /// Writes the elements of `part`, and no byte between them, into the array at `address`.
  Result<void> write_in_place(Address address, const Region& part, WriteJoiner& out);

 private:
  Result<void> read_old_elements();
  Result<std::vector<std::uint64_t>> convert_all(Address heap_start, RankHeap::Sink sink);

  const StoredDataset& dataset_;
  const Region& region_;
  const Source& source_;
  Converter converter_;
  ConversionContext context_{nullptr};
  Buffer<> converted_;
  /// A view of `converted_`, or null.
  std::unique_ptr<StoredElements> stored_;
  std::vector<std::uint64_t> collections_;
};

/// Visits the same elements in groups of runs that have at most `most` of them.
Result<void> for_each_bounded(const Runs& runs, std::uint64_t most, RunsVisitor visit);

}  // namespace slab5::internal
