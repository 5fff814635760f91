// Moves elements between an array in stored form and the caller's buffer, converting them on the way.
#pragma once

#include "lib/convert/converter.hpp"
#include "lib/select/placement.hpp"

namespace slab5::detail {
template <class Byte>
struct Pieces;
}  // namespace slab5::detail

namespace slab5::internal {

class GrowingTarget;

/// Where a read puts its elements: each at the place that `placement` gives for its ordinal.
struct Destination {
  const Elements& elements;
  const Placement& placement;
  Overflow overflow;
  /// The read ends with ErrorCode::cancelled once the arena would hold more.
  std::uint64_t arena_room = kOverflow;
  /// Either stands in place of the elements' bytes, which are then empty. The second needs a packed placement.
  const detail::Pieces<const std::byte>* pieces = nullptr;
  GrowingTarget* growing = nullptr;
};

/// One read. In its calls `array` holds stored elements, the first of which has the offset `origin`.
class ReadTransfer {
 public:
  /// It borrows all three.
  ReadTransfer(const Destination& destination, const Converter& converter, ConversionContext& context)
      : destination_(destination), converter_(converter), context_(context) {}

  [[nodiscard]] const Destination& destination() const { return destination_; }
  [[nodiscard]] std::size_t stored_size() const { return converter_.source_size(); }
  /// Whether many threads may deliver at once.
  [[nodiscard]] bool is_parallel() const { return !converter_.needs_context() && !destination_.placement.may_repeat(); }
  [[nodiscard]] bool is_copy() const { return converter_.is_identity() && !is_in_pieces() && !is_growing(); }
  /// What reading this many bytes counts for in DatasetContext::workers_for(). A bare copy gains least from threads.
  [[nodiscard]] std::uint64_t work_for(std::uint64_t bytes) const { return is_copy() ? bytes / 4 : bytes; }
  /// The caller's bytes for one run, if the stored bytes can go there as they are. Else empty.
  [[nodiscard]] MutableBytes direct(const Runs& run) const;
  /// The same for bytes that must still be delivered from there.
  [[nodiscard]] MutableBytes nearly_direct(const Runs& run) const;
  /// Whether the target is transposed, and so is filled faster from larger windows.
  [[nodiscard]] bool is_striped() const;

  Result<void> deliver(const std::byte* array, std::uint64_t origin, const Runs& runs) const;
  Result<void> deliver(const std::byte* array, std::uint64_t origin, const Region& region) const;
  /// Delivers one stored element, or zeros if `element` is empty, for each element of the region.
  Result<void> fill(Bytes element, const Region& region) const;

 private:
  [[nodiscard]] bool is_in_pieces() const { return kFavoursSpeed && destination_.pieces != nullptr; }
  [[nodiscard]] bool is_growing() const { return kFavoursSpeed && destination_.growing != nullptr; }
  /// The start of the caller's buffer, which is ready for these runs.
  [[nodiscard]] std::byte* buffer_for(const Runs& runs) const;
  Result<void> put(const std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const;
  Result<void> put_piece(const std::byte* stored, const Runs& place) const;

  const Destination& destination_;
  const Converter& converter_;
  ConversionContext& context_;
};

#if SLAB5_WRITE

/// Where a write takes its elements from.
struct Source {
  const ConstElements& elements;
  const Placement& placement;
  Overflow overflow;
  /// They stand in place of the elements' bytes, which are then empty.
  const detail::Pieces<std::byte>* pieces = nullptr;
};

struct WriteMode {
  /// What it stores must change with the metadata or not at all; see Storage::write_deferred().
  bool deferred = false;
  /// The next write is likely to go on where this one ends.
  bool appends = false;
  /// The array holds no elements yet, and the write sets them all.
  bool fresh = false;
  /// It frees the heap objects of the elements that it overwrites.
  bool frees = false;
};

/// One write.
class WriteTransfer {
 public:
  WriteTransfer(const Source& source, const Converter& converter, ConversionContext& context, WriteMode mode)
      : source_(source), converter_(converter), context_(context), mode_(mode) {}

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] std::size_t stored_size() const { return converter_.target_size(); }
  [[nodiscard]] bool is_deferred() const { return mode_.deferred; }
  [[nodiscard]] bool appends() const { return mode_.appends; }
  /// Whether it leaves some members of each element as they are.
  [[nodiscard]] bool is_partial() const { return converter_.is_partial(); }
  /// Whether the array must hold the old elements when it collects.
  [[nodiscard]] bool needs_old_elements() const { return !mode_.fresh && (is_partial() || converter_.needs_context()); }
  /// Whether many threads may collect at once, each into memory that holds nothing yet.
  [[nodiscard]] bool is_parallel() const { return !converter_.needs_context() && !is_partial() && !is_deferred(); }
  /// The same transfer, for new space that it covers. It must not be partial.
  [[nodiscard]] WriteTransfer fresh() const {
    return {source_, converter_, context_, {.deferred = mode_.deferred, .appends = mode_.appends, .fresh = true}};
  }
  /// The caller's bytes for one run, if they can be stored as they are. Else empty.
  [[nodiscard]] Bytes direct(const Runs& run) const;

  /// An error if a value for the region does not fit the stored type.
  Result<void> check(const Region& region) const;
  Result<void> collect(std::byte* array, std::uint64_t origin, const Runs& runs) const;
  Result<void> collect(std::byte* array, std::uint64_t origin, const Region& region) const;
  /// The same from origin 0, but it lists the heap objects of the elements that it overwrites and does not free them.
  Result<void> collect(std::byte* array, const Region& region, Buffer<GlobalHeapId>& overwritten) const;

 private:
  [[nodiscard]] bool is_in_pieces() const { return kFavoursSpeed && source_.pieces != nullptr; }
  Result<void> get(std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const;
  /// With null, it only checks the values.
  Result<void> get_piece(std::byte* stored, const Runs& place) const;

  const Source& source_;
  const Converter& converter_;
  ConversionContext& context_;
  WriteMode mode_;
};

#endif

/// An error unless `bytes` are exactly `count` elements, as many as `wanted_by` has.
Result<void> check_buffer_size(std::size_t bytes, const Datatype& type, std::uint64_t count, const char* wanted_by);

/// Fills `target` with copies of `element`, or with zeros if that is empty.
void repeat_element(Bytes element, MutableBytes target);

}  // namespace slab5::internal
