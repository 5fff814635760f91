// Turns stored elements into the caller's and back, by a plan that is made once per transfer.
#pragma once

#include <memory>
#include <slab5/elements.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// One file's global heap, as transfers use it: a place for variable-length values and for references that need
/// more than an address. It lives as long as the file is open.
class ValueHeap;

/// What a conversion needs besides the elements. One is made for each transfer and used by one thread.
class ConversionContext;

class Converter {
 public:
  /// From a type in stored form to one in memory form.
  static Result<Converter> for_reading(const Datatype& stored, const Datatype& memory, Overflow overflow);
  static Result<Converter> for_writing(const Datatype& memory, const Datatype& stored, Overflow overflow);

  [[nodiscard]] std::size_t source_size() const;
  [[nodiscard]] std::size_t target_size() const;
  /// A plain copy does the same, and the plan allocated nothing.
  [[nodiscard]] bool is_identity() const;
  /// It leaves some members of the target as they are, so the target must hold the old elements.
  [[nodiscard]] bool is_partial() const;
  /// It reads or writes heap ids or references: it runs on one thread, and its output is written held.
  /// Other plans may run on many threads at once, and need no context.
  [[nodiscard]] bool needs_context() const;
  /// Some value may not fit, so a write must check() every element before it overwrites any.
  [[nodiscard]] bool can_overflow() const;

  Result<void> check(const std::byte* source, std::size_t count) const;
  /// Neither side need be aligned. Unless the plan is partial it sets every byte of the target, padding included.
  Result<void> convert(const std::byte* source, std::byte* target, std::size_t count,
                       ConversionContext* context = nullptr) const;
};

}  // namespace slab5::internal
