// Reads files over HTTP, HTTPS and S3. It is in a library of its own, libslab5-remote.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <slab5/driver.hpp>
#include <string>
#include <string_view>

namespace slab5 {

struct AwsCredentials {
  std::string access_key_id{};
  std::string secret_access_key{};
  /// For temporary credentials.
  std::string session_token{};
};

/// The environment is read when remote() is called. No configuration file is, and no metadata service is ever asked.
struct RemoteOptions {
  /// They sign each request with Signature V4, unless its URL has a query. By default those of AWS_ACCESS_KEY_ID,
  /// AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN sign the requests for s3:// URLs and for URLs at `endpoint`.
  std::optional<AwsCredentials> credentials{};
  /// Signs nothing. AWS_NO_SIGN_REQUEST=YES does the same, unless there are `credentials`.
  bool anonymous = false;
  /// By default AWS_REGION, AWS_DEFAULT_REGION or us-east-1. A server that names the bucket's region corrects it.
  std::string region{};
  /// Where s3:// URLs lead, such as "https://minio.example.org:9000". By default AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL
  /// or Amazon's own.
  std::string endpoint{};
  /// For requests that are not signed. It is an error with http://, except to this machine.
  std::string bearer_token{};
  /// Such as "https://data.example.org". Unless it is empty, only URLs of this scheme, host and port get the token.
  std::string bearer_origin{};
  /// The certificates to trust, as PEM. By default AWS_CA_BUNDLE, CURL_CA_BUNDLE, SSL_CERT_FILE or the system's.
  std::string ca_file{};
  /// The most requests in flight, for all the files that this driver opens.
  unsigned connections = 64;
  /// How long a request is tried again while it makes no progress.
  std::chrono::milliseconds deadline = std::chrono::seconds(30);
  /// From a server that ignores ranges or names no version, a file of up to this many bytes is downloaded to a
  /// temporary file. A version is an ETag, or a Last-Modified from before the present second.
  std::uint64_t largest_download = std::uint64_t{1} << 30U;
  /// A promise that the files never change, so that they are read by ranges although their server names no version.
  /// SLAB5_IMMUTABLE=1 makes it too.
  bool immutable = false;
};

/// For FileOptions::driver, with a path that is an http://, https:// or s3:// URL. It only reads.
///
/// ErrorCode::not_found stands for the status 404, and ErrorCode::denied for 401 and 403. If the file changes while it
/// is open, reading what has not been fetched yet is ErrorCode::io.
SLAB5_API DriverChoice remote(const RemoteOptions& options = {});

/// Whether it starts with one of those three schemes.
SLAB5_API bool is_url(std::string_view name);

/// A URL without its user, password and query, as errors show it. Any other name stays as it is.
SLAB5_API std::string without_credentials(std::string_view name);

}  // namespace slab5
