// Containers within containers, as dimensions over a `Leaf` type.
#pragma once

#include <slab5/detail/element.hpp>

namespace slab5::detail {

template <class T>
concept Dimension = !Represented<T> && !is_sequence<T> &&
                    (Described<T> || form_of<T>() == Form::array || form_of<T>() == Form::sequence);

template <class T>
constexpr auto find_leaf() {
  if constexpr (is_sequence<T>) {
    using Row = typename T::value_type;
    return std::type_identity<
        std::conditional_t<Dimension<Row> && form_of<Row>() == Form::sequence && Level<Row>::grows, Row, T>>();
  } else if constexpr (!Dimension<T>) {
    return std::type_identity<T>();
  } else if constexpr (Level<T>::rank == any_rank) {
    return std::type_identity<ItemOf<T>>();
  } else {
    return find_leaf<ItemOf<T>>();
  }
}

/// The element that a value's containers hold in the end.
template <class T>
using LeafOf = typename decltype(find_leaf<T>())::type;

template <class T, class Leaf = LeafOf<T>>
struct Nest {
  using Own = Level<T>;
  using Item = ItemOf<T>;
  using Inner = Nest<Item, Leaf>;
  using Each = LeafElement<Leaf>;
  /// The innermost container.
  using Row = std::conditional_t<Inner::rank == 0, T, typename Inner::Row>;

  static constexpr std::size_t rank =
      Own::rank == any_rank || Inner::rank == any_rank ? any_rank : Own::rank + Inner::rank;
  static constexpr bool writable = Inner::writable && LastingItems<LevelIterator<const T>> && (Inner::rank != any_rank);
  static constexpr bool readable = writable && Inner::readable;
  /// Its elements lie one after another, as the library takes them.
  static constexpr bool is_dense = Inner::is_plain && std::contiguous_iterator<LevelIterator<T>>;
  /// It is a row of bools in one block of memory. They are elements as they lie, but need normalize_bools() after a
  /// read.
  static constexpr bool is_bool_row =
      Inner::rank == 0 && std::is_same_v<Leaf, bool> && sizeof(bool) == 1 && std::contiguous_iterator<LevelIterator<T>>;
  /// They are plain, and lie at even distances. That may turn out to be dense.
  static constexpr bool is_strided = Inner::is_plain && StridedIterator<LevelIterator<T>>;
  /// They are all of its bytes.
  static constexpr bool is_plain = is_dense && Element<T>::plain;

  /// The shape of its first item is taken for that of all.
  static void add_axes(const T* value, Shape& shape) {
    value != nullptr ? Own::add_axes(*value, shape) : Own::add_fixed_axes(shape);
    if constexpr (Inner::rank != 0) {
      if (value == nullptr || Own::count(*value) == 0) return Inner::add_axes(nullptr, shape);
      const Item& first = *Own::begin(*value);
      Inner::add_axes(&first, shape);
    }
  }

  /// The first container that differs from `lengths` adds its shape to `found`.
  static bool is_regular(const T& value, std::span<const std::uint64_t> lengths, Shape& found) {
    if (!Own::has_lengths(value, own_lengths(lengths))) return Own::add_axes(value, found), false;
    if constexpr (Inner::rank != 0 && !Inner::is_plain) {
      auto item = Own::begin(value);
      for (std::size_t left = Own::count(value); left > 0; --left, ++item) {
        if (!Inner::is_regular(*item, lengths.subspan(Own::rank), found)) return false;
      }
    }
    return true;
  }

  static void resize(T& value, std::span<const std::uint64_t> lengths) {
    Own::resize(value, own_lengths(lengths));
    if constexpr (Inner::rank != 0 && !Inner::is_plain) {
      for_each_item(value, [&](auto& item) { Inner::resize(item, lengths.subspan(Own::rank)); });
    }
  }

  static auto items(auto& value) { return std::span(std::to_address(Own::begin(value)), Own::count(value)); }

  static void put(const T& value, std::byte*& to, Staging& staging) {
    if constexpr (is_strided) {
      Own::begin(value).gather(to);
    } else if constexpr (internal::kFavoursSpeed && BitIterator<LevelIterator<const T>>) {
      const auto bit = Own::begin(value);
      unpack_bools(bit._M_p, bit._M_offset, {to, Own::count(value)});
      to += Own::count(value);
    } else {
      for_each_item(value, [&](const auto& item) { Inner::put(item, to, staging); });
    }
  }
  static void get(T& value, const std::byte*& from) {
    if constexpr (is_strided) {
      Own::begin(value).scatter(from);
    } else {
      for_each_item(value, [&](auto&& item) { Inner::get(item, from); });
    }
  }

 private:
  static std::span<const std::uint64_t> own_lengths(std::span<const std::uint64_t> lengths) {
    return Own::rank == any_rank ? lengths : lengths.first(Own::rank);
  }
};

template <class Leaf>
struct Nest<Leaf, Leaf> {
  using Each = LeafElement<Leaf>;
  using Row = void;

  static constexpr std::size_t rank = 0;
  static constexpr bool writable = Each::writable;
  static constexpr bool readable = Each::readable;
  static constexpr bool is_dense = Each::plain;
  static constexpr bool is_bool_row = false;
  static constexpr bool is_strided = false;
  static constexpr bool is_plain = Each::plain;

  static void add_axes(const Leaf* /*value*/, Shape& /*shape*/) {}
  static void resize(Leaf& /*value*/, std::span<const std::uint64_t> /*lengths*/) {}
  static auto items(auto& value) { return std::span(std::addressof(value), 1); }
  static void put(const Leaf& value, std::byte*& to, Staging& staging) {
    Each::put(value, std::exchange(to, to + Each::size), staging);
  }
  static void get(auto&& value, const std::byte*& from) { Each::get(value, std::exchange(from, from + Each::size)); }
};

}  // namespace slab5::detail
