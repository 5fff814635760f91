// The scaleoffset filter: a header with a width and the chunk's minimum, then each number's distance from that.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "format/base/ieee_arithmetic.hpp"
#include "format/base/vectorize.hpp"
#include "lib/filter/bit_packing.hpp"
#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5::internal {
namespace {

struct ScaleHeader {
  static constexpr std::size_t kMinimumSizeOffset = 4;
  static constexpr std::size_t kMinimumOffset = 5;
  static constexpr std::size_t kSize = 21;

  /// Bits of a code. At the numbers' own width they follow as they are, little-endian.
  unsigned width;
  /// Its bits, also for a float.
  std::uint64_t minimum;
};

/// Loops choose by masks, since a compiler does not vectorise one that has floats under a condition.
template <class Bits>
Bits ones_if(bool condition) {
  return static_cast<Bits>(Bits{0} - Bits{condition});
}
template <class Bits>
Bits chosen(Bits mask, Bits if_ones, Bits if_zeros) {
  return static_cast<Bits>((if_ones & mask) | (if_zeros & ~mask));
}

/// What the parameters say of a chunk's numbers.
struct ScaledNumbers {
  static Result<ScaledNumbers> of(const CodecCall& call) {
    using P = ScaleParameter;
    const ScaledNumbers numbers{
        .count = call.parameter(P::elements),
        .size = call.parameter(P::size),
        .factor = static_cast<std::int32_t>(call.parameter(P::factor)),
        .fill = std::uint64_t{call.parameter(P::fill + 1)} << 32U | call.parameter(P::fill),
        .is_float = call.parameter(P::is_float) != 0,
        .is_signed = call.parameter(P::is_signed) != 0,
        .is_big_endian = call.parameter(P::is_big_endian) != 0,
        .has_fill = call.parameter(P::has_fill) != 0,
    };
    if (!std::has_single_bit(numbers.size) || numbers.size > 8 || (numbers.is_float && numbers.size < 4) ||
        call.parameter(P::kind) != (numbers.is_float ? P::kDecimalKind : P::kIntegerKind)) {
      return invalid_filter_parameters();
    }
    return numbers;
  }

  [[nodiscard]] std::uint64_t bytes() const { return std::uint64_t{count} * size; }
  /// Such chunks have no header.
  [[nodiscard]] bool pass_through() const { return !is_float && static_cast<std::uint32_t>(factor) == 8 * size; }
  /// Between the stored byte order and the host's.
  template <class Bits>
  [[nodiscard]] Bits ordered(Bits bits) const {
    return is_big_endian == (std::endian::native == std::endian::big) ? bits : byte_swap(bits);
  }
  template <class Bits>
  [[nodiscard]] Bits ones_if_fill(Bits bits) const {
    return static_cast<Bits>(ones_if<Bits>(has_fill) & ones_if<Bits>(bits == static_cast<Bits>(fill)));
  }

  std::uint32_t count;
  std::uint32_t size;
  std::int32_t factor;
  std::uint64_t fill;
  bool is_float;
  bool is_signed;
  bool is_big_endian;
  bool has_fill;
};

/// A scale maps the bits of a number to its code and back, and orders numbers by a key.
template <class Unsigned>
struct IntegerScale {
  using Bits = Unsigned;
  using Key = Unsigned;

  explicit IntegerScale(const ScaledNumbers& numbers)
      : sign(numbers.is_signed ? static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1)) : Bits{0}) {}

  [[nodiscard]] Bits restore(Bits code, Bits minimum) const { return static_cast<Bits>(code + minimum); }
  [[nodiscard]] Bits code(Bits bits, Bits minimum) const { return static_cast<Bits>(bits - minimum); }
  [[nodiscard]] Key key(Bits bits) const { return static_cast<Key>(bits ^ sign); }
  [[nodiscard]] Bits bits(Key key) const { return static_cast<Bits>(key ^ sign); }
  [[nodiscard]] Key origin(Key low) const { return low; }
  [[nodiscard]] bool can_code(Key /*low*/, Key /*high*/) const { return true; }
  /// The header's minimum is sign-extended.
  [[nodiscard]] std::uint64_t widened(Bits bits) const { return std::uint64_t{key(bits)} - sign; }

  Bits sign;
};

/// It computes in the numbers' own precision and rounds after each operation, as libhdf5 does on x86-64, so that both
/// read the same values. It compares only bits, since a compiler may be told to assume that no float is NaN or
/// infinite.
template <class Float, class Unsigned>
struct DecimalScale {
  using Bits = Unsigned;
  using Key = Unsigned;
  using Signed = std::make_signed_t<Bits>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits kInfinity = kSign - (Bits{1} << (std::numeric_limits<Float>::digits - 1));

