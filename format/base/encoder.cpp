#include "format/base/encoder.hpp"

namespace slab5::internal {

void Encoder::patch(std::size_t position, std::uint64_t value, std::size_t width) {
  if (value > all_ones(width)) overflow(value, width);
  if (fits_within(position, width, size_)) store_uint(target_.data() + position, value, width);
}

bool Encoder::grow(std::size_t count) {
  if (!status_) return false;
  if (growth_ == nullptr) {
    status_ = fail(ErrorCode::damaged, {"a structure needs more than the ", target_.size(), " bytes that it has"});
    return false;
  }
  const bool first_growth = growth_->empty();
  status_ = growth_->resize(checked_add(count, checked_add(size_, size_ / 2 + 64)));
  if (!status_) return false;
  if (first_growth) copy_bytes(target_.first(size_), growth_->data());
  target_ = growth_->span();
  return true;
}

Encoder& Encoder::overflow(std::uint64_t value, std::size_t width) {
  if (status_)
    status_ = fail(ErrorCode::limit, {"the format cannot store ", value, " in a field of ", width, " bytes"});
  return *this;
}

}  // namespace slab5::internal
