// Property lists and their classes. Other interfaces need only settings() and add_list().
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "capi/base/entry.hpp"
#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"
#include "capi/properties/settings.hpp"

namespace slab5::capi {

/// A property that the program has defined.
struct UserProperty {
  std::vector<std::byte> value{};
  H5P_prp_create_func_t create = nullptr;
  H5P_prp_set_func_t set = nullptr;
  H5P_prp_get_func_t get = nullptr;
  H5P_prp_delete_func_t remove = nullptr;
  H5P_prp_copy_func_t copy = nullptr;
  H5P_prp_compare_func_t compare = nullptr;
  H5P_prp_close_func_t close = nullptr;
};

/// The program's properties of a list or a class. Callers work on copies, so no callback runs under the lock.
class UserProperties {
 public:
  using Map = std::map<std::string, UserProperty, std::less<>>;

  [[nodiscard]] Map all() const;
  /// These fail if there is none of that name.
  [[nodiscard]] UserProperty at(std::string_view name) const;
  UserProperty take(std::string_view name);
  /// Fails if there is one of that name.
  void insert(std::string_view name, UserProperty property);
  /// Returns what it replaces.
  std::optional<UserProperty> replace(std::string_view name, UserProperty property);

 private:
  mutable BriefMutex mutex_;
  Map properties_;
};

/// Only its properties change once it has an id.
struct ListClass : IdObject {
  static constexpr H5I_type_t kIdType = H5I_GENPROP_CLS;

  std::string name{};
  /// Null for the root.
  std::shared_ptr<ListClass> parent{};
  /// Its id, if it is predefined.
  hid_t predefined = H5I_INVALID_HID;
  std::shared_ptr<Settings> defaults{};
  /// Copies settings of the type that `defaults` has.
  std::shared_ptr<Settings> (*clone)(const Settings&) = nullptr;
  Callback<H5P_cls_create_func_t> on_create{};
  Callback<H5P_cls_copy_func_t> on_copy{};
  Callback<H5P_cls_close_func_t> on_close{};
  UserProperties properties{};
};

class PropertyList final : public IdObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_GENPROP_LST;

  PropertyList(std::shared_ptr<ListClass> list_class, std::shared_ptr<Settings> settings)
      : class_(std::move(list_class)), settings_(std::move(settings)) {}

  [[nodiscard]] const std::shared_ptr<ListClass>& list_class() const { return class_; }
  /// Later calls on the list do not change what this returns.
  [[nodiscard]] std::shared_ptr<const Settings> snapshot() const;
  /// Another list with the same settings, and without the program's properties.
  [[nodiscard]] std::shared_ptr<PropertyList> share_settings() const;
  /// `change` runs under the list's lock, and must check before it changes anything.
  void edit(FunctionRef<void(Settings&)> change);
  UserProperties& properties() { return properties_; }
  /// Runs the callbacks of its class and of its properties.
  void before_close(hid_t id) override;

 private:
  std::shared_ptr<ListClass> class_;
  mutable BriefMutex mutex_;
  std::shared_ptr<Settings> settings_;
  UserProperties properties_;
};

/// Makes the predefined classes and their default lists.
void open_property_lists();
/// Rejects a class's default list.
std::shared_ptr<PropertyList> changeable_list(hid_t id);
[[noreturn]] void reject_list_class(hid_t id);

/// What a list holds now, or for H5P_DEFAULT the defaults. Rejects a list whose class has no T.
template <class T>
std::shared_ptr<const T> settings(hid_t id) {
  // These own nothing, so threads that take the defaults do not share a count.
  static const T& defaults = *new T;
  if (id == H5P_DEFAULT) return {std::shared_ptr<const T>(), &defaults};
  auto found = std::dynamic_pointer_cast<const T>(get<PropertyList>(id)->snapshot());
  if (found == nullptr) reject_list_class(id);
  return found;
}

/// A new id of a predefined class, such as H5P_DATASET_CREATE. T is what classes.inc gives that class.
template <class T>
hid_t add_list(hid_t list_class, T values) {
  return add(std::make_shared<PropertyList>(get<ListClass>(list_class), std::make_shared<T>(std::move(values))));
}

/// The whole of a call that changes a list's T through `change(T&)`.
template <class T, class Change>
herr_t set_in(hid_t id, Change change, const char* name = __builtin_FUNCTION()) {
  const auto change_checked = [&](Settings& all) {
    auto* typed = dynamic_cast<T*>(&all);
    if (typed == nullptr) reject_list_class(id);
    change(*typed);
  };
  return entry([&] { changeable_list(id)->edit(change_checked); }, Errors::clear, name);
}

/// The whole of a call that returns `read(const T&)`.
template <class T, class Read>
auto get_from(hid_t id, Read read, const char* name = __builtin_FUNCTION()) {
  return entry([&] { return read(*settings<T>(id)); }, Errors::clear, name);
}

}  // namespace slab5::capi
