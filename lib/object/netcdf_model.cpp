#include "lib/object/netcdf_model.hpp"

#include <algorithm>

#include "format/base/failure.hpp"
#include "lib/object/scale_list.hpp"

namespace slab5::internal {
namespace {

struct ListedUser {
  Reference dataset;
  std::uint32_t dimension = 0;
};
SLAB5_COMPOUND(ListedUser, dataset, dimension);

Result<std::optional<Dataset>> dataset_if_any(const Group& group, std::string_view name) {
  Result<Dataset> dataset = group.dataset(name);
  if (dataset) return std::optional(*std::move(dataset));
  const ErrorCode code = dataset.error().code();
  if (code == ErrorCode::not_found || code == ErrorCode::wrong_type) return std::optional<Dataset>();
  return dataset.error();
}

Result<netcdf::Dimension> describe_dimension(const Dataset& scale, std::string_view name) {
  SLAB5_TRY_ASSIGN(const Dataspace space, scale.dataspace());
  if (space.rank() == 0) return detail::locate(scale, fail(ErrorCode::wrong_type, {"a scalar is no dimension"}));
  netcdf::Dimension dimension{std::string(name), space.shape[0], space.max_shape[0] == unlimited};
  if (!dimension.is_unlimited) return dimension;
  SLAB5_TRY_ASSIGN(const auto users, dimension_users(scale));
  for (const auto& [variable, axis] : users) {
    SLAB5_TRY_ASSIGN(const Shape shape, variable.shape());
    if (axis < shape.rank()) dimension.length = std::max(dimension.length, shape[axis]);
  }
  return dimension;
}

/// The scale of one axis of a variable, if it has one.
Result<std::optional<Dataset>> scale_of_axis(const Dataset& variable, std::size_t axis) {
  SLAB5_TRY_ASSIGN(const bool is_coordinate, is_scale(variable));
  if (is_coordinate && axis == 0) return std::optional(variable);
  std::optional<Dataset> found;
  if (!is_coordinate) {
    SLAB5_TRY_ASSIGN(const auto scales, attached_scales(variable, axis));
    if (!scales.empty()) found = scales.back();
    return found;
  }
  SLAB5_TRY_ASSIGN(const auto ids, variable.attribute<std::optional<std::vector<int>>>(kDimensionIdsAttribute));
  if (!ids || axis >= ids->size()) return found;
  SLAB5_TRY(for_each_dimension(variable, [&](const Dataset& scale, std::optional<int> id) {
    if (id == (*ids)[axis]) found = scale;
  }));
  return found;
}

/// Cuts the last name off an absolute path. False at the root.
bool go_to_parent(std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos || path == "/") return false;
  path.resize(std::max<std::size_t>(slash, 1));
  return true;
}

/// A reference gives no name, so it is looked for: where netCDF would have the dimension, and then everywhere.
Result<std::string> name_of_scale(const Dataset& variable, const Dataset& scale) {
  std::string name;
  const auto is_scale_link = [&](const Link& link) {
    if (link.kind != LinkKind::hard || link.address != scale.address()) return Step::proceed;
    name = link.name;
    return Step::stop;
  };
  const File file = variable.file();
  for (std::string path = variable.path(); name.empty() && go_to_parent(path);) {
    if (const Result<Group> group = file.group(path)) SLAB5_TRY(group->for_each_link(is_scale_link));
  }
  if (!name.empty()) return name;
  SLAB5_TRY(file.visit([&](std::string_view path, const Object& object) {
    if (object == scale) name = path.substr(path.rfind('/') + 1);
  }));
  return name;
}

}  // namespace

Result<std::optional<Dataset>> own_dimension(const Group& group, std::string_view name) {
  SLAB5_TRY_ASSIGN(auto dataset, dataset_if_any(group, name));
  SLAB5_TRY_ASSIGN(const bool is_dimension, dataset ? is_scale(*dataset) : false);
  return is_dimension ? dataset : std::nullopt;
}

Result<Dataset> find_dimension(const Group& group, std::string_view name) {
  SLAB5_TRY_ASSIGN(auto found, own_dimension(group, name));
  for (std::string path = group.path(); !found && go_to_parent(path);) {
    SLAB5_TRY_ASSIGN(const Group above, group.file().group(path));
    SLAB5_TRY_ASSIGN(found, own_dimension(above, name));
  }
  if (found) return *std::move(found);
  return detail::locate(group, fail(ErrorCode::not_found, {"no dimension \"", name, "\""}));
}

Result<bool> is_only_dimension(const Dataset& dataset) {
  SLAB5_TRY_ASSIGN(const bool is_dimension, is_scale(dataset));
  if (!is_dimension) return false;
  SLAB5_TRY_ASSIGN(const std::string name, scale_name(dataset));
  return name.starts_with(kOnlyDimension);
}

Result<std::vector<DimensionUser>> dimension_users(const Dataset& scale) {
  SLAB5_TRY_ASSIGN(const auto listed, scale.attribute<std::optional<std::vector<ListedUser>>>(kScaleUsersAttribute));
  std::vector<DimensionUser> users;
  if (!listed) return users;
  for (const ListedUser& user : *listed) {
    // libhdf5 leaves the entry of a dataset that it deletes.
    Result<Dataset> variable =
        scale.follow(user.dataset).and_then([](const Object& found) { return found.as_dataset(); });
    if (!variable && variable.error().code() != ErrorCode::not_found &&
        variable.error().code() != ErrorCode::wrong_type) {
      return variable.error();
    }
    if (variable) users.push_back({*std::move(variable), user.dimension});
  }
  return users;
}

