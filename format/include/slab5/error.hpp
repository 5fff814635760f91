// Why a call failed.
#pragma once

#include <cstdint>
#include <exception>
#include <slab5/config.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace slab5 {

enum class ErrorCode : std::uint8_t {
  not_found,         ///< No such file, object, attribute or member.
  exists,            ///< The name is taken.
  invalid_argument,  ///< The call makes no sense as given: a wrong shape, size or option.
  wrong_type,        ///< Another kind of object, or datatypes that do not convert.
  out_of_range,      ///< A selection outside the extent, or a value that does not fit its target.
  not_hdf5,          ///< The file has no HDF5 signature.
  damaged,           ///< The file breaks the format's rules.
  unsupported,       ///< The file is valid, but needs something that this build lacks.
  limit,             ///< A bound of Limits, of the format or of the machine's memory was reached.
  io,                ///< The driver failed.
  locked,            ///< Another reader or writer holds the file.
  read_only,         ///< The file was not opened for writing.
  closed,            ///< The handle's file has been closed.
  denied,            ///< The file names another one outside the permitted directories.
  cancelled,         ///< A callback of the caller's ended the call.
};

template <class T>
class Result;
namespace detail {
struct ResultAccess;
}

/// A cause and one line of text. It is one pointer wide, and making one cannot fail.
class SLAB5_API Error {
 public:
#if SLAB5_STATIC_ERRORS
  /// It keeps only the code. Being trivial to copy, it is returned in a register, which makes a program much smaller.
  [[gnu::always_inline]] Error(ErrorCode code, std::string_view /*message*/) noexcept : state_(packed(code, 0)) {}
#else
  /// Control characters in `message` are escaped, so names from a file are safe to print.
  Error(ErrorCode code, std::string_view message) noexcept;
  Error(const Error& other) noexcept : state_(other.state_) {
    if (has_record()) add_owner(state_);
  }
  /// `other` stays an error, whose message says that it was moved from.
  [[gnu::always_inline]] Error(Error&& other) noexcept : state_(other.state_) { other.state_ = kMovedFrom; }
  Error& operator=(Error other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  [[gnu::always_inline]] ~Error() {
    if (has_record()) drop_owner(state_);
  }
#endif
  /// ErrorCode::unsupported with a message that every build keeps. `message` must have static storage duration.
  [[nodiscard]] static Error unsupported(const char* const& message) noexcept;

  [[nodiscard]] ErrorCode code() const noexcept;
  /// "run.h5: /entry/frames: the cause". The view lives as long as the error or a copy of it; a temporary gives a
  /// string.
  [[nodiscard]] std::string_view message() const& noexcept;
  [[nodiscard]] std::string message() const&& { return std::string(message()); }
  /// The message with a terminator. It lives as long as the error or a copy of it.
  [[nodiscard]] const char* c_str() const noexcept { return message().data(); }
  /// The errno with which the operating system has refused something, or 0.
  [[nodiscard]] int system_code() const noexcept;
  [[nodiscard]] Error with_system_code(int number) const noexcept;
  /// The same error, with "`context`: " before its message.
  [[nodiscard]] Error within(std::string_view context) const noexcept;

 private:
  template <class T>
  friend class Result;
  friend struct detail::ResultAccess;
  struct Record;

  /// Only a Result that holds a value has the first of these states.
  static constexpr std::uintptr_t kNoError = 0;
  static constexpr std::uintptr_t kMovedFrom = 1;

  Error() noexcept = default;
#if SLAB5_STATIC_ERRORS
  /// The state is odd and holds the two codes, or else it is the address that unsupported() was given.
  static constexpr unsigned kSystemCodeShift = 8;
  static constexpr std::uintptr_t packed(ErrorCode code, int system_code) noexcept {
    return static_cast<std::uintptr_t>(system_code) << kSystemCodeShift | static_cast<unsigned>(code) << 1U | 1U;
  }
  [[nodiscard]] bool is_packed() const noexcept { return (state_ & 1U) != 0; }
#else
  /// Any other state is the address of a Record.
  [[nodiscard, gnu::always_inline]] bool has_record() const noexcept { return state_ > kMovedFrom; }
  static void add_owner(std::uintptr_t record) noexcept;
  static void drop_owner(std::uintptr_t record) noexcept;
#endif

  std::uintptr_t state_ = kNoError;
};

#if SLAB5_STATIC_ERRORS
inline Error Error::within(std::string_view /*context*/) const noexcept { return *this; }
#endif

/// What Result::value() throws.
class SLAB5_API Exception : public std::exception {
 public:
  explicit Exception(Error error) noexcept : error_(std::move(error)) {}

  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() const&& noexcept { return error_; }
  [[nodiscard]] const char* what() const noexcept override { return error_.c_str(); }

 private:
  Error error_;
};

}  // namespace slab5
