#include "format/header/message/virtual_mappings.hpp"

#include "format/base/checksum.hpp"
#include "format/header/message/selection.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint8_t kSharedSourceFile = 0x01;
constexpr std::uint8_t kSharedSourceDataset = 0x02;
constexpr std::uint8_t kSourceInSameFile = 0x04;

using MappingName = std::string VirtualMapping::*;

std::string_view decode_source_name(Cursor& in, bool is_shared, std::span<const VirtualMapping> earlier,
                                    MappingName name) {
  if (!is_shared) return in.c_string("source name");
  const std::uint64_t index = in.length("entry with the source name");
  if (!in.require(index < earlier.size(), "a mapping shares the name of a later one")) return {};
  return earlier[static_cast<std::size_t>(index)].*name;
}

Result<VirtualMapping> decode_virtual_mapping(Cursor& in, std::uint8_t version,
                                              std::span<const VirtualMapping> earlier) {
  const std::uint8_t flags = version == 0 ? 0 : in.u8("flags");
  in.require(flags <= (kSharedSourceFile | kSharedSourceDataset | kSourceInSameFile), "a mapping has unknown flags");
  VirtualMapping mapping;
  mapping.file = (flags & kSourceInSameFile) != 0
                     ? "."
                     : decode_source_name(in, (flags & kSharedSourceFile) != 0, earlier, &VirtualMapping::file);
  mapping.dataset = decode_source_name(in, (flags & kSharedSourceDataset) != 0, earlier, &VirtualMapping::dataset);
  SLAB5_TRY_ASSIGN(mapping.source_selection, decode_selection(in));
  SLAB5_TRY_ASSIGN(mapping.selection, decode_selection(in));
  return mapping;
}

}  // namespace

Result<std::vector<VirtualMapping>> decode_virtual_mappings(Cursor& in) {
  // Shared names and overlapping boxes take more room decoded than stored, but never this much in a real file.
  constexpr std::uint64_t kMostGrowth = 256;
  const std::uint64_t most = std::min(in.context().limits.memory, kMostGrowth * in.remaining());
  const std::uint8_t version = in.version(0, 1);
  const std::uint64_t count = in.length("number of entries");
  std::vector<VirtualMapping> mappings;
  for (std::uint64_t size = 0; mappings.size() < count && in.ok();) {
    SLAB5_TRY_ASSIGN(VirtualMapping mapping, decode_virtual_mapping(in, version, mappings));
    size += sizeof mapping + mapping.file.size() + mapping.dataset.size() +
            mapping.selection.coordinates().size_bytes() + mapping.source_selection.coordinates().size_bytes();
    if (size > most) return fail(ErrorCode::limit, {"the virtual mappings need more than ", most, " bytes"});
    mappings.push_back(std::move(mapping));
  }
  const std::uint32_t computed = lookup3(in.all().first(in.position()));
  in.require(in.u32("checksum") == computed || !in.context().verifies_checksums,
             "the virtual mappings have a wrong checksum");
  SLAB5_TRY(in.status());
  return mappings;
}

#if SLAB5_WRITE

void encode_virtual_mappings(Encoder& out, std::span<const VirtualMapping> mappings, Format format) {
  const bool can_share = format == Format::latest;
  // Selections may take the form of HDF5 1.10, which is needed for virtual datasets anyway.
  const Format selection_format = std::max(format, Format::v110);
  out.u8(can_share ? 1 : 0).length(mappings.size());
  // The entries that last spelled out each name.
  std::size_t file_entry = 0;
  std::size_t dataset_entry = 0;
  for (std::size_t entry = 0; entry < mappings.size(); ++entry) {
    const VirtualMapping& mapping = mappings[entry];
    if (!can_share || mapping.file != mappings[file_entry].file) file_entry = entry;
    if (!can_share || mapping.dataset != mappings[dataset_entry].dataset) dataset_entry = entry;
    const bool same_file = can_share && mapping.file == ".";
    const std::uint8_t file_flag = same_file ? kSourceInSameFile : file_entry != entry ? kSharedSourceFile : 0;
    if (can_share) out.u8(file_flag | (dataset_entry != entry ? kSharedSourceDataset : 0));
    const auto encode_name = [&](const std::string& name, std::size_t spelled_in) {
      if (spelled_in == entry) {
        out.c_string(name);
      } else {
        out.length(spelled_in);
      }
    };
    if (!same_file) encode_name(mapping.file, file_entry);
    encode_name(mapping.dataset, dataset_entry);
    encode_selection(out, mapping.source_selection, selection_format);
    encode_selection(out, mapping.selection, selection_format);
  }
  if (const Result<Bytes> encoded = out.finish()) out.u32(lookup3(*encoded));
}

#endif

}  // namespace slab5::internal
