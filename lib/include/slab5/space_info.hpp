// What File::space_info() returns.
#pragma once

#include <cstdint>
#include <slab5/structure.hpp>
#include <vector>

namespace slab5 {

/// The bytes that the file's own structures take, and its free space.
struct SpaceInfo {
  struct Section {
    Address address{};
    std::uint64_t size = 0;
  };

  std::uint64_t superblock_size = 0;
  std::uint64_t extension_size = 0;
  std::uint64_t free_space_managers_size = 0;
  /// What stored free-space managers list, or in a file that is being edited what is known to be ready for reuse.
  std::vector<Section> free{};
};

}  // namespace slab5
