// The allocator of a MemoryBlock: best fit, from a list of free pieces.
#include "format/base/memory.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <slab5/memory_block.hpp>
#include <utility>

namespace slab5 {

/// A piece that is in use starts with its size too, and what it holds follows at the next alignment.
struct MemoryBlock::FreePiece {
  std::size_t size;
  FreePiece* next;

  [[nodiscard]] std::byte* start() { return reinterpret_cast<std::byte*>(this); }
};

namespace internal {

/// The pieces of the block, under its lock.
class Memory::Pieces {
 public:
  using Piece = MemoryBlock::FreePiece;
  static constexpr std::size_t kHeaderSize = std::max(alignof(std::max_align_t), sizeof(Piece));

  Pieces() : block_(*block) { block_.lock(); }
  Pieces(const Pieces&) = delete;
  Pieces& operator=(const Pieces&) = delete;
  ~Pieces() { block_.unlock(); }

  static bool has(const void* memory) {
    const std::less<> before;
    return block != nullptr && !before(memory, block->bytes_.data()) &&
           before(memory, block->bytes_.data() + block->bytes_.size());
  }

  [[nodiscard]] std::size_t largest() const {
    std::size_t size = 0;
    for (const Piece* piece = block_.free_; piece != nullptr; piece = piece->next) size = std::max(size, piece->size);
    return size;
  }

  /// Null unless a free piece of more than `kept` bytes is left, if that is not 0.
  void* take(std::size_t wanted, std::size_t kept) {
    if (block_.countdown_ > 0 && --block_.countdown_ == 0) block_.has_run_out_ = true;
    if (wanted > block_.bytes_.size() || (kept > 0 && block_.has_run_out_)) return nullptr;
    const std::size_t size = (std::max<std::size_t>(wanted, 1) + 2 * kHeaderSize - 1) / kHeaderSize * kHeaderSize;
    Piece** best = nullptr;
    for (Piece** link = &block_.free_; *link != nullptr; link = &(*link)->next) {
      if ((*link)->size >= size && (best == nullptr || (*link)->size < (*best)->size)) best = link;
    }
    if (best == nullptr) return nullptr;
    Piece* const piece = *best;
    *best = piece->size == size ? piece->next : ::new (piece->start() + size) Piece{piece->size - size, piece->next};
    piece->size = size;
    block_.used_ += size;
    if (kept > 0 && largest() <= kept) {
      give_back(piece->start() + kHeaderSize);
      return nullptr;
    }
    block_.peak_ = std::max(block_.peak_, block_.used_);
    return piece->start() + kHeaderSize;
  }

  void give_back(void* memory) {
    auto* const piece = reinterpret_cast<Piece*>(static_cast<std::byte*>(memory) - kHeaderSize);
    block_.used_ -= piece->size;
    Piece* before = nullptr;
    Piece** link = &block_.free_;
    for (; *link != nullptr && *link < piece; link = &before->next) before = *link;
    piece->next = std::exchange(*link, piece);
    for (Piece* const first : {piece, before}) {
      if (first == nullptr || first->next == nullptr || first->start() + first->size != first->next->start()) continue;
      *first = {first->size + first->next->size, first->next->next};
    }
  }

 private:
  MemoryBlock& block_;
};

void* Memory::resize(void* memory, std::size_t old_size, std::size_t size) noexcept {
  if (block == nullptr) return memory == nullptr ? std::malloc(size) : std::realloc(memory, size);
  void* const moved = Pieces().take(size, std::max<std::size_t>(block->reserve_, 1));
  if (moved == nullptr || memory == nullptr) return moved;
  std::memcpy(moved, memory, std::min(old_size, size));
  release(memory);
  return moved;
}

void Memory::release(void* memory) noexcept { Pieces::has(memory) ? Pieces().give_back(memory) : std::free(memory); }

std::size_t Memory::capacity() noexcept { return block != nullptr ? block->bytes_.size() : SIZE_MAX; }

std::size_t Memory::spare() noexcept {
  if (block == nullptr) return SIZE_MAX;
  const Pieces pieces;
  return block->has_run_out_ ? 0 : std::max(pieces.largest(), block->reserve_) - block->reserve_;
}

Result<void> Memory::check_spare(std::size_t size) noexcept {
  constexpr std::string_view kCause = "out of memory";
  return size < spare() ? Result<void>() : Error(ErrorCode::limit, kCause);
}

std::size_t Memory::longest_path() noexcept {
  constexpr std::size_t kPathsInReserve = 8;
  return block != nullptr ? block->reserve_ / kPathsInReserve : SIZE_MAX;
}

Result<void> Memory::check_path(std::size_t length) noexcept {
  constexpr std::string_view kCause = "the path is too long for the memory block's reserve";
  return length <= longest_path() ? Result<void>() : Error(ErrorCode::limit, kCause);
}

}  // namespace internal

MemoryBlock::MemoryBlock(std::span<std::byte> bytes, std::size_t reserve) noexcept : bytes_(bytes), reserve_(reserve) {
  constexpr std::size_t kAlignment = internal::Memory::Pieces::kHeaderSize;
  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(bytes.data())) % kAlignment;
  if (bytes.size() >= skipped + kAlignment) {
    free_ = ::new (bytes.data() + skipped) FreePiece{(bytes.size() - skipped) / kAlignment * kAlignment, nullptr};
  }
  internal::Memory::block = this;
}

void MemoryBlock::retire() noexcept { internal::Memory::block = nullptr; }

void* MemoryBlock::allocate(std::size_t size) noexcept {
  using internal::Memory;
  return Memory::block != nullptr ? Memory::Pieces().take(size, 0) : std::malloc(std::max<std::size_t>(size, 1));
}

void MemoryBlock::release(void* memory) noexcept { internal::Memory::release(memory); }

std::size_t MemoryBlock::run_out_at(std::size_t number) noexcept {
  has_run_out_ = false;
  return std::exchange(countdown_, number);
}

}  // namespace slab5
