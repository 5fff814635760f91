#include "format/superblock/superblock.hpp"

#include "format/base/checksum.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint8_t kFirstCompactSuperblock = 2;
constexpr std::uint8_t kLatestSuperblock = 3;

bool is_compact(const Superblock& superblock) {
  return !kHas<Feature::earliest_format> || superblock.version >= kFirstCompactSuperblock;
}

void decode_superblock_k_values(Cursor& in, Superblock& superblock) {
  in.skip(1);
  superblock.group_leaf_k = in.u16("group leaf node K");
  superblock.group_internal_k = in.u16("group internal node K");
  superblock.flags = in.u32("file consistency flags");
  if (superblock.version == 1) {
    superblock.chunk_internal_k = in.u16("indexed storage internal node K");
    in.skip(2);
  }
  in.require(superblock.group_leaf_k > 0 && superblock.group_internal_k > 0 && superblock.chunk_internal_k > 0,
             "a B-tree's K is 0");
}

}  // namespace

Extent Superblock::extent() const {
  const std::uint64_t addresses = std::uint64_t{4} * sizes.offset;
  if (is_compact(*this)) {
    constexpr std::uint64_t kFixedPart = 12;
    return sealed_extent(Structure::superblock, {0}, kFixedPart + addresses);
  }
  const std::uint64_t fixed_part = version == 0 ? 24 : 28;
  return {Structure::superblock, {0}, fixed_part + addresses + symbol_table_entry_size(sizes)};
}

Format Superblock::format() const {
  if (!is_compact(*this)) return Format::earliest;
  return version == kFirstCompactSuperblock ? Format::v18 : Format::v110;
}

Result<Superblock> decode_superblock_prefix(Cursor& in) {
  Superblock superblock;
  in.signature(kFileSignature);
  superblock.version = in.version(0, kLatestSuperblock);
  if (superblock.version == kLatestSuperblock) SLAB5_NEEDS(v110_format);
  if (superblock.version < kFirstCompactSuperblock && in.ok()) {
    SLAB5_NEEDS(earliest_format);
    in.require(in.u8("free-space storage version") == 0, "unknown free-space storage version");
    in.require(in.u8("root group symbol table entry version") == 0, "unknown symbol table entry version");
    in.skip(1);
    in.require(in.u8("shared header message format version") == 0, "unknown shared header message version");
  }
  superblock.sizes.offset = in.u8("size of offsets");
  superblock.sizes.length = in.u8("size of lengths");
  SLAB5_TRY(in.status());
  for (const std::uint8_t size : {superblock.sizes.offset, superblock.sizes.length}) {
    if (size == 2 || size == 4) SLAB5_NEEDS(superblock_options);
    if (size == 16 || size == 32) {
      return fail(ErrorCode::unsupported, {"it has offsets or lengths of ", size, " bytes"});
    }
    if (size != 2 && size != 4 && size != 8) return in.damaged({"offsets or lengths cannot have ", size, " bytes"});
  }
  return superblock;
}

Result<Superblock> decode_superblock(Cursor& in) {
  SLAB5_TRY_BIND(Superblock && superblock, decode_superblock_prefix(in));
  const bool compact = is_compact(superblock);
  if (compact) {
    superblock.flags = in.u8("file consistency flags");
  } else {
    decode_superblock_k_values(in, superblock);
  }
  superblock.base = in.address("base address").value;
  const Address extension = in.address(compact ? "superblock extension address" : "address of free-space info");
  const Address end = in.address("end of file address");
  in.require(end.defined() && end.value >= superblock.base, "its end of file address lies before its base");
  superblock.end = end.value - superblock.base;
  if (compact) {
    superblock.extension = extension;
    superblock.root.header = in.address("root group object header address");
    in.u32("checksum");
  } else {
    superblock.driver_information = in.address("driver information block address");
    SLAB5_TRY_ASSIGN(superblock.root, decode_symbol_table_entry(in));
  }
  SLAB5_TRY(in.status());
  return superblock;
}

Error not_hdf5(Bytes start) {
  const std::string_view text = as_text(start);
  const char* reason = "it has no HDF5 signature";
  // These builds drop the reason, but would keep the comparisons.
  if (SLAB5_SHORT_ERRORS || SLAB5_STATIC_ERRORS) return fail(ErrorCode::not_hdf5, {reason});
  if (text.empty()) {
    reason = "it is empty";
  } else if (text.starts_with("\016\003\023\001")) {
    reason = "it is an HDF4 file";
  } else if (text.starts_with("CDF\001") || text.starts_with("CDF\002") || text.starts_with("CDF\005")) {
    reason = "it is a classic netCDF file";
  } else if (text.starts_with("MATLAB 5.0")) {
    reason = "it is a MATLAB file older than version 7.3";
  }
  return fail(ErrorCode::not_hdf5, {"not an HDF5 file: ", reason});
}

#if SLAB5_WRITE

std::uint8_t superblock_version_for(Format format) {
  if (format == Format::earliest) return 0;
  return format == Format::v18 ? kFirstCompactSuperblock : kLatestSuperblock;
}

void encode_superblock(Encoder& out, const Superblock& superblock) {
  const Address base{superblock.base};
  out.text(kFileSignature).u8(superblock.version);
  if (is_compact(superblock)) {
    out.u8(superblock.sizes.offset).u8(superblock.sizes.length).u8(superblock.flags);
    out.address(base).address(superblock.extension).address(base + superblock.end).address(superblock.root.header);
    return;
  }
  out.zeros(4).u8(superblock.sizes.offset).u8(superblock.sizes.length).zeros(1);
  out.u16(superblock.group_leaf_k).u16(superblock.group_internal_k).u32(superblock.flags);
  if (superblock.version == 1) out.u16(superblock.chunk_internal_k).zeros(2);
  out.address(base).address({}).address(base + superblock.end).address(superblock.driver_information);
  encode_symbol_table_entry(out, superblock.root);
}

#endif

}  // namespace slab5::internal
