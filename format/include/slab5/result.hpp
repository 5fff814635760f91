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

/// How the TRY macros take a Result apart. Each leaves it with a moved-from error, which needs no cleaning up.
struct ResultAccess {
  template <class T>
  [[gnu::always_inline]] static Error take_error(Result<T>& failed) noexcept {
    return std::move(failed.error_);
  }
  template <class T>
  [[gnu::always_inline]] static T take_value(Result<T>& result) noexcept {
    T value(std::move(result.stored));
    result.stored.~T();  // NOLINT(clang-analyzer-cplusplus.Move): a moved-from value is destroyed too.
    result.error_.state_ = Error::kMovedFrom;
    return value;
  }
};

}  // namespace detail

/// Testing it asks whether the call worked, also for a Result<bool>.
///
/// The members marked always_inline, here and in Error, fold away in the TRY macros. An optimiser for size does not
/// foresee that, and would make a call of each.
template <class T>
class [[nodiscard]] Result {
 public:
  using value_type = T;
  using error_type = Error;

  template <detail::ValueFor<T> From = T>
  Result(From&& value) : stored(std::forward<From>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
  [[gnu::always_inline]] Result(Error error) noexcept : error_(std::move(error)) {
    if (has_value()) __builtin_unreachable();
    blank();
  }
  Result(const Result& other) requires std::is_copy_constructible_v<T> : error_(other.error_) {
    if (!has_value()) blank();
    if (has_value()) ::new (&stored) T(other.stored);
  }
  // NOLINTNEXTLINE(performance-move-constructor-init): `other` keeps its error, or its lack of one.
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
  [[gnu::always_inline]] ~Result() {
    if (has_value()) stored.~T();
  }

  [[nodiscard, gnu::always_inline]] bool has_value() const noexcept { return error_.state_ == Error::kNoError; }
  [[gnu::always_inline]] explicit operator bool() const noexcept { return has_value(); }

  /// The value. A failure throws Exception, or aborts in a program without exceptions.
  T& value() & { return check(), stored; }
  const T& value() const& { return check(), stored; }  // NOLINT(modernize-use-nodiscard)
  /// By value, so that a range-for over `call().value()` does not dangle.
  T value() && { return check(), std::move(stored); }
  T value() const&& { return check(), stored; }  // NOLINT(modernize-use-nodiscard)
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) const& {
    return has_value() ? stored : static_cast<T>(std::forward<Other>(other));
  }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) && {
    return has_value() ? std::move(stored) : static_cast<T>(std::forward<Other>(other));
  }

  /// These need has_value(). A temporary gives its value by value, as above.
  T& operator*() & noexcept { return stored; }
  const T& operator*() const& noexcept { return stored; }
  T operator*() && noexcept { return std::move(stored); }
  T* operator->() noexcept { return &stored; }
  const T* operator->() const noexcept { return &stored; }

  /// These need !has_value().
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() const&& noexcept { return error_; }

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
  friend struct detail::ResultAccess;

  void check() const {
    if (!has_value()) detail::raise(error_);
  }
  /// Zeroes the place of a missing value. Where GCC inlines much it loses track of has_value(), and would warn in the
  /// caller's code that the value is used uninitialised.
  [[gnu::always_inline]] void blank() noexcept {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    if constexpr (internal::kFavoursSpeed) __builtin_memset(static_cast<void*>(&stored), 0, sizeof(T));
  }

  /// Error::kNoError exactly when `stored` holds a value.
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
  [[gnu::always_inline]] Result(Error error) noexcept : error_(std::move(error)) {}
  Result(const Result&) = default;
#if SLAB5_STATIC_ERRORS
  Result(Result&&) noexcept = default;
#else
  /// A success that is moved from stays a success, and a failure a failure.
  [[gnu::always_inline]] Result(Result&& other) noexcept {
    error_.state_ = other.error_.state_;
    if (!has_value()) other.error_.state_ = Error::kMovedFrom;
  }
