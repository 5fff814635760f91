// A value or an Error, with std::expected's names, and the macros that pass an error on.
#pragma once

#include <cstdlib>
#include <new>
#include <slab5/error.hpp>
#include <type_traits>
#include <utility>

namespace slab5 {
namespace detail {

[[noreturn]] inline void raise([[maybe_unused]] const Error& error) {
#ifdef __cpp_exceptions
  throw Exception(error);
#else
  std::abort();
#endif
}

template <class From, class T>
concept ValueFor = !std::is_same_v<std::remove_cvref_t<From>, Error> &&
                   !std::is_same_v<std::remove_cvref_t<From>, Result<T>> && std::is_convertible_v<From, T>;

}  // namespace detail

template <class T>
class [[nodiscard]] Result {
 public:
  using value_type = T;
  using error_type = Error;

  template <detail::ValueFor<T> From = T>
  Result(From&& value) : stored(std::forward<From>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
  Result(Error error) noexcept : error_(std::move(error)), has_value_(false) {}
  Result(const Result& other) requires std::is_copy_constructible_v<T> : error_(other.error_),
                                                                         has_value_(other.has_value_) {
    if (has_value_) ::new (&stored) T(other.stored);
  }
  Result(Result&& other) noexcept { take(std::move(other)); }
  Result& operator=(Result other) noexcept {
    if (has_value_) stored.~T();
    take(std::move(other));
    return *this;
  }
  ~Result() {
    if (has_value_) stored.~T();
  }

  [[nodiscard]] bool has_value() const noexcept { return has_value_; }
  explicit operator bool() const noexcept { return has_value_; }

  /// The value. A failure throws Exception, or aborts in a program without exceptions.
  T& value() & { return check(), stored; }
  const T& value() const& { return check(), stored; }  // NOLINT(modernize-use-nodiscard)
  /// By value, so that a range-for over `call().value()` does not dangle.
  T value() && { return check(), std::move(stored); }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) const& {
    return has_value_ ? stored : static_cast<T>(std::forward<Other>(other));
  }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) && {
    return has_value_ ? std::move(stored) : static_cast<T>(std::forward<Other>(other));
  }

  /// These need has_value().
  T& operator*() & noexcept { return stored; }
  const T& operator*() const& noexcept { return stored; }
  T&& operator*() && noexcept { return std::move(stored); }
  T* operator->() noexcept { return &stored; }
  const T* operator->() const noexcept { return &stored; }

  /// These need !has_value().
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() && noexcept { return std::move(error_); }

  /// `next(value)`, which returns a Result, or this error.
  template <class Function>
  std::invoke_result_t<Function, T> and_then(Function&& next) && {
    if (!has_value_) return std::move(error_);
    return std::forward<Function>(next)(std::move(stored));
  }
  /// `change(value)` as a Result, or this error.
  template <class Function>
  Result<std::invoke_result_t<Function, T>> transform(Function&& change) && {
    if (!has_value_) return std::move(error_);
    return std::forward<Function>(change)(std::move(stored));
  }

 private:
  void check() const {
    if (!has_value_) detail::raise(error_);
  }
  void take(Result&& other) noexcept {
    error_ = std::move(other.error_);
    has_value_ = other.has_value_;
    if (has_value_) ::new (&stored) T(std::move(other.stored));
  }

  Error error_;
  bool has_value_ = true;
  union {
    T stored;
  };
};

template <>
class [[nodiscard]] Result<void> {
 public:
  using value_type = void;
  using error_type = Error;

  Result() noexcept = default;
  Result(Error error) noexcept : error_(std::move(error)) {}

  [[nodiscard]] bool has_value() const noexcept { return error_.record_ == nullptr; }
  explicit operator bool() const noexcept { return has_value(); }
  /// A failure throws Exception, or aborts in a program without exceptions.
  void value() const {
    if (!has_value()) detail::raise(error_);
  }
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() && noexcept { return std::move(error_); }

 private:
  Error error_;
};

}  // namespace slab5

/// Evaluates a Result and returns its error, if any, from the enclosing function.
#define SLAB5_TRY(...) SLAB5_DETAIL_TRY(SLAB5_DETAIL_JOIN(slab5_result_, __COUNTER__), __VA_ARGS__)

/// The same, and moves the value to `target`: a declaration (`auto file`) or a variable.
#define SLAB5_TRY_ASSIGN(target, ...) \
  SLAB5_DETAIL_TRY_ASSIGN(SLAB5_DETAIL_JOIN(slab5_result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLAB5_DETAIL_PASTE(left, right) left##right
#define SLAB5_DETAIL_JOIN(left, right) SLAB5_DETAIL_PASTE(left, right)
#define SLAB5_DETAIL_TRY(result, ...)                      \
  do {                                                     \
    if (auto result = (__VA_ARGS__); !result) [[unlikely]] \
      return std::move(result).error();                    \
  } while (false)
#define SLAB5_DETAIL_TRY_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                       \
  if (!result) [[unlikely]]                          \
    return std::move(result).error();                \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
