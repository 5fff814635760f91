// A value or an Error, with std::expected's names, and the macros that pass an error on.
#pragma once

#include <cstdlib>
#include <new>
#include <slab5/error.hpp>
#include <string_view>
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

/// Moves a value out and destroys what is left.
template <class T>
T relocated(T& source) noexcept {
  T value(std::move(source));
  source.~T();  // NOLINT(bugprone-use-after-move)
  return value;
}

template <class T>
union Attempt;

}  // namespace detail

/// Testing it asks whether the call worked, also for a Result<bool>.
template <class T>
class [[nodiscard]] Result {
 public:
  using value_type = T;
  using error_type = Error;

  template <detail::ValueFor<T> From = T>
  Result(From&& value) : stored(std::forward<From>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
  /// `error` must not have been moved from.
  SLAB5_FOLDED Result(Error error) noexcept : error_(std::move(error)) {
    if (has_value()) __builtin_unreachable();
    blank();
  }
  Result(const Result& other) requires std::is_copy_constructible_v<T> : error_(other.error_) {
    if (!has_value()) blank();
    if (has_value()) ::new (&stored) T(other.stored);
  }
  // NOLINTNEXTLINE(performance-move-constructor-init): `other` must keep its error, or it would seem to have a value.
  Result(Result&& other) noexcept : error_(other.error_) {
    if (!has_value()) blank();
    if (has_value()) ::new (&stored) T(std::move(other.stored));
  }
  Result& operator=(Result other) noexcept {
    if (has_value()) stored.~T();
    error_ = other.error_;
    if (has_value()) ::new (&stored) T(std::move(other.stored));
    return *this;
  }
  Result& operator=(Error error) noexcept {
    if (has_value()) stored.~T();
    error_ = std::move(error);
    if (has_value()) __builtin_unreachable();
    return *this;
  }
  ~Result() {
    if (has_value()) stored.~T();
  }

  [[nodiscard]] SLAB5_FOLDED bool has_value() const noexcept { return error_.record_ == nullptr; }
  SLAB5_FOLDED explicit operator bool() const noexcept { return has_value(); }

  /// The value. A failure throws Exception, or aborts in a program without exceptions.
  T& value() & { return check(), stored; }
  const T& value() const& { return check(), stored; }  // NOLINT(modernize-use-nodiscard)
  /// By value, so that a range-for over `call().value()` does not dangle.
  T value() && { return check(), std::move(stored); }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) const& {
    return has_value() ? stored : static_cast<T>(std::forward<Other>(other));
  }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) && {
    return has_value() ? std::move(stored) : static_cast<T>(std::forward<Other>(other));
  }

  /// These need has_value(). They give no copy, so a range-for over `*call()` dangles.
  T& operator*() & noexcept { return stored; }
  const T& operator*() const& noexcept { return stored; }
  T&& operator*() && noexcept { return std::move(stored); }
  T* operator->() noexcept { return &stored; }
  const T* operator->() const noexcept { return &stored; }

  /// These need !has_value().
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() && noexcept { return error_; }

  /// `next(value)`, which returns a Result, or this error.
  template <class Function>
  std::invoke_result_t<Function, T> and_then(Function&& next) && {
    if (!has_value()) return error_;
    return std::forward<Function>(next)(std::move(stored));
  }
  /// `change(value)` as a Result, or this error.
  template <class Function>
  Result<std::invoke_result_t<Function, T>> transform(Function&& change) && {
    if (!has_value()) return error_;
    return std::forward<Function>(change)(std::move(stored));
  }

 private:
  friend union detail::Attempt<T>;

  void check() const {
    if (!has_value()) detail::raise(error_);
  }
  /// Zeroes the room of a missing value. GCC loses track of has_value(), and would warn that it is used uninitialised.
  SLAB5_FOLDED void blank() noexcept {
#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(SLAB5_NO_BLANKING)
    __builtin_memset(static_cast<void*>(&stored), 0, sizeof(T));
#endif
  }

  /// Empty beside a value, so it is never moved out of a Result that will be destroyed.
  Error error_;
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
  SLAB5_FOLDED Result(Error error) noexcept : error_(std::move(error)) {}
  Result(const Result&) = default;
  SLAB5_FOLDED Result(Result&&) = default;
  Result& operator=(const Result&) = default;
  Result& operator=(Result&&) = default;
  SLAB5_FOLDED ~Result() = default;

  [[nodiscard]] SLAB5_FOLDED bool has_value() const noexcept { return error_.record_ == nullptr; }
  SLAB5_FOLDED explicit operator bool() const noexcept { return has_value(); }
  /// A failure throws Exception, or aborts in a program without exceptions.
  void value() const {
    if (!has_value()) detail::raise(error_);
  }
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() && noexcept { return std::move(error_); }

 private:
  friend union detail::Attempt<void>;

  Error error_;
};

