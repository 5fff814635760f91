// Datatypes and their message. The bytes here are those that libhdf5 2.2.0 encodes.
#include "format/header/message/datatype.hpp"

#include <random>

#include "format/header/message/datatype_fields.hpp"
#include "format/value/type_form.hpp"
#include "format/value/type_node.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/hex.hpp"

namespace slab5::internal {
namespace {

constexpr ByteOrder kLittle = ByteOrder::little;

using test::from_hex;

Result<Datatype> decoded_type(Bytes bytes, const DecodeContext& context = {}) {
  Cursor in(bytes, context, Structure::object_header, {96});
  return decode_datatype(in);
}

Datatype little_integer(std::uint32_t size) { return Datatype::signed_integer({size, kLittle}).value(); }

struct EncodedType {
  const char* hex;
  const char* text;
  const char* ddl;
};

const std::vector<EncodedType> kEncodedTypes{
    {"10 01 00 00 02 00 00 00 00 00 0c 00", "uint12 big-endian", "16-bit big-endian unsigned integer 12-bit precision"},
    {"10 0e 00 00 04 00 00 00 00 00 20 00", "int32", "32-bit little-endian integer 32-bit precision"},
    {"31 61 3f 00 08 00 00 00 00 00 40 00 34 0b 00 34 01 04 00 00", "float64 VAX", "H5T_VAX_F64"},
    {"11 20 05 00 01 00 00 00 00 00 06 00 03 02 00 03 01 00 00 00", "float6 e2m3", "H5T_FLOAT_F6E2M3"},
    {"11 21 0f 00 02 00 00 00 00 00 10 00 07 08 00 07 7f 00 00 00", "bfloat16 big-endian", "H5T_FLOAT_BFLOAT16BE"},
    {"5b 01 00 00 20 00 00 00 11 00 4f 00 10 00 00 00 00 00 50 00 40 0f 00 40 ff 3f 00 00", "complex<float80>",
     "H5T_NATIVE_LDOUBLE_COMPLEX"},
    {"12 01 00 00 04 00 00 00 20 00", "time32 big-endian", "H5T_TIME: not yet implemented"},
    {"14 01 00 00 01 00 00 00 00 00 08 00", "bitfield8", "H5T_STD_B8BE"},
    {"15 08 00 00 01 00 00 00 31 32 33 34 35 36 37 38", "opaque(1, 12345678)",
     "H5T_OPAQUE {\n   OPAQUE_TAG \"12345678\";\n}"},
    {"47 12 00 00 12 00 00 00", "reference", "H5T_REFERENCE { H5T_STD_REF }"},
    {"19 21 01 00 10 00 00 00 10 00 00 00 01 00 00 00 00 00 08 00", "string",
     "H5T_STRING {\n   STRSIZE H5T_VARIABLE;\n   STRPAD H5T_STR_SPACEPAD;\n   CSET H5T_CSET_UTF8;\n   CTYPE "
     "H5T_C_S1;\n}"},
    {"18 01 00 00 01 00 00 00 10 08 00 00 01 00 00 00 00 00 08 00 61 00 00 00 00 00 00 00 fe", "enum {a}",
     "H5T_ENUM {\n   H5T_STD_I8LE;\n   \"a\"                -2;\n}"},
    {"26 01 00 00 07 00 00 00 6d 00 00 00 00 00 00 00 01 00 00 00 2a 00 00 00 06 00 00 00 02 00 00 00 02 00 00 00 03 "
     "00 00 00 "
     "00 00 00 00 01 00 00 00 10 00 00 00 01 00 00 00 00 00 08 00",
     "{m: uint8[2][3]}", "H5T_COMPOUND {\n   H5T_ARRAY { [2][3] H5T_STD_U8LE } \"m\";\n}"},
};

TEST(DatatypeMessage, ReadsAndWritesWhatLibhdf5Does) {
  for (const auto& [hex, text, ddl] : kEncodedTypes) {
    const std::vector<std::byte> bytes = from_hex(hex);
    const Result<Datatype> type = decoded_type(bytes);
    ASSERT_OK(type);
    EXPECT_EQ(to_string(*type), text);
    EXPECT_EQ(type->ddl(), ddl);
#if SLAB5_WRITE
    Budget budget(kMiB);
    GrowingEncoder out(budget, {});
    encode_datatype(out, *type, Format::earliest);
    const Bytes encoded = out.finish().value();
    EXPECT_EQ(std::vector(encoded.begin(), encoded.end()), bytes) << text;
#endif
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_ERROR(decoded_type(Bytes(bytes).first(size)), ErrorCode::damaged);
    }
  }
}

TEST(DatatypeMessage, AMemberOfTheFirstVersionMayHaveDimensions) {
  const auto bytes = from_hex(
      "16 01 00 00 06 00 00 00 6d 00 00 00 00 00 00 00 00 00 00 00 02 00 00 00 00 00 00 00 00 00 00 00 "
      "02 00 00 00 03 00 00 00 00 00 00 00 00 00 00 00 10 00 00 00 01 00 00 00 00 00 08 00");
  EXPECT_EQ(to_string(decoded_type(bytes).value()), "{m: uint8[2][3]}");
}

TEST(DatatypeMessage, NestingIsBounded) {
  std::string hex;
  for (int level = 0; level < 4; ++level) hex += "19 00 00 00 10 00 00 00 ";
  const auto bytes = from_hex(hex + "10 00 00 00 01 00 00 00 00 00 08 00");
  EXPECT_OK(decoded_type(bytes, {.limits = {.nesting = 5}}));
  EXPECT_ERROR(decoded_type(bytes, {.limits = {.nesting = 4}}), ErrorCode::limit, "limit of 4");
}

TEST(DatatypeMessage, AVariablePartGetsItsTrueSize) {
  const auto bytes = from_hex("19 00 00 00 01 00 00 00 10 00 00 00 01 00 00 00 00 00 08 00");
  EXPECT_EQ(decoded_type(bytes)->size(), 16U);
  EXPECT_EQ(decoded_type(bytes, {.sizes = {4, 4}})->size(), 12U);
}

TEST(DatatypeMessage, WhatDecodesAfterDamageIsSound) {
  std::mt19937 random(1);
  int survivors = 0;
  for (int round = 0; round < 20000; ++round) {
    std::vector<std::byte> bytes = from_hex(kEncodedTypes[random() % kEncodedTypes.size()].hex);
    for (int change = 0; change < 2; ++change) {
      bytes[random() % bytes.size()] = static_cast<std::byte>(random() >> random() % 32);
    }
    const Result<Datatype> type = decoded_type(bytes);
    if (!type) continue;
    ++survivors;
    EXPECT_FALSE(type->ddl().empty());
    for (const Member& member : type->members()) {
      EXPECT_LE(std::uint64_t{member.offset} + member.type.size(), type->size());
    }
  }
  EXPECT_GT(survivors, 1000);
}

TEST(Datatype, CommonTypesAreConstants) {
  const Datatype read = decoded_type(from_hex("11 20 3f 00 08 00 00 00 00 00 40 00 34 0b 00 34 ff 03 00 00")).value();
  EXPECT_EQ(&TypeNode::of(read), &TypeNode::of(Datatype::ieee_float(8, kLittle).value()));
  const Datatype string = stored_form(Datatype::variable_string(), {}).value();
  for (const Datatype& type : {read, string, memory_form(string).value(), little_integer(2), Datatype::reference()}) {
    EXPECT_FALSE(TypeNode::of(type).counted) << to_string(type);
  }
}

TEST(Datatype, FormsMoveWhatFollowsAndKeepTheGaps) {
  constexpr std::uint32_t kAfter = 2 * sizeof(VariableValue) + 3;
  const Datatype names = Datatype::array(Datatype::variable_string(), {2}).value();
  const Datatype memory =
      Datatype::compound({{"last", little_integer(1), kAfter}, {"names", names, 1}}, kAfter + 4).value();
  const Datatype stored = stored_form(memory, {2, 2}).value();
  EXPECT_EQ(stored.members()[0].offset, 23U);
  EXPECT_EQ(stored.size(), 27U);
  EXPECT_NE(stored, memory);
  EXPECT_EQ(memory_form(stored).value(), memory);
}

TEST(Datatype, BuildersRefuseWhatCannotBeStored) {
  constexpr ErrorCode kInvalid = ErrorCode::invalid_argument;
  const Datatype byte = little_integer(1);
  EXPECT_ERROR(Datatype::signed_integer({.size = 0}), kInvalid);
  EXPECT_ERROR(Datatype::signed_integer({.size = 2, .precision = 12, .offset = 5}), kInvalid, "12 bits from bit 5");
  EXPECT_ERROR(Datatype::unsigned_integer({4, ByteOrder::vax}), kInvalid, "VAX");
  EXPECT_ERROR(Datatype::floating_point({}, {.mantissa_size = 24}), kInvalid, "overlap");
  EXPECT_ERROR(Datatype::floating_point({2}, {}), kInvalid, "from bit 31");
  EXPECT_ERROR(Datatype::ieee_float(3), kInvalid, "not 3");
  EXPECT_ERROR(Datatype::complex(byte), kInvalid, "floats");
  EXPECT_ERROR(Datatype::fixed_string(0), kInvalid);
  EXPECT_ERROR(Datatype::opaque(1, std::string(249, 't')), kInvalid, "248");
  EXPECT_ERROR(Datatype::enumeration(byte, {{"a", 128}}), kInvalid, "128 of \"a\" does not fit int8");
  EXPECT_ERROR(Datatype::enumeration(byte, {{"a", 1}, {"b", 1}}), kInvalid, "two names");
  EXPECT_ERROR(Datatype::enumeration(Datatype::variable_string(), {{"a", 1}}), kInvalid, "integer");
  EXPECT_ERROR(Datatype::compound({}), kInvalid);
  EXPECT_ERROR(Datatype::compound({{"a", byte}, {"a", byte}}), kInvalid, "twice");
  EXPECT_ERROR(Datatype::compound({{"a", little_integer(2), 0}, {"b", byte, 1}}), kInvalid, "\"b\" overlaps");
  EXPECT_ERROR(Datatype::compound({{"a", byte, 4}}, 4), kInvalid, "ends at byte 5");
  EXPECT_ERROR(Datatype::array(byte, {}), kInvalid);
  EXPECT_ERROR(Datatype::array(byte, {2, 0}), kInvalid);
  EXPECT_ERROR(Datatype::array(byte, {1 << 16, 1 << 16}), kInvalid, "4 GiB");
  Result<Datatype> nested = byte;
  while (nested) nested = Datatype::sequence(*nested);
  EXPECT_ERROR(nested, ErrorCode::limit, "64");
}

TEST(DatatypeMessage, ACommonTypeIsWhatTheWholeDecoderFinds) {
  // An observer turns the short cut off.
  struct Counter final : FieldObserver {
    void on_field(const char* /*name*/, Address /*address*/, Bytes /*bytes*/) override { ++fields; }
    int fields = 0;
  } counter;
  for (const datatype_message::CommonNumber& number : datatype_message::kCommonNumbers) {
    const Datatype type = decoded_type(as_bytes(number.message), {.observer = &counter}).value();
    EXPECT_EQ(type == number.type(), native_order == kLittle);
    EXPECT_EQ(*decoded_type(as_bytes(number.message)), type);
    EXPECT_GT(std::exchange(counter.fields, 0), 2);
  }
  for (const std::string_view message : datatype_message::kCommonStrings) {
    const Datatype type = decoded_type(as_bytes(message), {.observer = &counter}).value();
    EXPECT_GT(std::exchange(counter.fields, 0), 2);
    EXPECT_EQ(*decoded_type(as_bytes(message)), type);
#if SLAB5_WRITE
    std::array<std::byte, 32> memory{};
    Encoder out(memory, {});
    encode_datatype(out, *stored_form(*memory_form(type), {}), Format::v18);
    EXPECT_EQ(as_text(*out.finish()), message);
#endif
  }
}

}  // namespace
}  // namespace slab5::internal
