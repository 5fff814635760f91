// Conversions within memory. tests/interop/test_conversions.py compares them with libhdf5's.
#include <cfenv>
#include <cmath>
#include <complex>
#include <random>
#include <slab5/slab5.hpp>

#include "format/base/short_bytes.hpp"
#include "format/value/number_bits.hpp"
#include "lib/convert/converter.hpp"
#include "lib/convert/exact_number.hpp"
#include "tests/support/expect.hpp"

namespace slab5::internal {
namespace {

template <class To, class From>
Result<To> converted(const From& value, const Datatype& source, const Datatype& target,
                     Overflow overflow = Overflow::error) {
  SLAB5_TRY_ASSIGN(const Converter converter, Converter::in_memory(source, target, overflow));
  To result{};
  SLAB5_TRY(converter.convert(reinterpret_cast<const std::byte*>(&value), reinterpret_cast<std::byte*>(&result), 1));
  return result;
}

template <class To, class From>
Result<To> converted(const From& value, Overflow overflow = Overflow::error) {
  return converted<To>(value, Datatype::of<From>(), Datatype::of<To>(), overflow);
}

std::vector<Datatype> number_types(std::mt19937_64& random) {
  std::vector<Datatype> types;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    for (const std::uint32_t size : {1U, 2U, 4U, 8U}) {
      const auto precision = static_cast<std::uint32_t>(1 + random() % (8 * size - 1));
      const auto offset = static_cast<std::uint32_t>(random() % (8 * size - precision + 1));
      for (const BitLayout& bits :
           {BitLayout{size, order}, BitLayout{size, order, precision, offset, size == 2, size == 4}}) {
        types.push_back(Datatype::signed_integer(bits).value());
        types.push_back(Datatype::unsigned_integer(bits).value());
      }
      types.push_back(size == 1 ? Datatype::bfloat16(order).value() : Datatype::ieee_float(size, order).value());
    }
  }
  types.push_back(Datatype::floating_point({16, ByteOrder::little, 8 * kX87Size}, kX87Fields).value());
  return types;
}

/// Random bits, and powers of two with their neighbours, where the bounds and the ties are.
std::vector<std::byte> random_numbers(const Datatype& type, std::size_t count, std::mt19937_64& random) {
  std::vector<std::byte> bytes(count * type.size());
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  for (std::size_t i = 0; i < count; i += 2) {
    const std::uint64_t top = std::uint64_t{1} << 63U;
    const std::uint64_t digits = i % 6 == 0 ? top : i % 6 == 2 ? ~std::uint64_t{0} : top | top >> random() % 64;
    const ExactNumber number{
        ExactNumber::Kind::finite, random() % 2 == 0, false, static_cast<int>(random() % 96) - 30, {digits, 0}};
    store_number(&bytes[i * type.size()], facts_of(type), number);
  }
  return bytes;
}

TEST(Numbers, TheKernelsAgreeWithTheExactPath) {
  std::mt19937_64 random(1);
  const std::vector<Datatype> types = number_types(random);
  constexpr std::size_t kCount = 270;
  for (const Datatype& source : types) {
    const std::vector<std::byte> input = random_numbers(source, kCount, random);
    for (const Datatype& target : types) {
      if (source == target) continue;
      SCOPED_TRACE(to_string(source) + " to " + to_string(target));
      std::vector<std::byte> output(kCount * target.size());
      std::vector<std::byte> expected(target.size());
      ASSERT_OK(Converter::in_memory(source, target, Overflow::clip)->convert(input.data(), output.data(), kCount));
      const Converter strict = Converter::in_memory(source, target, Overflow::error).value();
      for (std::size_t i = random() % 5; i < kCount; i += 5) {
        const ExactNumber number = load_number(&input[i * source.size()], facts_of(source));
        const bool fits = store_number(expected.data(), facts_of(target), number);
        ASSERT_EQ(strict.check(&input[i * source.size()], 1).has_value(), fits) << to_string(number);
        const std::byte* const got = &output[i * target.size()];
        // Hosts differ in what they keep of a NaN's payload.
        if (number.kind == ExactNumber::Kind::not_a_number && load_number(got, facts_of(target)).kind == number.kind)
          continue;
        ASSERT_TRUE(std::equal(expected.begin(), expected.end(), got)) << to_string(number);
      }
    }
  }
}

TEST(Numbers, AValueThatDoesNotFitIsNamed) {
  constexpr ErrorCode kRange = ErrorCode::out_of_range;
  EXPECT_ERROR(converted<std::int8_t>(300), kRange, "the value 300 does not fit int8");
  EXPECT_ERROR(converted<unsigned>(INT64_MIN), kRange, "-9223372036854775808");
  EXPECT_ERROR(converted<std::int64_t>(UINT64_MAX), kRange, "18446744073709551615");
  EXPECT_ERROR(converted<std::int64_t>(0x1p63), kRange, "9223372036854775808");
  EXPECT_ERROR(converted<int>(0.1F), kRange, "value 0.1 does");
  EXPECT_ERROR(converted<int>(std::nan("")), kRange, "NaN");
  EXPECT_ERROR(converted<int>(-HUGE_VAL), kRange, "-inf");
  EXPECT_ERROR(converted<float>(1e300), kRange, "1e+300");
  EXPECT_EQ(*converted<std::int64_t>(-0x1p63), INT64_MIN);
  EXPECT_EQ(*converted<unsigned>(-0.0), 0U);
  EXPECT_EQ(*converted<float>(HUGE_VAL), HUGE_VALF);
  EXPECT_EQ(*converted<float>(16777217), 16777216.0F);
}

TEST(Numbers, EveryHalfComesBackFromALongRunOfFloats) {
  const Datatype half = *Datatype::ieee_float(2);
  constexpr std::size_t kFinite = 0x7C00;
  std::vector<std::uint16_t> halves;
  for (std::size_t bits = 0; bits < 2 * kFinite; ++bits)
    halves.push_back(static_cast<std::uint16_t>(bits / 2 | bits << 15U));
  std::vector<float> floats(halves.size());
  std::vector<std::uint16_t> again(halves.size());
  const auto convert = [](const Datatype& from, const auto& source, const Datatype& to, auto& target) {
    return Converter::in_memory(from, to, Overflow::error)
        ->convert(std::as_bytes(std::span(source)).data(), std::as_writable_bytes(std::span(target)).data(),
                  source.size());
  };
  ASSERT_OK(convert(half, halves, Datatype::of<float>(), floats));
  EXPECT_EQ(floats[2], 0x1p-24F);
  EXPECT_EQ(floats.back(), -65504);
  floats.back() = -65519;
  ASSERT_OK(convert(Datatype::of<float>(), floats, half, again));
  EXPECT_EQ(again, halves);
  floats[1000] = HUGE_VALF;
  ASSERT_OK(convert(Datatype::of<float>(), floats, half, again));
  floats[20000] = 65520;
  EXPECT_ERROR(convert(Datatype::of<float>(), floats, half, again), ErrorCode::out_of_range, "65520");
}

TEST(Numbers, Clipping) {
  constexpr Overflow kClip = Overflow::clip;
  EXPECT_EQ(*converted<std::int8_t>(300, kClip), 127);
  EXPECT_EQ(*converted<unsigned>(-1, kClip), 0U);
  EXPECT_EQ(*converted<int>(-2.9, kClip), -2);
  EXPECT_EQ(*converted<int>(std::nan(""), kClip), 0);
  EXPECT_EQ(*converted<float>(-1e300, kClip), -HUGE_VALF);
  EXPECT_EQ(*converted<std::uint8_t>(std::uint16_t{0x1234}, *Datatype::bitfield({2}), *Datatype::bitfield({1}), kClip),
            0x34);
}

TEST(Numbers, WideOnesKeepEveryBit) {
  using Wide = std::array<std::uint64_t, 4>;
  for (const Datatype& wide :
       {*Datatype::signed_integer({16, ByteOrder::big}), *Datatype::signed_integer({32}), *Datatype::ieee_float(16)}) {
    for (const std::int64_t value : {INT64_MIN, INT64_MIN + 1, std::int64_t{-1}, std::int64_t{0}, INT64_MAX}) {
      const Wide widened = converted<Wide>(value, Datatype::of<std::int64_t>(), wide).value();
      EXPECT_EQ(*converted<std::int64_t>(widened, wide, Datatype::of<std::int64_t>()), value);
      EXPECT_EQ(*converted<double>(widened, wide, Datatype::of<double>()), static_cast<double>(value));
    }
  }
}

TEST(Numbers, PowerPcsLongDoubleHasTheValueOfItsFirstDouble) {
  using Words = std::array<std::uint64_t, 2>;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    const auto stored = [&](double value) {
      return order == native_order ? std::bit_cast<std::uint64_t>(value)
                                   : byte_swap(std::bit_cast<std::uint64_t>(value));
    };
    const Datatype type = double_double_type(order).value();
    EXPECT_EQ(*converted<double>(Words{stored(-0.375), stored(1e-20)}, type, Datatype::of<double>()), -0.375);
    EXPECT_EQ(*converted<Words>(3, Datatype::of<int>(), type), (Words{stored(3), 0}));
  }
}

