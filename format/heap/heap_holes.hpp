// Where a fractal heap has room.
#pragma once

#include <array>
#include <optional>

#include "format/heap/fractal_heap_header.hpp"
#include "format/heap/free_space.hpp"

namespace slab5::internal {

/// The largest free sections of a heap's direct blocks, and the free-space manager that lists them.
class HeapHoles {
 public:
  /// libhdf5 also lists the blocks that are not allocated, and does without them once they are dropped.
  Result<void> load(AddressSpace& space, const FractalHeapHeader& heap);
  /// Makes or deletes the heap's manager as needed.
  Result<void> store(AddressSpace& space, FractalHeapHeader& heap);

  /// It is forgotten if, together with the holes that it touches, it is smaller than `least`.
  void add(FreeSection added, std::uint64_t least = 1);
  /// The offset of that much room, if a hole has it.
  std::optional<std::uint64_t> take(std::uint64_t size);

 private:
  static constexpr std::size_t kRemembered = 16;

  bool claim(std::uint64_t size);
  void erase(std::size_t index);

  std::optional<FreeSpaceManager> manager_;
  /// The smallest first.
  std::array<FreeSection, kRemembered + 1> sections_{};
  std::size_t count_ = 0;
  bool changed_ = false;
  /// A run of inserts takes more of a hole than each needs, so that most leave the manager as it is. What is left
  /// when the run ends is lost, and is at most a 64th of what the run has taken.
  FreeSection claimed_;
  std::uint64_t taken_ = 0;
};

}  // namespace slab5::internal
