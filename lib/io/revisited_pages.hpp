// Keeps the pages that small reads come back to.
#pragma once

#include "lib/io/range.hpp"

namespace slab5::internal {

/// A program that opens objects in no order would otherwise ask the driver for each header and each small dataset. A
/// page is kept only when it is missed for the second time, so a pass over a file takes no memory here. It is not
/// thread-safe.
class RevisitedPages {
 public:
  /// Each page reaches this far into the next, so that one page holds the whole of any such read.
  static constexpr std::size_t kLargestRead = 512;

  explicit RevisitedPages(Budget& budget)
      : slots_(budget), most_slots_(std::bit_floor(budget.share(share::kRevisitedPages) / kPage)) {}

  [[nodiscard]] bool is_started() const { return !slots_.empty(); }

  /// Empty unless the bytes are kept.
  [[nodiscard]] Bytes find(Range wanted) {
    if (slots_.empty()) return {};
    const Slot& slot = slot_of(wanted.start / kPage);
    return slot.range().contains(wanted) ? part_of(slot.bytes.span(), slot.start, wanted) : Bytes();
  }

  /// Notes that `wanted`, which lies in `file`, has been missed. Returns its bytes if that has made it keep the page.
  template <class Fetch>
  Bytes miss(Range wanted, Range file, Fetch fetch) {
    if (wanted.size > kLargestRead || !is_in_use()) return {};
    const std::uint64_t page = wanted.start / kPage;
    Slot& slot = slot_of(page);
    if (std::exchange(slot.missed, page) != page) return {};
    const Range range = Range{page * kPage, kPage + kLargestRead}.overlap(file);
    slot.start = range.start;
    if (!slot.bytes.resize(range.size) || !fetch(range.start, slot.bytes.span())) slot.bytes.clear();
    return find(wanted);
  }

  /// Keeps the pages true after a write.
  void update(std::uint64_t address, Bytes bytes) {
    const std::uint64_t first = (address - std::min<std::uint64_t>(address, kLargestRead)) / kPage;
    const std::uint64_t count = std::min<std::uint64_t>((address + bytes.size()) / kPage - first + 1, slots_.size());
    for (std::uint64_t page = first; page < first + count; ++page) {
      Slot& slot = slot_of(page);
      copy_overlap(address, bytes, slot.start, slot.bytes.span());
    }
  }

  void clear() {
    slots_.clear();
    misses_ = 0;
  }

 private:
  static constexpr std::size_t kPage = 4 * kKiB;

  struct Slot {
    Buffer<> bytes;
    std::uint64_t start = 0;
    /// The page that was last missed here.
    std::uint64_t missed = kOverflow;
    [[nodiscard]] Range range() const { return {start, bytes.size()}; }
  };

  Slot& slot_of(std::uint64_t page) { return slots_[static_cast<std::size_t>(page & (slots_.size() - 1))]; }

  /// A file that is opened for a few reads does not pay for the table.
  bool is_in_use() {
    constexpr std::size_t kFewMisses = 64;
    constexpr std::size_t kFewestSlots = 64;
    if (!slots_.empty()) return true;
    if (most_slots_ < kFewestSlots || ++misses_ != kFewMisses || !slots_.reserve(most_slots_)) return false;
    while (slots_.size() < most_slots_) static_cast<void>(slots_.push_back({Buffer<>(slots_.budget())}));
    return true;
  }

  Buffer<Slot> slots_;
  std::size_t most_slots_;
  std::size_t misses_ = 0;
};

}  // namespace slab5::internal