TEST(Numbers, DoNotDependOnTheRoundingMode) {
  std::fesetround(FE_UPWARD);
  const Result<float> narrowed = converted<float>(1 + 0x1p-40);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(*narrowed, 1);
  EXPECT_EQ(mode, FE_UPWARD);
}

TEST(Enumerations, BoolHasManyForms) {
  const Datatype boolean = Datatype::of<bool>();
  const Datatype logical = *Datatype::enumeration(Datatype::of<std::uint8_t>(), {{"FALSE", 0}, {"TRUE", 1}, {"NA", 2}});
  EXPECT_TRUE(*converted<bool>(std::uint8_t{1}, logical, boolean));
  EXPECT_ERROR(converted<bool>(std::uint8_t{2}, logical, boolean), ErrorCode::not_found, "\"NA\"");
  EXPECT_ERROR(converted<bool>(std::uint8_t{3}, logical, boolean), ErrorCode::out_of_range, "3 has no name");
  EXPECT_TRUE(*converted<bool>(std::uint8_t{1}, *Datatype::bitfield({1}), boolean));
  EXPECT_ERROR(converted<bool>(2), ErrorCode::out_of_range, "the value 2");
  EXPECT_ERROR(converted<bool>(1.0), ErrorCode::wrong_type);
}

TEST(Enumerations, AValueWithoutANameNeverGetsOne) {
  const Datatype factor = *Datatype::enumeration(Datatype::of<int>(), {{"a", 1}, {"b", 50}});
  const Datatype other = *Datatype::enumeration(Datatype::of<std::int8_t>(), {{"b", 1}, {"a", 2}});
  const Datatype full = *Datatype::enumeration(Datatype::of<std::int8_t>(), {{"b", -1}, {"a", 2}});
  EXPECT_EQ(*converted<std::int8_t>(50, factor, other), 1);
  EXPECT_EQ(*converted<std::int8_t>(2, factor, other), -1);
  EXPECT_EQ(*converted<double>(2, factor, Datatype::of<double>()), 2);
  EXPECT_ERROR(converted<std::int8_t>(2, factor, full), ErrorCode::out_of_range, "2 has no name");
}

