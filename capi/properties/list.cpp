#include "capi/properties/list.hpp"

#include <utility>

#define SLAB5_LIST_CLASS(name, parent, settings, text) hid_t H5P_CLS_##name##_ID_g = H5I_INVALID_HID;
#define SLAB5_LIST_CLASS_WITH_DEFAULT(name, parent, settings, text) \
  hid_t H5P_CLS_##name##_ID_g = H5I_INVALID_HID, H5P_LST_##name##_ID_g = H5I_INVALID_HID;
#include "capi/properties/classes.inc"
#undef SLAB5_LIST_CLASS
#undef SLAB5_LIST_CLASS_WITH_DEFAULT

namespace slab5::capi {
namespace {

/// The default lists have the first ids.
hid_t last_default_list = H5I_INVALID_HID;

[[noreturn]] void fail_for_missing_property(std::string_view name) {
  fail(H5E_PLIST, H5E_NOTFOUND, "the program has defined no property \"" + std::string(name) + '"');
}

template <class T>
hid_t add_predefined_class(hid_t parent, const char* name) {
  auto made = std::make_shared<ListClass>();
  made->name = name;
  made->parent = find<ListClass>(parent);
  made->defaults = std::make_shared<T>();
  made->clone = [](const Settings& original) -> std::shared_ptr<Settings> {
    return std::make_shared<T>(static_cast<const T&>(original));
  };
  return made->predefined = add(made, Owner::library);
}

hid_t add_default_list(hid_t class_id) {
  const auto list_class = get<ListClass>(class_id);
  return last_default_list = add(std::make_shared<PropertyList>(list_class, list_class->defaults), Owner::library);
}

}  // namespace

UserProperties::Map UserProperties::all() const {
  const std::lock_guard lock(mutex_);
  return properties_;
}

UserProperty UserProperties::at(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = properties_.find(name);
  if (found == properties_.end()) fail_for_missing_property(name);
  return found->second;
}

UserProperty UserProperties::take(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto found = properties_.find(name);
  if (found == properties_.end()) fail_for_missing_property(name);
  return std::move(properties_.extract(found).mapped());
}

void UserProperties::insert(std::string_view name, UserProperty property) {
  const std::lock_guard lock(mutex_);
  if (!properties_.emplace(name, std::move(property)).second) {
    fail(H5E_PLIST, H5E_EXISTS, "there is a property \"" + std::string(name) + "\" already");
  }
}

std::optional<UserProperty> UserProperties::replace(std::string_view name, UserProperty property) {
  const std::lock_guard lock(mutex_);
  const auto found = properties_.find(name);
  if (found != properties_.end()) return std::exchange(found->second, std::move(property));
  properties_.emplace(name, std::move(property));
  return std::nullopt;
}

std::shared_ptr<const Settings> PropertyList::snapshot() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

std::shared_ptr<PropertyList> PropertyList::share_settings() const {
  const std::lock_guard lock(mutex_);
  return std::make_shared<PropertyList>(class_, settings_);
}

void PropertyList::edit(FunctionRef<void(Settings&)> change) {
  const std::lock_guard lock(mutex_);
  if (is_shared(settings_)) settings_ = class_->clone(*settings_);
  change(*settings_);
}

void PropertyList::before_close(hid_t id) {
  for (const ListClass* one = class_.get(); one != nullptr; one = one->parent.get()) {
    if (one->on_close.function != nullptr) one->on_close.function(id, one->on_close.context);
  }
  for (auto& [name, property] : properties_.all()) {
    if (property.close != nullptr) property.close(name.c_str(), property.value.size(), property.value.data());
  }
}

std::shared_ptr<PropertyList> changeable_list(hid_t id) {
  auto list = get<PropertyList>(id);
  require(id > last_default_list, "a default property list cannot be changed");
  return list;
}

void reject_list_class(hid_t id) {
  reject("the call does not take a property list of the class \"" + get<PropertyList>(id)->list_class()->name + '"',
         H5E_BADTYPE);
}

void open_property_lists() {
#define SLAB5_LIST_CLASS(name, parent, settings, text) \
  H5P_CLS_##name##_ID_g = add_predefined_class<settings>(H5P_CLS_##parent##_ID_g, text);
#define SLAB5_LIST_CLASS_WITH_DEFAULT(name, parent, settings, text) \
  SLAB5_LIST_CLASS(name, parent, settings, text) H5P_LST_##name##_ID_g = add_default_list(H5P_CLS_##name##_ID_g);
#include "capi/properties/classes.inc"
#undef SLAB5_LIST_CLASS
#undef SLAB5_LIST_CLASS_WITH_DEFAULT
}

}  // namespace slab5::capi
