// The free space in the direct blocks of a fractal heap. A hole is one free section.
#pragma once

#include <array>
#include <optional>

#include "format/heap/fractal_heap_header.hpp"
#include "format/heap/free_space.hpp"

namespace slab5::internal {

/// The largest free sections of a heap's direct blocks, and the free-space manager that lists them.
class HeapHoles {
 public:
  /// Reads the heap's free-space manager. libhdf5 also lists unallocated blocks there. Those entries are dropped, which
  /// libhdf5 tolerates.
  Result<void> load(AddressSpace& space, const FractalHeapHeader& heap);
  /// Makes or deletes the heap's manager as needed.
  Result<void> store(AddressSpace& space, FractalHeapHeader& heap);

  /// Adds a hole and merges it with its neighbours. A result smaller than `least` is not recorded.
  void add(FreeSection added, std::uint64_t least = 1);
  /// Allocates `size` bytes from a hole, and returns their offset in the heap.
  std::optional<std::uint64_t> take(std::uint64_t size);

 private:
  static constexpr std::size_t kMostSections = 16;

  bool reserve(std::uint64_t size);
  void erase(std::size_t index);
  bool may_put_off_store();

  std::optional<FreeSpaceManager> manager_;
  /// The smallest first.
  std::array<FreeSection, kMostSections + 1> sections_{};
  std::size_t count_ = 0;
  bool changed_ = false;
  /// Space that has been taken from a hole in advance, so that most inserts need not rewrite the free-space manager.
  /// Whatever is unused when this object is destroyed is lost. That is at most a 64th of `taken_`, the bytes allocated.
  FreeSection reserved_;
  std::uint64_t taken_ = 0;
#if SLAB5_FAVOURS_SPEED
  /// What the manager has. It may lack holes, but must list no space that is in use.
  std::array<FreeSection, kMostSections + 1> listed_{};
  bool must_store_ = false;
  /// The calls of store() that had changes, and the last of them that stored those.
  std::uint64_t changes_ = 0;
  std::uint64_t stored_change_ = 0;
#endif
};

}  // namespace slab5::internal