TEST(Enumerations, LongRunsGoByNameInEveryWidthAndOrder) {
  const std::array<std::int64_t, 3> before{-3, 0, 100};
  const std::array<std::int64_t, 3> after{7, -1, -100};
  const auto enumeration = [](const Datatype& base, const std::array<std::int64_t, 3>& values) {
    return Datatype::enumeration(base, {{"a", values[0]}, {"b", values[1]}, {"c", values[2]}}).value();
  };
  std::vector<Datatype> bases;
  for (const std::uint32_t size : {1U, 2U, 3U, 4U, 8U}) {
    for (const ByteOrder order : {ByteOrder::little, ByteOrder::big})
      bases.push_back(*Datatype::signed_integer({size, order}));
  }
  constexpr std::size_t kCount = 200;
  for (const Datatype& from : bases) {
    std::vector<std::byte> input(kCount * from.size());
    for (std::size_t i = 0; i < kCount; ++i) store_integer(&input[i * from.size()], from, i == 150 ? 5 : before[i % 3]);
    for (const Datatype& to : bases) {
      std::vector<std::byte> output(kCount * to.size());
      const auto converter = [&](Overflow overflow) {
        return Converter::in_memory(enumeration(from, before), enumeration(to, after), overflow).value();
      };
      EXPECT_OK(converter(Overflow::error).check(input.data(), 150));
      EXPECT_ERROR(converter(Overflow::error).check(input.data(), kCount), ErrorCode::out_of_range, "5 has no name");
      ASSERT_OK(converter(Overflow::clip).convert(input.data(), output.data(), kCount));
      for (std::size_t i = 0; i < kCount; ++i) {
        ASSERT_EQ(load_integer(&output[i * to.size()], to), i == 150 ? -1 : after[i % 3]) << i;
      }
    }
  }
}

