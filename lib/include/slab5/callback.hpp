// A callback that an options struct keeps.
#pragma once

#include <memory>
#include <slab5/owning_view.hpp>
#include <type_traits>
#include <utility>

namespace slab5 {

template <class Signature>
class Callback;

/// Holds any callable object, or none. Copies share it. std::function would add a tenth to the time that it takes to
/// compile slab5's headers.
template <class Return, class... Arguments>
class Callback<Return(Arguments...)> {
 public:
  Callback() noexcept = default;
  Callback(std::nullptr_t) noexcept {}
  template <class Function>
  requires(!std::is_same_v<Function, Callback> && std::is_invocable_r_v<Return, Function&, Arguments...>)
      Callback(Function function) {
    // A null pointer or an empty std::function is no callback. A lambda converts to bool too, but cannot be reset.
    if constexpr (std::is_assignable_v<Function&, std::nullptr_t>) {
      if (!function) return;
    }
    object_ = std::make_shared<Function>(std::move(function));
    call_ = [](void* object, Arguments... arguments) {
      return static_cast<Return>((*static_cast<Function*>(object))(std::forward<Arguments>(arguments)...));
    };
  }

  explicit operator bool() const noexcept { return static_cast<bool>(object_); }
  Return operator()(Arguments... arguments) const {
    return call_(const_cast<void*>(object_.get()), std::forward<Arguments>(arguments)...);
  }

 private:
  detail::SharedState object_;
  Return (*call_)(void*, Arguments...) = nullptr;
};

}  // namespace slab5
