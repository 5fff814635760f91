// Makes dimensions, variables and attributes as netCDF-4 does.
#include <algorithm>

#include "format/base/arithmetic.hpp"
#include "format/base/count.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/netcdf_model.hpp"
#include "lib/object/scale_list.hpp"

namespace slab5::internal {
namespace {

Error netcdf_refusal(const Object& object, Wording cause) {
  return detail::locate(object, fail(ErrorCode::invalid_argument, cause));
}

Result<void> check_netcdf_name(const Object& object, std::string_view name) {
  constexpr std::size_t kLongest = 256;
  const auto may_start = [](unsigned char c) {
    return c >= 0x80 || c == '_' || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
  };
  const auto is_forbidden = [](unsigned char c) { return c < ' ' || c == 0x7F || c == '/'; };
  if (!name.empty() && name.size() <= kLongest && may_start(name.front()) && name.back() != ' ' &&
      std::none_of(name.begin(), name.end(), is_forbidden) && !name.starts_with(kNonCoordinatePrefix)) {
    return {};
  }
  return netcdf_refusal(object, {"netCDF does not allow the name \"", name, "\""});
}

/// netCDF passes over an object of any other type without a word, unless that type is committed.
Result<void> check_netcdf_type(const Object& object, const Datatype& type) {
  const std::uint32_t size = type.size();
  const bool is_whole = type.bits().precision == 8 * size && size <= 8 && (size & (size - 1)) == 0;
  switch (type.type_class()) {
    case TypeClass::integer:
      if (is_whole) return {};
      break;
    case TypeClass::floating_point:
      if (is_whole && size >= sizeof(float)) return {};
      break;
    case TypeClass::string:
      if (type.is_variable_string() || size == 1) return {};
      break;
    default: break;
  }
  return detail::locate(object, fail(ErrorCode::wrong_type, {"netCDF has no type ", type}));
}

/// Past the numbers in use, and those that netCDF would give to dimensions that have none.
Result<int> next_dimension_id(const Group& group) {
  std::int64_t highest = -1;
  std::int64_t unnumbered = 0;
  SLAB5_TRY(for_each_dimension(group, [&](const Dataset& /*scale*/, std::optional<int> id) {
    highest = std::max<std::int64_t>(highest, id.value_or(-1));
    unnumbered += id ? 0 : 1;
  }));
  if (highest + unnumbered < INT32_MAX) return static_cast<int>(highest + unnumbered + 1);
  return detail::locate(group, fail(ErrorCode::limit, {"no number is left for a dimension"}));
}

Result<int> require_dimension_id(const Group& group, const Dataset& scale) {
  SLAB5_TRY_ASSIGN(const auto known, scale.attribute<std::optional<int>>(kDimensionIdAttribute));
  if (known) return *known;
  SLAB5_TRY_ASSIGN(const int id, next_dimension_id(group));
  SLAB5_TRY(scale.set_attribute(kDimensionIdAttribute, id));
  return id;
}

Result<void> add_dimension(const Group& group, std::string_view name, std::uint64_t length) {
  SLAB5_TRY(check_netcdf_name(group, name));
  if (length == 0) return netcdf_refusal(group, {"only an unlimited dimension can be empty"});
  SLAB5_TRY_ASSIGN(const auto existing, own_dimension(group, name));
  if (!existing && group.dataset(name)) SLAB5_TRY(group.move(name, join({kNonCoordinatePrefix, name})));
  const bool grows = length == unlimited;
  const DatasetOptions options{
      .shape = {grows ? 0 : length}, .max_shape = {length}, .chunks = grows ? Shape{1} : Shape(), .track_order = true};
  SLAB5_TRY_ASSIGN(const Datatype type, Datatype::ieee_float(sizeof(float), ByteOrder::big));
  SLAB5_TRY_ASSIGN(const Dataset scale, group.create_dataset(name, type, options));
  SLAB5_TRY_ASSIGN(const int id, next_dimension_id(group));
  constexpr std::size_t kDigits = 10;
  std::string digits = std::to_string(options.shape[0]);
  digits.insert(0, kDigits - std::min(kDigits, digits.size()), ' ');
  SLAB5_TRY(make_scale(scale, join({kOnlyDimension, digits})));
  return scale.set_attribute(kDimensionIdAttribute, id);
}

/// Many of a file's variables hold a few numbers for each record, and an unfiltered chunk takes its whole size however
/// little it holds. Empty where the general choice is no larger.
Shape small_chunks(const DatasetOptions& options, std::size_t element_size) {
  constexpr std::uint64_t kSmallChunk = 4 * kKiB;
  constexpr std::uint64_t kLargeRecord = 64 * kKiB;
  Shape chunk = options.shape;
  for (std::uint64_t& length : chunk) length = std::max<std::uint64_t>(length, 1);
  const auto size = [&] { return checked_multiply(chunk.element_count(), element_size); };
  if (options.shape == options.max_shape || !options.filters.empty() || size() >= kLargeRecord) return {};
  for (std::size_t turn = 0; size() <= kSmallChunk / 2; ++turn) {
    const std::size_t axis = turn % chunk.rank();
    if (options.max_shape[axis] == unlimited) chunk[axis] *= 2;
  }
  return chunk;
}

Result<DatasetOptions> variable_options(const Datatype& type, std::span<const Dataset> scales, DatasetOptions options) {
  for (const Dataset& scale : scales) {
    SLAB5_TRY_ASSIGN(const Dataspace space, scale.dataspace());
    if (space.rank() == 0) return netcdf_refusal(scale, {"a scalar is no dimension"});
    const bool grows = space.max_shape[0] == unlimited;
    options.shape.push_back(grows ? 0 : space.shape[0]);
    options.max_shape.push_back(grows ? unlimited : space.shape[0]);
  }
  if (options.chunks.empty()) options.chunks = small_chunks(options, type.size());
  if (!options.fill.has_value()) options.fill = default_netcdf_fill(type);
  options.track_order = true;
  return options;
}

/// In the variable's own type, as netCDF demands.
Result<void> write_fill_attribute(const Dataset& variable, const Value& fill, const CommittedType* committed) {
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  const bool is_char = type.type_class() == TypeClass::string && !type.is_variable_string();
  return variable.set_attribute_elements(kFillValueAttribute, is_char ? Dataspace::scalar() : Dataspace{{1}},
                                         fill.elements(), {.datatype = type, .committed_type = committed});
}

/// Puts a new variable in the place of `scales[0]`, which has stood for a dimension without coordinates.
Result<void> make_coordinates(const Group& group, std::string_view name, const Dataset& variable,
                              std::span<const Dataset> scales) {
  std::vector<int> ids;
  for (const Dataset& scale : scales) {
    SLAB5_TRY_ASSIGN(ids.emplace_back(), require_dimension_id(group, scale));
  }
  SLAB5_TRY_ASSIGN(const auto users, dimension_users(scales[0]));
  SLAB5_TRY(make_scale(variable, name));
  SLAB5_TRY(variable.set_attribute(kDimensionIdAttribute, ids[0]));
  SLAB5_TRY(variable.set_attribute(kDimensionIdsAttribute, ids));
  for (const auto& [user, axis] : users) {
    SLAB5_TRY(detach_scale(user, axis, scales[0]));
    SLAB5_TRY(attach_scale(user, axis, variable));
  }
  return {};
}

Result<Dataset> add_variable(const Group& group, std::string_view name, const Datatype& type,
                             const std::vector<std::string>& dimensions, const DatasetOptions& given) {
  SLAB5_TRY(check_netcdf_name(group, name));
  if (!given.shape.empty() || !given.max_shape.empty() || given.is_null || given.replace) {
    return netcdf_refusal(group, {"a variable takes its shape from its dimensions, and replaces nothing"});
  }
  SLAB5_TRY_ASSIGN(const Datatype stored,
                   given.committed_type != nullptr ? given.committed_type->datatype() : given.datatype.value_or(type));
  if (given.committed_type == nullptr) SLAB5_TRY(check_netcdf_type(group, stored));
  if (netcdf::variable(group, name)) {
    return detail::locate(group, fail(ErrorCode::exists, {"there is a variable \"", name, "\" already"}));
  }
  std::vector<Dataset> scales;
  for (const std::string& dimension : dimensions) {
    SLAB5_TRY(check_netcdf_name(group, dimension));
    SLAB5_TRY_ASSIGN(Dataset scale, find_dimension(group, dimension));
    scales.push_back(std::move(scale));
  }
  SLAB5_TRY_ASSIGN(const DatasetOptions options, variable_options(stored, scales, given));
  SLAB5_TRY_ASSIGN(const auto namesake, own_dimension(group, name));
  // Any variable that is called as a dimension is starts under the other name.
  const std::string first_name = join({namesake ? kNonCoordinatePrefix : "", name});
  SLAB5_TRY_ASSIGN(Dataset variable, group.create_dataset(first_name, type, options));
  if (given.fill.has_value()) SLAB5_TRY(write_fill_attribute(variable, given.fill, given.committed_type));
  if (namesake && !dimensions.empty() && dimensions[0] == name) {
    SLAB5_TRY(make_coordinates(group, name, variable, scales));
    SLAB5_TRY(group.move(first_name, name, {.replace = true}));
    return group.dataset(name);
  }
  for (std::size_t axis = 0; axis < scales.size(); ++axis) SLAB5_TRY(attach_scale(variable, axis, scales[axis]));
  return variable;
}

Result<void> write_char_attribute(const Object& object, std::string_view name, std::string_view text) {
  if (text.empty()) return object.set_attribute_elements(name, Dataspace::null(), {detail::netcdf_char_type()});
  if (text.size() > UINT32_MAX || text.find('\0') != std::string_view::npos) {
    return netcdf_refusal(object, {"the text of \"", name, "\" holds a NUL or is too long"});
  }
  SLAB5_TRY_ASSIGN(const Datatype type, Datatype::fixed_string(static_cast<std::uint32_t>(text.size()),
                                                               StringPadding::null_terminated, Charset::ascii));
  return object.set_attribute_elements(name, Dataspace::scalar(), {type, as_bytes(text)});
}

Result<void> overwrite_rows(const Dataset& variable, const std::vector<std::string>& rows) {
  SLAB5_TRY(require_char_variable(variable));
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  SLAB5_TRY_ASSIGN(const Dataspace space, variable.dataspace());
  Shape shape = space.shape;
  std::size_t longest = 0;
  for (const std::string& row : rows) longest = std::max(longest, row.size());
  if (!shape.empty() && space.max_shape[shape.rank() - 1] == unlimited) {
    shape[shape.rank() - 1] = std::max<std::uint64_t>(shape[shape.rank() - 1], longest);
  }
  const std::uint64_t width = shape.empty() ? 1 : shape[shape.rank() - 1];
  if (longest > width) {
    return fail(ErrorCode::out_of_range, {"a string has ", Count{longest, "byte"}, ", and there is room for ", width});
  }
  if (shape.rank() > 1 && space.max_shape[0] == unlimited) {
    const std::uint64_t in_record = Shape(std::span(shape.begin() + 1, shape.rank() - 2)).element_count();
    if (in_record != 0) shape[0] = std::max<std::uint64_t>(shape[0], rows.size() / in_record);
  }
  const std::uint64_t places =
      Shape(std::span(shape.begin(), std::max<std::size_t>(shape.rank(), 1) - 1)).element_count();
  if (places != rows.size()) {
    return fail(ErrorCode::invalid_argument,
                {"there are ", Count{rows.size(), "string"}, " for ", Count{places, "row"}});
  }
  if (shape != space.shape) SLAB5_TRY(variable.resize(shape));
  Buffer<> characters(Handles::of(variable).file->storage().budget());
  SLAB5_TRY(characters.assign(shape.element_count(), std::byte{0}));
  for (std::size_t row = 0; row < rows.size(); ++row) copy_bytes(as_bytes(rows[row]), characters.data() + row * width);
  return variable.write_elements({type, characters.span()});
}

}  // namespace
}  // namespace slab5::internal

