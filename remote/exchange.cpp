#include "remote/exchange.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>
#include <utility>

#include "remote/url.hpp"

namespace slab5::internal {
namespace {

/// Removes `prefix` and the decimal number behind it from the front of `text`.
std::optional<std::uint64_t> take_number(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

bool has_dot_segment(const std::string& url) {
  const std::string path = std::string(UrlParts(url).path) + '/';
  return path.find("/./") != std::string::npos || path.find("/../") != std::string::npos;
}

}  // namespace

template <class T>
void Exchange::set(CURLoption option, T value) {
  if (setup_ == CURLE_OK) setup_ = curl().easy_setopt(transfer_, option, value);
}

void Exchange::add_header(const std::string& line) {
  curl_slist* const longer = curl().slist_append(headers_, line.c_str());
  if (longer == nullptr) setup_ = CURLE_OUT_OF_MEMORY;
  if (longer != nullptr) headers_ = longer;
}

CURL* Exchange::begin(const RemoteSettings& settings) {
  response = {};
  largest_download_ = settings.largest_download;
  transfer_ = curl().easy_init();
  setup_ = transfer_ != nullptr ? CURLE_OK : CURLE_OUT_OF_MEMORY;
  set_connection(settings);
  set_credentials(*request.target);
  set(CURLOPT_URL, request.target->url.c_str());
  // Newer versions of libcurl refuse to sign with this option. Without it they would drop the dots, and read another
  // key.
  if (!request.target->credentials || has_dot_segment(request.target->url)) set(CURLOPT_PATH_AS_IS, 1L);
  const std::string range =
      std::to_string(request.offset) + "-" + std::to_string(request.offset + request.bytes.size() - 1);
  if (!request.wants_whole_file) set(CURLOPT_RANGE, range.c_str());
  if (!request.etag.empty()) add_header("If-Match: " + request.etag);
  // A range of a compressed representation would be of no use.
  add_header("Accept-Encoding: identity");
  set(CURLOPT_HTTPHEADER, headers_);

  const curl_write_callback on_body = [](char* data, std::size_t /*one*/, std::size_t size, void* self) {
    return static_cast<Exchange*>(self)->take_body(std::as_bytes(std::span(data, size))) ? size : size + 1;
  };
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, static_cast<void*>(this));
  return setup_ == CURLE_OK ? transfer_ : nullptr;
}

void Exchange::set_connection(const RemoteSettings& settings) {
  constexpr long kReceiveBuffer = 128L << 10U;
  constexpr long kStalledBytesPerSecond = 100;
  // A stalled request leaves time for two more.
  const long patience = std::max(static_cast<long>(settings.deadline.count() / 3000), 1L);
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  // Object stores limit each connection's bandwidth, and HTTP/2 would put all requests on one.
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_USERAGENT, "slab5/" SLAB5_VERSION);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_BUFFERSIZE, kReceiveBuffer);
  set(CURLOPT_CONNECTTIMEOUT, patience);
  set(CURLOPT_LOW_SPEED_TIME, patience);
  set(CURLOPT_LOW_SPEED_LIMIT, kStalledBytesPerSecond);

  const char* certificates = settings.ca_file.empty() ? nullptr : settings.ca_file.c_str();
  if (certificates != nullptr) set(CURLOPT_CAINFO, certificates);
  if (certificates == nullptr && setup_ == CURLE_OK) curl().easy_getinfo(transfer_, CURLINFO_CAINFO, &certificates);
  // With a directory of certificates as well, libcurl parses the file again for each connection.
  if (certificates != nullptr && setup_ == CURLE_OK) curl().easy_setopt(transfer_, CURLOPT_CAPATH, nullptr);
}

void Exchange::set_credentials(const Target& target) {
  constexpr const char* kHashOfEmptyBody = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  if (!target.bearer_token.empty()) add_header("Authorization: Bearer " + target.bearer_token);
  // Without TLS a token goes only to this machine, and so must pass no proxy.
  if (!target.bearer_token.empty() && !target.url.starts_with("https:")) set(CURLOPT_PROXY, "");
  if (!target.credentials) return;
  set(CURLOPT_AWS_SIGV4, ("aws:amz:" + target.region + ":s3").c_str());
  set(CURLOPT_USERNAME, target.credentials->access_key_id.c_str());
  set(CURLOPT_PASSWORD, target.credentials->secret_access_key.c_str());
  add_header(std::string("x-amz-content-sha256: ") + kHashOfEmptyBody);
  if (!target.credentials->session_token.empty())
    add_header("x-amz-security-token: " + target.credentials->session_token);
}

