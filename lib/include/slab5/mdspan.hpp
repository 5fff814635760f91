// Makes std::mdspan a container, in any strided layout. <slab5/slab5.hpp> includes this where the standard library has
// it. It goes by the interface alone, and so also serves other implementations, such as Kokkos's.
#pragma once

#include <slab5/strided.hpp>

namespace slab5 {
namespace detail {

template <class T>
concept PlainMdspan = requires(const T& span) {
  requires T::is_always_strided();
  requires std::is_same_v<typename T::data_handle_type, typename T::element_type*>;
  requires std::is_same_v<typename T::reference, typename T::element_type&>;
  span.mapping(), span.extents();
};

}  // namespace detail

template <detail::PlainMdspan T>
struct Container<T> {
  /// The typed calls know a container of no axes only as one of any rank.
  static constexpr std::size_t rank = T::rank() == 0 ? any_rank : T::rank();
  static constexpr auto fixed_shape = [] {
    std::array<std::size_t, T::rank()> lengths{};
    for (std::size_t axis = 0; axis != T::rank(); ++axis) {
      if (T::static_extent(axis) != std::dynamic_extent) lengths[axis] = T::static_extent(axis);
    }
    return lengths;
  }();

  static Shape shape(const T& span) {
    Shape lengths;
    for (std::size_t axis = 0; axis != T::rank(); ++axis) lengths.push_back(span.extent(axis));
    return lengths;
  }
  static auto begin(const T& span) {
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
      const auto offset = span.empty() ? 0 : span.mapping()(static_cast<typename T::index_type>(0 * Axes)...);
      return Strided<typename T::element_type, rank>(span.data_handle() + offset, shape(span),
                                                     {static_cast<std::ptrdiff_t>(span.stride(Axes))...});
    }
    (std::make_index_sequence<T::rank()>());
  }
};

}  // namespace slab5
