// Facts about a file as a whole.
#pragma once

#include <cstdint>
#include <slab5/limits.hpp>
#include <slab5/structure.hpp>

namespace slab5 {

/// What the superblock and its extension state.
struct FileInfo {
  std::uint8_t superblock_version = 0;
  /// The low bound that edits keep to.
  Format format = Format::v18;
  std::uint8_t size_of_offsets = 8;
  std::uint8_t size_of_lengths = 8;
  std::uint16_t group_leaf_k = 4;
  std::uint16_t group_internal_k = 16;
  std::uint16_t chunk_internal_k = 32;
  std::uint64_t user_block = 0;
  /// The format's file space strategy: 0 free-space managers and aggregators, 1 pages, 2 aggregators, 3 none.
  std::uint8_t space_strategy = 0;
  bool persistent_free_space = false;
  std::uint64_t free_space_threshold = 1;
  std::uint64_t page_size = 4096;
  /// Bytes in use, the user block included.
  std::uint64_t size = 0;
};

/// In <slab5/space_info.hpp>.
struct SpaceInfo;

struct Recovery {
  /// The writer died in the middle of a commit, which is now complete.
  bool finished_commit = false;
  /// The superblock said that a writer had the file open.
  bool cleared_flag = false;
};

}  // namespace slab5
