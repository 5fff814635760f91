// What an attribute id stands for.
#pragma once

#include <mutex>
#include <utility>

#include "capi/base/threads.hpp"
#include "capi/file/location.hpp"

namespace slab5::capi {

class AttributeHandle final : public ObjectHandle {
 public:
  static constexpr H5I_type_t kIdType = H5I_ATTR;

  AttributeHandle(Location owner, Attribute attribute)
      : ObjectHandle(std::move(owner)), attribute_(std::move(attribute)) {}

  [[nodiscard]] Attribute attribute() const {
    const std::lock_guard lock(mutex_);
    return attribute_;
  }
  /// The id follows its attribute to a new name.
  void rename(Attribute renamed) {
    const std::lock_guard lock(mutex_);
    attribute_ = std::move(renamed);
  }

 private:
  mutable BriefMutex mutex_;
  Attribute attribute_;
};

/// A new id of the object's attribute.
inline Result<hid_t> add_attribute(Location owner, std::string_view name) {
  SLAB5_TRY_ASSIGN(Attribute attribute, owner.object.open_attribute(name));
  return add(std::make_shared<AttributeHandle>(std::move(owner), std::move(attribute)));
}

}  // namespace slab5::capi
