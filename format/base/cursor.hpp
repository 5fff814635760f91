// The bounds-checked reader that all decoding goes through.
#pragma once

#include <slab5/function_ref.hpp>
#include <slab5/limits.hpp>

#include "format/base/bytes.hpp"
#include "format/base/failure.hpp"
#include "format/base/speed_or_size.hpp"

namespace slab5::internal {

/// The superblock's Size of Offsets and Size of Lengths, each at most 8.
struct Sizes {
  std::uint8_t offset = 8;
  std::uint8_t length = 8;
};

/// Is told of every field that a cursor decodes. `slab5 inspect` uses one to list the fields of a structure.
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
  bool verifies_checksums = true;
};

/// Reads named fields from the bytes of one structure. The first failure sticks: later reads give zeros and empty
/// spans, so a decoder reads on and asks for status() once, before it acts on the values. A loop over a count from
/// the file must also test ok().
class Cursor {
 public:
  /// `address` is where `bytes` lie in the file, or undefined if they were decoded from something else.
  Cursor(Bytes bytes, const DecodeContext& context, Structure kind, Address address)
      : Cursor(bytes, context, kind, address, address) {}
  /// For a part of the structure at `owner`.
  [[gnu::always_inline]] Cursor(Bytes bytes, const DecodeContext& context, Structure kind, Address address,
                                Address owner)
      : begin_(bytes.data()),
        size_(bytes.size()),
        fast_size_(context.observer == nullptr ? size_ : 0),
        context_(&context),
        address_(address),
        owner_(owner),
        kind_(kind) {}

  SLAB5_FAST_PATH std::uint8_t u8(Label field) { return fixed<std::uint8_t>(field); }
  SLAB5_FAST_PATH std::uint16_t u16(Label field) { return fixed<std::uint16_t>(field); }
  SLAB5_FAST_PATH std::uint32_t u32(Label field) { return fixed<std::uint32_t>(field); }
  SLAB5_FAST_PATH std::uint64_t u64(Label field) { return fixed<std::uint64_t>(field); }
  SLAB5_FAST_PATH std::uint64_t uint(std::size_t width, Label field) {
    if (width > sizeof(std::uint64_t) || !can_read_fast(sizeof(std::uint64_t))) return checked_uint(width, field);
    return load<std::uint64_t>(advance(width)) & all_ones(width);
  }
  SLAB5_FAST_PATH std::uint64_t length(Label field) {
    return can_read_fast_u64(sizes().length) ? u64(field) : checked_length(field);
  }
  /// A number whose all-ones value means `unlimited`, whatever its width.
  std::uint64_t uint_or_unlimited(std::size_t width, Label field);
  std::uint64_t length_or_unlimited(Label field) { return uint_or_unlimited(sizes().length, field); }
  SLAB5_FAST_PATH Address address(Label field) {
    return {can_read_fast_u64(sizes().offset) ? u64(field) : checked_address(field)};
  }
  SLAB5_FAST_PATH Bytes bytes(std::uint64_t count, Label field) {
    if (!can_read_fast_count(count)) return checked_bytes(count, field);
    return {advance(static_cast<std::size_t>(count)), static_cast<std::size_t>(count)};
  }
  Bytes rest(Label field) { return bytes(remaining(), field); }
  /// `count` bytes, cut at the first NUL among them.
  SLAB5_FAST_PATH std::string_view text(std::uint64_t count, Label field) {
    return before_nul(as_text(bytes(count, field)));
  }
  /// The text up to the next NUL, which is consumed too.
  std::string_view c_string(Label field);
  /// A fast path: skips `expected` and returns true if those bytes come next. It may return false although they do, so
  /// the caller must then decode them field by field.
  SLAB5_FAST_PATH bool recognise(std::string_view expected) {
    const bool is_there =
        can_read_fast(expected.size()) && std::memcmp(begin_ + at_, expected.data(), expected.size()) == 0;
    if (is_there) advance(expected.size());
    return is_there;
  }
  SLAB5_FAST_PATH void signature(std::string_view expected) {
    if (!recognise(expected)) checked_signature(expected);
  }
  SLAB5_FAST_PATH void signature(const char* expected) { signature(std::string_view(expected)); }
  /// A version byte. One outside [lowest, highest] fails as unsupported.
  SLAB5_FAST_PATH std::uint8_t version(std::uint8_t lowest, std::uint8_t highest) {
    const bool is_known = can_read_fast(1) && begin_[at_] >= std::byte{lowest} && begin_[at_] <= std::byte{highest};
    return is_known ? load<std::uint8_t>(advance(1)) : checked_version(lowest, highest);
  }
  SLAB5_FAST_PATH void skip(std::uint64_t count) { bytes(count, "reserved"); }
  /// Skips until the distance from `origin`, an earlier position(), is a multiple of `multiple`, a power of two.
  void align(std::size_t multiple, std::size_t origin = 0) { skip((origin - at_) & (multiple - 1)); }
  /// Skips bytes that another cursor will decode, so the observer is not told of them.
  SLAB5_FAST_PATH void pass(std::uint64_t count, Label field) {
    if (count > remaining()) return stop(Failure::ends_early, field);
    advance(static_cast<std::size_t>(count));
  }
  SLAB5_FAST_PATH void seek(std::uint64_t position) {
    require(position <= size_, "an offset points outside it");
    if (ok()) at_ = static_cast<std::size_t>(position);
  }
  /// A cursor over the next `count` bytes, which this one skips. Both fail if the bytes are not there.
  SLAB5_FAST_PATH Cursor slice(std::uint64_t count, Label field) {
    if (!can_read_fast_count(count)) return checked_slice(count, field);
    // A copy of this cursor would have to wait for the narrow stores that have just changed it.
    const Address start = here();
    return {bytes(count, field), *context_, kind_, start, owner_};
  }
  /// Restricts this cursor to its next `count` bytes.
  SLAB5_FAST_PATH void narrow(std::uint64_t count, Label field) {
    if (count > remaining()) stop(Failure::ends_early, field);
    if (!ok()) return;
    address_ = here();
    begin_ += std::exchange(at_, 0);
    size_ = static_cast<std::size_t>(count);
    fast_size_ = std::min(fast_size_, size_);
  }

