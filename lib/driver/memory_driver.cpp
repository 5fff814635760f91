// A file in memory, borrowed or owned.
#include <algorithm>
#include <cstdlib>
#include <slab5/drivers.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "format/base/failure.hpp"
#include "lib/driver/huge_pages.hpp"

namespace slab5 {

MemoryDriver::~MemoryDriver() { std::free(owned_); }

Result<void> MemoryDriver::read(std::uint64_t offset, std::span<std::byte> target) {
  const auto rest = image_.subspan(static_cast<std::size_t>(std::min<std::uint64_t>(offset, image_.size())));
  const std::size_t count = std::min(rest.size(), target.size());
  internal::copy_bytes(rest.first(count), target.data());
  std::fill_n(target.data() + count, target.size() - count, std::byte{0});
  return {};
}

Result<void> MemoryDriver::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  const std::size_t old_size = image_.size();
  SLAB5_TRY(resize(std::max<std::uint64_t>(old_size, internal::checked_add(offset, bytes.size()))));
  if (offset > old_size) std::fill(owned_ + old_size, owned_ + offset, std::byte{0});
  internal::copy_bytes(bytes, owned_ + offset);
  return {};
}

Result<void> MemoryDriver::truncate(std::uint64_t size) {
  const std::size_t old_size = image_.size();
  SLAB5_TRY(resize(size));
  if (size > old_size) std::fill(owned_ + old_size, owned_ + size, std::byte{0});
  return {};
}

Result<void> MemoryDriver::load(Driver& source) {
  SLAB5_TRY_ASSIGN(const std::uint64_t size, source.size());
  note_other_file();
  SLAB5_TRY(resize(size));
  internal::prefer_huge_pages(owned_, image_.size());
  Result<void> result = source.read(0, {owned_, image_.size()});
  if (!result) image_ = {};
  return result;
}

Result<void> MemoryDriver::resize(std::uint64_t size) {
  if (owned_ == nullptr || size > capacity_) {
    const std::uint64_t capacity = std::max<std::uint64_t>(size, std::uint64_t{capacity_} + capacity_ / 2 + 1);
    void* const grown = capacity <= PTRDIFF_MAX ? std::realloc(owned_, static_cast<std::size_t>(capacity)) : nullptr;
    if (grown == nullptr) return internal::fail(ErrorCode::limit, {"out of memory for a file of ", size, " bytes"});
    if (owned_ == nullptr) {
      internal::copy_bytes(image_.first(std::min(image_.size(), static_cast<std::size_t>(size))),
                           static_cast<std::byte*>(grown));
    }
    owned_ = static_cast<std::byte*>(grown);
    capacity_ = static_cast<std::size_t>(capacity);
  }
  image_ = {owned_, static_cast<std::size_t>(size)};
  return {};
}

}  // namespace slab5
