// A union of selections that has not been worked out yet.
#pragma once

#include <atomic>
#include <slab5/selection.hpp>

namespace slab5::internal {

/// The last of a chain of operands. Selections share it, also between threads.
class PendingUnion {
 public:
  using Unite = FunctionRef<Selection(const Selection&, const Selection&)>;

  PendingUnion(std::shared_ptr<const PendingUnion> earlier, Selection operand)
      : earlier_(std::move(earlier)), operand_(std::move(operand)) {}
  PendingUnion(const PendingUnion&) = delete;
  PendingUnion& operator=(const PendingUnion&) = delete;
  ~PendingUnion() {
    delete result_.load();
    // One after another, since a long chain would overflow the stack. Each link is held while the one after it goes,
    // whose destructor therefore stops here.
    while (earlier_.use_count() == 1) earlier_ = std::shared_ptr(earlier_->earlier_);
  }

  [[nodiscard]] bool is_worked_out() const { return result_.load(std::memory_order_acquire) != nullptr; }
  /// Threads that ask at once may each work it out, and all get the first result.
  const Selection& result(Unite unite) const {
    const Selection* known = result_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    std::vector<const Selection*> operands;
    for (const PendingUnion* link = this; link != nullptr; link = link->earlier_.get()) {
      const Selection* const so_far = link->result_.load(std::memory_order_acquire);
      operands.push_back(so_far != nullptr ? so_far : &link->operand_);
      if (so_far != nullptr) break;
    }
    auto made = std::make_unique<const Selection>(union_of(operands, unite));
    return result_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  static Selection union_of(std::span<const Selection* const> operands, Unite unite) {
    if (operands.size() == 1) return *operands[0];
    const std::size_t half = operands.size() / 2;
    return unite(union_of(operands.first(half), unite), union_of(operands.subspan(half), unite));
  }

  std::shared_ptr<const PendingUnion> earlier_;
  Selection operand_;
  mutable std::atomic<const Selection*> result_ = nullptr;
};

}  // namespace slab5::internal
