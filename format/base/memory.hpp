// Where memory comes from: the caller's MemoryBlock if there is one, and else malloc().
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/result.hpp>

namespace slab5 {
class MemoryBlock;
}

namespace slab5::internal {

struct Memory {
  /// As realloc(), for a caller that can report a failure. It leaves a block's reserve free. Without a block
  /// `old_size` is ignored.
  static void* resize(void* memory, std::size_t old_size, std::size_t size) noexcept;
  static void* allocate(std::size_t size) noexcept { return resize(nullptr, 0, size); }
  static void release(void* memory) noexcept;

  [[nodiscard]] static bool is_block() noexcept { return block != nullptr; }
  /// The block's size, or SIZE_MAX.
  [[nodiscard]] static std::size_t capacity() noexcept;
  /// The most that operator new could give in one piece and leave the reserve, or SIZE_MAX.
  [[nodiscard]] static std::size_t spare() noexcept;
  /// Comes before code that takes about `size` bytes from operator new.
  static Result<void> require(std::size_t size) noexcept {
    return kFavoursSpeed && block == nullptr && size < SIZE_MAX ? Result<void>() : check_spare(size);
  }
  /// Any call may copy a handle's path a few times, from the reserve. SIZE_MAX without a block.
  [[nodiscard]] static std::size_t longest_path() noexcept;
  /// Comes before a handle gets a path of this length.
  static Result<void> allow_path(std::size_t length) noexcept {
    return kFavoursSpeed && block == nullptr ? Result<void>() : check_path(length);
  }

 private:
  friend class slab5::MemoryBlock;
  class Pieces;
  static Result<void> check_spare(std::size_t size) noexcept;
  static Result<void> check_path(std::size_t length) noexcept;

  static inline MemoryBlock* block = nullptr;
};

}  // namespace slab5::internal
