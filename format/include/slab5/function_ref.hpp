// Callbacks that cross the library without an allocation.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace slab5 {

/// What a visitor tells the walk that called it.
enum class Step : std::uint8_t { proceed, stop };

template <class Signature>
class FunctionRef;

/// Borrows a callable object, so it suits parameters and must not outlive the call that it is made for.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
 public:
  template <class Function, std::enable_if_t<!std::is_same_v<std::remove_cvref_t<Function>, FunctionRef> &&
                                                 std::is_invocable_r_v<Return, Function&, Arguments...>,
                                             int> = 0>
  FunctionRef(Function&& function) noexcept
      : object_(const_cast<void*>(static_cast<const void*>(&function))),
        call_([](void* object, Arguments... arguments) -> Return {
          return (*static_cast<std::remove_reference_t<Function>*>(object))(std::forward<Arguments>(arguments)...);
        }) {}

  Return operator()(Arguments... arguments) const { return call_(object_, std::forward<Arguments>(arguments)...); }

 private:
  void* object_;
  Return (*call_)(void*, Arguments...);
};

}  // namespace slab5
