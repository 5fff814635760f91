// Ranges of addresses, and an ordered list of them.
#pragma once

#include <functional>

#include "format/base/buffer.hpp"

namespace slab5::internal {

/// Its end does not overflow.
struct Range {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  static constexpr Range between(std::uint64_t start, std::uint64_t end) {
    return {start, end > start ? end - start : 0};
  }

  [[nodiscard]] constexpr std::uint64_t end() const { return start + size; }
  [[nodiscard]] constexpr bool empty() const { return size == 0; }
  [[nodiscard]] constexpr bool contains(const Range& other) const {
    return other.start >= start && other.end() <= end();
  }
  [[nodiscard]] constexpr Range overlap(const Range& other) const {
    return between(std::max(start, other.start), std::min(end(), other.end()));
  }
  constexpr bool operator<(const Range& other) const {
    return start != other.start ? start < other.start : size < other.size;
  }
};

/// The smallest range that has both. An empty one does not count.
constexpr Range hull_of(Range left, Range right) {
  if (left.empty() || right.empty()) return left.empty() ? right : left;
  return Range::between(std::min(left.start, right.start), std::max(left.end(), right.end()));
}

/// The part of `bytes`, which stand at `address`, that `part` covers.
template <class Byte>
std::span<Byte> part_of(std::span<Byte> bytes, std::uint64_t address, Range part) {
  return bytes.subspan(static_cast<std::size_t>(part.start - address), static_cast<std::size_t>(part.size));
}

/// Copies the bytes that two spans have the same addresses for.
inline void copy_overlap(std::uint64_t from_address, Bytes from, std::uint64_t to_address, MutableBytes to) {
  const Range shared = Range{from_address, from.size()}.overlap({to_address, to.size()});
  if (!shared.empty()) copy_bytes(part_of(from, from_address, shared), part_of(to, to_address, shared).data());
}

/// Ranges, or things derived from them, in order. It is a two-level array, so that a change moves few entries.
/// A change invalidates pointers. An entry may be altered in place as long as the order holds.
template <class T>
class SortedRanges {
 public:
  explicit SortedRanges(Budget& budget) : leaves_(budget) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Budget& budget() const { return leaves_.budget(); }
  [[nodiscard]] const T& back() const { return leaves_.back().back(); }

  /// The last entry that is not after `key`.
  [[nodiscard]] T* floor(const Range& key) const {
    if (empty()) return nullptr;
    Buffer<T>& leaf = leaves_[leaf_for(key)];
    T* const after = std::upper_bound(leaf.begin(), leaf.end(), key, std::less<Range>());
    return after == leaf.begin() ? nullptr : after - 1;
  }
  /// The first entry that is not before `key`.
  [[nodiscard]] T* ceiling(const Range& key) const {
    if (empty()) return nullptr;
    const std::size_t index = leaf_for(key);
    T* const found = std::lower_bound(leaves_[index].begin(), leaves_[index].end(), key, std::less<Range>());
    if (found != leaves_[index].end()) return found;
    return kFavoursSpeed && index + 1 < leaves_.size() ? leaves_[index + 1].begin() : nullptr;
  }
  /// Among entries that do not overlap each other, the first that shares an address with `range`.
  [[nodiscard]] T* first_in(const Range& range) const {
    if (empty() || range.empty()) return nullptr;
    T* const before = floor({range.start, kOverflow});
    if (before != nullptr && before->end() > range.start) return before;
    T* const after = ceiling({range.start, 0});
    return after != nullptr && after->start < range.end() ? after : nullptr;
  }

  /// A failure changes nothing.
  Result<void> insert(const T& entry) {
    if (leaves_.empty()) SLAB5_TRY(leaves_.push_back(Buffer<T>(budget())));
    if (kFavoursSpeed && leaves_[leaf_for(entry)].size() == kLeafSize) SLAB5_TRY(split(leaf_for(entry)));
    Buffer<T>& leaf = leaves_[leaf_for(entry)];
    const T* const after = std::upper_bound(leaf.begin(), leaf.end(), entry, std::less<Range>());
    const auto index = static_cast<std::size_t>(after - leaf.begin());
    // A buffer's own growth would go far past what a leaf ever holds.
    if (leaf.size() == leaf.capacity()) SLAB5_TRY(leaf.reserve(std::min(leaf.size() * 3 / 2 + 4, kLeafSize)));
    leaf.emplace_in_room(entry);
    std::copy_backward(leaf.begin() + index, leaf.end() - 1, leaf.end());
    leaf[index] = entry;
    ++size_;
    return {};
  }
  void erase(Range key) {
    if (empty()) return;
    const std::size_t index = leaf_for(key);
    Buffer<T>& leaf = leaves_[index];
    const T* const found = std::lower_bound(leaf.begin(), leaf.end(), key, std::less<Range>());
    if (found == leaf.end() || key < *found) return;
    leaf.erase(static_cast<std::size_t>(found - leaf.begin()));
    // Leaves that erasures have thinned would otherwise keep their memory for a few entries each.
    const bool is_thin = index > 0 && leaf.size() + leaves_[index - 1].size() <= kLeafSize / 2;
    if (kFavoursSpeed && (leaf.empty() || (is_thin && leaves_[index - 1].append(leaf.span())))) leaves_.erase(index);
    if (--size_ == 0) leaves_.clear();
  }
  void clear() {
    if (empty()) return;
    // A list that each call fills with a few entries keeps their memory.
    constexpr std::size_t kFewEntries = 16;
    if (kFavoursSpeed && leaves_.size() == 1 && leaves_[0].capacity() <= kFewEntries) {
      leaves_[0].clear();
      size_ = 0;
    } else {
      *this = SortedRanges(budget());
    }
  }

  /// `visit` returns a Result, and must not change the list.
  template <class Visitor>
  Result<void> for_each(Visitor&& visit) const {
    for (const Buffer<T>& leaf : leaves_) {
      for (const T& entry : leaf) SLAB5_TRY(visit(entry));
    }
    return {};
  }

 private:
  /// A build for size has one leaf.
  static constexpr std::size_t kLeafSize = kFavoursSpeed ? 128 : SIZE_MAX;

  /// The last leaf that does not start after `key`, or else the first.
  [[nodiscard]] std::size_t leaf_for(const Range& key) const {
    if (!kFavoursSpeed) return 0;
    const auto starts_by_key = [&](const Buffer<T>& leaf) { return !(key < leaf[0]); };
    return static_cast<std::size_t>(std::partition_point(leaves_.begin() + 1, leaves_.end(), starts_by_key) -
                                    leaves_.begin()) -
           1;
  }
  Result<void> split(std::size_t index) {
    Buffer<T> upper(budget());
    SLAB5_TRY(upper.append(leaves_[index].span().subspan(kLeafSize / 2)));
    SLAB5_TRY(leaves_.insert(index + 1, std::move(upper)));
    leaves_[index].truncate(kLeafSize / 2);
    return {};
  }

  mutable Buffer<Buffer<T>> leaves_;
  std::size_t size_ = 0;
};

}  // namespace slab5::internal
