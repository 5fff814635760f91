#include "format/header/message/external_files.hpp"

#include "format/base/memory.hpp"
#include "format/heap/local_heap.hpp"

namespace slab5::internal {
namespace {

/// No system opens a longer one, and thousands of slots could each point to a name as long as the file.
constexpr std::size_t kLongestExternalName = 4096;

}  // namespace

Result<ExternalFileList> decode_external_files(Cursor& in, AddressSpace& space) {
  in.version(1, 1);
  in.skip(3);
  const std::uint16_t allocated = in.u16("allocated slots");
  const std::uint16_t used = in.u16("used slots");
  in.require(used <= allocated, "an external file list uses more slots than it has");
  ExternalFileList list{in.address("heap address")};
  SLAB5_TRY(in.status());
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::open(space, list.heap));
  while (list.files.size() < used) {
    const std::uint64_t name_offset = in.length("name offset in local heap");
    ExternalFile file{.offset = in.length("offset in external file"), .size = in.length_or_unlimited("data size")};
    SLAB5_TRY(in.status());
    SLAB5_TRY_ASSIGN(file.name, heap.string_at(name_offset));
    if (file.name.size() > kLongestExternalName) return in.damaged({"the name of an external file is too long"});
    SLAB5_TRY(Memory::require(2 * sizeof file * list.files.size()));
    list.files.push_back(std::move(file));
  }
  return list;
}

#if SLAB5_WRITE

Result<void> encode_external_files(Encoder& out, std::span<const ExternalFile> files, AddressSpace& space) {
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::create(space));
  out.u8(1).zeros(3).u16(files.size()).u16(files.size()).address(heap.address());
  for (const ExternalFile& file : files) {
    if (file.name.empty() || file.name.size() > kLongestExternalName || file.name.find('\0') != std::string::npos) {
      return fail(ErrorCode::invalid_argument, {"\"", file.name, "\" cannot name an external file"});
    }
    SLAB5_TRY_ASSIGN(const std::uint64_t name_offset, heap.insert(file.name));
    out.length(name_offset).length(file.offset).length(file.size);
  }
  return out.status();
}

#endif

}  // namespace slab5::internal
