// One request for a range of a file, and its response.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "remote/curl.hpp"
#include "remote/target.hpp"

namespace slab5::internal {

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

struct RangeRequest {
  std::shared_ptr<const Target> target{};
  std::uint64_t offset = 0;
  /// Where the bytes go. It is not empty.
  std::span<std::byte> bytes{};
  /// For If-Match.
  std::string etag{};
  /// If the server sends the whole file, what does not fit `bytes` goes to RangeResponse::rest.
  bool takes_whole_file = false;
  /// The request names no range.
  bool wants_whole_file = false;
};

struct RangeResponse {
  /// Why the body has not been taken.
  enum class Refusal : std::uint8_t { none, wrong_range, too_large, no_temporary_file };

  CURLcode code = CURLE_OK;
  /// 0 if no response has come.
  long status = 0;
  Refusal refusal = Refusal::none;
  std::string etag{};
  std::string last_modified{};
  std::string date{};
  std::optional<std::uint64_t> file_size{};
  /// How many of the requested bytes the headers promise, and how many have been stored.
  std::optional<std::uint64_t> promised{};
  std::size_t received = 0;
  /// All the bytes of the body that have been seen.
  std::uint64_t body_size = 0;
  TemporaryFile rest{nullptr, std::fclose};

  /// The start of the body, unless that is the file.
  std::string text{};
  std::string location{};
  std::string bucket_region{};
  std::chrono::seconds retry_after{};
  std::chrono::microseconds duration{};

  [[nodiscard]] bool has_file() const { return status == 200 || status == 206; }
  /// Whether a change of the file would show in later responses. Within the present second it would keep its time.
  [[nodiscard]] bool names_version() const {
    return !etag.empty() || (!last_modified.empty() && last_modified != date);
  }
};

/// One thread uses it at a time. It must not move between begin() and end().
class Exchange {
 public:
  RangeRequest request;
  RangeResponse response;

  /// Clears the response, and returns the transfer for libcurl to run. After null, end() must still follow.
  CURL* begin(const RemoteSettings& settings);
  /// Completes the response, and frees the transfer.
  void end(CURLcode code);

 private:
  template <class T>
  void set(CURLoption option, T value);
  void add_header(const std::string& line);
  void set_connection(const RemoteSettings& settings);
  void set_credentials(const Target& target);

  [[nodiscard]] std::string header(const char* name) const;
  void read_headers();
  /// These return false to stop the transfer.
  bool take_body(std::span<const std::byte> bytes);
  bool take_whole_file(std::span<const std::byte> bytes);
  std::size_t store(std::span<const std::byte> bytes);
  bool refuse(RangeResponse::Refusal refusal);

  CURL* transfer_ = nullptr;
  curl_slist* headers_ = nullptr;
  CURLcode setup_ = CURLE_OK;
  std::uint64_t largest_download_ = 0;
};

}  // namespace slab5::internal
