// The two forms of a type.
//
// A Datatype that a user sees describes memory. Its stored form differs where the file holds a heap id or an
// address in place of a VariableValue or a pointer: in those parts' sizes, and so in the offsets after them.
// For a type without such parts the two forms are one.
#pragma once

#include "format/base/cursor.hpp"
#include "format/value/type_node.hpp"

namespace slab5::internal {

Result<Datatype> memory_form(const Datatype& stored);
Result<Datatype> stored_form(const Datatype& memory, Sizes sizes);

/// The facts of a variable part or a reference in a file with that Size of Offsets, or for 0 in memory.
constexpr TypeFacts in_form(TypeFacts facts, std::uint8_t address_size) {
  constexpr std::uint32_t kIndex = 4;
  constexpr std::uint32_t kLength = 4;
  constexpr std::uint32_t kKindAndFlags = 2;
  std::uint32_t& size = facts.bits.size;
  facts.address_size = address_size;
  if (address_size == 0) {
    size = facts.is_variable ? sizeof(VariableValue) : sizeof(void*);
  } else if (facts.is_variable) {
    size = kLength + address_size + kIndex;
  } else {
    size = address_size;
    if (facts.reference_format != ReferenceFormat::object) size += kIndex;
    if (facts.reference_format == ReferenceFormat::revised) size += kKindAndFlags + kLength;
  }
  return facts;
}

}  // namespace slab5::internal
