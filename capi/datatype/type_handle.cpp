#include "capi/datatype/type_handle.hpp"

#include <utility>
#include <vector>

#include "capi/base/entry.hpp"

namespace slab5::capi {
namespace {

/// By the numbers of their ids. They never change or go, so calls take them without a lock or a count.
std::vector<const Type*>& predefined_types() {
  static auto& types = *new std::vector<const Type*>;
  return types;
}

}  // namespace

hid_t add_predefined_type(TypePtr type) {
  predefined_types().push_back(type.get());
  return add(std::make_shared<TypeHandle>(std::move(type), TypeState::locked), Owner::library);
}

TypePtr get_type(hid_t id) {
  const std::uint64_t number = static_cast<std::uint64_t>(id) - make_id(H5I_DATATYPE, 0);
  if (number < predefined_types().size()) return {TypePtr(), predefined_types()[static_cast<std::size_t>(number)]};
  return get<TypeHandle>(id)->type();
}

TypePtr TypeHandle::type() const {
  const std::lock_guard guard(mutex_);
  return type_;
}

TypeState TypeHandle::state() const {
  const std::lock_guard guard(mutex_);
  return state_;
}

void TypeHandle::edit(FunctionRef<void(Type&)> change) {
  const std::lock_guard guard(mutex_);
  require(state_ == TypeState::transient, "datatype is read-only", H5E_CANTINIT);
  if (is_shared(type_)) type_ = std::make_shared<Type>(*type_);
  // No type is made as a constant, and nobody else has this one.
  Type& type = const_cast<Type&>(*type_);
  type.cache.clear();
  change(type);
}

void TypeHandle::lock() {
  const std::lock_guard guard(mutex_);
  require(committed_ == nullptr, "a committed datatype cannot be locked");
  state_ = TypeState::locked;
}

std::shared_ptr<IdObject> TypeHandle::committed() const {
  const std::lock_guard guard(mutex_);
  return committed_;
}

void TypeHandle::set_committed(std::shared_ptr<IdObject> object) {
  const std::lock_guard guard(mutex_);
  committed_ = std::move(object);
  state_ = TypeState::read_only;
}

void TypeHandle::close() {
  if (const std::shared_ptr<IdObject> object = committed()) object->close();
}

}  // namespace slab5::capi