TEST(Enumerations, TheOrderOfTheirNamesDoesNotMatter) {
  const Datatype base = Datatype::of<std::int8_t>();
  const Datatype sorted = Datatype::enumeration(base, {{"a", 1}, {"b", 0}}).value();
  const auto is_copied = [&](std::vector<Enumerator> names) {
    return Converter::in_memory(sorted, *Datatype::enumeration(base, std::move(names)), Overflow::error)->is_identity();
  };
  EXPECT_TRUE(is_copied({{"b", 0}, {"a", 1}}));
  EXPECT_FALSE(is_copied({{"b", 1}, {"a", 0}}));
}

TEST(Complex, AllFormsAreOne) {
  using Pair = std::array<double, 2>;
  const Datatype part = Datatype::of<double>();
  const Datatype single = Datatype::of<std::complex<float>>();
  const auto named = [&](const char* real, const char* imaginary) {
    return *Datatype::compound({{real, part}, {imaginary, part}});
  };
  for (const Datatype& form : {*Datatype::complex(part), *Datatype::compound({{"Real", part}, {"Imaginary", part}}),
                               *Datatype::compound({{"imag", part, 8}, {"real", part, 0}}), named("Re", "Im"),
                               named("Real", "Imag"), named("real", "imaginary"), named("i", "q"), named("I", "Q")}) {
    EXPECT_EQ(*converted<std::complex<float>>(Pair{1, 2}, form, single), std::complex<float>(1, 2));
    EXPECT_EQ(*converted<Pair>(std::complex<float>(1, 2), single, form), (Pair{1, 2}));
    EXPECT_EQ(*converted<Pair>(3, Datatype::of<int>(), form), (Pair{3, 0}));
    EXPECT_EQ(*converted<double>(Pair{1, -0.0}, form, part), 1);
    EXPECT_ERROR(converted<double>(Pair{1, 2}, form, part), ErrorCode::out_of_range, "imaginary part 2");
    EXPECT_EQ(*converted<double>(Pair{1, 2}, form, part, Overflow::clip), 1);
  }
  EXPECT_ERROR(converted<Pair>(Pair{}, *Datatype::compound({{"x", part}, {"y", part}}), *Datatype::complex(part)),
               ErrorCode::wrong_type);
}

TEST(Complex, AMemberThatDoesNotFitIsNamedThoughAllAreConvertedAlike) {
  const auto point = [](const Datatype& part) { return *Datatype::compound({{"x", part}, {"y", part}, {"z", part}}); };
  using Narrow = std::array<std::int8_t, 3>;
  const Datatype wide = point(Datatype::of<int>());
  const Datatype narrow = point(Datatype::of<std::int8_t>());
  EXPECT_EQ(*converted<Narrow>(std::array{1, -2, 3}, wide, narrow), (Narrow{1, -2, 3}));
  EXPECT_ERROR(converted<Narrow>(std::array{1, 200, 3}, wide, narrow), ErrorCode::out_of_range, "member \"y\"");
}

TEST(Strings, WhatFollowsATerminatorIsClearedAtEveryLength) {
  using Text = std::array<char, 40>;
  for (std::uint32_t size = 2; size <= sizeof(Text); ++size) {
    for (std::size_t length = 0; length <= size; ++length) {
      Text text;
      text.fill('\1');
      if (length < size) text[length] = 0;
      Text expected{};
      std::fill_n(expected.begin(), length, '\1');
      ASSERT_EQ(*converted<Text>(text, *Datatype::fixed_string(size, StringPadding::null_terminated),
                                 *Datatype::fixed_string(size)),
                expected);
    }
  }
}

