// The bounds-checked writer that all encoding goes through.
#pragma once

#include <array>

#include "format/base/buffer.hpp"
#include "format/base/cursor.hpp"

namespace slab5::internal {

/// Writes fields one after another. As with a cursor, the first failure sticks until status() is asked.
class Encoder {
 public:
  Encoder(MutableBytes target, Sizes sizes) : target_(target), sizes_(sizes) {}

  Encoder& u8(std::uint64_t value) { return uint(value, 1); }
  Encoder& u16(std::uint64_t value) { return uint(value, 2); }
  Encoder& u32(std::uint64_t value) { return uint(value, 4); }
  Encoder& u64(std::uint64_t value) { return uint(value, 8); }
  /// A value that `width` bytes do not hold is a failure.
  Encoder& uint(std::uint64_t value, std::size_t width) {
    if (value > all_ones(width)) [[unlikely]]
      return overflow(value, width);
    if (std::byte* const to = claim(width)) store_uint(to, value, width);
    return *this;
  }
  /// `unlimited` becomes the all-ones value of the field's width.
  Encoder& length(std::uint64_t value) { return narrowed(value, sizes_.length); }
  Encoder& address(Address address) { return narrowed(address.value, sizes_.offset); }
  Encoder& bytes(Bytes bytes) {
    if (std::byte* const to = claim(bytes.size())) copy_bytes(bytes, to);
    return *this;
  }
  Encoder& text(std::string_view text) { return bytes(as_bytes(text)); }
  Encoder& c_string(std::string_view text) { return this->text(text).u8(0); }
  Encoder& zeros(std::size_t count) {
    if (std::byte* const to = claim(count)) std::memset(to, 0, count);
    return *this;
  }
  /// Adds zeros until the distance from `origin`, an earlier size(), is a multiple of `multiple`.
  Encoder& align(std::size_t multiple, std::size_t origin = 0) {
    return zeros((multiple - (size_ - origin) % multiple) % multiple);
  }
  /// Fills in a field that was written before its value was known.
  void patch(std::size_t position, std::uint64_t value, std::size_t width);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Sizes sizes() const { return sizes_; }
  Result<void> status() const { return status_; }
  /// What has been written.
  Result<Bytes> finish() const {
    SLAB5_TRY(status());
    return Bytes(target_.first(size_));
  }
  void restart() { size_ = 0; }

 protected:
  Encoder(MutableBytes target, Sizes sizes, Buffer<>* overflow) : target_(target), growth_(overflow), sizes_(sizes) {}

 private:
  Encoder& narrowed(std::uint64_t value, std::size_t width) {
    return uint(value == ~std::uint64_t{0} ? all_ones(width) : value, width);
  }
  std::byte* claim(std::size_t count) {
    if (count > target_.size() - size_ && !grow(count)) [[unlikely]]
      return nullptr;
    return target_.data() + std::exchange(size_, size_ + count);
  }
  bool grow(std::size_t count);
  [[gnu::cold]] Encoder& overflow(std::uint64_t value, std::size_t width);

  MutableBytes target_;
  std::size_t size_ = 0;
  Buffer<>* growth_ = nullptr;
  Result<void> status_;
  Sizes sizes_;
};

/// An encoder with storage of its own, for what has no known size. Small encodings allocate nothing.
class GrowingEncoder : public Encoder {
 public:
  GrowingEncoder(Budget& budget, Sizes sizes) : Encoder({small_, sizeof small_}, sizes, &large_), large_(budget) {}
  GrowingEncoder(const GrowingEncoder&) = delete;
  GrowingEncoder& operator=(const GrowingEncoder&) = delete;

 private:
  std::byte small_[192];  // NOLINT(modernize-avoid-c-arrays): the base needs its address before it is made.
  Buffer<> large_;
};

}  // namespace slab5::internal