  explicit DecimalScale(const ScaledNumbers& numbers)
      : unit(rounded(std::pow(rounded(Float{10}), rounded(static_cast<Float>(numbers.factor))))),
        zero(rounded(Bits{0})) {}

  [[nodiscard]] Bits restore(Bits code, Bits minimum) const {
    return bits_of(unscaled(static_cast<Float>(static_cast<Signed>(code))) + number(minimum));
  }
  /// The distance is not negative, so truncating twice its value rounds halves up, as libhdf5 does.
  [[nodiscard]] Bits code(Bits value, Bits minimum) const {
    return (static_cast<Bits>(static_cast<Signed>(2 * distance(minimum, value))) + 1) / 2;
  }
  /// Keys have the order of the numbers, with NaN beyond the infinities.
  [[nodiscard]] Key key(Bits value) const { return (value & kSign) != 0 ? ~value : value | kSign; }
  [[nodiscard]] Bits bits(Key key) const { return (key & kSign) != 0 ? key & ~kSign : ~key; }
  /// Codes count from a multiple of the last decimal place. If they counted from the lowest number, each new minimum
  /// would round all the other numbers again.
  [[nodiscard]] Key origin(Key low) const {
    if (!is_finite(bits_of(scaled(bits(low))))) return low;
    const Bits multiple = bits_of(unscaled(std::floor(scaled(bits(low)))));
    return std::min(low, key(multiple == kSign ? 0 : multiple));
  }
  /// Over a wider range, the rounding of the arithmetic would reach the decimal places that are to be kept.
  [[nodiscard]] bool can_code(Key low, Key high) const {
    constexpr int kGuardBits = 3;
    constexpr auto kWidestRange = static_cast<Float>(Bits{1} << (std::numeric_limits<Float>::digits - kGuardBits));
    return bits_of(unit) != 0 && (bits_of(distance(bits(low), bits(high))) & ~kSign) < bits_of(kWidestRange);
  }
  [[nodiscard]] std::uint64_t widened(Bits value) const { return value; }

  static bool is_finite(Bits value) { return (value & ~kSign) < kInfinity; }
  static Float number(Bits value) { return std::bit_cast<Float>(value); }
  /// As rounded(), but where the compiler keeps to IEEE 754 it is done in a way that can be vectorised.
  [[nodiscard]] Float settled(Float value) const {
    return kCompilesIeeeFloats ? number(std::bit_cast<Bits>(value) ^ zero) : rounded(value);
  }
  [[nodiscard]] Bits bits_of(Float value) const { return std::bit_cast<Bits>(settled(value)); }
  [[nodiscard]] Float scaled(Bits value) const { return settled(number(value) * unit); }
  /// The divisor seems to depend on the value, so that no multiplication can take the division's place.
  [[nodiscard]] Float unscaled(Float value) const {
    return settled(settled(value) / number(bits_of(unit) | (bits_of(value) & zero)));
  }
  [[nodiscard]] Float distance(Bits from, Bits to) const { return settled(scaled(to) - scaled(from)); }

  Float unit;
  /// The optimiser does not know its value.
  Bits zero;
};

template <class Function>
auto with_scale(const ScaledNumbers& numbers, Function function) {
  const DefaultFloatModes modes;
  if (numbers.is_float && numbers.size == 4) return function(DecimalScale<float, std::uint32_t>(numbers));
  if (numbers.is_float) return function(DecimalScale<double, std::uint64_t>(numbers));
  if (numbers.size == 1) return function(IntegerScale<std::uint8_t>(numbers));
  if (numbers.size == 2) return function(IntegerScale<std::uint16_t>(numbers));
  if (numbers.size == 4) return function(IntegerScale<std::uint32_t>(numbers));
  return function(IntegerScale<std::uint64_t>(numbers));
}

/// Stores `change` of each native-order word of `from` at the same place in `to`.
template <class Bits, class Change>
void map_words(Bytes from, std::byte* to, Change change) {
  vectorized([=] {
    for (std::size_t at = 0; at < from.size(); at += sizeof(Bits)) {
      store<Bits, std::endian::native>(to + at, change(load<Bits, std::endian::native>(from.data() + at)));
    }
  });
}

void copy_as_little_endian(const ScaledNumbers& numbers, Bytes from, std::byte* to) {
  if (!numbers.is_big_endian) return copy_bytes(from, to);
  for (std::size_t at = 0; at < from.size(); at += numbers.size) {
    std::reverse_copy(from.data() + at, from.data() + at + numbers.size, to + at);
  }
}

