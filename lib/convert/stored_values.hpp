// How variable-length values and references stand in stored elements.
#pragma once

#include <slab5/detail/element.hpp>

#include "format/base/short_bytes.hpp"
#include "lib/convert/conversion.hpp"

namespace slab5::internal {

/// A string's bytes or a sequence's elements, and the heap object that holds them. A datatype's size has been
/// checked against its fields, so it needs no cursor.
struct StoredVariable {
  std::uint32_t length = 0;
  GlobalHeapId id{};
};

inline StoredVariable load_variable(const std::byte* from, std::size_t address_size) {
  return {load<std::uint32_t>(from), load_heap_id(from + sizeof(std::uint32_t), address_size)};
}

/// The first two bytes of a revised reference.
enum class RevisedKind : std::uint8_t { null = 0, object = 2, region = 3, attribute = 4 };
inline constexpr std::uint8_t kExternalReference = 0x01;
/// Where the heap id of a revised reference lies: after those, and the size of its object.
inline constexpr std::size_t kRevisedHeapIdOffset = 6;

/// Where in a variable part or a reference its heap id lies, if it has one.
std::optional<std::size_t> heap_id_offset(const Datatype& part, const std::byte* element);

Result<Reference> load_reference(const Datatype& stored, const std::byte* element, ConversionContext& context);

std::string_view fixed_string_in(const TypeFacts& type, const std::byte* element);
/// The same, but of a null-padded one only the NULs at the end are padding: NumPy keeps any bytes in such strings.
std::string_view without_padding(const TypeFacts& type, const std::byte* element);

/// The characters of a string that is fixed or in memory form: up to a NUL, and without the padding.
/// They are null for a null string.
inline std::string_view string_in(const TypeFacts& type, const std::byte* element) {
  if (!type.is_variable) return fixed_string_in(type, element);
  const auto value = load_native<VariableValue>(element);
  const auto* const text = static_cast<const char*>(value.data);
  if (text == nullptr) return {};
  return value.size == detail::kUpToNul ? text : short_before_nul({text, value.size});
}

[[gnu::cold]] Error nul_after(std::string_view text);

/// An error if string_in() has left out more than padding.
inline Result<void> check_has_no_nul(const TypeFacts& type, const std::byte* element, std::string_view text) {
  if (!type.is_variable) return without_padding(type, element).size() == text.size() ? Result<void>() : nul_after(text);
  const std::size_t size = load_native<VariableValue>(element).size;
  if (text.data() == nullptr || size == text.size() || size == detail::kUpToNul) return {};
  return nul_after(text);
}

}  // namespace slab5::internal
