#include "remote/fault.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace slab5::internal {
namespace {

/// The reason in an error of S3, if it is one of those that tell a user what to change.
std::string s3_reason(const std::string& text) {
  constexpr std::array kReasons{"AccessDenied",          "ExpiredToken",   "InvalidAccessKeyId",
                                "InvalidToken",          "InvalidTokenId", "InvalidObjectState",
                                "NoSuchBucket",          "NoSuchKey",      "RequestTimeTooSkewed",
                                "SignatureDoesNotMatch", "SlowDown"};
  for (const std::string reason : kReasons) {
    if (text.find("<Code>" + reason + "</Code>") != std::string::npos) return ", " + reason;
  }
  return "";
}

Fault status_fault(const RangeResponse& response, bool is_open) {
  const long status = response.status;
  const std::string detail = " (HTTP " + std::to_string(status) + s3_reason(response.text) + ")";
  if (status == 401 || status == 403) return {Error(ErrorCode::denied, "the server denies access" + detail)};
  const bool is_gone = status == 404 || status == 410;
  // Once it is open, it must not pass for a virtual dataset's source that was never there.
  if (is_open && (is_gone || status == 412 || status == 416)) return {file_has_changed()};
  if (is_gone) return {Error(ErrorCode::not_found, "the server has no such file" + detail)};
  const bool is_transient = status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
  return {Error(ErrorCode::io, (is_transient ? "the server fails" : "the server does not send the file") + detail),
          is_transient};
}

Fault transfer_fault(CURLcode code, bool is_open) {
  const Error error(ErrorCode::io, std::string("the request fails: ") + curl().easy_strerror(code));
  switch (code) {
    case CURLE_OK:
    case CURLE_PARTIAL_FILE: return {Error(ErrorCode::io, "the server's response ends too early"), true};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {Error(ErrorCode::io, "the server's TLS certificate cannot be verified")};
    case CURLE_GOT_NOTHING:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR: return {error, true};
    // At first these most likely come from a wrong URL.
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_SSL_CONNECT_ERROR: return {error, is_open};
    default: return {error};
  }
}

}  // namespace

Fault fault_of(const RangeResponse& response, bool is_open) {
  switch (response.refusal) {
    case RangeResponse::Refusal::wrong_range:
      return {Error(ErrorCode::io, "the server sends another range than was asked for")};
    case RangeResponse::Refusal::too_large:
      return {Error(ErrorCode::io, "the server ignores ranges, and the file is too large to download whole")};
    case RangeResponse::Refusal::no_temporary_file:
      return {Error(ErrorCode::io, "the file has to be downloaded whole, and no temporary file can take it")};
    case RangeResponse::Refusal::none: break;
  }
  return response.status > 200 && response.status != 206 ? status_fault(response, is_open)
                                                         : transfer_fault(response.code, is_open);
}

Error file_has_changed() { return {ErrorCode::io, "the file has changed on the server since it was opened"}; }

std::optional<Backoff::Clock::duration> Backoff::next_pause(const RangeResponse& response, Clock::duration deadline) {
  constexpr Clock::duration kFirstPause = std::chrono::milliseconds(50);
  constexpr unsigned kMostDoublings = 6;
  const Clock::time_point now = Clock::now();
  if (attempts_ == 0) start_ = now - response.duration;
  const Clock::duration longest = kFirstPause * (1U << std::min(attempts_++, kMostDoublings));
  // The clock's last digits keep requests that have failed together from coming back together.
  constexpr Clock::rep kSpread = 1009;
  const Clock::duration jitter = longest / 2 * (now.time_since_epoch().count() % kSpread) / kSpread;
  const Clock::duration pause = std::max<Clock::duration>(longest - jitter, response.retry_after);
  return now - start_ + pause < deadline ? std::optional(pause) : std::nullopt;
}

}  // namespace slab5::internal
