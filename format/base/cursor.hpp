// The bounds-checked reader that all decoding goes through.
#pragma once

#include <slab5/function_ref.hpp>
#include <slab5/limits.hpp>

#include "format/base/bytes.hpp"
#include "format/base/failure.hpp"

namespace slab5::internal {

/// The superblock's Size of Offsets and Size of Lengths, each at most 8.
struct Sizes {
  std::uint8_t offset = 8;
  std::uint8_t length = 8;
};

/// Hears of every field that a cursor decodes, so that the decoders also describe what they read.
class FieldObserver {
 public:
  virtual void on_field(const char* name, Address address, Bytes bytes) = 0;

 protected:
  ~FieldObserver() = default;
};

/// What a decoder must know of the file.
struct DecodeContext {
  Sizes sizes{};
  Limits limits{};
  FieldObserver* observer = nullptr;
};

/// Reads named fields from the bytes of one structure. The first failure sticks: later reads give zeros and empty
/// spans, so a decoder reads on and asks for status() once, before it acts on the values. A loop over a count from
/// the file must also test ok().
class Cursor {
 public:
  /// `address` is where `bytes` lie in the file, or undefined if they were decoded from something else.
  Cursor(Bytes bytes, const DecodeContext& context, Structure kind, Address address)
      : begin_(bytes.data()),
        size_(bytes.size()),
        quick_size_(context.observer == nullptr ? size_ : 0),
        context_(&context),
        address_(address),
        owner_(address),
        kind_(kind) {}

  std::uint8_t u8(Label field) { return fixed<std::uint8_t>(field); }
  std::uint16_t u16(Label field) { return fixed<std::uint16_t>(field); }
  std::uint32_t u32(Label field) { return fixed<std::uint32_t>(field); }
  std::uint64_t u64(Label field) { return fixed<std::uint64_t>(field); }
  std::uint64_t uint(std::size_t width, Label field) {
    require(width <= sizeof(std::uint64_t), "a field is wider than 64 bits");
    const Bytes taken = bytes(width, field);
    return load_uint(taken.data(), taken.size());
  }
  std::uint64_t length(Label field) { return uint(sizes().length, field); }
  /// A length whose all-ones value means `unlimited`, whatever its width.
  std::uint64_t length_or_unlimited(Label field) { return widened(sizes().length, field); }
  Address address(Label field) { return {widened(sizes().offset, field)}; }
  Bytes bytes(std::uint64_t count, Label field) {
    if (at_ >= quick_size_ || count > quick_size_ - at_) [[unlikely]]
      return take_slowly(count, field);
    const Bytes taken(begin_ + at_, static_cast<std::size_t>(count));
    at_ += taken.size();
    return taken;
  }
  Bytes rest(Label field) { return bytes(remaining(), field); }
  /// `count` bytes, cut at the first NUL among them.
  std::string_view text(std::uint64_t count, Label field);
  /// Up to a NUL, which is consumed too.
  std::string_view c_string(Label field);
  void signature(std::string_view expected);
  /// A version byte. One outside [lowest, highest] fails as unsupported.
  std::uint8_t version(std::uint8_t lowest, std::uint8_t highest);
  void skip(std::uint64_t count) { bytes(count, "reserved"); }
  /// Skips until the distance from `origin`, an earlier position(), is a multiple of `multiple`.
  void align(std::size_t multiple, std::size_t origin = 0) { skip((multiple - (at_ - origin) % multiple) % multiple); }
  void seek(std::uint64_t position);
  /// A cursor over the next `count` bytes, which this one passes. It starts as failed if they are not there.
  Cursor slice(std::uint64_t count, Label field);

  /// Fails with `problem`, a literal, unless `condition` holds.
  bool require(bool condition, Label problem) {
    if (!condition) [[unlikely]]
      stop(Failure::broken_rule, problem);
    return condition;
  }
  [[nodiscard]] bool ok() const { return failure_ == Failure::none; }
  Result<void> status() const { return ok() ? Result<void>() : damaged({}); }
  /// An error about this structure. An earlier failure wins, since the values that follow one are not real.
  [[nodiscard, gnu::cold]] Error damaged(Wording problem) const;

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::size_t remaining() const { return size_ - at_; }
  /// The file address of the next byte.
  [[nodiscard]] Address here() const { return address_ + at_; }
  [[nodiscard]] Bytes all() const { return {begin_, size_}; }
  [[nodiscard]] const DecodeContext& context() const { return *context_; }
  [[nodiscard]] Sizes sizes() const { return context_->sizes; }

 private:
  enum class Failure : std::uint8_t { none, ends_early, broken_rule, unknown_version };

  template <class T>
  T fixed(Label field) {
    const Bytes taken = bytes(sizeof(T), field);
    return taken.empty() ? T{} : load<T>(taken.data());
  }
  std::uint64_t widened(std::size_t width, Label field) {
    const std::uint64_t value = uint(width, field);
    return value == all_ones(width) ? ~std::uint64_t{0} : value;
  }
  Bytes take_slowly(std::uint64_t count, Label field);
  void stop(Failure failure, Label detail);

  const std::byte* begin_;
  std::size_t size_;
  /// 0 while fields are observed, so that reading tests one bound and nothing else.
  std::size_t quick_size_;
  std::size_t at_ = 0;
  const DecodeContext* context_;
  Address address_;
  Address owner_;
  [[no_unique_address]] Label detail_ = nullptr;
  Structure kind_;
  Failure failure_ = Failure::none;
  std::uint8_t version_ = 0;
};

}  // namespace slab5::internal
