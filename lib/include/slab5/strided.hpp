// For a Container whose items are not in row-major order, or have gaps between them.
#pragma once

#include <array>
#include <cstring>
#include <slab5/containers.hpp>

namespace slab5 {
namespace detail {

struct StridedAxis {
  std::size_t length = 0;
  /// In items.
  std::ptrdiff_t stride = 0;
};

/// Between a strided array of items of `size` bytes and the bytes from `offset` on of a row-major one.
SLAB5_API void gather_strided(const void* first, std::span<const StridedAxis> axes, std::size_t size,
                              std::size_t offset, std::span<std::byte> to) noexcept;
SLAB5_API void scatter_strided(void* first, std::span<const StridedAxis> axes, std::size_t size, std::size_t offset,
                               std::span<const std::byte> from) noexcept;

}  // namespace detail

/// An iterator in row-major order over items that lie at even distances along each axis. If Container::begin() returns
/// one, numbers and other plain elements are transposed in blocks, or not copied at all if they are in order already.
template <class T, std::size_t Rank = any_rank>
class Strided {
 public:
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;

  /// `strides[axis]` counts items, and may be negative. `first` is the item whose indexes are all 0.
  template <class Strides = std::array<std::ptrdiff_t, Rank == any_rank ? max_rank : Rank>>
  Strided(T* first, const Shape& shape, const Strides& strides) : first_(first), rank_(shape.rank()) {
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      axes_[axis] = {static_cast<std::size_t>(shape[axis]), static_cast<std::ptrdiff_t>(strides[axis])};
      count_ *= axes_[axis].length;
    }
  }

  T& operator*() const { return first_[offset_]; }
  Strided& operator++() {
    for (std::size_t axis = rank(); axis-- > 0;) {
      offset_ += axes_[axis].stride;
      if (++indexes_[axis] < axes_[axis].length) break;
      offset_ -= axes_[axis].stride * static_cast<std::ptrdiff_t>(std::exchange(indexes_[axis], 0));
    }
    return *this;
  }

  /// The rest is for the typed calls, on an iterator that has not moved.
  [[nodiscard]] bool is_row_major() const {
    std::size_t expected = 1;
    for (std::size_t axis = rank(); axis-- > 0; expected *= axes_[axis].length) {
      if (axes_[axis].length > 1 && axes_[axis].stride != static_cast<std::ptrdiff_t>(expected)) return false;
    }
    return true;
  }
  /// Only if is_row_major().
  [[nodiscard]] std::span<T> items() const { return {first_, count_}; }
  /// These two move the pointer past the items.
  void gather(std::byte*& to) && {
    if (count_ > kFewItems) move_piece(0, std::span(std::exchange(to, to + size()), size()));
    for (std::size_t left = few(); left > 0; --left, ++*this, to += sizeof(T)) std::memcpy(to, &**this, sizeof(T));
  }
  void scatter(const std::byte*& from) && {
    if (count_ > kFewItems) move_piece(0, std::span(std::exchange(from, from + size()), size()));
    for (std::size_t left = few(); left > 0; --left, ++*this, from += sizeof(T)) {
      std::memcpy(static_cast<void*>(&**this), from, sizeof(T));
    }
  }
  /// As detail::Pieces has them.
  void move_piece(std::size_t offset, std::span<std::byte> to) const {
    detail::gather_strided(first_, axes(), sizeof(T), offset, to);
  }
  void move_piece(std::size_t offset, std::span<const std::byte> from) const {
    detail::scatter_strided(first_, axes(), sizeof(T), offset, from);
  }
  /// Enough rows to use a whole line of the cache in each column.
  [[nodiscard]] std::size_t stripe() const {
    constexpr std::size_t kCacheLine = 64;
    return count_ == 0 || rank() == 0 ? 0
                                      : count_ / axes_[0].length * (sizeof(T) < kCacheLine ? kCacheLine : sizeof(T));
  }

 private:
  static constexpr std::size_t kMostAxes = Rank == any_rank ? max_rank : Rank;
  /// So many are copied sooner one by one, as in a long list of small matrices.
  static constexpr std::size_t kFewItems = 16;

  [[nodiscard]] std::size_t rank() const { return Rank == any_rank ? rank_ : Rank; }
  [[nodiscard]] std::size_t size() const { return count_ * sizeof(T); }
  [[nodiscard]] std::size_t few() const { return count_ > kFewItems ? 0 : count_; }
  [[nodiscard]] std::span<const detail::StridedAxis> axes() const { return {axes_.data(), rank()}; }

  T* first_;
  std::size_t rank_;
  std::size_t count_ = 1;
  std::ptrdiff_t offset_ = 0;
  std::array<detail::StridedAxis, kMostAxes> axes_{};
  std::array<std::size_t, kMostAxes> indexes_{};
};

}  // namespace slab5
