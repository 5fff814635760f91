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
#include "format/base/tuning.hpp"

namespace slab5::internal {

/// A cache that gives memory back when the budget runs out.
class Reclaimer {
 public:
  /// Frees about `bytes` if it can. Any allocation on any thread may call this, the cache's own included, so it
  /// must not wait for a lock that its own thread may hold.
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
  /// How caches and batches size themselves.
  [[nodiscard]] std::size_t share(BudgetShare part) const { return std::min(limit_ / part.parts, part.ceiling); }

  /// Grows `memory`, which may be null, from `size` bytes. A failure leaves it as it was.
  Result<void*> grow(void* memory, std::size_t size, std::uint64_t new_size);
  Result<void*> allocate(std::uint64_t size) { return grow(nullptr, 0, size); }
  void deallocate(void* memory, std::size_t size);
  /// Has the caches give back all that they can.
  void reclaim_all();

  /// These two must not run beside an allocation.
  void add(Reclaimer& reclaimer);
  void remove(Reclaimer& reclaimer);

 private:
  bool charge(std::size_t bytes);

  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  Reclaimer* reclaimers_ = nullptr;
};

/// The part of a Buffer that is the same for every type of element.
class BufferMemory {
 public:
  [[nodiscard]] Budget& budget() const { return *budget_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 protected:
  struct Element {
    std::size_t size;
    /// Moves `count` elements and destroys the old ones. Null if copying their bytes does that.
    void (*relocate)(void* from, void* to, std::size_t count);
  };

  explicit BufferMemory(Budget& budget) : budget_(&budget) {}

  Result<void> reallocate(const Element& element, std::uint64_t capacity);
  /// Reallocates for `count` more elements, with amortised growth.
  Result<void> grow(const Element& element, std::uint64_t count);

  Budget* budget_;
  void* memory_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A vector whose growth can fail. It must not outlive its budget.
template <class T = std::byte>
class Buffer : public BufferMemory {
 public:
  using value_type = T;

  explicit Buffer(Budget& budget) : BufferMemory(budget) {}
  Buffer(Buffer&& other) noexcept : BufferMemory(other) {
    other.memory_ = nullptr;
    other.size_ = other.capacity_ = 0;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    clear();
    if (memory_ != nullptr) budget_->deallocate(memory_, capacity_ * kElementSize);
  }

  /// `count` elements, which are uninitialised if T is trivial.
  static Result<Buffer> make(Budget& budget, std::uint64_t count) {
    Buffer buffer(budget);
    SLAB5_TRY(buffer.resize(count));
    return buffer;
  }

  Result<void> reserve(std::uint64_t count) {
    return count <= capacity_ ? Result<void>() : reallocate(element(), count);
  }
  /// New elements are uninitialised if T is trivial.
  Result<void> resize(std::uint64_t count) {
    SLAB5_TRY(reserve(count));
    if (count < size_) truncate(static_cast<std::size_t>(count));
    if constexpr (!std::is_trivial_v<T>) {
      for (; size_ < count; ++size_) ::new (data() + size_) T();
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
    return count <= capacity_ - size_ ? Result<void>() : grow(element(), count);
  }
  Result<void> push_back(T value) {
    SLAB5_TRY(make_room(1));
    ::new (data() + size_++) T(std::move(value));
    return {};
  }
  /// Appends an element for which make_room() has made room, and so cannot fail.
  template <class... Members>
  void emplace_in_room(const Members&... members) {
    ::new (data() + size_++) T{members...};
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
    for (std::size_t at = size_ - 1; at > index; --at) std::swap(data()[at], data()[at - 1]);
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
      while (size_ > count) data()[--size_].~T();
    }
    size_ = std::min(size_, count);
  }
  void clear() { truncate(0); }
  void swap(Buffer& other) noexcept { std::swap<BufferMemory>(*this, other); }

  [[nodiscard]] T* data() { return static_cast<T*>(memory_); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  [[nodiscard]] T& back() { return data()[size_ - 1]; }
  [[nodiscard]] const T& back() const { return data()[size_ - 1]; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  [[nodiscard]] std::span<T> span() { return {data(), size_}; }
  [[nodiscard]] std::span<const T> span() const { return {data(), size_}; }

 private:
  static constexpr std::size_t kElementSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

  static void relocate(void* from, void* to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      T* const old = static_cast<T*>(from) + i;
      ::new (static_cast<T*>(to) + i) T(std::move(*old));
      old->~T();
    }
  }
  static const Element& element() {
    static constexpr Element kElement{kElementSize, std::is_trivially_copyable_v<T> ? nullptr : &relocate};
    return kElement;
  }
};

}  // namespace slab5::internal