Result<void> for_each_dimension(const Object& object, FunctionRef<void(const Dataset&, std::optional<int>)> visit) {
  return object.file().visit([&](std::string_view /*path*/, const Object& found) -> Result<void> {
    if (found.kind() != ObjectKind::dataset) return {};
    SLAB5_TRY_ASSIGN(const Dataset dataset, found.as_dataset());
    SLAB5_TRY_ASSIGN(const bool is_dimension, is_scale(dataset));
    if (!is_dimension) return {};
    SLAB5_TRY_ASSIGN(const auto id, dataset.attribute<std::optional<int>>(kDimensionIdAttribute));
    visit(dataset, id);
    return {};
  });
}

Result<Shape> netcdf_shape(const Dataset& variable) {
  SLAB5_TRY_ASSIGN(Dataspace space, variable.dataspace());
  if (space.is_null) return Shape{0};
  for (std::size_t axis = 0; axis < space.rank(); ++axis) {
    if (space.max_shape[axis] != unlimited) continue;
    SLAB5_TRY_ASSIGN(const auto scale, scale_of_axis(variable, axis));
    if (!scale) continue;
    SLAB5_TRY_ASSIGN(const netcdf::Dimension dimension, describe_dimension(*scale, {}));
    space.shape[axis] = std::max(space.shape[axis], dimension.length);
  }
  return space.shape;
}

Value default_netcdf_fill(const Datatype& type) {
  constexpr double kFloatFill = 9.9692099683868690e+36;
  if (type.type_class() == TypeClass::floating_point) return kFloatFill;
  if (type.type_class() != TypeClass::integer || type.size() > sizeof(std::uint64_t)) return {};
  // The largest unsigned value and the negative of the largest signed one, but one nearer to zero with 64 bits.
  const std::uint64_t ones = UINT64_MAX >> (64 - 8 * type.size());
  const std::uint64_t nearer = type.size() == sizeof(std::uint64_t) ? 1 : 0;
  return type.is_signed() ? Value(-static_cast<std::int64_t>(ones / 2 - nearer)) : Value(ones - nearer);
}

Result<void> require_char_variable(const Dataset& variable) {
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  if (type.type_class() == TypeClass::string && type.size() == 1) return {};
  return detail::locate(variable, fail(ErrorCode::wrong_type, {"it holds ", type, ", and not netCDF's char"}));
}

}  // namespace slab5::internal

namespace slab5::netcdf {

using namespace internal;

Result<Dimension> dimension(const Group& group, std::string_view name) {
  const detail::SharedFileLock lock(group);
  SLAB5_TRY_ASSIGN(const Dataset scale, find_dimension(group, name));
  return describe_dimension(scale, name);
}

Result<std::vector<Dimension>> dimensions(const Dataset& variable) {
  const detail::SharedFileLock lock(variable);
  SLAB5_TRY_ASSIGN(const Shape shape, variable.shape());
  std::vector<Dimension> found;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    SLAB5_TRY_ASSIGN(const auto scale, scale_of_axis(variable, axis));
    if (!scale) return detail::locate(variable, fail(ErrorCode::not_found, {"axis ", axis, " has no dimension"}));
    SLAB5_TRY_ASSIGN(const std::string name, name_of_scale(variable, *scale));
    SLAB5_TRY_ASSIGN(found.emplace_back(), describe_dimension(*scale, name));
  }
  return found;
}

Result<std::vector<std::string>> variable_names(const Group& group) {
  const detail::SharedFileLock lock(group);
  SLAB5_TRY_ASSIGN(const ObjectInfo info, group.info());
  SLAB5_TRY_ASSIGN(const auto links, group.links(info.tracks_link_order ? Order::creation : Order::name));
  std::vector<std::string> names;
  for (const Link& link : links) {
    SLAB5_TRY_ASSIGN(const auto dataset, dataset_if_any(group, link.name));
    SLAB5_TRY_ASSIGN(const bool is_no_variable, dataset ? is_only_dimension(*dataset) : true);
    const std::size_t prefix = link.name.starts_with(kNonCoordinatePrefix) ? kNonCoordinatePrefix.size() : 0;
    if (!is_no_variable) names.push_back(link.name.substr(prefix));
  }
  return names;
}

Result<Dataset> variable(const Group& group, std::string_view name) {
  const detail::SharedFileLock lock(group);
  SLAB5_TRY_ASSIGN(Dataset dataset, group.dataset(name));
  SLAB5_TRY_ASSIGN(const bool is_no_variable, is_only_dimension(dataset));
  if (!is_no_variable) return dataset;
  std::string stored_name(name);
  stored_name.insert(name.rfind('/') + 1, kNonCoordinatePrefix);
  SLAB5_TRY_ASSIGN(auto other, dataset_if_any(group, stored_name));
  if (other) return *std::move(other);
  return detail::locate(dataset, fail(ErrorCode::not_found, {"it is a dimension without a variable"}));
}

}  // namespace slab5::netcdf
