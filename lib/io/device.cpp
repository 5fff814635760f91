// A driver's bytes by address.
#include "lib/io/device.hpp"

#include "format/base/memory.hpp"
#include "lib/driver/file_set.hpp"

namespace slab5::internal {
namespace {

Result<void> for_each_piece_in(MutableBytes buffer, std::uint64_t size, PieceVisitor step) {
  for (std::uint64_t offset = 0; offset < size; offset += buffer.size()) {
    SLAB5_TRY(
        step(offset, buffer.first(static_cast<std::size_t>(std::min<std::uint64_t>(buffer.size(), size - offset)))));
  }
  return {};
}

}  // namespace

Device::Device(std::shared_ptr<Driver> driver, Budget& budget, Durability durability)
    : driver_(std::move(driver)), windows_(budget), durability_(durability), write_buffer_(budget) {}

Result<void> Device::load_members(std::uint64_t base) {
  windows_.clear();
  base_ = base;
  if (driver_->file_set() != nullptr) SLAB5_NEEDS(file_sets);
  const FileSet* const set = file_set();
  if (set != nullptr && !set->layout().members.empty()) {
    const DriverInformation& layout = set->layout();
    member_count_ = layout.members.size();
    for (std::size_t index = 0; index < member_count_; ++index) {
      DeviceMember& member = members_[index] = {layout.members[index].start};
      for (const MultiMember& other : layout.members) {
        if (other.start > member.start) member.limit = std::min(member.limit, other.start - 1);
      }
      for (std::size_t type = 0; type < kSpaceTypes; ++type) {
        if (layout.map[type] == layout.members[index].type) member_of_type_[type] = static_cast<std::uint8_t>(index);
      }
    }
  }
  for (DeviceMember& member : members()) {
    SLAB5_TRY_ASSIGN(member.stored, driver_end(member));
    member.end = member.stored;
  }
  driver_is_concurrent_ = driver_->reads_concurrently();
  costs_ = driver_->costs();
  // Firmware has better uses for its memory, and its file system has a buffer.
  if (Memory::is_block() && is_small()) reads_ahead_ = false;
  return {};
}

std::size_t Device::find_member(std::uint64_t address) const { return internal::find_member(members(), address); }

Result<std::uint64_t> Device::driver_end(const DeviceMember& member) {
  const Guard guard(driver_mutex_);
  FileSet* const set = file_set();
  SLAB5_TRY_ASSIGN(const std::uint64_t end, set != nullptr ? set->end_of(member.start) : driver_->size());
  return std::max(member.start, std::min(end - std::min(end, base_), member.limit));
}

void Device::borrow_image() {
  borrows_image_ = !driver_->view().empty();
  if (borrows_image_) reads_ahead_ = false;
}

Bytes Device::view(Range range) const {
  // Asked for each time, since the caller may have written to the driver between two calls.
  const Bytes image = borrows_image_ ? driver_->view() : Bytes();
  if (!fits_within(checked_add(base_, range.start), range.size, image.size())) return {};
  return part_of(image, 0, {base_ + range.start, range.size});
}

Result<void> Device::read(std::uint64_t address, MutableBytes target, Locality locality) {
  if (write_buffer_.empty() && scattered() == nullptr) return read_stored(address, target, locality);
  if (!buffered().contains({address, target.size()})) SLAB5_TRY(read_stored(address, target, locality));
  show_waiting(address, target);
  return {};
}

void Device::show_waiting(std::uint64_t address, MutableBytes target) const {
  copy_overlap(write_buffer_start_, write_buffer_.span(), address, target);
#if SLAB5_WRITE
  if (ScatteredWrites* const writes = scattered()) writes->cover(address, target);
#endif
}

Result<void> Device::read_batch(std::span<const ReadRequest> requests, Driver::Arrival arrived) {
  if (costs_.requests_in_flight <= 1 || !driver_is_concurrent_) {
    for (std::size_t index = 0; index < requests.size(); ++index) {
      SLAB5_TRY(read(requests[index].offset, requests[index].target, Locality::scattered));
      SLAB5_TRY(arrived(index));
    }
    return {};
  }
  Buffer<ReadRequest> by_offset(write_buffer_.budget());
  SLAB5_TRY(by_offset.append(requests));
  for (ReadRequest& request : by_offset) request.offset = checked_add(base_, request.offset);
  return driver_->read_batch(by_offset.span(), [&](std::size_t index) {
    show_waiting(requests[index].offset, requests[index].target);
    return arrived(index);
  });
}

Result<void> Device::read_stored(std::uint64_t address, MutableBytes target, Locality locality) {
  const auto fetch = [this](std::uint64_t from, MutableBytes to) {
    return read_at_offset(checked_add(base_, from), to);
  };
  if (!kFavoursSpeed || !reads_ahead_ || (locality == Locality::scattered && !costs_.buffers_raw_data))
    return fetch(address, target);
  const DeviceMember& member = member_at(address);
  return windows_.read(address, target, locality, Range::between(member.start, member.stored), fetch);
}

Result<void> Device::read_at_offset(std::uint64_t offset, MutableBytes target) {
  if (driver_is_concurrent_) return driver_->read(offset, target);
  const Guard guard(driver_mutex_);
  return driver_->read(offset, target);
}

Result<void> for_each_piece(std::uint64_t size, PieceVisitor step) {
  std::array<std::byte, kPieceSize> piece{};
  return for_each_piece_in(piece, size, step);
}

Result<void> for_each_piece(Budget& budget, std::uint64_t size, PieceVisitor step) {
  Buffer<> buffer(budget);
  const std::size_t piece = budget.share(share::kCopyBuffer);
  if (size <= kPieceSize || piece <= kPieceSize || !buffer.assign(std::min<std::uint64_t>(size, piece), std::byte{0}))
    return for_each_piece(size, step);
  return for_each_piece_in(buffer.span(), size, step);
}

}  // namespace slab5::internal
