// The extent of a dataset or an attribute.
#pragma once

#include <slab5/shape.hpp>

namespace slab5 {

struct Dataspace {
  /// Empty for a scalar and for the null dataspace.
  Shape shape{};
  /// How far each axis may grow. Empty means that it equals `shape`; a dataspace read from a file has it in full.
  Shape max_shape{};
  /// No elements at all, as opposed to a scalar's one.
  bool is_null = false;

  static Dataspace null() noexcept { return {.is_null = true}; }
  static Dataspace scalar() noexcept { return {}; }

  [[nodiscard]] std::size_t rank() const noexcept { return shape.rank(); }
  [[nodiscard]] bool is_scalar() const noexcept { return !is_null && shape.empty(); }
  [[nodiscard]] std::uint64_t element_count() const noexcept { return is_null ? 0 : shape.element_count(); }
  bool operator==(const Dataspace&) const = default;
};

}  // namespace slab5