void Exchange::end(CURLcode code) {
  response.code = setup_ != CURLE_OK ? setup_ : code;
  if (setup_ == CURLE_OK) {
    if (response.status == 0) read_headers();
    const char* location = nullptr;
    curl_off_t seconds = 0;
    curl_off_t microseconds = 0;
    curl().easy_getinfo(transfer_, CURLINFO_REDIRECT_URL, &location);
    curl().easy_getinfo(transfer_, CURLINFO_RETRY_AFTER, &seconds);
    curl().easy_getinfo(transfer_, CURLINFO_TOTAL_TIME_T, &microseconds);
    if (location != nullptr) response.location = location;
    constexpr curl_off_t kDay = 86400;
    response.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, kDay));
    response.duration = std::chrono::microseconds(microseconds);
  }
  curl().easy_cleanup(std::exchange(transfer_, nullptr));
  curl().slist_free_all(std::exchange(headers_, nullptr));
}

std::string Exchange::header(const char* name) const {
  curl_header* found = nullptr;
  return curl().easy_header(transfer_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

void Exchange::read_headers() {
  curl().easy_getinfo(transfer_, CURLINFO_RESPONSE_CODE, &response.status);
  response.etag = header("ETag");
  response.last_modified = header("Last-Modified");
  response.date = header("Date");
  response.bucket_region = header("x-amz-bucket-region");
  if (response.status == 200) {
    curl_off_t length = -1;
    curl().easy_getinfo(transfer_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length >= 0) response.file_size = static_cast<std::uint64_t>(length);
    const std::uint64_t needed = request.takes_whole_file ? response.file_size.value_or(0) : request.offset;
    if (needed > largest_download_) refuse(RangeResponse::Refusal::too_large);
  } else if (response.status == 206) {
    const std::string content_range = header("Content-Range");
    std::string_view rest = content_range;
    const std::optional<std::uint64_t> first = take_number(rest, "bytes ");
    const std::optional<std::uint64_t> last = take_number(rest, "-");
    response.file_size = take_number(rest, "/");
    const bool is_wanted =
        !request.wants_whole_file && first == request.offset && last >= first && response.file_size > last;
    if (is_wanted) response.promised = *last - request.offset + 1;
    if (!is_wanted) refuse(RangeResponse::Refusal::wrong_range);
  }
}

bool Exchange::take_body(std::span<const std::byte> bytes) {
  constexpr std::size_t kLongestText = 4096;
  // Reading a longer page of error to its end is not worth keeping the connection.
  constexpr std::size_t kLongestSkipped = 64 * kLongestText;
  if (response.status == 0) read_headers();
  if (response.refusal != RangeResponse::Refusal::none) return false;
  response.body_size += bytes.size();
  if (response.status == 200) return take_whole_file(bytes);
  if (response.status == 206) {
    if (response.body_size > response.promised) return refuse(RangeResponse::Refusal::wrong_range);
    return store(bytes) == bytes.size();
  }
  response.text.append(reinterpret_cast<const char*>(bytes.data()),
                       std::min(bytes.size(), kLongestText - response.text.size()));
  return response.body_size <= kLongestSkipped;
}

bool Exchange::take_whole_file(std::span<const std::byte> bytes) {
  const std::uint64_t position = response.body_size - bytes.size();
  if (position < request.offset) {
    bytes = bytes.subspan(static_cast<std::size_t>(std::min<std::uint64_t>(request.offset - position, bytes.size())));
  }
  bytes = bytes.subspan(store(bytes));
  if (bytes.empty() || !request.takes_whole_file) return bytes.empty();
  if (response.body_size > largest_download_) return refuse(RangeResponse::Refusal::too_large);
  if (response.rest == nullptr) response.rest.reset(std::tmpfile());
  const bool is_kept =
      response.rest != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), response.rest.get()) == bytes.size();
  return is_kept || refuse(RangeResponse::Refusal::no_temporary_file);
}

std::size_t Exchange::store(std::span<const std::byte> bytes) {
  const std::size_t count = std::min(bytes.size(), request.bytes.size() - response.received);
  if (count != 0) std::memcpy(&request.bytes[response.received], bytes.data(), count);
  response.received += count;
  return count;
}

bool Exchange::refuse(RangeResponse::Refusal refusal) {
  response.refusal = refusal;
  return false;
}

}  // namespace slab5::internal
