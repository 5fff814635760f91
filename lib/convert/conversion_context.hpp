// The state of converting variable-length values and references between the global heap and the caller's Arena.
#pragma once

#include <optional>
#include <slab5/elements.hpp>

#include "format/heap/value_heap.hpp"

namespace slab5::internal {

/// What a conversion needs besides the elements. Making one allocates nothing. It serves one transfer on one thread,
/// under the file's lock: make a new one if the lock was released in between.
class ConversionContext {
 public:
  /// `arena` takes the variable parts and references of the elements that are read. Writing needs none.
  explicit ConversionContext(ValueHeap& heap, Arena* arena = nullptr) : heap_(&heap), arena_(arena) {
    if (kHas<Feature::variable_length>) reader_.emplace(heap.space());
  }
  /// For a conversion within memory.
  explicit ConversionContext(Arena* arena) : arena_(arena) {}

  [[nodiscard]] ValueHeap& heap() const { return *heap_; }
  [[nodiscard]] AddressSpace& space() const { return heap_->space(); }
  [[nodiscard]] GlobalHeapReader& reader() { return *reader_; }
  /// An error if the caller gave none.
  Result<Arena*> arena() const;
  /// Room in the arena, within Limits::result_size.
  Result<std::byte*> allocate(std::uint64_t size) const;
  /// Before `elements` are read, if there are more than one. The read is cancelled once the arena would pass `room`.
  void prepare(std::uint64_t elements, std::uint64_t room) {
    elements_ = elements;
    room_ = room;
  }
  /// A heap object, which must have at least `size` bytes. Elements may share an object, as those of a fill value
  /// do, but it is an error if the objects of one element add up to more than the file's size.
  Result<GlobalHeapObject> find_value(GlobalHeapId id, std::uint64_t size);
  /// Its first `size` bytes.
  Result<void> read_value(GlobalHeapId id, std::uint64_t size, Buffer<>& target);
  /// Runs `inside` for a stored sequence that holds variable parts itself. It is damage if one element reaches
  /// such a sequence twice, since a few levels of that would let a small file expand without bound.
  Result<void> within_sequence(GlobalHeapId id, FunctionRef<Result<void>()> inside);

  /// If this is set, release_stored_parts() adds the ids to it, and the caller releases them later.
  Buffer<GlobalHeapId>* deferred_releases = nullptr;

 private:
  ValueHeap* heap_ = nullptr;
  Arena* arena_;
  std::optional<GlobalHeapReader> reader_;
  /// The sequences inside the element that is being read, while there is one.
  VisitedSet* entered_ = nullptr;
  std::uint64_t elements_ = 1;
  std::uint64_t room_ = kOverflow;
  std::uint64_t charged_ = 0;
};

}  // namespace slab5::internal
