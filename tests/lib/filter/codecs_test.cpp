// What is particular to single codecs.
#include <cmath>

#include "lib/filter/codec/blosc2_frame.hpp"
#include "lib/filter/codec/deflate_joint.hpp"
#include "lib/thread/thread_pool.hpp"
#include "tests/lib/filter/filtering.hpp"

#if SLAB5_THREADS && defined(__GLIBC__)
#include <pthread.h>
#endif

namespace slab5::internal::filtering {
namespace {

using OneCodec = Filtering;

template <class Number>
Stream bytes_of_numbers(const std::vector<Number>& numbers) {
  const Bytes bytes = std::as_bytes(std::span(numbers));
  return {bytes.begin(), bytes.end()};
}

template <class Number>
Number number_at(const Stream& bytes, std::size_t index) {
  Number number{};
  std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
  return number;
}

std::uint32_t digest(Bytes bytes) {
  std::uint32_t sum = 0;
  for (const std::byte byte : bytes) sum = sum * 31 + std::to_integer<std::uint32_t>(byte);
  return sum;
}

/// Little-endian floats whose bits are `first` and up to `spread` more.
Stream floats_from(std::uint64_t first, std::uint64_t spread, std::size_t size, std::size_t count) {
  std::mt19937_64 random(1);
  Stream floats(count * size);
  for (std::size_t at = 0; at < floats.size(); at += size) store_uint(&floats[at], first + random() % spread, size);
  return floats;
}

// The digests are those of a build without fused, wide or approximate arithmetic.
TEST_F(OneCodec, DecimalScaleoffsetIsTheSameInEveryBuild) {
  if (!has(scaleoffset_integer())) GTEST_SKIP();
  struct Case {
    std::uint64_t first;
    std::uint64_t spread;
    std::uint32_t size;
    std::int32_t digits;
    std::uint32_t stored;
    std::uint32_t decoded;
  };
  // Numbers near 101325, near -1 and near 1e9, and negative subnormal ones.
  for (const Case& known : {Case{0x47c5e680, 1U << 14U, 4, 3, 1847325226, 2379844551},
                            Case{0xbf800000, 1U << 24U, 4, 5, 3757403808, 1841694836},
                            Case{0x41cdcd6500000000, 1ULL << 40U, 8, 7, 696675022, 3804424937},
                            Case{0x80000001, 1000, 4, 2, 2383778288, 0}}) {
    const Stream plain = floats_from(known.first, known.spread, known.size, 50000);
    const Datatype type = Datatype::ieee_float(known.size, ByteOrder::little).value();
    ASSERT_OK(configure({scaleoffset_decimal(known.digits)}, type, plain.size()));
    EXPECT_EQ(Pipeline(codecs_, filters_).encode(plain, stored_).value(), 0U);
    EXPECT_LT(stored_.size(), plain.size());
    EXPECT_EQ(digest(stored_.span()), known.stored);
    EXPECT_EQ(digest(decode(stored_.span(), plain.size()).value()), known.decoded);
  }
}

TEST_F(OneCodec, DecimalScaleoffsetKeepsEachValueWithinItsRounding) {
  if (!has(scaleoffset_integer())) GTEST_SKIP();
  const Stream plain = floats_from(0x47c5e680, 1U << 14U, 4, 100000);
  ASSERT_OK(configure({scaleoffset_decimal(3)}, Datatype::ieee_float(4, ByteOrder::little).value(), plain.size()));
  ASSERT_OK(Pipeline(codecs_, filters_).encode(plain, stored_));
  const Stream decoded = decode(stored_.span(), plain.size()).value();
  for (std::size_t at = 0; at < plain.size(); at += 4) {
    ASSERT_LE(std::abs(std::int64_t{load<std::uint32_t>(&decoded[at])} - load<std::uint32_t>(&plain[at])), 1) << at;
  }
}

TEST_F(OneCodec, BitshuffleCompressesOnlyForACompressorThatItsWriterKnew) {
  if (!has(bitshuffle())) GTEST_SKIP();
  const Stream plain = noise(4000, 4);
  ASSERT_OK(configure({bitshuffle(BitshuffleCompressor::none)}, stored_integer(4), plain.size()));
  round_trip(plain);
  for (const std::uint32_t minor : {3U, 4U, 5U}) {
    filters_[0].parameters = {0, minor, 4, 0, minor, 4, 0, 2};
    EXPECT_EQ(decode(stored_.span(), plain.size()).value(), plain);
  }
}

TEST_F(OneCodec, BitshuffleTellsAPlaneOfZerosFromOneWithASingleBit) {
  if (!has(bitshuffle())) GTEST_SKIP();
  constexpr std::size_t kCount = 64;
  ASSERT_OK(configure({bitshuffle(BitshuffleCompressor::none)}, stored_integer(2), 2 * kCount));
  for (std::size_t element = 0; element < kCount; ++element) {
    Stream plain(2 * kCount);
    plain[2 * element + 1] = std::byte{1};
    round_trip(plain);
    Stream expected(plain.size());
    expected[kCount + element / 8] = std::byte{1} << element % 8;
    EXPECT_EQ(Stream(stored_.begin(), stored_.end()), expected) << element;
  }
}

TEST_F(OneCodec, ABloscCompressorThatIsLackingIsUnsupported) {
  if (!has(blosc())) GTEST_SKIP();
  EXPECT_ERROR(configure({blosc(5, BloscCompressor{6})}, stored_integer(4), 4000), ErrorCode::unsupported, "lacks");
  ASSERT_OK(configure({blosc()}, stored_integer(4), 4000));
  round_trip(noise(4000, 2));
  stored_[2] |= std::byte{0xe0};
  EXPECT_ERROR(decode(stored_.span(), 4000), ErrorCode::unsupported, "lacks");
}

TEST_F(OneCodec, ALevelOutOfRangeIsAnErrorUnlessItWasStored) {
  for (const Filter& filter : {deflate(10), zstd(23), bzip2(0), bzip2(10), blosc(10), blosc2(10), vbz(23)}) {
    if (!has(filter)) continue;
    SCOPED_TRACE(filter_name(filter.id));
    EXPECT_ERROR(configure_for(filter, stored_integer(2), {500}), ErrorCode::invalid_argument, "the level must be");
    ASSERT_OK(configure_for(filter, stored_integer(2), {500}, true));
    EXPECT_EQ(round_trip(noise(1000, 1)), 0U);
  }
}

TEST_F(OneCodec, LzfTakesMatchesOfEveryLengthAndDistance) {
  if (!has(lzf())) GTEST_SKIP();
  filters_ = {{.id = FilterId::lzf, .optional = false}};
  for (const std::size_t period : {1U, 2U, 7U, 8U, 9U, 40U, 8191U, 8192U, 8193U, 65536U}) {
    const Stream start = noise(period, 16);
    for (const std::size_t repeated : {0U, 2U, 3U, 8U, 9U, 10U, 264U, 265U, 9000U}) {
      Stream plain(period + repeated);
      for (std::size_t at = 0; at < plain.size(); ++at) plain[at] = start[at % period];
      round_trip(plain);
      EXPECT_TRUE(period > 40 || stored_.size() < period + 12 + repeated / 80) << period << " " << repeated;
    }
  }
  for (const std::string_view stream : {"01aa", "00aa20", "00aae0", "00aae000", "00aa2001", "00aa4000"}) {
    EXPECT_ERROR(decode(from_hex(stream), 4), ErrorCode::damaged) << stream;
  }
}

TEST_F(OneCodec, LzfRepeatsEachShortPeriodAndChecksDistancesAnywhere) {
  if (!has(lzf())) GTEST_SKIP();
  filters_ = {{.id = FilterId::lzf, .optional = false}};
  Stream plain;
  for (std::size_t period = 1; period <= 18; ++period) {
    for (const std::size_t repeated : {3U, 5U, 8U, 9U, 17U, 264U}) {
      const Stream start = noise(plain.size() + period);
      for (std::size_t at = 0; at < period + repeated; ++at) plain.push_back(start[at % period]);
    }
  }
  round_trip(plain);
  for (const std::string_view match : {"2001", "e00001"}) {
    EXPECT_ERROR(decode(from_hex("00aa" + std::string(match) + std::string(200, '0')), 1000), ErrorCode::damaged);
  }
}

TEST_F(OneCodec, LzfFindsLongerMatchesAmongSmallCounts) {
  if (!has(lzf()) || !kFavoursSpeed) GTEST_SKIP();
  filters_ = {{.id = FilterId::lzf, .optional = false}};
  Stream counts = noise(200000, 8);
  for (std::size_t at = 1; at < counts.size(); at += 2) counts[at] = std::byte{};
  round_trip(counts);
  // The first matches of three bytes give 46%.
  EXPECT_LT(stored_.size(), counts.size() * 38 / 100);
}

TEST_F(OneCodec, ALargeChunkIsEncodedInPiecesThatAnyReaderTakesAsOne) {
  // Deflate gives stored, dynamic and many blocks for these.
  Stream plain = noise(kMiB);
  plain.resize(2 * kMiB);
  for (unsigned limit = 2; plain.size() < 4 * kMiB + 1000; limit = limit * 7 % 251) {
    const Stream part = noise(30001 + limit, limit);
    plain.insert(plain.end(), part.begin(), part.end());
  }
  ThreadPool one(1);
  ThreadPool three(3);
  for (const Filter& filter : {deflate(0), deflate(1), deflate(4), lzf()}) {
    if (!has(filter)) continue;
    filters_ = {filter};
    const Pipeline pipeline(codecs_, filters_);
    ASSERT_EQ(round_trip(plain), 0U);
    const std::size_t whole = stored_.size();
    ASSERT_EQ(pipeline.encode(plain, stored_, &one).value(), 0U);
    const Stream pieces(stored_.begin(), stored_.end());
    EXPECT_LT(pieces.size(), whole + whole / 100);
    ASSERT_OK(pipeline.encode(plain, stored_, &three));
    EXPECT_TRUE(Stream(stored_.begin(), stored_.end()) == pieces);
    EXPECT_TRUE(decode(pieces, plain.size()).value() == plain) << filter_name(filter.id);
  }
}

#if SLAB5_LIBDEFLATE && SLAB5_FAVOURS_SPEED

TEST_F(OneCodec, ADeflateStreamOfAnyLengthCanBeLeftOpen) {
  constexpr std::size_t kHeader = 2;
  constexpr std::size_t kChecksum = 4;
  Stream scratch(kJointScratch);
  for (std::size_t size = 1; size < 400000; size += 1 + size / 8) {
    for (const unsigned limit : {1U, 3U, 100U, 256U}) {
      filters_ = {deflate(1 + size % 4)};
      const Stream plain = noise(size, limit);
      round_trip(plain);
      Stream stream(stored_.begin(), stored_.end() - kChecksum);
      const std::size_t blocks = stream.size() - kHeader;
      stream.resize(stream.size() + kRoomForJoint);
      stream.resize(kHeader + leave_stream_open(MutableBytes(stream).subspan(kHeader), blocks, scratch).value());
      const Stream empty_last_block = from_hex("0300");
      stream.insert(stream.end(), empty_last_block.begin(), empty_last_block.end());
      stream.insert(stream.end(), stored_.end() - kChecksum, stored_.end());
      ASSERT_TRUE(decode(stream, size).value() == plain) << size << " bytes below " << limit;
    }
  }
}

#endif

#if SLAB5_THREADS && defined(__GLIBC__)

TEST_F(OneCodec, AllRunOnTheSmallStackOfMusl) {
  std::vector<Filter> filters = every_filter();
  for (const auto compressor :
       {BloscCompressor::blosclz, BloscCompressor::lz4hc, BloscCompressor::zlib, BloscCompressor::zstd}) {
    filters.insert(filters.end(), {blosc(9, compressor), blosc2(9, compressor)});
  }
  filters.insert(filters.end(), {deflate(9), zstd(19)});
  auto run_all = [&] {
    for (const Filter& filter : filters) {
      if (!has(filter)) continue;
      ASSERT_OK(configure_for(filter, type_for(filter), {10, 10, 10, 10}));
      round_trip(noise(10000 * type_for(filter).size(), 4));
    }
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  ASSERT_EQ(pthread_attr_init(&attributes), 0);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 128 * kKiB), 0);
  // A guard of one page would let a large frame step over it.
  ASSERT_EQ(pthread_attr_setguardsize(&attributes, kMiB), 0);
  const auto start = [](void* work) -> void* { return (*static_cast<decltype(run_all)*>(work))(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &run_all), 0);
  EXPECT_EQ(pthread_join(thread, nullptr), 0);
  pthread_attr_destroy(&attributes);
}

#endif

TEST_F(OneCodec, VbzTakesEachSizeAndVersion) {
  if (!has(vbz())) GTEST_SKIP();
  for (const std::uint32_t size : {1U, 2U, 4U}) {
    for (const std::size_t count : {1U, 3U, 4U, 5U, 1001U}) {
      for (const Filter& filter : {vbz(), vbz(0), vbz(1, 1), vbz(0, 1), Filter{FilterId::vbz, {1, 0, 0, 0}}}) {
        ASSERT_OK(configure({filter}, stored_integer(size), count * size));
        EXPECT_EQ(round_trip(noise(count * size)), 0U);
      }
    }
  }
  EXPECT_ERROR(configure({vbz()}, stored_integer(8), 80), ErrorCode::wrong_type, "1, 2 or 4 bytes");
  // The difference of 32767 and -32768 in 32 bits, as a writer without vector code takes it.
  filters_ = {{FilterId::vbz, {0, 2, 1, 0}}};
  EXPECT_EQ(decode(from_hex("0400000009fefffdff01"), 4).value(), from_hex("ff7f0080"));
  EXPECT_ERROR(decode(from_hex("040000000ffefffdff01"), 4), ErrorCode::damaged);
  filters_[0].parameters[0] = 2;
  EXPECT_ERROR(decode(from_hex("0400000009fefffdff01"), 4), ErrorCode::unsupported, "version 2");
}

TEST_F(OneCodec, ZfpReadsWhatItsPluginStoresInEitherByteOrder) {
  if (!has(zfp_reversible())) GTEST_SKIP();
  const Stream stored = from_hex("09128999443209");
  filters_ = {{FilterId::zfp, {269504785, 91252346, 268435494, 2281701376}}};
  EXPECT_EQ(decode(stored, 24).value(), from_hex("000000000000803f0000004000004040000080400000a040"));
  EXPECT_ERROR(decode(Bytes(stored).first(0), 24), ErrorCode::damaged);
  for (std::uint32_t& word : std::span(filters_[0].parameters).subspan(1)) word = byte_swap(word);
  EXPECT_EQ(decode(stored, 24).value(), from_hex("000000003f80000040000000404000004080000040a00000"));
}

TEST_F(OneCodec, ZfpLosesOnlyWhatItsModeAllows) {
  if (!has(zfp_reversible())) GTEST_SKIP();
  const Datatype type = Datatype::ieee_float(8).value();
  std::vector<double> wave(600);
  for (std::size_t i = 0; i < wave.size(); ++i) wave[i] = std::sin(static_cast<double>(i) / 9);
  ASSERT_OK(configure_for(zfp_accuracy(1e-3), type, {20, 1, 30}));
  EXPECT_EQ(Pipeline(codecs_, filters_).encode(bytes_of_numbers(wave), stored_).value(), 0U);
  const Stream decoded = decode(stored_.span(), 4800).value();
  for (std::size_t i = 0; i < wave.size(); ++i) ASSERT_NEAR(number_at<double>(decoded, i), wave[i], 1e-3);

  Stream with_nan = bytes_of_numbers(wave);
  std::fill_n(with_nan.begin(), 8, std::byte{0xff});
  EXPECT_EQ(round_trip(with_nan), 1U);
  ASSERT_OK(configure_for(zfp_reversible(), type, {600}));
  EXPECT_EQ(round_trip(with_nan), 0U);
  ASSERT_OK(configure_for(zfp_rate(8), stored_integer(4, native_order), {2}));
  EXPECT_EQ(round_trip(bytes_of_numbers<std::int32_t>({1, 1 << 30})), 1U);

  // The rate outlasts a change of rank.
  ASSERT_OK(configure_for(zfp_rate(8), type, {600}));
  ASSERT_OK(configure_for(Filter(filters_[0]), type, {12, 48}));
  ASSERT_OK(Pipeline(codecs_, filters_).encode(Bytes(bytes_of_numbers(wave)).first(8 * 576), stored_));
  EXPECT_EQ(stored_.size(), 576U);
}

TEST_F(OneCodec, ZfpNamesWhatItCannotTake) {
  if (!has(zfp_reversible())) GTEST_SKIP();
  const Datatype real = Datatype::ieee_float(4).value();
  for (const Filter& filter : {zfp_rate(0), zfp_rate(65), zfp_precision(0), zfp_precision(65), zfp_accuracy(-1)}) {
    EXPECT_ERROR(configure_for(filter, real, {8}), ErrorCode::invalid_argument, "must be");
  }
  EXPECT_ERROR(configure_for(zfp_reversible(), stored_integer(2), {8}), ErrorCode::wrong_type, "4 or 8 bytes");
  EXPECT_ERROR(configure_for(zfp_reversible(), real, {2, 2, 2, 2, 2}), ErrorCode::wrong_type, "4 dimensions");
  EXPECT_ERROR(configure_for(zfp_reversible(), real, {2, 2, 2, 5000}), ErrorCode::wrong_type, "too long");
  EXPECT_ERROR(configure_for(zfp_rate(8), Datatype::unsigned_integer({4}).value(), {8}), ErrorCode::wrong_type);
  EXPECT_ERROR(configure_for(zfp_accuracy(1), stored_integer(4, native_order), {8}), ErrorCode::wrong_type);
  EXPECT_EQ(make_filter("zfp-accuracy", 3).value(), zfp_accuracy(0x1p-10));
  EXPECT_ERROR(make_filter("zfp-rate"), ErrorCode::invalid_argument, "needs a level");
}

TEST_F(OneCodec, Blosc2TakesArraysWhoseBlocksNeedPadding) {
  if (!has(blosc2())) GTEST_SKIP();
  for (const Shape& shape :
       {Shape{1}, Shape{1, 1}, Shape{301, 257}, Shape{3, 70001}, Shape{2, 3, 40001}, Shape{3, 5, 7, 1001}}) {
    for (const unsigned limit : {1U, 3U, 256U}) {
      ASSERT_OK(configure_for(blosc2(), stored_integer(4), shape));
      EXPECT_EQ(round_trip(noise(static_cast<std::size_t>(4 * shape.element_count()), limit)), 0U);
    }
  }
}

#if SLAB5_BLOSC2

TEST(B2ndLayout, IsInOrderOnlyIfScatteringMovesNothing) {
  const Stream items = noise(1000);
  for (std::uint64_t choice = 0; choice < 64; ++choice) {
    const B2ndLayout layout{.rank = 3,
                            .shape = {2, 4, 4},
                            .chunk = {2, 4, 4},
                            .block = {1 + choice % 4, 1 + choice / 4 % 4, 1 + choice / 16}};
    Stream array(static_cast<std::size_t>(layout.array_size()));
    layout.scatter(0, items.data(), array.data());
    const bool stays = layout.chunk_size() == array.size() && std::equal(array.begin(), array.end(), items.begin());
    EXPECT_EQ(layout.is_in_order(), stays) << choice;
  }
}

#endif

TEST_F(OneCodec, Blosc2ReadsAnArrayOfSeveralChunks) {
  if (!has(blosc2())) GTEST_SKIP();
  // python-blosc2's frame of the bytes 0 to 23 in the shape 4 x 6, with chunks of 3 x 4 and blocks of 2 x 3.
  const Stream frame = from_hex(
      "9ea862326672616d6500d2000000a5cf00000000000001e8a412001502d30000000000000060d300000000000000e0d200000001d20000"
      "0006d200000018d10000d10001c2d8060000000000010500000000000000000093cd0011de0001a462326e64d20000006bdc0001c60000"
      "003597000292d30000000000000004d3000000000000000692d200000003d20000000492d200000002d20000000300db000000037c7531"
      "05010701180000000600000038000000000000000001050000000000000000000001020607080300000900000c0d0e0000000f00000000"
      "0005010701180000000600000038000000000000000001050000000000000000000405000a0b0000000000000010110000000000000000"
      "00000501070118000000060000003800000000000000000105000000000000000000121314000000150000000000000000000000000000"
      "00000005010701180000000600000038000000000000000001050000000000000000001617000000000000000000000000000000000000"
      "00000000050117082000000020000000400000000000000000010000000000000000000000000000000000003800000000000000700000"
      "0000000000a800000000000000940193cd0006de0000dc0000ce00000023d80000000000000000000000000000000000");
  filters_ = {blosc2()};
  EXPECT_EQ(decode(frame, 24).value(), from_hex("000102030405060708090a0b0c0d0e0f1011121314151617"));
  EXPECT_ERROR(decode(frame, 23), ErrorCode::damaged);
}

TEST_F(OneCodec, EachTakesLargeElementsOrNamesTheirType) {
  for (const Filter& filter : every_filter()) {
    for (const std::uint32_t size : {255U, 256U, 300U, 70000U}) {
      SCOPED_TRACE(std::string(filter_name(filter.id)) + " " + std::to_string(size));
      const Result<void> configured = configure_for(filter, Datatype::opaque(size).value(), {3, 3});
      if (configured) round_trip(noise(9 * std::size_t{size}, 2));
      EXPECT_TRUE(configured || configured.error().code() == ErrorCode::wrong_type);
    }
  }
}

TEST_F(OneCodec, Blosc2LoadsNoPluginAndSurvivesAnyByteOfAFrame) {
  if (!has(blosc2())) GTEST_SKIP();
  EXPECT_ERROR(configure({blosc2(5, BloscCompressor::snappy)}, stored_integer(4), 400), ErrorCode::unsupported);
  ASSERT_OK(configure_for(blosc2(), stored_integer(2), {20, 30}));
  round_trip(noise(1200, 2));
  const Stream sound(stored_.begin(), stored_.end());
  for (std::size_t at = 0; at < sound.size(); ++at) {
    for (const unsigned value : {0U, 1U, 0x30U, 0x7fU, 0xffU}) {
      Stream stored = sound;
      stored[at] = static_cast<std::byte>(value);
      const Result<Stream> decoded = decode(stored, 1200);
      EXPECT_TRUE(decoded || decoded.error().code() != ErrorCode::limit) << at;
    }
  }
  constexpr std::size_t kHeaderSizeOffset = 11;
  constexpr std::size_t kFirstFilterOffset = 16;
  Stream stored = sound;
  stored[load<std::uint32_t, std::endian::big>(&sound[kHeaderSizeOffset]) + kFirstFilterOffset] = std::byte{160};
  EXPECT_ERROR(decode(stored, 1200), ErrorCode::unsupported, "plugin");
}

}  // namespace
}  // namespace slab5::internal::filtering
