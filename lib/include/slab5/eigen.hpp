// Makes Eigen's dense matrices, arrays, maps, blocks and expressions containers. Item (i, j) is element [i, j] in the
// file, whatever the storage order. A type that is a vector at compile time has one axis, and any other has two.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <slab5/slab5.hpp>
#include <slab5/strided.hpp>

namespace slab5 {
namespace detail {

template <class Derived>
void take_eigen_dense(const Eigen::DenseBase<Derived>&);
template <class Derived>
void take_eigen_plain(const Eigen::PlainObjectBase<Derived>&);

template <class T>
concept EigenDense = requires(const T& matrix) {
  detail::take_eigen_dense(matrix);
};
/// One that owns its items.
template <class T>
concept EigenPlain = requires(const T& matrix) {
  detail::take_eigen_plain(matrix);
};

/// Iterates over the value of an expression, and keeps it alive.
template <class Plain>
class EvaluatedItems {
 public:
  using value_type = typename Plain::Scalar;
  using difference_type = std::ptrdiff_t;

  explicit EvaluatedItems(const auto& expression) : value_(std::make_shared<const Plain>(expression)) {}

  const value_type& operator*() const { return value_->data()[position_]; }
  EvaluatedItems& operator++() { return ++position_, *this; }

 private:
  std::shared_ptr<const Plain> value_;
  std::size_t position_ = 0;
};

}  // namespace detail

template <detail::EigenDense T>
struct Container<T> {
  static constexpr std::size_t rank = T::IsVectorAtCompileTime ? 1 : 2;
  static constexpr auto fixed_shape = [] {
    const auto known = [](int length) { return length == Eigen::Dynamic ? 0 : static_cast<std::size_t>(length); };
    if constexpr (rank == 1) {
      return std::array{known(T::SizeAtCompileTime)};
    } else {
      return std::array{known(T::RowsAtCompileTime), known(T::ColsAtCompileTime)};
    }
  }();
  static constexpr bool holds_items = detail::EigenPlain<T>;
  static constexpr bool is_bounded = int{T::MaxSizeAtCompileTime} != Eigen::Dynamic;

  static Shape shape(const T& matrix) { return rank == 1 ? Shape{matrix.size()} : Shape{matrix.rows(), matrix.cols()}; }

  static auto begin(auto& matrix) {
    if constexpr ((T::Flags & Eigen::DirectAccessBit) == 0) {
      using Rows = Eigen::Array<typename T::Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
      return detail::EvaluatedItems<Rows>(matrix);
    } else if constexpr (rank == 1 ? int{T::InnerStrideAtCompileTime} == 1 : holds_items && T::IsRowMajor) {
      return matrix.data();
    } else {
      const std::array strides{rank == 1 ? matrix.innerStride() : matrix.rowStride(), matrix.colStride()};
      return Strided<std::remove_pointer_t<decltype(matrix.data())>, rank>(matrix.data(), shape(matrix), strides);
    }
  }

  /// A shape that the type cannot have leaves it as it is, and the read then reports both shapes.
  static void resize(T& matrix, const Shape& shape) requires detail::EigenPlain<T> {
    if constexpr (rank == 1) {
      if (allows(shape[0], T::SizeAtCompileTime, T::MaxSizeAtCompileTime)) {
        matrix.resize(static_cast<Eigen::Index>(shape[0]));
      }
    } else if (allows(shape[0], T::RowsAtCompileTime, T::MaxRowsAtCompileTime) &&
               allows(shape[1], T::ColsAtCompileTime, T::MaxColsAtCompileTime)) {
      matrix.resize(static_cast<Eigen::Index>(shape[0]), static_cast<Eigen::Index>(shape[1]));
    }
    // A selection in memory may leave items unread.
    matrix.fill(typename T::Scalar());
  }

 private:
  static bool allows(std::uint64_t length, int fixed, int most) {
    if (fixed != Eigen::Dynamic) return length == static_cast<std::uint64_t>(fixed);
    return length <= static_cast<std::uint64_t>(most != Eigen::Dynamic ? most : PTRDIFF_MAX);
  }
};

}  // namespace slab5