namespace detail {

/// Whether the text of a TRY_ASSIGN's target declares a reference, which can then be bound to the value where it lies.
consteval bool declares_reference(std::string_view target) { return target.find('&') != std::string_view::npos; }

/// A Result that the TRY macros take apart at once. It has no destructor to run at each later exit of their function.
template <class T>
union Attempt {
  /// Destroys a value that stays in its place.
  struct Keeper {
    T* value;
    SLAB5_FOLDED ~Keeper() { value->~T(); }
  };

  Result<T> result;

  SLAB5_FOLDED ~Attempt() {}  // NOLINT(modernize-use-equals-default): the default is deleted.

  /// It is ended by take_error(), by drop_value(), or by keeper() and take_value() together.
  SLAB5_FOLDED Error take_error() noexcept { return std::move(result.error_); }
  SLAB5_FOLDED void drop_value() noexcept {
    if constexpr (!std::is_void_v<T>) result.stored.~T();
  }
  template <bool InPlace>
  SLAB5_FOLDED auto keeper() noexcept {
    if constexpr (InPlace && !std::is_trivially_destructible_v<T>) {
      return Keeper{&result.stored};
    } else {
      return nullptr;
    }
  }
  template <bool InPlace>
  SLAB5_FOLDED decltype(auto) take_value() noexcept {
    if constexpr (InPlace || std::is_trivially_destructible_v<T>) {
      return std::move(result.stored);
    } else {
      return relocated(result.stored);
    }
  }
};

template <class T>
Attempt(Result<T>) -> Attempt<T>;

}  // namespace detail

}  // namespace slab5

/// Evaluates a Result and returns its error, if any, from the enclosing function.
#define SLAB5_TRY(...) SLAB5_DETAIL_TRY(SLAB5_DETAIL_JOIN(slab5_result_, __COUNTER__), __VA_ARGS__)

/// The same, and moves the value to `target`: a declaration (`auto file`) or a variable. As with
/// `target = call().value()`, the value is a temporary, so `target` must not be a view of it. A target
/// that is a reference (`const auto& file`) saves the move. It is several statements, so under an `if` it needs braces.
#define SLAB5_TRY_ASSIGN(target, ...) \
  SLAB5_DETAIL_TRY_ASSIGN(SLAB5_DETAIL_JOIN(slab5_result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLAB5_DETAIL_PASTE(left, right) left##right
#define SLAB5_DETAIL_JOIN(left, right) SLAB5_DETAIL_PASTE(left, right)
#define SLAB5_DETAIL_ATTEMPT(attempt, ...)         \
  ::slab5::detail::Attempt attempt{(__VA_ARGS__)}; \
  if (!attempt.result) [[unlikely]]                \
  return attempt.take_error()
#define SLAB5_DETAIL_TRY(attempt, ...)          \
  do {                                          \
    SLAB5_DETAIL_ATTEMPT(attempt, __VA_ARGS__); \
    attempt.drop_value();                       \
  } while (false)
#define SLAB5_DETAIL_TRY_ASSIGN(attempt, target, ...)                          \
  SLAB5_DETAIL_ATTEMPT(attempt, __VA_ARGS__);                                  \
  [[maybe_unused]] const auto SLAB5_DETAIL_JOIN(attempt, _keeper) =            \
      attempt.template keeper<::slab5::detail::declares_reference(#target)>(); \
  target = attempt.template take_value<::slab5::detail::declares_reference(#target)>()
// NOLINTEND(bugprone-macro-parentheses)
