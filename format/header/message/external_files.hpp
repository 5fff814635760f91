// The External Data Files message, with the local heap that holds its names.
#pragma once

#include <slab5/storage_layout.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

struct ExternalFileList {
  Address heap{};
  std::vector<ExternalFile> files{};
};

Result<ExternalFileList> decode_external_files(Cursor& in, AddressSpace& space);

#if SLAB5_WRITE
/// Puts the names in a new local heap.
Result<void> encode_external_files(Encoder& out, std::span<const ExternalFile> files, AddressSpace& space);
#endif

}  // namespace slab5::internal
