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

  void add(FreeSection added);
  /// The smallest one of at least that size.
  std::optional<FreeSection> take(std::uint64_t size);

 private:
  static constexpr std::size_t kRemembered = 16;

  void erase(std::size_t index);

  std::optional<FreeSpaceManager> manager_;
  /// The smallest first.
  std::array<FreeSection, kRemembered + 1> sections_{};
  std::size_t count_ = 0;
};

}  // namespace slab5::internal
