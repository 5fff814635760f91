#include "format/base/checksum.hpp"

#include <algorithm>
#include <array>

#include "format/base/arithmetic.hpp"
#include "format/base/failure.hpp"
#include "format/base/speed_or_size.hpp"

namespace slab5::internal {
namespace {

/// The hash's three words, which take the input twelve bytes at a time.
class Lookup3 {
 public:
  static constexpr std::size_t kRound = 12;

  Lookup3(std::size_t size, std::uint32_t seed)
      : a_(0xdeadbeef + static_cast<std::uint32_t>(size) + seed), b_(a_), c_(a_) {}

  /// Mixes in whole rounds of twelve bytes. The last round of the input must go to finish().
  SLAB5_FAST_PATH void absorb(Bytes rounds) {
    for (std::size_t at = 0; at < rounds.size(); at += kRound) {
      const std::byte* const round = rounds.data() + at;
      add(load<std::uint32_t>(round), load<std::uint32_t>(round + 4), load<std::uint32_t>(round + 8));
      mix(a_, c_, b_, 4), mix(b_, a_, c_, 6), mix(c_, b_, a_, 8);
      mix(a_, c_, b_, 16), mix(b_, a_, c_, 19), mix(c_, b_, a_, 4);
    }
  }

  /// Mixes in the rest of the input, and returns the hash.
  SLAB5_FAST_PATH std::uint32_t finish(Bytes rest) {
    if (rest.empty()) return c_;
    const std::size_t whole = (rest.size() - 1) / kRound * kRound;
    absorb(rest.first(whole));
    add(padded_word(rest, whole), padded_word(rest, whole + 4), padded_word(rest, whole + 8));
    fold(c_, b_, 14), fold(a_, c_, 11), fold(b_, a_, 25), fold(c_, b_, 16);
    fold(a_, c_, 4), fold(b_, a_, 14), fold(c_, b_, 24);
    return c_;
  }

 private:
  static void mix(std::uint32_t& x, std::uint32_t& y, std::uint32_t z, int rotation) {
    x = (x - y) ^ std::rotl(y, rotation);
    y += z;
  }
  static void fold(std::uint32_t& x, std::uint32_t y, int rotation) { x = (x ^ y) - std::rotl(y, rotation); }
  static std::uint32_t padded_word(Bytes bytes, std::size_t at) {
    if (at >= bytes.size()) return 0;
    return static_cast<std::uint32_t>(load_uint(&bytes[at], std::min(bytes.size() - at, sizeof(std::uint32_t))));
  }
  void add(std::uint32_t a, std::uint32_t b, std::uint32_t c) { a_ += a, b_ += b, c_ += c; }

  std::uint32_t a_;
  std::uint32_t b_;
  std::uint32_t c_;
};

/// The hash of `bytes` as if the checksum at `offset` were zero. Only the rounds that it touches are copied.
std::uint32_t hash_around(Bytes bytes, std::size_t offset) {
  const std::size_t start = offset / Lookup3::kRound * Lookup3::kRound;
  std::array<std::byte, 2 * Lookup3::kRound> patched{};
  const std::size_t size = std::min(patched.size(), bytes.size() - start);
  copy_bytes(bytes.subspan(start, size), patched.data());
  store(patched.data() + (offset - start), std::uint32_t{0});

  Lookup3 hash(bytes.size(), 0);
  hash.absorb(bytes.first(start));
  if (start + size == bytes.size()) return hash.finish(Bytes(patched).first(size));
  hash.absorb(patched);
  return hash.finish(bytes.subspan(start + size));
}

std::uint32_t compute_checksum(Checksum checksum, Bytes bytes) {
  const auto offset = static_cast<std::size_t>(checksum.offset);
  constexpr bool kHasFractalHeaps = kHas<Feature::dense_storage> || kHas<Feature::shared_messages>;
  return !kHasFractalHeaps || checksum.covers == Checksum::Covers::preceding ? lookup3(bytes.first(offset))
                                                                             : hash_around(bytes, offset);
}

}  // namespace

std::uint32_t lookup3(Bytes bytes, std::uint32_t seed) { return Lookup3(bytes.size(), seed).finish(bytes); }

Result<void> check_checksum_place(const Extent& extent) {
  const Checksum checksum = extent.checksum;
  if (checksum.covers == Checksum::Covers::nothing || fits_within(checksum.offset, Checksum::size, extent.size)) {
    return {};
  }
  return damaged(extent.kind, extent.address, {"its checksum lies outside it"});
}

Result<void> verify_checksum(const Extent& extent, Bytes bytes) {
  const Checksum checksum = extent.checksum;
  if (checksum.covers == Checksum::Covers::nothing) return {};
  SLAB5_TRY(check_checksum_place({extent.kind, extent.address, bytes.size(), checksum}));
  if (load<std::uint32_t>(bytes.data() + checksum.offset) == compute_checksum(checksum, bytes)) return {};
  return damaged(extent.kind, extent.address, {"wrong checksum"});
}

void seal(Checksum checksum, MutableBytes bytes) {
  if (checksum.covers == Checksum::Covers::nothing) return;
  store(bytes.data() + checksum.offset, compute_checksum(checksum, bytes));
}

}  // namespace slab5::internal
