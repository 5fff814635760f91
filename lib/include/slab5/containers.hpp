// The containers that the typed calls take: the standard ones, two of slab5's, and any that Container describes.
#pragma once

#include <cstddef>
#include <slab5/shape.hpp>
#include <utility>
#include <vector>

namespace slab5 {

/// The rank of a container that learns it at run time.
inline constexpr std::size_t any_rank = ~std::size_t{0};

/// Specialise this to add a container. Anything with begin() and size() is a container of rank 1 already.
///
///     template <>
///     struct slab5::Container<Matrix> {
///       static constexpr std::size_t rank = 2;  // Or slab5::any_rank.
///       static slab5::Shape shape(const Matrix& matrix);
///       // An iterator over the items in row-major order. If it is a pointer, plain elements are not copied.
///       // For another order in memory, return a slab5::Strided.
///       static auto begin(auto& matrix);
///       // Leave it out if the shape is fixed. It is for read(), which starts from `Matrix()`.
///       static void resize(Matrix& matrix, const slab5::Shape& shape);
///     };
///
/// Items are elements or, where the rank is fixed, further containers. These constants are optional:
///
/// - `fixed_shape`, a std::array of the lengths that the type fixes, with 0 for the others. If it fixes all, the
///   container is an array type as a member of a compound. Otherwise one of rank 1 is a sequence there.
/// - `holds_items`, if such a fixed one has its items within its own bytes, so that lists of it need no copy.
/// - `is_bounded`, if resize() ignores a shape that is too large. No sequence is read into it.
template <class T>
struct Container {};

/// A variable-length element: `std::vector<Sequence<int>>` is a list of rows that may differ in length.
/// Around a container of rows, `Sequence(rows)` says the same of them.
template <class T>
struct Sequence : std::vector<T> {
  using std::vector<T>::vector;
  Sequence(std::vector<T> items) noexcept : std::vector<T>(std::move(items)) {}
};

template <class T>
Sequence(std::vector<T>) -> Sequence<T>;

/// Elements in row-major order, with their shape.
template <class T>
class Array {
 public:
  using value_type = T;

  /// One axis of length 0.
  Array() = default;
  /// An invalid shape gives no elements, and is reported by the call that gets the array.
  explicit Array(const Shape& shape, const T& value = T())
      : shape_(shape), elements_(shape.check("shape") ? static_cast<std::size_t>(shape.element_count()) : 0, value) {}
  Array(const Array&) = default;
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() = default;

  /// An error unless there are as many elements as the shape has.
  static Result<Array> from(const Shape& shape, std::vector<T> elements) {
    SLAB5_TRY(shape.check_count(elements.size()));
    Array array;
    array.shape_ = shape;
    array.elements_ = std::move(elements);
    return array;
  }

  [[nodiscard]] const Shape& shape() const& noexcept { return shape_; }
  [[nodiscard]] Shape shape() const&& noexcept { return shape_; }
  [[nodiscard]] std::size_t size() const noexcept { return elements_.size(); }
  [[nodiscard]] bool empty() const noexcept { return elements_.empty(); }
  [[nodiscard]] auto data() noexcept { return elements_.data(); }
  [[nodiscard]] auto data() const noexcept { return elements_.data(); }
  [[nodiscard]] auto begin() noexcept { return elements_.begin(); }
  [[nodiscard]] auto begin() const noexcept { return elements_.begin(); }
  [[nodiscard]] auto end() noexcept { return elements_.end(); }
  [[nodiscard]] auto end() const noexcept { return elements_.end(); }

  /// By position in row-major order, or by one index for each axis. Neither is checked. A temporary gives a copy.
  decltype(auto) operator[](std::size_t position) & noexcept { return elements_[position]; }
  decltype(auto) operator[](std::size_t position) const& noexcept { return elements_[position]; }
  T operator[](std::size_t position) const&& { return elements_[position]; }
  decltype(auto) operator()(std::integral auto... indexes) & noexcept { return elements_[position_of(indexes...)]; }
  decltype(auto) operator()(std::integral auto... indexes) const& noexcept {
    return elements_[position_of(indexes...)];
  }
  T operator()(std::integral auto... indexes) const&& { return elements_[position_of(indexes...)]; }

  bool operator==(const Array&) const = default;

 private:
  [[nodiscard]] std::size_t position_of(std::integral auto... indexes) const noexcept {
    std::uint64_t position = 0;
    [[maybe_unused]] std::size_t axis = 0;
    ((position = position * shape_[axis++] + static_cast<std::uint64_t>(indexes)), ...);
    return static_cast<std::size_t>(position);
  }
  void swap(Array& other) noexcept {
    std::swap(shape_, other.shape_);
    elements_.swap(other.elements_);
  }

  Shape shape_{0};
  std::vector<T> elements_;
};

template <class T>
struct Container<Array<T>> {
  static constexpr std::size_t rank = any_rank;
  static const Shape& shape(const Array<T>& array) { return array.shape(); }
  static auto begin(auto& array) { return array.begin(); }
  static void resize(Array<T>& array, const Shape& shape) { array = Array<T>(shape); }
};

}  // namespace slab5
