#include "dump/catalog.hpp"

#include <utility>

#include "frame/names.hpp"

namespace slab5::tool {

const Walk& Catalog::in_order(const Object& any) {
  if (in_order_) return *in_order_;
  const auto note_type = [&](const WalkEntry& entry) {
    if (entry.object == nullptr || entry.object->kind() != ObjectKind::dataset) return;
    const Address type = entry.object->as_dataset()->committed_type().value_or(Address{});
    if (type.defined() && used_types_.insert(type.value).second) unnamed_types_.push_back(type);
  };
  Walk& walk = in_order_.emplace(sorting_);
  // Damage is reported when the dump itself comes to it.
  walk.run(any.file(), "/", note_type, [](const Error&) {});
  std::erase_if(unnamed_types_, [&](Address type) { return walk.path_of(type).has_value(); });
  return walk;
}

std::string Catalog::path_of(const Object& any, Address address) {
  if (std::optional<std::string> path = in_order(any).path_of(address)) return *std::move(path);
  return used_types_.contains(address.value) ? '/' + address_name(address) : "";
}

std::string Catalog::stored_path_of(const Object& object) {
  if (!as_stored_) as_stored_.emplace(Sorting{.key = Sorting::Key::stored}).run(object.file());
  return as_stored_->path_of(object.address()).value_or("");
}

const std::vector<Address>& Catalog::unnamed_types(const Object& any) {
  in_order(any);
  return unnamed_types_;
}

bool Catalog::is_repeat(const Object& object, std::size_t request) {
  const auto [last, is_new] = printed_.try_emplace(object.address().value, request);
  if (is_new) return false;
  if (std::exchange(last->second, request) == request || object.kind() != ObjectKind::dataset) return true;
  // A dataset with one name is printed in full each time that it is asked for.
  const Result<ObjectInfo> info = object.info();
  return info && info->link_count > 1;
}

}  // namespace slab5::tool
