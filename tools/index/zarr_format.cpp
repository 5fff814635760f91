#include "index/zarr_format.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <slab5/slab5.hpp>

#include "frame/text.hpp"
#include "index/json_text.hpp"
#include "values/element_json.hpp"
#include "values/load.hpp"
#include "values/numpy_time.hpp"

namespace slab5::tool {
namespace {

/// The type of both parts, if it is a complex number of the format's or of h5py's.
std::optional<Datatype> complex_part_of(const Datatype& type) {
  if (type.type_class() == TypeClass::complex) return type.base();
  const std::span<const Member> members = type.members();
  if (members.size() != 2) return std::nullopt;
  const Datatype& part = members[0].type;
  const bool is_pair = members[0] == Member{"r", part, 0} && members[1] == Member{"i", part, part.size()};
  const bool fits =
      part.type_class() == TypeClass::floating_point && part.size() >= 4 && type.size() == 2 * part.size();
  return is_pair && fits ? std::optional(part) : std::nullopt;
}

/// Whether NumPy reads its bytes as they are.
bool is_numpy_number(const Datatype& type) {
  const BitLayout& bits = type.bits();
  if (bits.size > 8 || !std::has_single_bit(bits.size) || bits.order == ByteOrder::vax ||
      bits.precision != 8 * bits.size) {
    return false;
  }
  if (type.type_class() != TypeClass::floating_point) return true;
  const Result<Datatype> ieee = Datatype::ieee_float(bits.size, bits.order);
  return ieee && ieee->float_fields() == type.float_fields();
}

std::string number_dtype(const Datatype& number, char kind, std::uint32_t size) {
  const char order = number.bits().order == ByteOrder::big ? '>' : '<';
  return json_string(std::string{size == 1 ? '|' : order, kind} + std::to_string(size));
}

std::string bytes_dtype(char kind, std::uint32_t size) {
  return json_string(std::string{'|', kind} + std::to_string(size));
}

/// Zarr's fields follow each other, so each gap becomes one.
Result<std::string> compound_dtype(const Datatype& type) {
  std::vector<Member> members(type.members().begin(), type.members().end());
  std::sort(members.begin(), members.end(), [](const Member& a, const Member& b) { return a.offset < b.offset; });
  std::vector<std::string> fields;
  std::uint32_t end = 0;
  const auto pad_to = [&](std::uint32_t offset) {
    if (offset > end)
      fields.push_back(json_list({json_string("_padding" + std::to_string(end)), bytes_dtype('V', offset - end)}));
  };
  for (const Member& member : members) {
    pad_to(member.offset);
    const bool is_array = member.type.type_class() == TypeClass::array;
    SLAB5_TRY_ASSIGN(const std::string dtype, zarr_dtype(is_array ? member.type.base() : member.type));
    std::vector<std::string> field{json_string(member.name), dtype};
    if (is_array) field.push_back(json_list(member.type.array_shape()));
    fields.push_back(json_list(field));
    end = member.offset + member.type.size();
  }
  pad_to(type.size());
  return json_list(fields);
}

template <class T>
Result<T> element_as(const Datatype& type, std::span<const std::byte> element) {
  return Value(type, element).as<T>();
}

Result<std::string> float_fill(const Datatype& type, std::span<const std::byte> element) {
  SLAB5_TRY_ASSIGN(const double value, element_as<double>(type, element));
  std::string text;
  append_json_float(value, text);
  return text;
}

}  // namespace

Error beyond_zarr(const std::string& what) { return {ErrorCode::unsupported, "Zarr cannot express " + what}; }

Result<std::string> zarr_dtype(const Datatype& type) {
  constexpr std::size_t kLongestType = 60;
  if (const std::optional<Datatype> part = complex_part_of(type); part && part->size() >= 4 && is_numpy_number(*part)) {
    return number_dtype(*part, 'c', type.size());
  }
  switch (type.type_class()) {
    case TypeClass::integer:
    case TypeClass::bitfield:
      if (is_numpy_number(type)) return number_dtype(type, type.is_signed() ? 'i' : 'u', type.size());
      break;
    case TypeClass::floating_point:
      if (is_numpy_number(type)) return number_dtype(type, 'f', type.size());
      break;
    case TypeClass::string:
      if (type.is_variable_string()) break;
      if (type.padding() == StringPadding::space_padded) return beyond_zarr("strings that are padded with spaces");
      return bytes_dtype('S', type.size());
    case TypeClass::enumeration: return is_boolean(type) ? bytes_dtype('b', 1) : zarr_dtype(type.base());
    case TypeClass::opaque:
      if (const auto time = NumpyTime::of(type)) return json_string(time->descriptor());
      return bytes_dtype('V', type.size());
    case TypeClass::compound: return compound_dtype(type);
    default: break;
  }
  return beyond_zarr("the type " + shortened(to_string(type), kLongestType));
}

Result<std::string> zarr_filters(std::span<const Filter> filters) {
  constexpr std::uint32_t kChecksumSize = 4;
  std::vector<std::string> codecs;
  const auto add = [&](std::string_view id, const std::string& more = "") {
    codecs.push_back("{" + json_member("id", json_string(id)) + more + "}");
  };
  // What the chunk's size is known to have grown by. numcodecs shuffles only whole elements.
  std::optional<std::uint32_t> growth = 0;
  for (const Filter& filter : filters) {
    const std::uint32_t first = filter.parameters.empty() ? 1 : filter.parameters[0];
    switch (filter.id) {
      case FilterId::shuffle:
        if (first > 1 && (!growth || *growth % first != 0))
          return beyond_zarr("a shuffle of bytes that are not whole elements");
        add("shuffle", ",\"elementsize\":" + std::to_string(first));
        continue;
      case FilterId::fletcher32:
        if (growth) *growth += kChecksumSize;
        add("fletcher32");
        continue;
      case FilterId::deflate: add("zlib", ",\"level\":" + std::to_string(first)); break;
      case FilterId::bzip2: add("bz2"); break;
      case FilterId::zstd: add("zstd"); break;
      case FilterId::blosc: add("blosc"); break;
      default:
        return beyond_zarr("filter " + std::to_string(static_cast<unsigned>(filter.id)) + " (" +
                           std::string(filter_name(filter.id)) + ")");
    }
    growth.reset();
  }
  return codecs.empty() ? "null" : json_list(codecs);
}

Result<std::string> zarr_fill_value(const Datatype& type, std::span<const std::byte> element) {
  if (const std::optional<Datatype> part = complex_part_of(type)) {
    SLAB5_TRY_ASSIGN(const std::string real, float_fill(*part, element.first(part->size())));
    SLAB5_TRY_ASSIGN(const std::string imaginary, float_fill(*part, element.last(part->size())));
    return json_list({real, imaginary});
  }
  if (const auto time = NumpyTime::of(type)) return std::to_string(time->count(element.data()));
  const auto decimal = [](auto number) { return std::to_string(number); };
  switch (type.type_class()) {
    case TypeClass::floating_point: return float_fill(type, element);
    case TypeClass::bitfield: return zarr_fill_value(*Datatype::unsigned_integer(type.bits()), element);
    case TypeClass::integer:
      return type.is_signed() ? element_as<std::int64_t>(type, element).transform(decimal)
                              : element_as<std::uint64_t>(type, element).transform(decimal);
    case TypeClass::enumeration:
      if (is_boolean(type)) return std::string(element[0] != std::byte{0} ? "true" : "false");
      return zarr_fill_value(type.base(), element);
    default: return json_string(base64_of(element));
  }
}

}  // namespace slab5::tool