  /// Fails with `problem`, a literal, unless `condition` holds.
  SLAB5_FAST_PATH bool require(bool condition, Label problem) {
    if (!condition) [[unlikely]] {
      stop(Failure::broken_rule, problem);
    }
    return condition;
  }
  [[nodiscard]] bool ok() const { return failure_ == Failure::none; }
  SLAB5_FAST_PATH Result<void> status() const { return ok() ? Result<void>() : damaged({}); }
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

  /// Whether `size` more bytes, a small number, can be read inline: they are in bounds and there is no observer. A
  /// failed cursor is at its end, so this is false for it.
  [[nodiscard]] SLAB5_FAST_PATH bool can_read_fast(std::size_t size) const {
    return kFavoursSpeed && __builtin_expect(at_ + size <= fast_size_, true) != 0;
  }
  [[nodiscard]] SLAB5_FAST_PATH bool can_read_fast_u64(std::size_t width) const {
    return width == sizeof(std::uint64_t) && can_read_fast(width);
  }
  /// As can_read_fast(), for a count from the file, which may be large enough to wrap.
  [[nodiscard]] SLAB5_FAST_PATH bool can_read_fast_count(std::uint64_t count) const {
    return can_read_fast(1) && count <= fast_size_ - at_;
  }
  SLAB5_FAST_PATH const std::byte* advance(std::size_t size) {
    at_ += size;
    return begin_ + (at_ - size);
  }
  template <class T>
  SLAB5_FAST_PATH T fixed(Label field) {
    return can_read_fast(sizeof(T)) ? load<T>(advance(sizeof(T))) : static_cast<T>(checked_uint(sizeof(T), field));
  }

  // The general paths, which report failures and tell the observer. A build that favours size has only these.
  Bytes checked_bytes(std::uint64_t count, Label field);
  std::uint64_t checked_uint(std::size_t width, Label field);
  Cursor checked_slice(std::uint64_t count, Label field) {
    Cursor part = *this;
    part.narrow(count, field);
    pass(count, field);
    return part;
  }
  std::uint64_t checked_length(Label field);
  std::uint64_t checked_address(Label field);
  void checked_signature(std::string_view expected);
  std::uint8_t checked_version(std::uint8_t lowest, std::uint8_t highest);
  [[gnu::cold]] void stop(Failure failure, Label detail);

  const std::byte* begin_;
  std::size_t size_;
  /// Equals `size_`, or 0 if there is an observer, so that one comparison decides whether a read can be inline.
  std::size_t fast_size_;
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
