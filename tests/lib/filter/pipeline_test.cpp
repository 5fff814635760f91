// The hexadecimal streams are what libhdf5 2.2.0 and hdf5plugin 6 store for the same elements.
#include "lib/filter/pipeline.hpp"

#include <array>
#include <random>

#include "format/value/filter_pipeline.hpp"
#include "lib/filter/bit_packing.hpp"
#include "lib/filter/transpose.hpp"
#include "tests/lib/filter/filtering.hpp"

namespace slab5::internal::filtering {
namespace {

struct KnownChunk {
  Filter filter;
  std::vector<std::uint32_t> parameters;
  Datatype type;
  std::string_view plain;
  std::string_view stored;
  std::string_view fill{};
  /// Another version of a compressor may choose other bytes.
  bool is_exact = true;
};

std::vector<KnownChunk> known_chunks() {
  const std::string_view ramp = "6400650066006700680069006a006b006c006d006e006f0070007100720073007400750076007700";
  const auto scale = [](std::vector<std::uint32_t> parameters) { return parameters.resize(20), parameters; };
  const Datatype int16 = stored_integer(2);
  // clang-format off
  return {
      {shuffle(), {2}, int16, "010203040506", "010305020406"},
      {fletcher32(), {}, int16, ramp,
       "6400650066006700680069006a006b006c006d006e006f0070007100720073007400750076007700088e573a"},
      {nbit(), {8, 0, 2, 1, 2, 0, 12, 0}, stored_integer(2, ByteOrder::little, 12), "bc0a2301", "abc12300"},
      {scaleoffset_integer(), scale({2, 0, 20, 0, 2, 1, 0, 1}), int16, ramp,
       "05000000086400000000000000000000000000000000443214c74254b635cf846530"},
      {scaleoffset_integer(), scale({2, 0, 3, 0, 8, 1, 1, 1, 84281096, 16909060}), stored_integer(8, ByteOrder::big),
       "fffffffffffffffd00000000000000040000000000000005", "0400000008fdffffffffffffff00000000000000000780",
       "0102030405060708"},
      {scaleoffset_decimal(2), scale({0, 2, 3, 1, 8, 0, 1, 1, 0, 1075970048}),
       Datatype::ieee_float(8, ByteOrder::big).value(), "3ff4000000000000c0040000000000004022000000000000",
       "090000000800000000000004c00000000000000000bb803fe0", "4022000000000000"},
      {bitshuffle(BitshuffleCompressor::none), {0, 4, 2, 0, 0}, int16, ramp,
       "aaaacccc0f0ff00f00f0ffffffff0000000000000000000000000000000000007400750076007700"},
#if SLAB5_LZ4
      {bitshuffle(), {0, 4, 2, 0, 2}, int16, ramp,
       "00000000000000280000200000000019f800aaaacccc0f0ff00f00f0ffffffff0001005000000000007400750076007700", {}, false},
#endif
#if SLAB5_ZSTD
      {bitshuffle(BitshuffleCompressor::zstd, 5), {0, 4, 2, 0, 3, 5}, int16, ramp,
       "0000000000000028000020000000001e28b52ffd2020ad000078aaaacccc0f0ff00f00f0ffffffff00010033a8037400750076007700",
       {}, false},
#endif
      {lz4(), {0}, int16, ramp, "00000000000000280000002800000028"
       "6400650066006700680069006a006b006c006d006e006f0070007100720073007400750076007700"},
      {zstd(), {3}, int16, ramp,
       "28b52ffd20284101006400650066006700680069006a006b006c006d006e006f0070007100720073007400750076007700", {}, false},
      {bzip2(), {9}, int16, ramp, "425a6839314159265359a9ff3edf00000a4180400007ffff80200021a800c403d4281a686464c430"
       "8ca74adae8ad8ceb7cef8901c3e2ee48a70a12153fe7dbe0"},
      {lzf(), {4, 261, 40}, int16, "00000000000000000000000000000000000000000000000000000000000000000000000000000000",
       "010000e01b00010000", {}, false},
      {szip(), {169, 8, 8, 64}, stored_integer(1),
       "0000000000000000010101010101010102020202020202020303030303030303"
       "0404040404040404050505050505050506060606060606060707070707070707", "400000000008bc4788f11e23c4788f"},
      {vbz(0), {0, 2, 1, 0}, int16, "010002000100ff7f", "0800000040020201fcff"},
      {vbz(0, 1), {1, 1, 1, 0}, stored_integer(1), "0001117f", "04000000a402c20d"},
      {vbz(), {0, 2, 1, 1}, int16, "010002000300", "0600000028b52ffd200421000000020202", {}, false},
      {deflate(), {4}, int16, "00000000000000000000000000000000", "785e636040050000100001", {}, false},
  };
  // clang-format on
}

TEST_F(Filtering, DecodesWhatLibhdf5Stores) {
  for (const KnownChunk& known : known_chunks()) {
    if (!has(known.filter)) continue;
    SCOPED_TRACE(known.stored);
    filters_ = {{known.filter.id, known.parameters}};
    const Stream plain = from_hex(known.plain);
    EXPECT_EQ(decode(from_hex(known.stored), plain.size()).value(), plain);
    EXPECT_ERROR(decode(from_hex(known.stored), plain.size() - 1), ErrorCode::damaged);
    EXPECT_ERROR(decode(from_hex(known.stored), plain.size() + 8), ErrorCode::damaged);
  }
}

TEST_F(Filtering, NamesAMissingFilterUnlessTheMaskSkipsIt) {
  filters_ = {{.id = FilterId{32017}, .name = "sz"}};
  EXPECT_ERROR(decode(noise(8), 8), ErrorCode::unsupported, "needs filter 32017 (sz), which this build lacks");
  EXPECT_EQ(decode(noise(8), 8, 1).value(), noise(8));
  filters_ = {zstd()};
  if (has(zstd())) return;
  EXPECT_ERROR(decode(noise(8), 8), ErrorCode::unsupported, "-Dzstd=enabled");
}

TEST_F(Filtering, VerifiesChecksumsUnlessToldNotTo) {
  filters_ = {fletcher32()};
  EXPECT_OK(decode(from_hex("010202010201"), 2));
  EXPECT_OK(decode(from_hex("010201020102"), 2));
  EXPECT_ERROR(decode(from_hex("010302010201"), 2), ErrorCode::damaged, "filter 3 (fletcher32): wrong checksum");
  options_.verify_checksums = false;
  EXPECT_OK(decode(from_hex("010302010201"), 2));
}

TEST(FilterNames, MakeFilters) {
  EXPECT_EQ(make_filter("shuffle").value(), shuffle());
  EXPECT_ERROR(make_filter("shuffle", 3), ErrorCode::invalid_argument, "no level");
  EXPECT_ERROR(make_filter("zip"), ErrorCode::not_found, "deflate, gzip");
#if SLAB5_DEFLATE
  EXPECT_EQ(make_filter("gzip", 7).value(), deflate(7));
#endif
}

#if SLAB5_WRITE

TEST_F(Filtering, EncodesAsLibhdf5Does) {
  for (KnownChunk& known : known_chunks()) {
    if (!has(known.filter)) continue;
    SCOPED_TRACE(known.stored);
    known.filter.optional = false;
    const Stream plain = from_hex(known.plain);
    ASSERT_OK(configure({known.filter}, known.type, plain.size(), from_hex(known.fill)));
    ASSERT_OK(configure(filters_, known.type, plain.size(), from_hex(known.fill)));
    EXPECT_EQ(filters_[0].parameters, known.parameters);
    round_trip(plain);
    if (!known.is_exact) continue;
    EXPECT_EQ(Stream(stored_.begin(), stored_.end()), from_hex(known.stored));
  }
}

TEST_F(Filtering, LosesNothingInAnyOrder) {
  for (const Filter& first : every_filter()) {
    for (const Filter& second : every_filter()) {
      SCOPED_TRACE(std::string(filter_name(first.id)) + " then " + std::string(filter_name(second.id)));
      ASSERT_OK(configure({first, second}, type_for(first, second), 4501 * type_for(first, second).size()));
      round_trip(noise(4501 * type_for(first, second).size(), 4));
    }
  }
}

TEST_F(Filtering, LzfBytesDependOnlyOnTheChunk) {
  if (!has(lzf())) GTEST_SKIP();
  filters_ = {{.id = FilterId::lzf, .optional = false}};
  for (const std::size_t size : {1U, 3U, 4U, 33U, 300U, 9000U, 70000U}) {
    for (const unsigned limit : {1U, 2U, 16U, 256U}) {
      Stream plain = noise(size, limit);
      const auto encode = [&] { ASSERT_OK(Pipeline(codecs_, filters_).encode(plain, stored_)); };
      const auto toggle_some = [&] {
        for (std::size_t at = 0; at < size; at += 5) plain[at] ^= std::byte{0x80};
      };
      round_trip(plain);
      const Stream first(stored_.begin(), stored_.end());
      // A similar chunk in the same memory would leave entries in a table that still match.
      toggle_some();
      encode();
      toggle_some();
      encode();
      EXPECT_TRUE(Stream(stored_.begin(), stored_.end()) == first) << size << " bytes below " << limit;
    }
  }
}

TEST_F(Filtering, SkipsOnlyTheFiltersThatLibhdf5Skips) {
  for (Filter filter : every_filter()) {
    SCOPED_TRACE(filter_name(filter.id));
    ASSERT_OK(configure({filter}, stored_integer(4), 4000));
    const bool is_skipped = filter.id == FilterId::szip || filter.id == FilterId::lzf || filter.id == FilterId::blosc;
    EXPECT_EQ(round_trip(noise(4000)), is_skipped ? 1U : 0U);
    EXPECT_TRUE(!is_skipped || stored_.size() == 4000);
    filter.optional = false;
    ASSERT_OK(configure({filter}, stored_integer(4), 4000));
    EXPECT_EQ(round_trip(noise(4000)), 0U);
  }
}

TEST_F(Filtering, SurvivesDamagedStreamsAndParameters) {
  std::mt19937 random(1);
  for (const Filter& filter : every_filter()) {
    ASSERT_OK(configure({filter}, type_for(filter), 600));
    round_trip(noise(600, 4));
    const Filter sound = filters_[0];
    for (int round = 0; round < 300; ++round) {
      Stream stored(stored_.begin(), stored_.end() - (round % 5 == 0 ? random() % stored_.size() : 0));
      filters_ = {sound};
      auto& parameters = filters_[0].parameters;
      stored[random() % std::min<std::size_t>(stored.size(), round % 2 == 0 ? 24 : 600)] = std::byte(random());
      if (round % 3 == 0 && !parameters.empty()) {
        parameters[random() % parameters.size()] = static_cast<std::uint32_t>(random()) >> random() % 32;
      }
      const auto decoded = decode(stored, 600);
      EXPECT_TRUE(decoded || decoded.error().code() != ErrorCode::limit) << decoded.error().message();
    }
  }
}

TEST_F(Filtering, NbitKeepsTheSignificantBitsOfEachMember) {
  if (!has(nbit())) GTEST_SKIP();
  const Datatype pair = Datatype::array(stored_integer(3, ByteOrder::big, 9, 4), {2}).value();
  const Datatype wide = stored_integer(16, ByteOrder::little, 68, 4);
  const Datatype record = Datatype::compound({{"a", pair}, {"b", Datatype::opaque(1).value(), 7}, {"c", wide}}).value();
  const Stream plain = from_hex(
      "001ff0001010"
      "00"
      "a5"
      "100000000000000080"
      "00000000000000");
  ASSERT_OK(configure({nbit()}, record, plain.size()));
  round_trip(plain);
  EXPECT_EQ(Stream(stored_.begin(), stored_.end()), from_hex("ffc06960000000000000000"
                                                             "4"));
}

TEST_F(Filtering, ScaleoffsetKeepsWhatItsCodesCannotHold) {
  if (!has(scaleoffset_integer())) GTEST_SKIP();
  ASSERT_OK(configure({scaleoffset_integer(2)}, stored_integer(1), 1000));
  EXPECT_EQ(round_trip(noise(1000, 30)), 0U);
  Filter decimal = scaleoffset_decimal(2);
  decimal.optional = false;
  for (const std::string_view plain : {"7fc000003f800000", "7f8000003f800000", "ff8000003f800000", "7e0000003f800000",
                                       "7f8000007f800000", "ff800000ff800000"}) {
    ASSERT_OK(configure({decimal}, Datatype::ieee_float(4, ByteOrder::big).value(), 8));
    round_trip(from_hex(plain));
  }
  // 3.3 beside -1e6 and -1e16: its distance from them has more digits than the float holds.
  ASSERT_OK(configure({decimal}, Datatype::ieee_float(4, ByteOrder::big).value(), 8));
  round_trip(from_hex("c974240040533333"));
  ASSERT_OK(configure({decimal}, Datatype::ieee_float(8, ByteOrder::big).value(), 16));
  round_trip(from_hex("c341c37937e08000400a666666666666"));
  EXPECT_ERROR(configure({decimal}, Datatype::opaque(4).value(), 8), ErrorCode::wrong_type, "scaleoffset");
}

TEST_F(Filtering, Fletcher32MatchesItsDefinition) {
  filters_ = {fletcher32()};
  for (const Stream& plain : {noise(1), noise(127), noise(100001), Stream(70000, std::byte{255}), Stream(300)}) {
    std::uint32_t words = 0;
    std::uint32_t prefixes = 0;
    const auto add = [](std::uint32_t sum, std::uint32_t word) { return (sum + word) % 65536 + (sum + word) / 65536; };
    for (std::size_t at = 0; at < plain.size(); at += 2) {
      const auto low = at + 1 < plain.size() ? std::to_integer<std::uint32_t>(plain[at + 1]) : 0;
      words = add(words, std::to_integer<std::uint32_t>(plain[at]) * 256 + low);
      prefixes = add(prefixes, words);
    }
    round_trip(plain);
    EXPECT_EQ(load<std::uint32_t>(stored_.end() - 4), prefixes << 16U | words);
  }
}

TEST_F(Filtering, PrefersTheCallersCodec) {
  struct Reverse final : Codec {
    [[nodiscard]] FilterId id() const override { return FilterId::shuffle; }
    Output encode(CodecCall& call) const override { return decode(call); }
    Output decode(CodecCall& call) const override {
      std::reverse_copy(call.input.begin(), call.input.end(), call.output.begin());
      return call.output.first(call.input.size());
    }
  };
  options_.codecs.push_back(std::make_shared<Reverse>());
  ASSERT_OK(configure({shuffle()}, stored_integer(1), 3));
  round_trip(from_hex("010203"));
  EXPECT_EQ(Stream(stored_.begin(), stored_.end()), from_hex("030201"));
}

TEST_F(Filtering, GivesIdleBuffersBackToTheBudget) {
  ASSERT_OK(configure({shuffle(), fletcher32()}, stored_integer(4), 4000));
  round_trip(noise(4000));
  EXPECT_GT(budget_.used(), stored_.capacity());
  EXPECT_OK(Buffer<>::make(budget_, budget_.limit() - stored_.capacity()));
}

TEST(BitPacking, MatchesABitByBitLoop) {
  const Stream numbers = noise(3096 + 8);
  for (const unsigned size : {1U, 2U, 4U, 8U}) {
    for (unsigned precision = 1; precision <= 8 * size; ++precision) {
      const bool is_big = precision % 3 == 0;
      const LaneLayout layout{size, precision, (8 * size - precision) / 2,
                              is_big ? std::endian::big : std::endian::little};
      const Bytes source = Bytes(numbers).first(3096 + size);
      Stream expected(source.size() / size * precision / 8 + 1);
      Stream kept(source.size());
      for (std::size_t bit = 0; bit < source.size() / size * precision; ++bit) {
        const std::size_t place = layout.offset + precision - 1 - bit % precision;
        const std::size_t at = bit / precision * size + (is_big ? size - 1 - place / 8 : place / 8);
        const std::byte value = source[at] >> place % 8 & std::byte{1};
        expected[bit / 8] |= value << (7 - bit % 8);
        kept[at] |= value << place % 8;
      }
      Stream packed(expected.size() + 16);
      packed.resize(pack_lanes(source, layout, packed.data()));
      ASSERT_EQ(packed, expected) << size << " " << precision;
      Stream unpacked(source.size());
      unpack_lanes(packed, layout, unpacked);
      ASSERT_EQ(unpacked, kept) << size << " " << precision;
    }
  }
}

TEST(Transposing, PutsEachByteInItsPlane) {
  const Stream elements = noise(5003);
  for (std::size_t size = 1; size <= 50; ++size) {
    const std::size_t count = elements.size() / size;
    Stream expected = elements;
    for (std::size_t at = 0; at < count * size; ++at) expected[at % size * count + at / size] = elements[at];
    Stream result(elements.size());
    split_into_planes(elements, size, result.data());
    EXPECT_EQ(result, expected) << size;
    merge_from_planes(expected, size, result.data());
    EXPECT_EQ(result, elements) << size;
  }
}

TEST(PipelineMessage, HasBothVersions) {
  const std::vector<Filter> filters{{FilterId::fletcher32, {}, false}, {FilterId::lzf, {4}, true, "lzf"}};
  const DecodeContext context;
  for (const auto& [format, digits] :
       {std::pair(Format::earliest, "01020000000000000300000000000000007d0800010001006c7a6600000000000400000000000000"),
        std::pair(Format::v18, "0202030000000000007d0400010001006c7a660004000000")}) {
    const Stream expected = from_hex(digits);
    Stream encoded(expected.size());
    Encoder out(encoded, {});
    encode_filter_pipeline(out, filters, format);
    EXPECT_OK(out.status());
    EXPECT_EQ(encoded, expected);
    Cursor in(expected, context, Structure::object_header, {});
    EXPECT_EQ(decode_filter_pipeline(in).value(), filters);
    Cursor cut(Bytes(expected).first(expected.size() - 1), context, Structure::object_header, {});
    EXPECT_ERROR(decode_filter_pipeline(cut), ErrorCode::damaged);
  }
}

#endif

}  // namespace
}  // namespace slab5::internal::filtering
