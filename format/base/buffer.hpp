// The one way to allocate what a file or a transfer sizes: fallible, and counted against the file's budget.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <slab5/result.hpp>
#include <span>
#include <type_traits>
#include <utility>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"

namespace slab5::internal {

/// A cache that gives memory back when the budget runs out.
class Reclaimer {
 public:
  /// Frees about `bytes` if it can. Any allocation on any thread may call this, the cache's own included, so it
  /// must not wait for a lock.
  virtual void reclaim(std::size_t bytes) = 0;

 protected:
  ~Reclaimer() = default;

 private:
  friend class Budget;
  Reclaimer* next_ = nullptr;
};

/// Counts the bytes that one file holds. Allocation is thread-safe.
class Budget {
 public:
  explicit Budget(std::uint64_t limit)
      : limit_(static_cast<std::size_t>(std::min<std::uint64_t>(limit, PTRDIFF_MAX))) {}

  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  /// One `parts`th of the limit, and at most `ceiling`: how caches and batches size themselves.
  [[nodiscard]] std::size_t share(std::size_t parts, std::uint64_t ceiling) const {
    return static_cast<std::size_t>(std::min<std::uint64_t>(limit_ / parts, ceiling));
  }

  /// Grows `memory`, which may be null, from `size` bytes. A failure leaves it as it was.
  Result<void*> grow(void* memory, std::size_t size, std::uint64_t new_size);
  Result<void*> allocate(std::uint64_t size) { return grow(nullptr, 0, size); }
  void deallocate(void* memory, std::size_t size);

  /// These two must not run beside an allocation.
  void add(Reclaimer& reclaimer);
  void remove(Reclaimer& reclaimer);

 private:
  bool charge(std::size_t bytes);

  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  Reclaimer* reclaimers_ = nullptr;
};

/// A vector whose growth can fail. It must not outlive its budget.
template <class T = std::byte>
class Buffer {
 public:
  using value_type = T;

  explicit Buffer(Budget& budget) : budget_(&budget) {}
  Buffer(Buffer&& other) noexcept : budget_(other.budget_) { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    clear();
    if (data_ != nullptr) budget_->deallocate(data_, capacity_ * kElementSize);
  }

  /// `count` elements, which are uninitialised if T is trivial.
  static Result<Buffer> make(Budget& budget, std::uint64_t count) {
    Buffer buffer(budget);
    SLAB5_TRY(buffer.resize(count));
    return buffer;
  }

  Result<void> reserve(std::uint64_t count) { return count <= capacity_ ? Result<void>() : reallocate(count); }
  /// New elements are uninitialised if T is trivial.
  Result<void> resize(std::uint64_t count) {
    SLAB5_TRY(reserve(count));
    if (count < size_) truncate(static_cast<std::size_t>(count));
    if constexpr (!std::is_trivial_v<T>) {
      for (; size_ < count; ++size_) ::new (data_ + size_) T();
    }
    size_ = static_cast<std::size_t>(count);
    return {};
  }
  Result<void> assign(std::uint64_t count, const T& value) {
    SLAB5_TRY(resize(count));
    std::fill(begin(), end(), value);
    return {};
  }
  /// Makes room for `count` more, with amortised growth, so that adding them cannot fail.
  Result<void> make_room(std::uint64_t count) {
    if (count <= capacity_ - size_) return {};
    const std::uint64_t needed = checked_add(size_, count);
    return reallocate(std::max<std::uint64_t>(needed, capacity_ + capacity_ / 2 + 4));
  }
  Result<void> push_back(T value) {
    SLAB5_TRY(make_room(1));
    ::new (data_ + size_++) T(std::move(value));
    return {};
  }
  /// `values` must not lie in this buffer.
  Result<void> append(std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    SLAB5_TRY(make_room(values.size()));
    std::copy(values.begin(), values.end(), end());
    size_ += values.size();
    return {};
  }
  Result<void> insert(std::size_t index, T value) {
    SLAB5_TRY(push_back(std::move(value)));
    std::rotate(begin() + index, end() - 1, end());
    return {};
  }
  void erase(std::size_t index) {
    std::move(begin() + index + 1, end(), begin() + index);
    pop_back();
  }
  void pop_back() { truncate(size_ - 1); }
  /// Keeps the first `count` elements, and the capacity.
  void truncate(std::size_t count) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      while (size_ > count) data_[--size_].~T();
    }
    size_ = std::min(size_, count);
  }
  void clear() { truncate(0); }
  void swap(Buffer& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[nodiscard]] Budget& budget() const { return *budget_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  [[nodiscard]] T& back() { return data_[size_ - 1]; }
  [[nodiscard]] const T& back() const { return data_[size_ - 1]; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  [[nodiscard]] std::span<T> span() { return {data_, size_}; }
  [[nodiscard]] std::span<const T> span() const { return {data_, size_}; }

 private:
  static constexpr std::size_t kElementSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

  Result<void> reallocate(std::uint64_t capacity) {
    const std::uint64_t bytes = checked_multiply(capacity, kElementSize);
    if constexpr (std::is_trivially_copyable_v<T>) {
      SLAB5_TRY_ASSIGN(void* const memory, budget_->grow(data_, capacity_ * kElementSize, bytes));
      data_ = static_cast<T*>(memory);
    } else {
      SLAB5_TRY_ASSIGN(void* const memory, budget_->allocate(bytes));
      Buffer old(std::move(*this));
      data_ = static_cast<T*>(memory);
      for (T& element : old) ::new (data_ + size_++) T(std::move(element));
    }
    capacity_ = static_cast<std::size_t>(capacity);
    return {};
  }

  Budget* budget_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace slab5::internal
