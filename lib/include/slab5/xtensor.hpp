// Makes xtensor's arrays, adaptors, views and expressions containers, in any layout.
#pragma once

#include <slab5/slab5.hpp>
#include <slab5/strided.hpp>

#if __has_include(<xtensor/containers/xarray.hpp>)
#include <xtensor/containers/xarray.hpp>
#else
#include <xtensor/xarray.hpp>
#endif

namespace slab5 {
namespace detail {

template <class T>
concept XtensorExpression = requires(const T& array) {
  array.dimension();
  requires xt::is_xexpression<T>::value;
};

/// One whose items lie in memory, at even distances along each axis.
template <class T>
concept XtensorInMemory = xt::has_data_interface<T>::value && requires(const T& array) {
  array.data() + array.data_offset(), array.strides();
  requires std::is_reference_v<typename T::const_reference>;
};

template <class Lengths>
struct XtensorShape {
  static constexpr std::ptrdiff_t kAxes = xt::static_dimension<Lengths>::value;
  static constexpr std::size_t rank = kAxes > 0 ? static_cast<std::size_t>(kAxes) : any_rank;
};

template <std::size_t First, std::size_t... Others>
struct XtensorShape<xt::fixed_shape<First, Others...>> {
  static constexpr std::ptrdiff_t kAxes = 1 + sizeof...(Others);
  static constexpr std::size_t rank = kAxes;
  static constexpr std::array<std::size_t, rank> fixed_shape{First, Others...};
};

}  // namespace detail

template <detail::XtensorExpression T>
struct Container<T> : detail::XtensorShape<std::remove_cvref_t<typename T::shape_type>> {
  static Shape shape(const T& array) {
    Shape lengths;
    for (const auto length : array.shape()) lengths.push_back(length);
    return lengths;
  }

  static auto begin(auto& array) {
    if constexpr (detail::XtensorInMemory<T>) {
      using Item = std::remove_pointer_t<decltype(array.data())>;
      return Strided<Item, Container::rank>(array.data() + array.data_offset(), shape(array), array.strides());
    } else {
      return array.template begin<xt::layout_type::row_major>();
    }
  }

  static void resize(T& array, const Shape& shape) requires(!requires { Container::fixed_shape; } &&
                                                            std::is_base_of_v<xt::xstrided_container<T>, T>) {
    if (Container::kAxes == 0 && !shape.empty()) return;
    auto lengths = xtl::make_sequence<typename T::shape_type>(shape.rank(), 0);
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) lengths[axis] = static_cast<std::size_t>(shape[axis]);
    array.resize(lengths);
    // A selection in memory may leave items unread.
    array.fill(typename T::value_type());
  }
};

}  // namespace slab5
