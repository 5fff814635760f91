#include <array>
#include <slab5/structure.hpp>

namespace slab5 {

std::string_view to_string(Structure kind) noexcept {
  static constexpr std::array kNames{
      "raw data",
      "chunk",
      "global heap",
      "local heap data",
      "local heap",
      "fractal heap huge object",
      "fractal heap direct block",
      "fractal heap indirect block",
      "free-space section list",
      "free-space header",
      "fractal heap header",
      "fixed array page",
      "fixed array data block",
      "fixed array header",
      "extensible array page",
      "extensible array data block",
      "extensible array super block",
      "extensible array index block",
      "extensible array header",
      "symbol table node",
      "version 1 B-tree node",
      "version 2 B-tree leaf",
      "version 2 B-tree internal node",
      "version 2 B-tree header",
      "shared message list",
      "shared message table",
      "object header continuation",
      "object header",
      "metadata cache image",
      "driver information",
      "superblock",
  };
  static_assert(kNames.size() == static_cast<std::size_t>(Structure::superblock) + 1);
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace slab5
