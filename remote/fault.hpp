// What to make of a response that does not bring the bytes.
#pragma once

#include <chrono>
#include <optional>

#include "remote/exchange.hpp"

namespace slab5::internal {

struct Fault {
  /// It has no text of the server's or of libcurl's that could repeat a credential.
  Error error;
  bool is_transient = false;
};

/// `is_open` says that the server has answered for this file before.
Fault fault_of(const RangeResponse& response, bool is_open);

Error file_has_changed();

/// The pauses between the attempts at one request.
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  /// After an attempt that has failed. Nothing if the next would start after the deadline.
  std::optional<Clock::duration> next_pause(const RangeResponse& response, Clock::duration deadline);
  [[nodiscard]] unsigned attempts() const { return attempts_; }

 private:
  Clock::time_point start_{};
  unsigned attempts_ = 0;
};

}  // namespace slab5::internal
