// The superblock and the driver information, against bytes that libhdf5 wrote.
#include "format/superblock/superblock.hpp"

#include "format/superblock/driver_information.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/hex.hpp"

namespace slab5::test {
namespace {

using namespace internal;

template <class Decode>
auto decode_file_start(Bytes bytes, Decode decode) {
  const DecodeContext context;
  Cursor in(bytes, context, Structure::superblock, {0});
  return decode(in);
}

constexpr std::string_view kVersion0Superblock =
    "894844460d0a1a0a000000000008080004001000000000000000000000000000ffffffffffffffff8958000000000000"
    "6000000000000000000000000000000078000000000000000100000000000000a000000000000000c002000000000000";
/// After a user block of 512 bytes.
constexpr std::string_view kVersion2Superblock =
    "894844460d0a1a0a0208080000020000000000003000000000000000b80b000000000000c8000000000000004a7d7edd";
constexpr std::string_view kSplitDriverBlock =
    "00000000380000004e4353416d756c74010103030101000000000000000000002016000000000000ffffffffffffff7f"
    "a93b00000000000025732d6d2e68350025732d722e683500";

TEST(Superblock, DecodesBothLayouts) {
  const Superblock old = decode_file_start(from_hex(kVersion0Superblock), decode_superblock).value();
  EXPECT_EQ(old.extent().size, 96U);
  EXPECT_EQ(old.format(), Format::earliest);
  EXPECT_EQ(old.end, 0x5889U);
  EXPECT_EQ(old.driver_information, Address{0x60});
  EXPECT_EQ(old.root.header, Address{0x78});

  const Superblock compact = decode_file_start(from_hex(kVersion2Superblock), decode_superblock).value();
  EXPECT_EQ(compact.extent().checksum, Checksum::ending(48));
  EXPECT_EQ(compact.end, 3000U - 512U);
  EXPECT_EQ(compact.extension, Address{0x30});
  EXPECT_EQ(compact.root.header, Address{0xC8});
}

TEST(Superblock, RefusesImpossibleFields) {
  const auto with = [](std::size_t at, int value) {
    std::vector<std::byte> bytes = from_hex(kVersion0Superblock);
    bytes[at] = static_cast<std::byte>(value);
    return decode_file_start(bytes, decode_superblock);
  };
  EXPECT_ERROR(with(8, 4), ErrorCode::unsupported, "version 4");
  EXPECT_ERROR(with(13, 16), ErrorCode::unsupported, "16 bytes");
  EXPECT_ERROR(with(14, 3), ErrorCode::damaged, "3 bytes");
  EXPECT_ERROR(with(16, 0), ErrorCode::damaged, "K is 0");
  EXPECT_ERROR(with(27, 1), ErrorCode::damaged, "before its base");
}

TEST(DriverInformation, DecodesASplitFilesMembers) {
  std::vector<std::byte> bytes = from_hex(kSplitDriverBlock);
  const DriverInformation split = decode_file_start(bytes, decode_driver_information_block).value();
  ASSERT_EQ(split.members.size(), 2U);
  EXPECT_EQ(split.map[index_of(SpaceType::global_heap)], SpaceType::raw_data);
  EXPECT_EQ(split.members[1].start, Address::undefined / 2);
  EXPECT_EQ(split.members[1].used, 0x3BA9U);
  EXPECT_EQ(split.members[1].name_pattern, "%s-r.h5");

  bytes[24] = std::byte{1};
  EXPECT_ERROR(decode_file_start(bytes, decode_driver_information_block), ErrorCode::damaged, "address 0");
  bytes[16] = std::byte{7};
  EXPECT_ERROR(decode_file_start(bytes, decode_driver_information_block), ErrorCode::damaged, "unknown member");
}

#if SLAB5_WRITE
TEST(Superblock, EncodesWhatItDecoded) {
  Budget budget(kMiB);
  for (const std::string_view hex : {kVersion0Superblock, kVersion2Superblock}) {
    std::vector<std::byte> bytes = from_hex(hex);
    const Superblock superblock = decode_file_start(bytes, decode_superblock).value();
    GrowingEncoder out(budget, superblock.sizes);
    encode_superblock(out, superblock);
    if (superblock.version >= 2) bytes.resize(bytes.size() - Checksum::size);
    EXPECT_EQ(as_text(out.finish().value()), as_text(bytes));
  }
  const std::vector<std::byte> bytes = from_hex(kSplitDriverBlock);
  GrowingEncoder out(budget, {});
  encode_driver_information_block(out, decode_file_start(bytes, decode_driver_information_block).value());
  EXPECT_EQ(as_text(out.finish().value()), as_text(bytes));
}
#endif

}  // namespace
}  // namespace slab5::test
