// Moves elements between an array in stored form and the caller's buffer, converting them on the way.
#pragma once

#include "lib/convert/converter.hpp"
#include "lib/select/placement.hpp"

namespace slab5::internal {

/// Where a read puts its elements: each at the place that `placement` gives for its ordinal.
struct Destination {
  const Elements& elements;
  const Placement& placement;
  Overflow overflow;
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
  /// The caller's bytes for one run, if the stored bytes can go there as they are. Else empty.
  [[nodiscard]] MutableBytes direct(const Runs& run) const;

  Result<void> deliver(const std::byte* array, std::uint64_t origin, const Runs& runs) const;
  Result<void> deliver(const std::byte* array, std::uint64_t origin, const Region& region) const;
  /// Delivers one stored element, or zeros if `element` is empty, for each element of the region.
  Result<void> fill(Bytes element, const Region& region) const;

 private:
  Result<void> put(const std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const;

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
};

/// One write, whose values have passed their range check.
class WriteTransfer {
 public:
  WriteTransfer(const Source& source, const Converter& converter, ConversionContext& context, bool appends = false)
      : source_(source), converter_(converter), context_(context), appends_(appends) {}

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] std::size_t stored_size() const { return converter_.target_size(); }
  /// Whether it writes heap ids or references, which must be written held, and on one thread.
  [[nodiscard]] bool is_held() const { return converter_.needs_context(); }
  /// Whether the array must hold the old elements when it collects.
  [[nodiscard]] bool needs_old_elements() const { return converter_.is_partial() || converter_.needs_context(); }
  /// Whether the next write is likely to go on where this one ends.
  [[nodiscard]] bool appends() const { return appends_; }
  /// The caller's bytes for one run, if they can be stored as they are. Else empty.
  [[nodiscard]] Bytes direct(const Runs& run) const;

  /// An error if a value of the first `count` ordinals does not fit the stored type.
  Result<void> check(std::uint64_t count) const;
  Result<void> collect(std::byte* array, std::uint64_t origin, const Runs& runs) const;
  Result<void> collect(std::byte* array, std::uint64_t origin, const Region& region) const;

 private:
  Result<void> get(std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const;

  const Source& source_;
  const Converter& converter_;
  ConversionContext& context_;
  bool appends_;
};

#endif

/// Fills `target` with copies of `element`, or with zeros if that is empty.
void repeat_element(Bytes element, MutableBytes target);

}  // namespace slab5::internal
