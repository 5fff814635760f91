// Takes values out of elements that were read as a native_type().
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <slab5/datatype.hpp>
#include <slab5/reference.hpp>
#include <span>
#include <string>
#include <string_view>

namespace slab5::tool {

/// Reads a T that need not be aligned.
template <class T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

/// A native integer of `size` bytes.
inline std::int64_t load_signed(const std::byte* bytes, std::uint32_t size) {
  switch (size) {
    case 1: return load<std::int8_t>(bytes);
    case 2: return load<std::int16_t>(bytes);
    case 4: return load<std::int32_t>(bytes);
    default: return load<std::int64_t>(bytes);
  }
}

inline std::uint64_t load_unsigned(const std::byte* bytes, std::uint32_t size) {
  return static_cast<std::uint64_t>(load_signed(bytes, size)) & ~std::uint64_t{0} >> (64 - 8 * size);
}

/// An unsigned value keeps its bits, as in an Enumerator.
inline std::int64_t load_integer(const std::byte* bytes, std::uint32_t size, bool is_signed) {
  return is_signed ? load_signed(bytes, size) : static_cast<std::int64_t>(load_unsigned(bytes, size));
}

/// Appends a native integer in decimal.
inline void append_decimal(const std::byte* bytes, std::uint32_t size, bool is_signed, std::string& text) {
  std::array<char, 20> digits{};
  char* const limit = digits.data() + digits.size();
  const char* const end = is_signed ? std::to_chars(digits.data(), limit, load_signed(bytes, size)).ptr
                                    : std::to_chars(digits.data(), limit, load_unsigned(bytes, size)).ptr;
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

/// A float, a double or a long double, by `size`.
long double load_float(const std::byte* bytes, std::uint32_t size);

/// The characters of a string element: a variable-length or null-terminated one up to its first null, others whole.
std::string_view load_string(const Datatype& type, const std::byte* bytes);

/// What load_string() gave, without the nulls or spaces that pad it.
std::string_view without_padding(std::string_view value, const Datatype& type);

/// Whether it is h5py's boolean: one byte, with the names FALSE for 0 and TRUE for 1.
bool is_boolean(const Datatype& type);

/// Null for a null reference.
inline const Reference* load_reference(const std::byte* bytes) {
  const auto* const reference = static_cast<const Reference*>(load<const void*>(bytes));
  return reference != nullptr && !reference->is_null() ? reference : nullptr;
}

/// The items of one element of an array, a sequence or a complex type.
std::span<const std::byte> load_items(const Datatype& type, const std::byte* bytes);

}  // namespace slab5::tool
