#include "lib/io/scattered_writes.hpp"

#include "format/base/sort.hpp"

namespace slab5::internal {

/// `visit(Write&, bytes)`, in their order.
template <class Visitor>
void ScatteredWrites::for_each_write(const Page& page, Visitor visit) {
  for (std::uint32_t place = page.first, left = page.count; left > 0; --left) {
    Write& write = write_at(place);
    visit(write, Bytes(list_.data() + place + sizeof(Write), write.size));
    place = write.next;
  }
}

bool ScatteredWrites::has_writes_near(Range range) {
  for (std::uint64_t number = range.start / kPageSize; number * kPageSize < range.end(); ++number) {
    if (pages_.find({number}) != nullptr) return true;
  }
  return false;
}

bool ScatteredWrites::add(std::uint64_t address, Bytes bytes) {
  const auto room = static_cast<std::size_t>(kPageSize - address % kPageSize);
  if (bytes.size() <= room) return add_within_page(address, bytes);
  return add_within_page(address, bytes.first(room)) && add_within_page(address + room, bytes.subspan(room));
}

bool ScatteredWrites::add_within_page(std::uint64_t address, Bytes bytes) {
  static_assert(sizeof(Write) == kOverhead);
  // A read goes through all the writes of its page, and so many have paid for writing it.
  constexpr std::uint32_t kMostWritesOfAPage = 512;
  const std::size_t size = sizeof(Write) + static_cast<std::size_t>(round_up(bytes.size(), alignof(Write)));
  if (is_full() || !list_.make_room(size)) return false;
  const Address number{address / kPageSize};
  const auto place = static_cast<std::uint32_t>(list_.size());
  Page* page = pages_.find(number);
  if (page == nullptr) {
    if (!numbers_.push_back(number.value) || !pages_.insert(number, {.first = place, .last = place})) return false;
    page = pages_.find(number);
  }
  if (page->count == kMostWritesOfAPage || !list_.resize(place + size)) return false;

  const auto offset = static_cast<std::uint16_t>(address % kPageSize);
  ::new (list_.data() + place) Write{0, offset, static_cast<std::uint16_t>(bytes.size())};
  copy_bytes(bytes, list_.data() + place + sizeof(Write));
  write_at(std::exchange(page->last, place)).next = place;
  ++page->count;
  page->low = std::min<std::uint32_t>(page->low, offset);
  page->high = std::max(page->high, static_cast<std::uint32_t>(offset + bytes.size()));
  return true;
}

void ScatteredWrites::cover(std::uint64_t address, MutableBytes target) {
  for (std::uint64_t number = address / kPageSize; number * kPageSize < address + target.size(); ++number) {
    const Page* const page = pages_.find({number});
    if (page == nullptr) continue;
    for_each_write(*page, [&](const Write& write, Bytes bytes) {
      copy_overlap(number * kPageSize + write.offset, bytes, address, target);
    });
  }
}

Result<void> ScatteredWrites::write_out(std::uint64_t number, const Target& file, Buffer<>& window) {
  const Page* const page = pages_.find({number});
  if (page == nullptr) return {};
  const std::uint64_t start = number * kPageSize;
  const Range changed = Range::between(start + page->low, start + page->high);
  Result<void> written;
  if (!changed.empty() && (page->count - 1) * file.bytes_per_write >= changed.size && window.resize(changed.size) &&
      file.read(changed.start, window.span())) {
    cover(changed.start, window.span());
    written = file.write(changed.start, window.span());
  } else {
    for_each_write(*page, [&](const Write& write, Bytes bytes) {
      if (written && !bytes.empty()) written = file.write(start + write.offset, bytes);
    });
  }
  SLAB5_TRY(written);
  pages_.erase({number});
  if (empty()) {
    numbers_.clear();
    list_.clear();
  }
  return {};
}

Result<void> ScatteredWrites::write_out(const Target& file) {
  Buffer<> window(list_.budget());
  sort_items(numbers_);
  for (std::size_t at = 0; !empty(); ++at) SLAB5_TRY(write_out(numbers_[at], file, window));
  return {};
}

Result<void> ScatteredWrites::write_out_near(Range range, const Target& file) {
  Buffer<> window(list_.budget());
  for (std::uint64_t number = range.start / kPageSize; number * kPageSize < range.end(); ++number) {
    SLAB5_TRY(write_out(number, file, window));
  }
  return {};
}

void ScatteredWrites::forget_from(std::uint64_t address) {
  pages_.for_each([&](Address number, Page& page) {
    const std::uint64_t kept = Range::between(number.value * kPageSize, address).size;
    if (kept >= page.high) return;
    page.high = static_cast<std::uint32_t>(kept);
    for_each_write(page, [&](Write& write, Bytes) {
      write.size = static_cast<std::uint16_t>(Range{write.offset, write.size}.overlap({0, kept}).size);
    });
  });
}

}  // namespace slab5::internal
