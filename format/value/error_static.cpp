// Error in a build with -Dstatic_errors=true.
#include "format/base/failure.hpp"

namespace slab5 {

Error Error::unsupported(const char* const& message) noexcept {
  Error error;
  error.state_ = reinterpret_cast<std::uintptr_t>(&message);
  return error;
}

ErrorCode Error::code() const noexcept {
  return is_packed() ? ErrorCode{static_cast<std::uint8_t>(static_cast<std::uint8_t>(state_) >> 1U)}
                     : ErrorCode::unsupported;
}

std::string_view Error::message() const& noexcept {
  if (state_ == kNoError) return "no error";
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return is_packed() ? internal::cause_of(code()) : *reinterpret_cast<const char* const*>(state_);
}

int Error::system_code() const noexcept {
  return is_packed() ? static_cast<int>(static_cast<std::intptr_t>(state_) >> kSystemCodeShift) : 0;
}

Error Error::with_system_code(int number) const noexcept {
  Error marked;
  marked.state_ = packed(code(), number);
  return marked;
}

}  // namespace slab5
