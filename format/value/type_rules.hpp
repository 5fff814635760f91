// What makes a datatype sound, whether it comes from a file or from a caller.
#pragma once

#include "format/value/type_node.hpp"

namespace slab5::internal {

Result<void> check_type(const TypeFacts& facts, const TypeParts& parts);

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