namespace slab5 {

using namespace internal;

Datatype detail::netcdf_char_type() {
  return *Datatype::fixed_string(1, StringPadding::null_terminated, Charset::ascii);
}

Result<void> detail::write_netcdf_attribute(const Object& object, std::string_view name, const Shape& shape,
                                            const ConstElements& elements) {
  static constexpr std::array<std::string_view, 9> kReserved{"CLASS",
                                                             "NAME",
                                                             "DIMENSION_LABELS",
                                                             "_NCProperties",
                                                             "_nc3_strict",
                                                             kAxisScalesAttribute,
                                                             kScaleUsersAttribute,
                                                             kDimensionIdAttribute,
                                                             kDimensionIdsAttribute};
  SLAB5_TRY(check_netcdf_name(object, name));
  if (std::find(kReserved.begin(), kReserved.end(), name) != kReserved.end()) {
    return netcdf_refusal(object, {"netCDF keeps the attribute \"", name, "\" for itself"});
  }
  if (name == kFillValueAttribute && object.kind() == ObjectKind::dataset) {
    return netcdf_refusal(object, {"a variable gets its _FillValue from the option `fill` when it is made"});
  }
  SLAB5_TRY(check_netcdf_type(object, elements.type));
  if (shape.rank() > 1) return netcdf_refusal(object, {"a netCDF attribute cannot have the shape ", shape});
  if (shape.empty() && elements.type.is_variable_string()) {
    const auto text = load_bytes<VariableValue>(elements.bytes.data());
    const char* const characters = text.data != nullptr ? static_cast<const char*>(text.data) : "";
    return write_char_attribute(object, name,
                                {characters, text.size == kUpToNul ? std::strlen(characters) : text.size});
  }
  const std::uint64_t count = shape.element_count();
  return object.set_attribute_elements(name, count == 0 ? Dataspace::null() : Dataspace{{count}}, elements);
}

Result<void> netcdf::create_dimension(const Group& group, std::string_view name, std::uint64_t length) {
  return group.file().transaction([&] { return add_dimension(group, name, length); });
}

Result<Dataset> netcdf::create_variable(const Group& group, std::string_view name, const Datatype& type,
                                        const std::vector<std::string>& dimensions, const DatasetOptions& options) {
  std::optional<Dataset> made;
  SLAB5_TRY(group.file().transaction([&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(made, add_variable(group, name, type, dimensions, options));
    return {};
  }));
  return *std::move(made);
}

Result<void> netcdf::write_text(const Dataset& variable, const std::vector<std::string>& rows) {
  return variable.file().transaction([&]() -> Result<void> {
    const Result<void> written = overwrite_rows(variable, rows);
    return written ? written : detail::locate(variable, written.error());
  });
}

}  // namespace slab5