#endif
  Result& operator=(Result other) noexcept {
    std::swap(error_.state_, other.error_.state_);
    return *this;
  }
  [[gnu::always_inline]] ~Result() = default;

  [[nodiscard, gnu::always_inline]] bool has_value() const noexcept { return error_.state_ == Error::kNoError; }
  [[gnu::always_inline]] explicit operator bool() const noexcept { return has_value(); }
  /// A failure throws Exception, or aborts in a program without exceptions.
  void value() const {
    if (!has_value()) detail::raise(error_);
  }
  [[nodiscard]] const Error& error() const& noexcept { return error_; }
  [[nodiscard]] Error error() const&& noexcept { return error_; }

 private:
  friend struct detail::ResultAccess;

  Error error_;
};

namespace detail {

/// Holds the Result of a SLAB5_TRY_ASSIGN, which destroys it at once, by take_error() or by take_value(). An ordinary
/// variable would be tested again at each later exit of the function, which makes a small program several percent
/// larger.
template <class T>
union HeldResult {
  Result<T> result;

  [[gnu::always_inline]] ~HeldResult() {}  // NOLINT(modernize-use-equals-default): the default is deleted.

  [[gnu::always_inline]] Error take_error() noexcept {
    Error error = ResultAccess::take_error(result);
    result.~Result();
    return error;
  }
  [[gnu::always_inline]] T take_value() noexcept {
    T value = ResultAccess::take_value(result);
    result.~Result();
    return value;
  }
  /// A value without a destructor stays where it is, since its Result has nothing to release.
  [[gnu::always_inline]] T&& take_value() noexcept requires std::is_trivially_destructible_v<T> {
    return std::move(*result);
  }
};

template <class T>
HeldResult(Result<T>) -> HeldResult<T>;

}  // namespace detail
}  // namespace slab5

/// Evaluates a Result and returns its error, if any, from the enclosing function.
#define SLAB5_TRY(...)                                    \
  do {                                                    \
    SLAB5_DETAIL_TRY(SLAB5_DETAIL_VARIABLE, __VA_ARGS__); \
  } while (false)

/// The same, and moves the value to `target`: a declaration (`auto file`, `const auto& file`) or a variable. As with
/// `target = call().value()`, the value is a temporary, so `target` must not be a view of it. It is several statements,
/// so under an `if` it needs braces.
#define SLAB5_TRY_ASSIGN(target, ...) SLAB5_DETAIL_TRY_ASSIGN(SLAB5_DETAIL_VARIABLE, target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLAB5_DETAIL_TRY(result, ...) \
  auto result = (__VA_ARGS__);        \
  if (!result) [[unlikely]]           \
  return ::slab5::detail::ResultAccess::take_error(result)

// Several of these macros may share a line and a scope, so each needs a variable of its own. Clang 22 and later report
// __COUNTER__ under -Wpedantic, and no pragma silences that within the argument of another macro. There a statement
// expression gives each variable its own scope instead.
#if defined(__clang__) && __clang_major__ >= 22
#define SLAB5_DETAIL_VARIABLE SLAB5_DETAIL_JOIN(slab5_result_, __LINE__)
#define SLAB5_DETAIL_TRY_ASSIGN(result, target, ...)   \
  target = __extension__({                             \
    SLAB5_DETAIL_TRY(result, __VA_ARGS__);             \
    ::slab5::detail::ResultAccess::take_value(result); \
  })
#else
#define SLAB5_DETAIL_VARIABLE SLAB5_DETAIL_JOIN(slab5_result_, __COUNTER__)
#define SLAB5_DETAIL_TRY_ASSIGN(held, target, ...) \
  ::slab5::detail::HeldResult held{(__VA_ARGS__)}; \
  if (!held.result) [[unlikely]]                   \
    return held.take_error();                      \
  target = held.take_value()
#endif

#define SLAB5_DETAIL_JOIN(left, right) SLAB5_DETAIL_PASTE(left, right)
#define SLAB5_DETAIL_PASTE(left, right) left##right
// NOLINTEND(bugprone-macro-parentheses)
