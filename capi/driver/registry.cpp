#include "capi/driver/registry.hpp"

#include <hdf5.h>

#include <cstdlib>
#include <cstring>
#include <slab5/drivers.hpp>

#include "capi/driver/foreign_driver.hpp"
#include "capi/properties/list.hpp"

#define SLAB5_DRIVER(NAME, name) hid_t H5FD_##NAME##_id_g = H5I_INVALID_HID;
#include "capi/driver/built_in.inc"
#undef SLAB5_DRIVER

namespace slab5::capi {
namespace {

hid_t add_driver(const char* name, H5FD_class_value_t number, const H5FD_class_t* foreign) {
  auto driver = std::make_shared<DriverClass>();
  driver->name = name;
  driver->number = number;
  if (foreign != nullptr) {
    driver->foreign = *foreign;
    driver->foreign->name = driver->name.c_str();
  }
  return driver->id = add(driver, foreign != nullptr ? Owner::program : Owner::library);
}

/// A copy of the settings of a driver that the program has registered, made and freed as that driver says.
class ForeignSettings final : public DriverSettings {
 public:
  ForeignSettings(hid_t id, const void* original) : DriverSettings(id) {
    const std::optional<H5FD_class_t>& callbacks = driver().foreign;
    if (original == nullptr || !callbacks) return;
    if (callbacks->fapl_copy != nullptr) {
      info_ = callbacks->fapl_copy(original);
    } else if (callbacks->fapl_size > 0) {
      info_ = std::malloc(callbacks->fapl_size);
      if (info_ != nullptr) std::memcpy(info_, original, callbacks->fapl_size);
    }
    if (info_ == nullptr) fail(H5E_VFL, H5E_CANTCOPY, "the driver's settings cannot be copied");
    release_ = callbacks->fapl_free;
  }
  ~ForeignSettings() override {
    if (release_ != nullptr) {
      release_(info_);
    } else {
      std::free(info_);
    }
  }

  [[nodiscard]] const void* info() const override { return info_; }
  [[nodiscard]] DriverChoice factory(const FileAccess& access) const override { return foreign_factory(access); }

 private:
  void* info_ = nullptr;
  herr_t (*release_)(void*) = nullptr;
};

/// Negative if there is no driver that passes `matches`.
hid_t find_driver(FunctionRef<bool(const DriverClass&)> matches) {
  std::vector<hid_t> ids = list_ids(H5I_VFL);
  ids.insert(ids.end(), {H5FD_SEC2, H5FD_CORE, H5FD_LOG, H5FD_FAMILY, H5FD_MULTI, H5FD_STDIO, H5FD_DIRECT, H5FD_ROS3});
  for (const hid_t id : ids) {
    if (const auto driver = find<DriverClass>(id); driver != nullptr && matches(*driver)) return id;
  }
  return H5I_INVALID_HID;
}

hid_t find_driver(const char* name) {
  return find_driver([wanted = required_name(name)](const DriverClass& each) { return each.name == wanted; });
}

hid_t find_driver(H5FD_class_value_t number) {
  return find_driver([&](const DriverClass& each) { return each.number == number; });
}

/// A built-in one gets its default settings.
void choose_driver(hid_t list, hid_t driver, const void* info, const char* configuration = nullptr) {
  constexpr std::size_t kCoreIncrement = 1 << 20;
  constexpr H5FD_ros3_fapl_t kDefaultRos3{H5FD_CURR_ROS3_FAPL_T_VERSION, false, "", "", ""};
  if (driver < 0) fail(H5E_VFL, H5E_NOTFOUND, "no such driver is registered, and slab5 loads none from a plugin");
  if (configuration != nullptr && *configuration != '\0') refuse("it takes no string that configures a driver");
  if (get<DriverClass>(driver)->foreign) return use_driver(list, std::make_shared<ForeignSettings>(driver, info));
  if (info != nullptr) refuse("a built-in driver takes its settings from its own H5Pset_fapl call");
  settings<FileAccess>(list);
  changeable_list(list);
  switch (get<DriverClass>(driver)->number) {
    case H5_VFD_SEC2: H5Pset_fapl_sec2(list); break;
    case H5_VFD_STDIO: H5Pset_fapl_stdio(list); break;
    case H5_VFD_LOG: H5Pset_fapl_log(list, nullptr, 0, 0); break;
    case H5_VFD_CORE: H5Pset_fapl_core(list, kCoreIncrement, true); break;
    case H5_VFD_DIRECT: H5Pset_fapl_direct(list, 0, 0, 0); break;
    case H5_VFD_FAMILY: H5Pset_fapl_family(list, H5F_FAMILY_DEFAULT, H5P_DEFAULT); break;
    case H5_VFD_MULTI: H5Pset_fapl_multi(list, nullptr, nullptr, nullptr, nullptr, true); break;
    case H5_VFD_ROS3: H5Pset_fapl_ros3(list, &kDefaultRos3); break;
    default: refuse("it has no " + get<DriverClass>(driver)->name + " driver");
  }
}

}  // namespace

DriverChoice DriverSettings::factory(const FileAccess& /*access*/) const {
  static const DriverChoice& shared = *new DriverChoice(sec2());
  return shared;
}

void use_driver(hid_t list, std::shared_ptr<const DriverSettings> driver) {
  changeable_list(list)->edit([&](Settings& all) {
    auto* const access = dynamic_cast<FileAccess*>(&all);
    if (access == nullptr) reject_list_class(list);
    access->driver.swap(driver);
  });
}

const DriverSettings& driver_of(const FileAccess& access) {
  static const auto& sec2 = *new DriverSettings(H5FD_SEC2);
  return access.driver != nullptr ? *access.driver : sec2;
}

void open_drivers() {
#define SLAB5_DRIVER(NAME, name) H5FD_##NAME##_id_g = add_driver(#name, H5_VFD_##NAME, nullptr);
#include "capi/driver/built_in.inc"
#undef SLAB5_DRIVER
}

}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5FDregister(const H5FD_class_t* definition) {
  return entry([&] {
    const H5FD_class_t& driver = *of_version_1(definition);
    require(driver.open != nullptr && driver.close != nullptr && driver.get_eoa != nullptr &&
                driver.set_eoa != nullptr && driver.get_eof != nullptr && driver.read != nullptr &&
                driver.write != nullptr,
            "a driver needs open, close, get_eoa, set_eoa, get_eof, read and write", H5E_UNINITIALIZED);
    return add_driver(driver.name != nullptr ? driver.name : "", driver.value, &driver);
  });
}

