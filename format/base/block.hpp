// A structure's bytes in the address space's cache.
#pragma once

#include <atomic>
#include <utility>

#include "format/base/cursor.hpp"

namespace slab5::internal {

/// A block is one structure of the file, in the cache. An address space derives its cache entries from this.
struct BlockState {
  Extent extent{};
  const std::byte* data = nullptr;
  const DecodeContext* context = nullptr;
  /// Is incremented when the block is modified, rolled back, evicted or freed, which makes a Memo of it stale.
  std::uint64_t revision = 0;
  std::atomic<std::uint32_t> pins = 0;

  /// Frees the block, when its last pin is dropped.
  virtual void destroy() noexcept = 0;

 protected:
  ~BlockState() = default;
};

/// A pinned block. Its bytes stay at one place in memory while any copy of this lives, and edits are visible through
/// every copy. Only a Memo may keep a pin after the call that took it has returned.
class Block {
 public:
  Block() = default;
  explicit Block(BlockState* state) : state_(state) {
    if (state_ != nullptr) state_->pins.fetch_add(1, std::memory_order_relaxed);
  }
  Block(const Block& other) : Block(other.state_) {}
  Block(Block&& other) noexcept : state_(other.state_) { other.state_ = nullptr; }
  Block& operator=(Block other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Block() {
    if (state_ != nullptr) unpin(state_);
  }

  explicit operator bool() const { return state_ != nullptr; }
  [[nodiscard]] const Extent& extent() const { return state_->extent; }
  [[nodiscard]] Address address() const { return state_->extent.address; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(state_->extent.size); }
  [[nodiscard]] std::uint64_t revision() const { return state_->revision; }
  [[nodiscard]] Bytes bytes() const { return {state_->data, size()}; }
  [[nodiscard]] Cursor cursor() const { return {bytes(), *state_->context, state_->extent.kind, address()}; }
  /// A cursor over `count` bytes from `offset`.
  [[nodiscard]] SLAB5_FAST_PATH Cursor cursor(std::uint64_t offset, std::uint64_t count) const {
    if (!kFavoursSpeed || offset > size() || count > size() - offset) return checked_cursor(offset, count);
    return {{state_->data + offset, static_cast<std::size_t>(count)},
            *state_->context,
            state_->extent.kind,
            {address().value + offset},
            address()};
  }
  [[nodiscard]] BlockState* state() const { return state_; }

 private:
  [[nodiscard]] Cursor checked_cursor(std::uint64_t offset, std::uint64_t count) const {
    Cursor part = cursor();
    part.seek(offset);
    part.narrow(count, "content");
    return part;
  }
  static void unpin(BlockState* state) {
    if (state->pins.fetch_sub(1, std::memory_order_acq_rel) == 1) state->destroy();
  }

  BlockState* state_ = nullptr;
};

}  // namespace slab5::internal