TEST(Strings, ANulIsFoundAtEveryPlaceOfAShortOne) {
  for (std::size_t size = 0; size <= 40; ++size) {
    for (std::size_t place = 0; place <= size; ++place) {
      std::string text(size, '\x80');
      if (place < size) text[place] = 0;
      ASSERT_EQ(short_before_nul(text).size(), place);
      std::string copy(size + 1, '-');
      copy_short_bytes(as_bytes(text), reinterpret_cast<std::byte*>(copy.data()));
      ASSERT_EQ(copy, text + '-');
    }
  }
}

TEST(Strings, PaddingIsNotText) {
  using Four = std::array<char, 4>;
  const Datatype terminated = *Datatype::fixed_string(4, StringPadding::null_terminated);
  const Datatype padded = *Datatype::fixed_string(4, StringPadding::null_padded);
  const Datatype spaced = *Datatype::fixed_string(4, StringPadding::space_padded);
  EXPECT_EQ(*converted<Four>(Four{' ', 'a', ' ', ' '}, spaced, padded), (Four{' ', 'a'}));
  EXPECT_EQ(*converted<Four>(Four{'a', 0, 'b', 0}, padded, spaced), (Four{'a', ' ', ' ', ' '}));
  EXPECT_ERROR(converted<Four>(Four{'a', 'b', 'c', 'd'}, padded, terminated), ErrorCode::out_of_range, "room for 3");
  EXPECT_EQ(*converted<Four>(Four{'a', 'b', 'c', 'd'}, padded, terminated, Overflow::clip), (Four{'a', 'b', 'c'}));
  EXPECT_ERROR(converted<int>(Four{'1'}, padded, Datatype::of<int>()), ErrorCode::wrong_type,
               "cannot convert string(4) to int32");
}

#if SLAB5_WRITE

TEST(Enumerations, AnyByteButZeroReadsAsTrue) {
  const File file = File::create(std::make_shared<MemoryDriver>()).value();
  const std::array<std::uint8_t, 4> stored{0, 1, 2, 255};
  const Dataset flags = file.write("flags", std::array{true, false, false, true}).value();
  EXPECT_EQ(flags.read<std::vector<int>>().value(), (std::vector{1, 0, 0, 1}));
  ASSERT_OK(flags.write_elements({Datatype::of<bool>(), std::as_bytes(std::span(stored))}));
  const auto found = flags.read<std::array<bool, 4>>().value();
  EXPECT_EQ((std::bit_cast<std::array<std::uint8_t, 4>>(found)), (std::array<std::uint8_t, 4>{0, 1, 1, 1}));
}

TEST(Strings, ARowOfCharactersIsOneText) {
  using Texts = std::vector<std::string>;
  const File file = File::create(std::make_shared<MemoryDriver>()).value();
  const Datatype character = *Datatype::fixed_string(1, StringPadding::null_terminated);
  const Texts row{"5", " ", "2", "", ""};
  ASSERT_OK(file.set_attribute("size", row, {.datatype = character}));
  EXPECT_EQ(file.attribute<std::string>("size").value(), "5 2");
  EXPECT_EQ(file.attribute<Texts>("size").value(), row);
  const Dataset rows = file.write("rows", std::vector<Texts>{row, row}, {.datatype = character}).value();
  EXPECT_EQ(rows.read<std::string>(Hyperslab{.start = {1, 1}, .count = {1, 4}}).value(), " 2");
  EXPECT_ERROR(rows.read<std::string>(), ErrorCode::invalid_argument);
  ASSERT_OK(file.write("empty", Texts(), {.datatype = character}));
  EXPECT_EQ(file.read<std::string>("empty").value(), "");
}

#endif

TEST(Arrays, NeedEqualShapes) {
  using Six = std::array<short, 6>;
  EXPECT_EQ(*converted<Six>(std::array{1, 2, 3, 4, 5, 6}), (Six{1, 2, 3, 4, 5, 6}));
  EXPECT_ERROR(converted<Six>(std::array<std::array<short, 3>, 2>{}), ErrorCode::wrong_type, "[2][3]");
}

}  // namespace
}  // namespace slab5::internal