herr_t H5FDunregister(hid_t driver) {
  return entry([&] { close_id(driver, H5I_VFL); });
}

herr_t H5Pset_driver(hid_t id, hid_t driver, const void* info) {
  return entry([&] { choose_driver(id, driver, info); });
}

hid_t H5Pget_driver(hid_t id) {
  return get_from<FileAccess>(id, [](auto& list) { return driver_of(list).driver().id; });
}

const void* H5Pget_driver_info(hid_t id) {
  return get_from<FileAccess>(id, [](auto& list) { return driver_of(list).info(); });
}

herr_t H5Pset_driver_by_name(hid_t id, const char* name, const char* configuration) {
  return entry([&] { choose_driver(id, find_driver(name), nullptr, configuration); });
}

herr_t H5Pset_driver_by_value(hid_t id, H5FD_class_value_t number, const char* configuration) {
  return entry([&] { choose_driver(id, find_driver(number), nullptr, configuration); });
}

ssize_t H5Pget_driver_config_str(hid_t id, char* configuration, size_t size) {
  return get_from<FileAccess>(id, [&](auto& /*list*/) { return give_text("", configuration, size); });
}

htri_t H5FDis_driver_registered_by_name(const char* name) {
  return entry([&] { return find_driver(name) >= 0; });
}

htri_t H5FDis_driver_registered_by_value(H5FD_class_value_t number) {
  return entry([&] { return find_driver(number) >= 0; });
}

herr_t H5FDdriver_query(hid_t id, unsigned long* features) {
  return entry([&] {
    const auto driver = get<DriverClass>(id);
    *required(features, "features") = 0;
    if (driver->foreign) {
      const auto query = driver->foreign->query;
      if (query != nullptr && query(nullptr, features) < 0) fail(H5E_VFL, H5E_CANTGET, "the driver's query has failed");
    } else if (driver->number == H5_VFD_CORE) {
      *features = H5FD_FEAT_ALLOW_FILE_IMAGE | H5FD_FEAT_CAN_USE_FILE_IMAGE_CALLBACKS;
    } else if (driver->number != H5_VFD_FAMILY && driver->number != H5_VFD_MULTI) {
      *features = H5FD_FEAT_SUPPORTS_SWMR_IO | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE |
                  (driver->number != H5_VFD_STDIO ? H5FD_FEAT_POSIX_COMPAT_HANDLE : 0);
    }
  });
}
