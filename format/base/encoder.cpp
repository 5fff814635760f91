#include "format/base/encoder.hpp"

namespace slab5::internal {

[[gnu::noinline]] Encoder& Encoder::uint(std::uint64_t value, std::size_t width) {
  if (value > all_ones(width)) return overflow(value, width);
  if (std::byte* const to = claim(width)) store_uint(to, value, width);
  return *this;
}

[[gnu::noinline]] Encoder& Encoder::narrowed(std::uint64_t value, std::size_t width) {
  return uint(value == ~std::uint64_t{0} ? all_ones(width) : value, width);
}

void Encoder::patch(std::size_t position, std::uint64_t value, std::size_t width) {
  if (value > all_ones(width)) overflow(value, width);
  if (fits_within(position, width, size())) store_uint(begin_ + position, value, width);
}

bool Encoder::grow(std::size_t count) {
  if (!status_) return false;
  if (growth_ == nullptr) {
    status_ = fail(ErrorCode::damaged, {"a structure needs more than the ", end_ - begin_, " bytes that it has"});
    return false;
  }
  const std::size_t used = size();
  const bool first_growth = growth_->empty();
  status_ = growth_->resize(checked_add(count, checked_add(used, used / 2 + 64)));
  if (!status_) return false;
  if (first_growth) copy_bytes({begin_, used}, growth_->data());
  begin_ = growth_->begin();
  at_ = begin_ + used;
  end_ = growth_->end();
  return true;
}

Encoder& Encoder::overflow(std::uint64_t value, std::size_t width) {
  if (status_)
    status_ = fail(ErrorCode::limit, {"the format cannot store ", value, " in a field of ", width, " bytes"});
  return *this;
}

}  // namespace slab5::internal
