// The part of the global heap that one rank writes in one call.
#pragma once

#include <vector>

#include "format/base/address_space.hpp"
#include "format/heap/value_heap.hpp"
#include "lib/storage/block_cache.hpp"

namespace slab5::internal {

/// An address space that only grows, for a ValueHeap that only inserts. Collections follow each other from a given
/// address, so the same values take the same room wherever they go. A rank therefore converts its values twice: to
/// learn how much to ask the leader for, and to write them there.
class RankHeap final : private AddressSpace {
 public:
  using Sink = FunctionRef<Result<void>(Address address, Bytes bytes)>;
  /// A start for a heap whose addresses do not matter. Address 0 would mean no object.
  static constexpr Address kAnywhere{8};

  /// `file` is the heap of the file that the values are for.
  RankHeap(const ValueHeap& file, Address start, Sink sink);

  [[nodiscard]] ValueHeap& heap() { return heap_; }
  /// Passes on the last collection, and gives the size of each.
  Result<std::vector<std::uint64_t>> finish();

 private:
  Result<void> pass_on_open_collection();

  [[nodiscard]] std::uint64_t size() const override { return end_.value; }
  Result<void> check_bounds(const Extent& /*extent*/) override { return {}; }
  Result<Block> load(const Extent& extent) override;
  Result<Address> allocate(Structure kind, std::uint64_t size) override;
  Result<Block> place(const Extent& extent) override;
  Result<MutableBytes> modify(const Block& block, std::uint64_t offset, std::uint64_t size) override;
  Result<void> write(Structure /*kind*/, Address address, Bytes bytes) override { return sink_(address, bytes); }

  // Inserting needs none of these.
  static Error unneeded();
  Result<Block> load(Structure /*kind*/, Address /*address*/, Measure /*measure*/) override { return unneeded(); }
  Result<void> read(Structure /*kind*/, Address /*address*/, MutableBytes /*target*/) override { return unneeded(); }
  Result<void> release(const Extent& /*extent*/) override { return unneeded(); }
  Result<void> move_checksum(const Block& /*block*/, Checksum /*checksum*/) override { return unneeded(); }
  Result<FilteredBytes> filter(std::span<const Filter> /*filters*/, Bytes /*plain*/) override { return unneeded(); }
  Result<void> unfilter(std::span<const Filter> /*filters*/, std::uint32_t /*filter_mask*/, Bytes /*stored*/,
                        MutableBytes /*plain*/) override {
    return unneeded();
  }

  Address end_;
  std::vector<std::uint64_t> sizes_;
  Sink sink_;
  BlockCache blocks_;
  /// The collection that still takes objects.
  Block open_;
  ValueHeap heap_;
};

}  // namespace slab5::internal