/// Turns codes into numbers, in place. The highest code stands for the fill value, if there is one.
template <class Scale>
void restore_numbers(Scale scale, ScaledNumbers numbers, ScaleHeader header, MutableBytes codes) {
  using Bits = typename Scale::Bits;
  const auto minimum = static_cast<Bits>(header.minimum);
  const auto fill = static_cast<Bits>(numbers.fill);
  const auto fill_code = static_cast<Bits>(low_bits(numbers.has_fill ? header.width : 64));
  map_words<Bits>(codes, codes.data(), [=](Bits code) {
    return numbers.ordered(chosen(ones_if<Bits>(code == fill_code), fill, scale.restore(code, minimum)));
  });
}

Codec::Output decode_scaleoffset(CodecCall& call) {
  SLAB5_TRY_ASSIGN(const auto numbers, ScaledNumbers::of(call));
  if (numbers.pass_through()) return call.input;
  if (call.input.size() < ScaleHeader::kSize || numbers.bytes() > call.output.size()) return damaged_stream();
  const auto minimum_size = std::to_integer<std::size_t>(call.input[ScaleHeader::kMinimumSizeOffset]);
  const ScaleHeader header{load<std::uint32_t>(call.input.data()),
                           load_uint(&call.input[ScaleHeader::kMinimumOffset], std::min<std::size_t>(minimum_size, 8))};
  const Bytes packed = call.input.subspan(ScaleHeader::kSize);
  const MutableBytes plain = call.output.first(static_cast<std::size_t>(numbers.bytes()));
  if (header.width > 8 * numbers.size || divide_up(std::uint64_t{numbers.count} * header.width, 8) > packed.size()) {
    return damaged_stream();
  }
  if (header.width == 8 * numbers.size) {
    copy_as_little_endian(numbers, packed.first(plain.size()), plain.data());
    return plain;
  }
  if (header.width == 0) std::fill(plain.begin(), plain.end(), std::byte{});
  if (header.width != 0) unpack_lanes(packed, {numbers.size, header.width}, plain);
  with_scale(numbers, [&](auto scale) { restore_numbers(scale, numbers, header, plain); });
  return plain;
}

#if SLAB5_WRITE

/// The lowest and the highest key, leaving out the fill value. Both are the key of zero if there is nothing else.
template <class Scale, class Key = typename Scale::Key>
std::pair<Key, Key> range_of_keys(Scale scale, ScaledNumbers numbers, Bytes plain) {
  using Bits = typename Scale::Bits;
  const auto range = vectorized([=] {
    Key low = std::numeric_limits<Key>::max();
    Key high = std::numeric_limits<Key>::lowest();
    for (std::size_t at = 0; at < plain.size(); at += sizeof(Bits)) {
      const Bits bits = numbers.ordered(load<Bits, std::endian::native>(plain.data() + at));
      const Key ignored = numbers.ones_if_fill(bits);
      low = std::min(low, static_cast<Key>(scale.key(bits) | ignored));
      high = std::max(high, static_cast<Key>(scale.key(bits) & ~ignored));
    }
    return std::pair(low, high);
  });
  return range.first <= range.second ? range : std::pair(scale.key(0), scale.key(0));
}

/// Chooses the header and, unless the numbers must keep all their bits, writes their codes.
template <class Scale>
ScaleHeader code_numbers(Scale scale, ScaledNumbers numbers, Bytes plain, std::byte* codes) {
  using Bits = typename Scale::Bits;
  constexpr ScaleHeader kWhole{8 * sizeof(Bits), 0};
  const auto [lowest, high] = range_of_keys(scale, numbers, plain);
  const auto low = scale.origin(lowest);
  if (!scale.can_code(low, high)) return kWhole;
  const Bits minimum = scale.bits(low);
  const std::uint64_t highest_code = checked_add(scale.code(scale.bits(high), minimum), numbers.has_fill ? 1 : 0);
  const auto wanted = static_cast<unsigned>(numbers.is_float ? 0 : std::max<std::int32_t>(numbers.factor, 0));
  const unsigned width = std::max(wanted, static_cast<unsigned>(std::bit_width(highest_code)));
  if (width >= kWhole.width) return kWhole;
  const auto fill_code = static_cast<Bits>(low_bits(width));
  map_words<Bits>(plain, codes, [=](Bits stored) {
    const Bits bits = numbers.ordered(stored);
    const Bits is_fill = numbers.ones_if_fill(bits);
    return static_cast<Bits>(scale.code(chosen(is_fill, minimum, bits), minimum) | (is_fill & fill_code));
  });
  return {width, scale.widened(minimum)};
}

