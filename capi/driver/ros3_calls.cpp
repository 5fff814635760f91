// H5P: the driver that reads over HTTP and S3.
#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "capi/driver/registry.hpp"
#include "capi/properties/list.hpp"

#if SLAB5_REMOTE
#include <slab5/remote.hpp>
#endif

namespace slab5::capi {
namespace {

/// The caller need not have ended the text within its array.
std::string ros3_text(std::span<const char> field) {
  return {field.begin(), std::find(field.begin(), field.end(), '\0')};
}

class Ros3Settings final : public DriverSettings {
 public:
  Ros3Settings(const H5FD_ros3_fapl_t& given, std::string given_token, std::string given_endpoint)
      : DriverSettings(H5FD_ROS3), config(given), token(std::move(given_token)), endpoint(std::move(given_endpoint)) {}

  [[nodiscard]] const void* info() const override { return &config; }
  [[nodiscard]] DriverChoice factory(const FileAccess& /*access*/) const override {
#if SLAB5_REMOTE
    RemoteOptions options{.region = ros3_text(config.aws_region), .endpoint = endpoint};
    if (config.authenticate) options.credentials = {ros3_text(config.secret_id), ros3_text(config.secret_key), token};
    return remote(options);
#else
    refuse("this build was made without libcurl");
#endif
  }
  [[nodiscard]] std::string member_name(const std::string& /*name*/, std::size_t /*index*/) const override {
    return "";
  }
  [[nodiscard]] bool writes_to_disk() const override { return false; }
  void compare(Archive& archive) const override {
    archive.local(&driver());
    archive.number(config.authenticate ? 1 : 0);
    for (std::string text :
         {ros3_text(config.aws_region), ros3_text(config.secret_id), ros3_text(config.secret_key), token, endpoint}) {
      archive(text);
    }
  }

  const H5FD_ros3_fapl_t config;
  const std::string token;
  const std::string endpoint;
};

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Pset_fapl_ros3(hid_t id, const H5FD_ros3_fapl_t* settings) {
  return set_in<FileAccess>(id, [&](FileAccess& list) {
    const auto* const old = dynamic_cast<const Ros3Settings*>(list.driver.get());
    list.driver = std::make_shared<Ros3Settings>(*of_version_1(settings), old != nullptr ? old->token : "",
                                                 old != nullptr ? old->endpoint : "");
  });
}

herr_t H5Pget_fapl_ros3(hid_t id, H5FD_ros3_fapl_t* settings) {
  return get_from<FileAccess>(
      id, [&](auto& list) { *required(settings, "settings") = driver_settings<Ros3Settings>(list).config; });
}

herr_t H5Pset_fapl_ros3_token(hid_t id, const char* token) {
  return set_in<FileAccess>(id, [&](FileAccess& list) {
    const auto& old = driver_settings<Ros3Settings>(list);
    require(std::strlen(required(token, "token")) <= H5FD_ROS3_MAX_SECRET_TOK_LEN, "the token is too long");
    list.driver = std::make_shared<Ros3Settings>(old.config, token, old.endpoint);
  });
}

herr_t H5Pget_fapl_ros3_token(hid_t id, size_t size, char* token) {
  return get_from<FileAccess>(id, [&](auto& list) {
    require(size > 0, "size is 0");
    give_text(driver_settings<Ros3Settings>(list).token, required(token, "token"), size);
  });
}

herr_t H5Pset_fapl_ros3_endpoint(hid_t id, const char* endpoint) {
  return set_in<FileAccess>(id, [&](FileAccess& list) {
    const auto& old = driver_settings<Ros3Settings>(list);
    list.driver = std::make_shared<Ros3Settings>(old.config, old.token, required(endpoint, "endpoint"));
  });
}

herr_t H5Pget_fapl_ros3_endpoint(hid_t id, size_t size, char* endpoint) {
  return get_from<FileAccess>(id, [&](auto& list) {
    require(size > 0, "size is 0");
    give_text(driver_settings<Ros3Settings>(list).endpoint, required(endpoint, "endpoint"), size);
  });
}
