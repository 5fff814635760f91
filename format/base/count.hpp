// A number with its noun, as a piece of a message.
#pragma once

#include <cstdint>
#include <string>

#include "format/base/pieces.hpp"

namespace slab5::internal {

/// Count{1, "element"} reads "1 element", and Count{2, "element"} "2 elements".
struct Count {
  std::uint64_t number;
  const char* noun;
};

inline std::string to_string(const Count& count) {
  return join({count.number, " ", count.noun, count.number == 1 ? "" : "s"});
}

}  // namespace slab5::internal
