// The frame in which each call of the C API runs, and the ways in which it fails.
//
// Inside the frame a failure is an exception: Result::value() for slab5's errors, fail() or reject() for others. The
// frame puts it on the thread's error stack and returns the call's error value, so none reaches the program.
// Unwinding costs as much as ten calls, so a failure that programs expect, such as that of opening a name which is not
// there, is returned to the frame as a Result instead.
#pragma once

#include <H5Epublic.h>

#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>
#include <string>
#include <string_view>
#include <type_traits>

namespace slab5::capi {

/// What a call tries to do. It becomes the top of the error stack, above the cause, unless an argument is at fault.
/// h5py picks its exception from the codes at the top, so they must be those that libhdf5 puts there.
struct Action {
  hid_t major = 0;
  hid_t minor = 0;
  /// "unable to open file". Without it the cause stands alone.
  const char* text = nullptr;
};

/// Ends the call with this cause.
[[noreturn]] void fail(hid_t major, hid_t minor, std::string text);
/// Ends the call because of a bad argument.
[[noreturn]] void reject(std::string text, hid_t minor = H5E_BADVALUE);
/// Ends a call that slab5 cannot honour. The error names the call.
[[noreturn]] void refuse(std::string_view reason);

/// The exception that is being handled within `call`, for those who take errors as values.
Error current_error(const char* call);

/// Rejects the call unless `condition` holds.
inline void require(bool condition, const char* text, hid_t minor = H5E_BADVALUE) {
  if (!condition) reject(text, minor);
}

/// Rejects a null pointer. `what` is the parameter's name.
template <class T>
T* required(T* pointer, const char* what) {
  if (pointer == nullptr) reject(std::string(what) + " is a null pointer");
  return pointer;
}

template <class T>
bool is_within(T value, T lowest, T highest) {
  return value >= lowest && value <= highest;
}

/// Rejects a position past the end.
template <class Items>
auto& item_at(Items& items, std::size_t position) {
  require(position < items.size(), "the index is out of range", H5E_BADRANGE);
  return items[position];
}

/// Rejects a context without a callback.
template <class Function>
void require_callback(Function callback, const void* context) {
  require(callback != nullptr || context == nullptr, "the callback is a null pointer, and its context is not");
}

/// Rejects a structure whose `version` the caller has not set to 1.
template <class T>
T* of_version_1(T* structure) {
  require(required(structure, "the structure")->version == 1, "the structure's version is not 1");
  return structure;
}

/// Rejects a null or an empty string.
std::string_view required_name(const char* name, const char* what = "name");

/// Stores a result that the caller need not ask for.
template <class T, class Value>
void give(T* target, const Value& value) {
  if (target != nullptr) *target = static_cast<T>(value);
}

/// Stores as much of `text` as fits with a terminator, if there is a buffer. Returns the length of all of it.
ssize_t give_text(std::string_view text, char* buffer, std::size_t size);

/// A copy of `text` that the caller frees with H5free_memory().
char* allocated_text(std::string_view text);

/// Whether a call first empties the thread's error stack. All do but those that work on that stack.
enum class Errors : bool { clear, keep };

template <class T>
inline constexpr bool kIsResult = false;
template <class T>
inline constexpr bool kIsResult<Result<T>> = true;

/// What `body` returns, which may be nothing, as a Result unless it is one.
template <class Body>
auto as_result(Body&& body) {
  using Value = decltype(body());
  if constexpr (std::is_void_v<Value>) {
    body();
    return Result<void>();
  } else {
    return std::conditional_t<kIsResult<Value>, Value, Result<Value>>(body());
  }
}

/// The error of `found`, or else what `use` makes of its value.
template <class T, class Use>
auto then(Result<T>&& found, Use use) {
  const auto use_value = [&] { return use(*found); };
  using Outcome = decltype(as_result(use_value));
  return found ? as_result(use_value) : Outcome(found.error());
}

/// Opens the library, runs `body`, and says whether it has succeeded. The error handler runs last, when nothing is left
/// to destroy or unlock, so it may leave by longjmp or by an exception.
bool run_call(const char* name, const Action& action, Errors errors, FunctionRef<Result<void>()> body);

/// Runs a call that returns `failure` if `body` throws, or returns a Result with an error.
template <class Value, class Body>
Value entry_or(Value failure, const Action& action, Body&& body, Errors errors = Errors::clear,
               const char* name = __builtin_FUNCTION()) {
  Value value = failure;
  run_call(name, action, errors, [&]() -> Result<void> {
    if constexpr (kIsResult<decltype(body())>) {
      SLAB5_TRY_ASSIGN(value, body());
    } else {
      value = static_cast<Value>(body());
    }
    return {};
  });
  return value;
}

/// Runs a call with the usual error value. A body that returns nothing makes an herr_t, and one that returns bool an
/// htri_t. A pointer or an unsigned number fails as 0, and a signed number or an enum as -1. It may return any of these
/// as a Result.
template <class Body>
auto entry(const Action& action, Body&& body, Errors errors = Errors::clear, const char* name = __builtin_FUNCTION()) {
  using Returned = decltype(body());
  using Value = typename std::conditional_t<kIsResult<Returned>, Returned, Result<Returned>>::value_type;
  if constexpr (std::is_void_v<Value>) {
    return run_call(name, action, errors, [&] { return as_result(body); }) ? 0 : -1;
  } else if constexpr (std::is_same_v<Value, bool>) {
    return entry_or(-1, action, body, errors, name);
  } else if constexpr (std::is_pointer_v<Value> || std::is_unsigned_v<Value>) {
    return entry_or(Value{}, action, body, errors, name);
  } else {
    return entry_or(static_cast<Value>(-1), action, body, errors, name);
  }
}

template <class Body>
auto entry(Body&& body, Errors errors = Errors::clear, const char* name = __builtin_FUNCTION()) {
  return entry(Action{}, body, errors, name);
}

}  // namespace slab5::capi
