// netCDF-4's conventions. A variable is a Dataset, a dimension is a dimension scale, and a group is a Group.
#pragma once

#include <slab5/detail/typed_calls.hpp>
#include <slab5/dimension_scales.hpp>

namespace slab5::netcdf {

struct Dimension {
  std::string name{};
  /// That of an unlimited one is that of its longest variable.
  std::uint64_t length = 0;
  bool is_unlimited = false;

  bool operator==(const Dimension&) const = default;
};

/// The dimension of that name, in the group or in the nearest one above it.
SLAB5_API Result<Dimension> dimension(const Group& group, std::string_view name);
/// Those of a variable, one for each axis.
SLAB5_API Result<std::vector<Dimension>> dimensions(const Dataset& variable);
/// The group's own variables, without the datasets that only stand for dimensions.
SLAB5_API Result<std::vector<std::string>> variable_names(const Group& group);
/// Also finds one that is stored under another name, because a dimension has its own.
SLAB5_API Result<Dataset> variable(const Group& group, std::string_view name);

/// The selected values times `scale_factor` plus `add_offset`, as floats or doubles in any container that
/// Dataset::read() takes. These read as NaN: `_FillValue` or else netCDF's default for the type, `missing_value`, and
/// the part of an unlimited dimension that the variable has not reached. `_Unsigned` is applied too.
template <class T>
Result<T> read(const Dataset& variable, const Selection& selection = {});
/// The strings of a `char` variable, which lie along its last dimension.
SLAB5_API Result<std::vector<std::string>> read_text(const Dataset& variable);

/// File::create(), for a file that netCDF can also edit.
template <class Place>
Result<File> create(const Place& place, FileOptions options = {}) {
  options.track_order = true;
  return File::create(place, options);
}

/// `length` may be `unlimited`. The dimension has no coordinates until a variable of its name is made.
SLAB5_API Result<void> create_dimension(const Group& group, std::string_view name, std::uint64_t length);

/// Makes a variable of integers, floats, std::string, or `char` for netCDF's text. It has the lengths of the named
/// dimensions, and starts empty along the unlimited ones. If its name is that of its first dimension, it holds that
/// one's coordinates. `options.fill` becomes its `_FillValue`; `options.shape` and `max_shape` must be left out.
template <class Element>
Result<Dataset> create_variable(const Group& group, std::string_view name, const std::vector<std::string>& dimensions,
                                const DatasetOptions& options = {});
SLAB5_API Result<Dataset> create_variable(const Group& group, std::string_view name, const Datatype& type,
                                          const std::vector<std::string>& dimensions,
                                          const DatasetOptions& options = {});
/// Overwrites a `char` variable with a string for each of its rows. It grows along an unlimited first dimension.
SLAB5_API Result<void> write_text(const Dataset& variable, const std::vector<std::string>& rows);

/// Stores text as `char`, which the classic formats have too. It also takes a number, or a flat list of numbers or of
/// strings; only netCDF-4 has the latter. Object::attribute() reads them all.
template <class T>
Result<void> set_attribute(const Object& object, std::string_view name, const T& value);

}  // namespace slab5::netcdf

namespace slab5::detail {

/// The shape for a target of `rank` that takes the selected values of a variable.
SLAB5_API Result<Shape> unpacked_shape(const Dataset& variable, const Selection& selection, std::size_t rank);
/// Fills `target`, whose shape is `found`, if that is the one `wanted`.
SLAB5_API Result<void> read_unpacked(const Dataset& variable, const Selection& selection, const Shape& wanted,
                                     const Shape& found, const Elements& target);
SLAB5_API Datatype netcdf_char_type();
SLAB5_API Result<void> write_netcdf_attribute(const Object& object, std::string_view name, const Shape& shape,
                                              const ConstElements& elements);

}  // namespace slab5::detail

namespace slab5::netcdf {

template <class T>
Result<T> read(const Dataset& variable, const Selection& selection) {
  using Levels = detail::Nest<T>;
  using Number = detail::LeafOf<T>;
  static_assert(std::is_same_v<Number, float> || std::is_same_v<Number, double>,
                "slab5: netcdf::read gives floats or doubles. Dataset::read gives the values as they are stored.");
  const detail::SharedFileLock lock(variable);
  SLAB5_TRY_ASSIGN(const Shape wanted, detail::unpacked_shape(variable, selection, Levels::rank));
  T values{};
  Levels::resize(values, wanted);
  const Shape found = detail::shape_of<Levels>(values);
  const auto read_into = [&](std::span<Number> numbers) {
    return detail::read_unpacked(variable, selection, wanted, found,
                                 {Datatype::of<Number>(), std::as_writable_bytes(numbers)});
  };
  if constexpr (Levels::is_dense) {
    SLAB5_TRY(read_into(Levels::items(values)));
  } else {
    std::vector<Number> numbers(static_cast<std::size_t>(found.element_count()));
    SLAB5_TRY(read_into(numbers));
    const std::byte* from = std::as_bytes(std::span(numbers)).data();
    Levels::get(values, from);
  }
  return values;
}

template <class Element>
Result<Dataset> create_variable(const Group& group, std::string_view name, const std::vector<std::string>& dimensions,
                                const DatasetOptions& options) {
  const Datatype type = std::is_same_v<Element, char> ? detail::netcdf_char_type() : Datatype::of<Element>();
  return create_variable(group, name, type, dimensions, options);
}

template <class T>
Result<void> set_attribute(const Object& object, std::string_view name, const T& value) {
  return detail::write_value<false>(value, object, {}, [&](const Shape& shape, const ConstElements& elements) {
    return detail::write_netcdf_attribute(object, name, shape, elements);
  });
}

}  // namespace slab5::netcdf
