// Small writes that wait, so that those which lie close together can go out as one.
#pragma once

#include <slab5/function_ref.hpp>

#include "format/base/address_map.hpp"
#include "lib/io/range.hpp"

namespace slab5::internal {

/// Keeps the writes to each page of the file in their order. Calls of cover() may overlap each other; all others run
/// alone.
class ScatteredWrites {
 public:
  static constexpr std::uint64_t kPageSize = 64 * kKiB;
  static constexpr std::size_t kLongestWrite = 4 * kKiB;
  /// What a write takes besides its bytes.
  static constexpr std::size_t kOverhead = 8;

  /// The whole pages that a range touches.
  static Range pages_around(Range range) {
    return Range::between(range.start / kPageSize * kPageSize, divide_up(range.end(), kPageSize) * kPageSize);
  }

  /// The file, for write_out().
  struct Target {
    FunctionRef<Result<void>(std::uint64_t address, MutableBytes target)> read;
    FunctionRef<Result<void>(std::uint64_t address, Bytes bytes)> write;
    /// Reading this many bytes and writing them again costs as much as one more write.
    std::uint64_t bytes_per_write;
  };

  explicit ScatteredWrites(Budget& budget) : pages_(budget), numbers_(budget), list_(budget) {}

  [[nodiscard]] bool empty() const { return pages_.size() == 0; }
  [[nodiscard]] bool is_full() const { return list_.size() + kOverhead + kLongestWrite > limit_; }
  /// Whether a page that the range touches has writes.
  [[nodiscard]] bool has_writes_near(Range range);

  /// False if it is full, or a page is, or memory is short. It may then have taken the first of the bytes.
  bool add(std::uint64_t address, Bytes bytes);
  /// Lays the writes over bytes that were read from `address`.
  void cover(std::uint64_t address, MutableBytes target);
  /// These two pass pages on and forget them. After a failure the page that failed is still there.
  Result<void> write_out(const Target& file);
  Result<void> write_out_near(Range range, const Target& file);
  void forget_from(std::uint64_t address);

 private:
  /// Its bytes follow it in the list.
  struct Write {
    std::uint32_t next;
    std::uint16_t offset;
    std::uint16_t size;
  };
  struct Page {
    /// Places in the list.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t count = 0;
    /// The writes lie between these offsets.
    std::uint32_t low = kPageSize;
    std::uint32_t high = 0;
  };

  [[nodiscard]] Write& write_at(std::uint32_t place) { return *reinterpret_cast<Write*>(list_.data() + place); }
  bool add_within_page(std::uint64_t address, Bytes bytes);
  template <class Visitor>
  void for_each_write(const Page& page, Visitor visit);
  Result<void> write_out(std::uint64_t number, const Target& file, Buffer<>& window);

  /// By their numbers.
  AddressMap<Page> pages_;
  /// Those numbers, and those of pages that have gone out since the list was last empty.
  Buffer<std::uint64_t> numbers_;
  Buffer<> list_;
  std::size_t limit_ = list_.budget().share(share::kScatteredWrites);
};

}  // namespace slab5::internal
