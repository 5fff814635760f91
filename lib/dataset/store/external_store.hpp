// Contiguous elements that lie in plain files beside the HDF5 file.
#pragma once

#include "lib/dataset/store/element_store.hpp"

namespace slab5::internal {

/// `header` has an External Data Files message. No external file is touched until elements are.
Result<std::unique_ptr<ElementStore>> open_external_store(DatasetContext& context, DatasetDescription& description,
                                                          const ObjectHeader& header);

#if SLAB5_WRITE
/// Checks that the files suit a new dataset, and encodes their message.
Result<void> encode_external_storage(Encoder& out, AddressSpace& space, const DatasetDescription& description,
                                     std::span<const ExternalFile> files);
#endif

/// What raw_files() makes. Only through it does a build without a file system reach the functions above, so a program
/// that does not call it does not link them.
struct RawFiles {
  DriverChoice files;
  std::string prefix;
  decltype(&open_external_store) open_store = open_external_store;
#if SLAB5_WRITE
  decltype(&encode_external_storage) encode = encode_external_storage;
#endif
};

}  // namespace slab5::internal
