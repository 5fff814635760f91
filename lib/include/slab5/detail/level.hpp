// One container, seen alike whether Container describes it or it only has begin() and size().
#pragma once

#include <slab5/containers.hpp>

namespace slab5::detail {

template <class T>
concept Described = requires {
  Container<T>::rank;
};
template <class T>
concept HasFixedShape = requires {
  Container<T>::fixed_shape;
};

/// The number of items, if the type fixes it, and otherwise 0.
template <class T>
inline constexpr std::size_t fixed_length = std::extent_v<T>;
template <class T, std::size_t Length>
inline constexpr std::size_t fixed_length<std::array<T, Length>> = Length;
template <HasFixedShape T>
inline constexpr std::size_t fixed_length<T> = [] {
  std::size_t product = 1;
  for (const std::size_t length : Container<T>::fixed_shape) product *= length;
  return product;
}();

/// `lengths` has a number for each of the container's axes.
template <class T>
struct Level {
  static constexpr std::size_t rank = 1;
  /// Whether resize() gives it any length.
  static constexpr bool grows = requires(T & range) { range.resize(std::size_t{1}); };
  /// Whether one of a fixed length has its items within its own bytes.
  static constexpr bool holds_items = true;

  static auto begin(auto& range) { return std::begin(range); }
  static std::size_t count(const T& range) { return static_cast<std::size_t>(std::size(range)); }
  static void add_axes(const T& range, Shape& shape) { shape.push_back(count(range)); }
  /// Those that the type fixes, and 0 for the others.
  static void add_fixed_axes(Shape& shape) { shape.push_back(fixed_length<T>); }
  static bool has_lengths(const T& range, std::span<const std::uint64_t> lengths) { return count(range) == lengths[0]; }
  static void resize(T& range, std::span<const std::uint64_t> lengths) {
    if constexpr (grows) range.resize(static_cast<std::size_t>(lengths[0]));
  }
};

template <Described T>
struct Level<T> {
  using Traits = Container<T>;
  static constexpr std::size_t rank = Traits::rank;
  static constexpr bool resizes = requires(T & container, const Shape& shape) { Traits::resize(container, shape); };
  static constexpr bool grows = resizes && !requires { requires Traits::is_bounded; };
  static constexpr bool holds_items = requires { requires Traits::holds_items; };

  static auto begin(auto& container) { return Traits::begin(container); }
  static std::size_t count(const T& container) {
    if constexpr (fixed_length<T> != 0) return fixed_length<T>;
    return static_cast<std::size_t>(Traits::shape(container).element_count());
  }
  static void add_axes(const T& container, Shape& shape) {
    // Whole if it can be, since a copy of the numbers would not show that a shape is invalid.
    const Shape own = Traits::shape(container);
    if (shape.empty()) return void(shape = own);
    for (const std::uint64_t length : own) shape.push_back(length);
  }
  static void add_fixed_axes(Shape& shape) {
    if constexpr (HasFixedShape<T>) {
      for (const std::size_t length : Traits::fixed_shape) shape.push_back(length);
    } else if constexpr (rank != any_rank) {
      for (std::size_t axis = 0; axis < rank; ++axis) shape.push_back(0);
    }
  }
  static bool has_lengths(const T& container, std::span<const std::uint64_t> lengths) {
    return Traits::shape(container) == Shape(lengths);
  }
  static void resize(T& container, std::span<const std::uint64_t> lengths) {
    if constexpr (resizes) Traits::resize(container, Shape(lengths));
  }
};

template <class T>
using LevelIterator = decltype(Level<std::remove_const_t<T>>::begin(std::declval<T&>()));
template <class T>
using ItemOf = std::iter_value_t<LevelIterator<T>>;

/// A slab5::Strided, which moves all its items at once.
template <class Iterator>
concept StridedIterator = requires(const Iterator& first) {
  first.is_row_major();
};

template <class T>
void for_each_item(T& container, auto visit) {
  using Own = Level<std::remove_const_t<T>>;
  auto item = Own::begin(container);
  for (std::size_t left = Own::count(container); left > 0; --left, ++item) visit(*item);
}

}  // namespace slab5::detail
