// Bytes that count as part of a file though they are not at their address in it.
#pragma once

#include "lib/io/device.hpp"

namespace slab5::internal {

/// When a commit applies a change: a structure's kind, so that children come before their parents. Elements
/// point into the global heap.
using Stage = std::uint8_t;
constexpr Stage stage_of(Structure kind) {
  return kind == Structure::global_heap ? Stage{0} : static_cast<Stage>(static_cast<Stage>(kind) + 1);
}
constexpr bool is_values(Stage stage) {
  return stage == stage_of(Structure::raw_data) || stage == stage_of(Structure::chunk);
}
/// For wiping what the other stages have made unreachable.
inline constexpr Stage kLastStage = stage_of(Structure::superblock) + 1;

struct Patch : Range {
  /// Where its bytes are: in the overlay's memory, or elsewhere in the file.
  std::uint64_t source = 0;
  bool in_memory = false;
  Stage stage = 0;
};

/// Keeps a writer's deferred changes, and shows a reader a journal or a cache image. Patches do not overlap each other.
class Overlay {
 public:
  Overlay(Device& device, Budget& budget) : device_(&device), patches_(budget), bytes_(budget) {}

  [[nodiscard]] Budget& budget() const { return bytes_.budget(); }
  [[nodiscard]] bool empty() const { return patches_.empty(); }
  [[nodiscard]] const Patch* first_in(const Range& range) const { return patches_.first_in(range); }

  /// Lays the patches over bytes that were read from `address`.
  Result<void> cover(std::uint64_t address, MutableBytes target) const;
  /// From `address` on, which lies within the patch.
  Result<void> read(const Patch& patch, std::uint64_t address, MutableBytes target) const;

  /// Replaces what it overlaps. After a failure that may be gone.
  Result<void> insert(const Patch& patch);
  Result<void> erase(Range range);
  void clear();

#if SLAB5_WRITE
  /// insert(), with a copy of the bytes.
  Result<void> put(std::uint64_t address, Bytes bytes, Stage stage);
  /// Changes the bytes of a patch of that stage that covers them all. False if there is none.
  Result<bool> overwrite(std::uint64_t address, Bytes bytes, Stage stage);
  /// Gives the patch that has just this range a new source. It cannot fail.
  void relocate(const Patch& patch);
  /// Once no patch is in memory.
  void free_memory();
  [[nodiscard]] std::size_t bytes_in_memory() const { return bytes_.size(); }
  /// Of a patch that is in memory.
  [[nodiscard]] Bytes bytes(const Patch& patch) const { return part_of(bytes_.span(), 0, {patch.source, patch.size}); }
  [[nodiscard]] std::size_t memory() const { return bytes_.size() + patches_.size() * sizeof(Patch); }
  Result<void> for_each(FunctionRef<Result<void>(const Patch&)> visit) const { return patches_.for_each(visit); }
  template <class Test>
  [[nodiscard]] bool all_of(Test test) const {
    const Patch* patch = first_in({0, kOverflow});
    while (patch != nullptr && test(*patch)) patch = first_in(Range::between(patch->end(), kOverflow));
    return patch == nullptr;
  }
#endif

 private:
  /// The patch that this one would only lengthen, or null.
  Patch* continued_by(const Patch& patch);

  Device* device_;
  SortedRanges<Patch> patches_;
  Buffer<> bytes_;
};

}  // namespace slab5::internal
