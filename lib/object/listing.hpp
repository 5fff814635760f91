// What a list of links costs.
#pragma once

#include <cstdint>
#include <slab5/link.hpp>

namespace slab5::internal {

inline std::uint64_t listed_size(const Link& link) {
  return sizeof link + link.name.size() + link.target.size() + link.file.size();
}

}  // namespace slab5::internal
