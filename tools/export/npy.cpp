// NumPy's .npy format, without pickles.
#include <algorithm>

#include "export/formats.hpp"
#include "frame/text.hpp"
#include "parts/tiling.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"
#include "values/numpy_time.hpp"

namespace slab5::tool {
namespace {

/// A type to read elements as, and what NumPy calls it, as a Python literal.
struct NumpyType {
  Datatype memory;
  std::string descriptor;
};

std::string python_tuple(const Shape& shape) {
  std::string text = "(";
  for (const std::uint64_t length : shape) text += std::to_string(length) + ',';
  return text + ')';
}

std::string python_string(std::string_view name) {
  std::string text = "'";
  for (const char character : name) text.append(character == '\'' || character == '\\' ? "\\" : "") += character;
  return printable(text) + '\'';
}

NumpyType simple_type(char kind, const Datatype& memory) {
  const bool has_order = memory.size() > 1 && kind != 'S' && kind != 'V';
  const char order = !has_order ? '|' : native_order == ByteOrder::little ? '<' : '>';
  return {memory, std::string{'\'', order, kind} + std::to_string(memory.size()) + '\''};
}

/// h5py stores complex numbers as such compounds.
bool is_complex_pair(const Datatype& type) {
  const auto members = type.members();
  return members.size() == 2 && members[0].name == "r" && members[1].name == "i" &&
         members[0].type == members[1].type && members[0].type.type_class() == TypeClass::floating_point;
}

/// Raises `longest`, which has a length for each variable-length string in the type, to those in the element.
/// Returns the place after the type's last.
std::size_t measure_strings(const Datatype& type, const std::byte* element, std::vector<std::size_t>& longest,
                            std::size_t place) {
  if (type.is_variable_string()) {
    longest.resize(std::max(longest.size(), place + 1));
    longest[place] = std::max(longest[place], load<VariableValue>(element).size);
    return place + 1;
  }
  if (!type.has_variable_parts()) return place;
  for (const Member& member : type.members()) {
    place = measure_strings(member.type, element + member.offset, longest, place);
  }
  if (type.type_class() != TypeClass::array) return place;
  std::size_t end = place;
  for (std::size_t at = 0; at < type.size(); at += type.base().size()) {
    end = measure_strings(type.base(), element + at, longest, place);
  }
  return end;
}

class NumpyTypes {
 public:
  /// NumPy's strings have a fixed length, so variable ones take a pass of their own.
  static Result<NumpyType> of(const Part& part) {
    if (part.type().has_references() || contains_class(part.type(), TypeClass::sequence)) {
      return part.error(ErrorCode::wrong_type, ".npy cannot hold sequences or references; .json can");
    }
    NumpyTypes types;
    if (part.type().has_variable_parts()) {
      SLAB5_TRY_ASSIGN(const Datatype native, native_type(part.type()));
      SLAB5_TRY(part.read(native, [&](const Elements& batch) {
        for (std::size_t at = 0; at < batch.bytes.size(); at += native.size()) {
          measure_strings(native, &batch.bytes[at], types.longest_, 0);
        }
        return Result<void>();
      }));
    }
    return types.convert(part.type());
  }

 private:
  Result<NumpyType> convert(const Datatype& stored) {
    if (stored.type_class() == TypeClass::string) return convert_string(stored);
    if (!stored.members().empty() && !is_complex_pair(stored)) return convert_compound(stored);
    if (const auto time = NumpyTime::of(stored)) return NumpyType{stored, python_string(time->descriptor())};
    if (stored.type_class() == TypeClass::array) {
      SLAB5_TRY_ASSIGN(const NumpyType item, convert(stored.base()));
      SLAB5_TRY_ASSIGN(const Datatype array, Datatype::array(item.memory, stored.array_shape()));
      return NumpyType{array, '(' + item.descriptor + ',' + python_tuple(stored.array_shape()) + ')'};
    }
    SLAB5_TRY_ASSIGN(const Datatype half, Datatype::ieee_float(2));
    const bool is_half = stored.size() == half.size() && stored.float_fields() == half.float_fields();
    SLAB5_TRY_ASSIGN(const Datatype native, native_type(stored, {.keeps_half_floats = is_half}));
    switch (native.type_class()) {
      case TypeClass::integer:
      case TypeClass::bitfield: return simple_type(is_boolean(stored) ? 'b' : native.is_signed() ? 'i' : 'u', native);
      case TypeClass::floating_point: return simple_type('f', native);
      default:
        return simple_type(native.type_class() == TypeClass::complex || is_complex_pair(native) ? 'c' : 'V', native);
    }
  }

