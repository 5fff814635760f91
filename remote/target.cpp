#include "remote/target.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <memory>

#include "remote/curl.hpp"
#include "remote/url.hpp"

namespace slab5::internal {
namespace {

/// The letters of a host's name, which buckets and regions become a part of.
constexpr std::string_view kHostLetters = "abcdefghijklmnopqrstuvwxyz0123456789-";

/// The first of these variables that is not empty.
std::string from_environment(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

/// A URL as the libcurl that will request it understands it.
class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& url) : handle_(curl().url(), curl().url_cleanup) {
    const bool is_sound = handle_ != nullptr && url.find('\0') == std::string::npos &&
                          curl().url_set(handle_.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
    if (!is_sound) handle_.reset();
  }

  [[nodiscard]] bool is_http() const { return get(CURLUPART_SCHEME) == "http" || is_secure(); }
  [[nodiscard]] bool is_secure() const { return get(CURLUPART_SCHEME) == "https"; }
  [[nodiscard]] bool is_loopback() const {
    const std::string host = get(CURLUPART_HOST);
    return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  }
  [[nodiscard]] std::string origin() const {
    return get(CURLUPART_SCHEME) + "://" + get(CURLUPART_HOST) + ":" + get(CURLUPART_PORT);
  }
  /// Empty if there is no such part.
  [[nodiscard]] std::string get(CURLUPart part) const {
    char* text = nullptr;
    const unsigned flags = part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0;
    if (handle_ == nullptr || curl().url_get(handle_.get(), part, &text, flags) != CURLUE_OK) return "";
    return std::unique_ptr<char, decltype(Curl::free)>(text, curl().free).get();
  }

 private:
  std::unique_ptr<CURLU, decltype(Curl::url_cleanup)> handle_;
};

Result<std::string> s3_url(const UrlParts& name, const std::string& endpoint, const std::string& region) {
  const std::string bucket(name.host);
  if (!name.user.empty()) return Error(ErrorCode::invalid_argument, "an s3:// URL takes no credentials");
  if (bucket.empty() || bucket.starts_with('.') || escape_path(bucket) != bucket || name.path.size() < 2) {
    return Error(ErrorCode::invalid_argument, "it is not of the form s3://BUCKET/KEY");
  }
  const std::string key = escape_path(name.path);
  if (!endpoint.empty()) return endpoint + "/" + bucket + key;
  const std::string domain = "s3." + region + (region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
  // Amazon's certificate does not cover a bucket whose name has dots.
  const bool fits_in_host = bucket.find_first_not_of(kHostLetters) == std::string::npos;
  return "https://" + (fits_in_host ? bucket + "." + domain : domain + "/" + bucket) + key;
}

/// libcurl signs the path as it is given, and S3 as escape_path() would give it.
std::string signable_url(const UrlParts& url) {
  return std::string(url.scheme).append(url.host).append(escape_path(unescape_path(url.path)));
}

/// A line break in one would start a header of its own.
Result<void> check_secrets(const Target& target) {
  const auto is_text = [](const std::string& secret) {
    return std::all_of(secret.begin(), secret.end(), [](char each) { return each > ' ' && each <= '~'; });
  };
  const AwsCredentials keys = target.credentials.value_or(AwsCredentials());
  if (target.credentials && (keys.access_key_id.empty() || keys.secret_access_key.empty())) {
    return Error(ErrorCode::invalid_argument, "signing needs both an access key id and a secret access key");
  }
  if (is_text(keys.access_key_id) && is_text(keys.session_token) && is_text(target.bearer_token)) return {};
  return Error(ErrorCode::invalid_argument, "a key or a token has a space, a line break or a letter that is not ASCII");
}

}  // namespace

RemoteSettings::RemoteSettings(const RemoteOptions& options) : RemoteOptions(options) {
  if (region.empty()) region = from_environment({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (region.empty()) region = "us-east-1";
  if (ca_file.empty()) ca_file = from_environment({"AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  if (endpoint.empty()) endpoint = from_environment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  while (endpoint.ends_with('/')) endpoint.pop_back();
  for (std::string* const url : {&endpoint, &bearer_origin}) {
    if (!url->empty() && UrlParts(*url).scheme.empty()) url->insert(0, "https://");
  }
  connections = std::max(connections, 1U);
  immutable = immutable || from_environment({"SLAB5_IMMUTABLE"}) == "1";

  const std::string declined = from_environment({"AWS_NO_SIGN_REQUEST"});
  if (anonymous) credentials.reset();
  if (anonymous || credentials || declined == "YES" || declined == "yes" || declined == "true" || declined == "1")
    return;
  const AwsCredentials keys{from_environment({"AWS_ACCESS_KEY_ID"}), from_environment({"AWS_SECRET_ACCESS_KEY"}),
                            from_environment({"AWS_SESSION_TOKEN"})};
  has_credentials_from_environment = !keys.access_key_id.empty() || !keys.secret_access_key.empty();
  if (has_credentials_from_environment) credentials = keys;
}

Result<Target> Target::of(std::string_view name, const RemoteSettings& settings, const std::string& region) {
  const UrlParts parts(name);
  Target target{.url = std::string(name), .region = region};
  if (parts.is_s3()) {
    SLAB5_TRY_ASSIGN(target.url, s3_url(parts, settings.endpoint, region));
  }
  const auto is_at = [&](const std::string& other) {
    return ParsedUrl(target.url).origin() == ParsedUrl(other).origin();
  };
  const bool may_sign = parts.is_s3() || (parts.query.empty() && parts.user.empty() &&
                                          (!settings.has_credentials_from_environment || is_at(settings.endpoint)));
  if (may_sign) target.credentials = settings.credentials;
  if (target.credentials && !parts.is_s3()) target.url = signable_url(parts);
  const bool may_bear = settings.bearer_origin.empty() || is_at(settings.bearer_origin);
  if (!target.credentials && !parts.is_s3() && may_bear) target.bearer_token = settings.bearer_token;

  if ((parts.is_s3() || target.credentials) && region.find_first_not_of(kHostLetters) != std::string::npos) {
    return Error(ErrorCode::invalid_argument, "the region has other characters than a to z, digits and '-'");
  }
  const ParsedUrl url(target.url);
  if (!url.is_http()) {
    return Error(ErrorCode::invalid_argument, parts.is_s3() ? "the endpoint is no valid URL" : "it is no valid URL");
  }
  if (!target.bearer_token.empty() && !url.is_secure() && !url.is_loopback()) {
    return Error(ErrorCode::denied, "a bearer token is not sent without TLS; use https://");
  }
  SLAB5_TRY(check_secrets(target));
  // A key may have ".." in it.
  if (!parts.is_s3()) target.url = url.get(CURLUPART_URL);
  return target;
}

Result<Target> Target::redirected_to(const std::string& location) const {
  const ParsedUrl from(url);
  const ParsedUrl to(location);
  if (!to.is_http()) return Error(ErrorCode::denied, "the server redirects to something other than an HTTP URL");
  if (from.is_secure() && !to.is_secure()) return Error(ErrorCode::denied, "the server redirects from HTTPS to HTTP");
  const std::string whole = to.get(CURLUPART_URL);
  const UrlParts parts(whole);
  if (from.origin() != to.origin()) return Target{.url = without_credentials(whole).append(parts.query)};
  Target target = *this;
  if (!parts.query.empty()) target.credentials.reset();
  target.url = target.credentials ? signable_url(parts) : whole;
  return target;
}

}  // namespace slab5::internal
