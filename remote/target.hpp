// Where a request goes, and which credentials go with it.
#pragma once

#include <optional>
#include <slab5/remote.hpp>
#include <string>
#include <string_view>

namespace slab5::internal {

/// The options, completed from the environment.
struct RemoteSettings : RemoteOptions {
  explicit RemoteSettings(const RemoteOptions& options);

  /// Then they are meant for S3 alone, and must not go to any server that a URL names.
  bool has_credentials_from_environment = false;
};

struct Target {
  /// The first target for a URL of the caller's. `region` replaces that of the settings. Both calls need libcurl.
  static Result<Target> of(std::string_view name, const RemoteSettings& settings, const std::string& region);
  /// Where a redirect leads. Credentials go along only to the same scheme, host and port.
  Result<Target> redirected_to(const std::string& location) const;

  /// With http:// or https://.
  std::string url{};
  std::optional<AwsCredentials> credentials{};
  std::string region{};
  std::string bearer_token{};
};

}  // namespace slab5::internal
