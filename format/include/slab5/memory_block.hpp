// A heap in memory that the caller provides, for firmware.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <slab5/shape.hpp>
#include <span>

namespace slab5 {

namespace internal {
struct Memory;
}

/// While one exists, the library's caches, buffers and errors come from it instead of malloc(). So do its handles and
/// names, if the program's operator new is that of SLAB5_DEFINE_OPERATOR_NEW. There may be only one at a time, and it
/// must outlive all that was allocated from it. It takes the place of Limits::memory as a bound; that, or 3/8 of the
/// block if that is less, only sizes the caches.
///
/// operator new cannot report a failure without exceptions. So a stretch of the block, the *reserve*, is kept free for
/// it: a call fails with ErrorCode::limit if it finds less than that free, or would leave less.
class SLAB5_API MemoryBlock {
 public:
  static constexpr std::size_t kDefaultReserve = 384 * sizeof(void*) + 12 * sizeof(Shape);

  explicit MemoryBlock(std::span<std::byte> bytes, std::size_t reserve = kDefaultReserve) noexcept;
  MemoryBlock(const MemoryBlock&) = delete;
  MemoryBlock& operator=(const MemoryBlock&) = delete;

  /// For operator new and delete. This may take the reserve, and gives null if even that is too small. Without a block
  /// these two are malloc() and free().
  [[nodiscard]] static void* allocate(std::size_t size) noexcept;
  static void release(void* memory) noexcept;

  /// The bytes that are taken now, and the most that have been.
  [[nodiscard]] std::size_t used() const noexcept { return used_; }
  [[nodiscard]] std::size_t peak() const noexcept { return peak_; }
  /// For tests of a program's error handling: from the `number`th allocation on, only the reserve is left.
  /// 0 cancels that. Returns how many were still to go.
  std::size_t run_out_at(std::size_t number) noexcept;

  /// Override these two if several threads allocate. They are never nested.
  virtual void lock() noexcept {}
  virtual void unlock() noexcept {}
  virtual ~MemoryBlock() { retire(); }

 private:
  friend struct internal::Memory;
  struct FreePiece;

  void retire() noexcept;

  std::span<std::byte> bytes_;
  std::size_t reserve_;
  /// In the order of their addresses.
  FreePiece* free_ = nullptr;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
  std::size_t countdown_ = 0;
  bool has_run_out_ = false;
};

}  // namespace slab5

/// Stands in one source file, outside any namespace, and makes operator new draw on the MemoryBlock.
#define SLAB5_DEFINE_OPERATOR_NEW                                                                     \
  void* operator new(std::size_t size) {                                                              \
    void* const memory = ::slab5::MemoryBlock::allocate(size);                                        \
    if (memory == nullptr) std::abort();                                                              \
    return memory;                                                                                    \
  }                                                                                                   \
  void* operator new(std::size_t size, const std::nothrow_t&) noexcept {                              \
    return ::slab5::MemoryBlock::allocate(size);                                                      \
  }                                                                                                   \
  void operator delete(void* memory) noexcept { ::slab5::MemoryBlock::release(memory); }              \
  void operator delete(void* memory, std::size_t) noexcept { ::slab5::MemoryBlock::release(memory); } \
  static_assert(true)
