// A view that keeps alive what it shows.
#pragma once

#include <memory>
#include <span>
#include <utility>

namespace slab5 {
namespace detail {

/// The private state of a public class. All share this type, since each kind of std::shared_ptr is slow to compile.
using SharedState = std::shared_ptr<const void>;

}  // namespace detail

/// A `View`, such as a std::span, together with a share in the object that it points into. Accessors return one so that
/// `for (auto& member : dataset.datatype().value().members())` is safe. A plain view made from it owns nothing.
template <class View, class Owner>
class OwningView : public View {
 public:
  OwningView(View view, Owner owner) noexcept : View(std::move(view)), owner_(std::move(owner)) {}

  /// Keeps the owner, so that `members = members.subspan(1)` stays safe.
  OwningView& operator=(View view) noexcept {
    View::operator=(std::move(view));
    return *this;
  }

 private:
  Owner owner_;
};

}  // namespace slab5

/// The range algorithms treat it as they treat its view.
template <class View, class Owner>
inline constexpr bool std::ranges::enable_borrowed_range<slab5::OwningView<View, Owner>> =
    std::ranges::enable_borrowed_range<View>;
template <class View, class Owner>
inline constexpr bool std::ranges::enable_view<slab5::OwningView<View, Owner>> = std::ranges::enable_view<View>;