  Result<NumpyType> convert_string(const Datatype& stored) {
    std::size_t size = stored.size();
    if (stored.is_variable_string()) size = next_ < longest_.size() ? std::max<std::size_t>(longest_[next_++], 1) : 1;
    SLAB5_TRY_ASSIGN(const Datatype fixed, Datatype::fixed_string(static_cast<std::uint32_t>(size),
                                                                  StringPadding::null_padded, stored.charset()));
    return simple_type('S', fixed);
  }

  Result<NumpyType> convert_compound(const Datatype& stored) {
    std::vector<Member> members;
    std::string descriptor = "[";
    for (const Member& member : stored.members()) {
      SLAB5_TRY_ASSIGN(const NumpyType field, convert(member.type));
      members.push_back({member.name, field.memory});
      descriptor += '(' + python_string(member.name) + ',' + field.descriptor + "),";
    }
    SLAB5_TRY_ASSIGN(const Datatype compound, Datatype::compound(std::move(members)));
    return NumpyType{compound, descriptor + ']'};
  }

  std::vector<std::size_t> longest_;
  std::size_t next_ = 0;
};

/// Version 1.0 if the dictionary is short and ASCII, or else 3.0.
std::string npy_header(const NumpyType& type, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kLongestOfVersion1 = 0xFFFF - kAlignment;
  std::string text =
      "{'descr': " + type.descriptor + ", 'fortran_order': False, 'shape': " + python_tuple(shape) + ", }";
  const bool is_version_1 = text.size() <= kLongestOfVersion1 && text_width(text) == text.size();
  std::string header = std::string("\x93NUMPY") + (is_version_1 ? '\1' : '\3') + '\0';
  const std::size_t length_size = is_version_1 ? 2 : 4;
  text.append(kAlignment - 1 - (header.size() + length_size + text.size()) % kAlignment, ' ').push_back('\n');
  for (std::size_t byte = 0; byte < length_size; ++byte) header += static_cast<char>(text.size() >> (8 * byte));
  return header + text;
}

/// Writes each run of a tile to its place in the row-major array of `whole`, which starts at `base`.
Result<void> write_runs(const Tile& tile, std::span<const std::byte> bytes, const Shape& whole, std::uint64_t base,
                        NewFile& file) {
  const std::uint64_t element_size = bytes.size() / tile.count.element_count();
  Shape runs = tile.count;
  for (std::size_t axis = runs.rank(); axis-- > 0;) {
    runs[axis] = 1;
    if (tile.count[axis] != whole[axis]) break;
  }
  const auto run_size = static_cast<std::size_t>(bytes.size() / runs.element_count());
  Shape run = Shape::filled(runs.rank(), 0);
  do {
    Shape first = tile.start;
    for (std::size_t axis = 0; axis < first.rank(); ++axis) first[axis] += run[axis];
    SLAB5_TRY(file.write(base + ordinal_of(first, whole) * element_size, bytes.first(run_size)));
    bytes = bytes.subspan(run_size);
  } while (advance(run, runs));
  return {};
}

}  // namespace

Result<void> export_npy(const ExportJob& job) {
  const Part& part = job.part;
  SLAB5_TRY_ASSIGN(const NumpyType type, NumpyTypes::of(part));
  const std::string header = npy_header(type, part.is_null() ? Shape{0} : part.shape());
  const std::uint64_t size = Shape{part.size(), type.memory.size()}.element_count();
  SLAB5_TRY(job.file.reserve(std::min(size, unlimited - header.size()) + header.size()));
  SLAB5_TRY(job.file.append(header));
  if (job.file.is_standard_output()) {
    return part.read(type.memory, [&](const Elements& batch) { return job.file.write(0, batch.bytes); });
  }
  SLAB5_TRY_ASSIGN(const Tiling tiling, Tiling::of(part, type.memory, TileOrder::long_runs));
  const auto write_tile = [&](std::uint64_t /*index*/, const Tile& tile, const Elements& elements) {
    return write_runs(tile, elements.bytes, tiling.count(), header.size(), job.file);
  };
  return tiling.read_all(write_tile, [](std::size_t /*tiles*/) {});
}

}  // namespace slab5::tool
