// What libhdf5 needs of a version 1 B-tree, checked on the image's bytes.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/memory_space.hpp"

namespace slab5::test {

/// Each level is a chain of siblings that are the children of the level above, and the copies of a key agree from
/// their byte `compared_from` on.
inline void expect_btree_v1_rules(MemorySpace& space, Address root, std::size_t key_size, std::size_t compared_from) {
  space.reload();
  const std::size_t width = space.sizes().offset;
  const auto field = [&](std::uint64_t at, std::size_t size) { return load_uint(space.image().data() + at, size); };
  const auto count = [&](std::uint64_t node) { return field(node + 6, 2); };
  const auto key_at = [&](std::uint64_t node, std::uint64_t i) {
    return node + 8 + 2 * width + i * (key_size + width);
  };
  const auto key = [&](std::uint64_t node, std::uint64_t i) {
    return as_text(Bytes(space.image()).subspan(key_at(node, i), key_size).subspan(compared_from));
  };
  for (std::vector<std::uint64_t> level{root.value}; !level.empty();) {
    std::vector<std::uint64_t> below;
    for (std::size_t i = 0; i < level.size(); ++i) {
      const std::uint64_t node = level[i];
      ASSERT_EQ(field(node + 8, width), i == 0 ? all_ones(width) : level[i - 1]);
      ASSERT_EQ(field(node + 8 + width, width), i + 1 == level.size() ? all_ones(width) : level[i + 1]);
      ASSERT_TRUE(i == 0 || key(node, 0) == key(level[i - 1], count(level[i - 1])));
      for (std::uint64_t j = 0; j < count(node) && field(node + 5, 1) > 0; ++j) {
        const std::uint64_t child = field(key_at(node, j) + key_size, width);
        ASSERT_EQ(key(node, j), key(child, 0));
        ASSERT_EQ(key(node, j + 1), key(child, count(child)));
        below.push_back(child);
      }
    }
    level = std::move(below);
  }
}

}  // namespace slab5::test
