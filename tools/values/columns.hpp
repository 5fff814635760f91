// An element as the columns of a table.
#pragma once

#include <cstdint>
#include <slab5/datatype.hpp>
#include <string>
#include <vector>

namespace slab5::tool {

struct Column {
  /// "position.x" or "counts[2]". Empty if the column is the whole element.
  std::string name;
  Datatype stored;
  Datatype native;
  /// Within the native element.
  std::uint32_t offset;
};

enum class Splitting : std::uint8_t {
  compounds,
  all,  ///< Array types and complex numbers too.
};

/// `native` is what native_type() has made of `stored`.
std::vector<Column> columns_of(const Datatype& stored, const Datatype& native, Splitting splitting);

}  // namespace slab5::tool
