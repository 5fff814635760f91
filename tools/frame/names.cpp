#include "frame/names.hpp"

namespace slab5::tool {

std::string join_path(std::string parent, std::string_view name) {
  if (!parent.empty() && !parent.ends_with('/')) parent += '/';
  parent += name;
  return parent;
}

std::string absolute_path(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return path.starts_with('/') ? std::string(path) : join_path("/", path);
}

std::string last_name(std::string_view path) {
  const std::string whole = absolute_path(path);
  return whole.substr(whole.rfind('/') + 1);
}

std::string parent_path(std::string_view path) {
  const std::string whole = absolute_path(path);
  return absolute_path(whole.substr(0, whole.rfind('/')));
}

std::string address_name(Address address) { return '#' + std::to_string(address.value); }

std::string_view kind_name(ObjectKind kind) {
  return kind == ObjectKind::group ? "group" : kind == ObjectKind::dataset ? "dataset" : "datatype";
}

std::string_view ddl_keyword(ObjectKind kind) {
  return kind == ObjectKind::group ? "GROUP" : kind == ObjectKind::dataset ? "DATASET" : "DATATYPE";
}

std::string extent_text(const Dataspace& space) {
  return space.is_null ? "null" : space.is_scalar() ? "scalar" : to_string(space.shape);
}

std::string link_target(const Link& link) {
  return link.kind == LinkKind::external ? link.file + ':' + link.target : link.target;
}

Error error_at(const Object& object, ErrorCode code, std::string_view message) {
  return Error(code, message).within(object.path()).within(object.file().name());
}

}  // namespace slab5::tool