Codec::Output encode_scaleoffset(CodecCall& call) {
  SLAB5_TRY_ASSIGN(const auto numbers, ScaledNumbers::of(call));
  if (numbers.pass_through()) return call.input;
  if (numbers.bytes() != call.input.size() || (numbers.is_float && !call.holds_elements)) {
    return cannot_encode("it would lose data after another filter");
  }
  SLAB5_TRY_ASSIGN(const MutableBytes codes, call.scratch(call.input.size()));
  const ScaleHeader header =
      with_scale(numbers, [&](auto scale) { return code_numbers(scale, numbers, call.input, codes.data()); });
  std::byte* const to = call.output.data();
  std::fill_n(to, ScaleHeader::kSize + 1, std::byte{});
  store<std::uint32_t>(to, header.width);
  to[ScaleHeader::kMinimumSizeOffset] = std::byte{sizeof header.minimum};
  store(to + ScaleHeader::kMinimumOffset, header.minimum);
  std::size_t size = packed_size(0);
  if (header.width == 8 * numbers.size) {
    copy_as_little_endian(numbers, call.input, to + ScaleHeader::kSize);
    size = call.input.size();
  } else if (header.width != 0) {
    size = pack_lanes(codes, {numbers.size, header.width}, to + ScaleHeader::kSize);
  }
  return call.output.first(ScaleHeader::kSize + size);
}

Result<void> check_scalable(const Datatype& type, std::uint32_t kind) {
  if (type.type_class() == TypeClass::integer && std::has_single_bit(type.size()) && type.size() <= 8) return {};
  if (type.type_class() != TypeClass::floating_point || (type.size() != 4 && type.size() != 8) ||
      type.bits().order == ByteOrder::vax || type.float_fields().mantissa_size != (type.size() == 4 ? 23U : 52U)) {
    return fail(ErrorCode::wrong_type, {"it takes integers of 1, 2, 4 or 8 bytes, float32 and float64"});
  }
  if (kind != ScaleParameter::kDecimalKind) return fail(ErrorCode::wrong_type, {"floats need decimal places"});
  return {};
}

Result<void> configure_scaleoffset(Filter& filter, const ChunkDescription& chunk) {
  using P = ScaleParameter;
  auto& parameters = filter.parameters;
  parameters.resize(P::elements);
  parameters.resize(P::kCount);
  SLAB5_TRY(check_scalable(chunk.datatype, parameters[P::kind]));
  const bool is_float = chunk.datatype.type_class() == TypeClass::floating_point;
  if (is_float && chunk.has_stored_filters) return lossy_for_a_copy();
  const bool is_big_endian = chunk.datatype.bits().order == ByteOrder::big;
  if (!is_float) {
    if (std::exchange(parameters[P::kind], P::kIntegerKind) != P::kIntegerKind) parameters[P::factor] = 0;
    SLAB5_TRY(check_parameter(filter, P::factor, "bits", 0, static_cast<std::int32_t>(8 * chunk.element_size)));
  }
  SLAB5_TRY_ASSIGN(parameters[P::elements], as_parameter(chunk.shape.element_count()));
  parameters[P::is_float] = is_float ? 1 : 0;
  parameters[P::size] = chunk.element_size;
  parameters[P::is_signed] = !is_float && chunk.datatype.is_signed() ? 1 : 0;
  parameters[P::is_big_endian] = is_big_endian ? 1 : 0;
  parameters[P::has_fill] = chunk.undefined_fill ? 0 : 1;
  if (chunk.undefined_fill || chunk.fill.size() != chunk.element_size) return {};
  std::array<std::byte, 8> fill{};
  copy_bytes(chunk.fill, fill.data());
  if (is_big_endian) std::reverse(fill.data(), fill.data() + chunk.fill.size());
  parameters[P::fill] = load<std::uint32_t>(fill.data());
  parameters[P::fill + 1] = load<std::uint32_t>(fill.data() + 4);
  return {};
}

#endif

class ScaleoffsetCodec final : public Codec {
  FilterId id() const override { return FilterId::scaleoffset; }
  Output decode(CodecCall& call) const override { return decode_scaleoffset(call); }
#if SLAB5_WRITE
  Output encode(CodecCall& call) const override { return encode_scaleoffset(call); }
  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    return configure_scaleoffset(filter, chunk);
  }
#endif
};

}  // namespace

const Codec& scaleoffset_codec() {
  static constexpr ScaleoffsetCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
