// How netCDF-4 lays its dimensions and variables out in a file.
#pragma once

#include <slab5/netcdf.hpp>

namespace slab5::internal {

/// Numbers the dimensions of a whole file.
inline constexpr std::string_view kDimensionIdAttribute = "_Netcdf4Dimid";
/// The numbers of a variable's dimensions. A coordinate variable needs it, since a scale can have no scales.
inline constexpr std::string_view kDimensionIdsAttribute = "_Netcdf4Coordinates";
inline constexpr std::string_view kFillValueAttribute = "_FillValue";
/// Starts the name of a scale that stands for a dimension without coordinates.
inline constexpr std::string_view kOnlyDimension = "This is a netCDF dimension but not a netCDF variable.";
/// Starts the name of a variable that is called as a dimension is, but does not hold its coordinates.
inline constexpr std::string_view kNonCoordinatePrefix = "_nc4_non_coord_";

/// A variable, and the axis along which it has some dimension.
struct DimensionUser {
  Dataset variable;
  std::size_t axis;
};

/// The group's own dimension of that name, if it has one.
Result<std::optional<Dataset>> own_dimension(const Group& group, std::string_view name);
/// The same or that of the nearest group above.
Result<Dataset> find_dimension(const Group& group, std::string_view name);
Result<bool> is_only_dimension(const Dataset& dataset);
Result<std::vector<DimensionUser>> dimension_users(const Dataset& scale);
/// Visits each dimension of the object's file with its number, if it has one.
Result<void> for_each_dimension(const Object& object, FunctionRef<void(const Dataset&, std::optional<int>)> visit);
/// The variable's shape with the lengths of its unlimited dimensions, which it may not have reached.
Result<Shape> netcdf_shape(const Dataset& variable);
/// What netCDF fills a variable of numbers with, unless it is told otherwise. No value for other types.
Value default_netcdf_fill(const Datatype& type);
/// An error unless the variable is of `char`.
Result<void> require_char_variable(const Dataset& variable);

}  // namespace slab5::internal
