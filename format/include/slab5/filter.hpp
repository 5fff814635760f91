// One stage of a dataset's filter pipeline, as the file describes it.
#pragma once

#include <cstdint>
#include <slab5/config.hpp>
#include <string>
#include <vector>

namespace slab5 {

/// The numbers that The HDF Group has registered. Any other is valid too.
enum class FilterId : std::uint16_t {
  deflate = 1,
  shuffle = 2,
  fletcher32 = 3,
  szip = 4,
  nbit = 5,
  scaleoffset = 6,
  bzip2 = 307,
  lzf = 32000,
  blosc = 32001,
  lz4 = 32004,
  bitshuffle = 32008,
  zfp = 32013,
  zstd = 32015,
  vbz = 32020,
  blosc2 = 32026,
};

struct Filter {
  FilterId id{};
  /// The format's client data. Creating a dataset adds what depends on its type and chunk shape.
  std::vector<std::uint32_t> parameters{};
  /// An optional filter is skipped for a chunk that it fails on. So are szip, lzf and blosc for one that they enlarge.
  bool optional = true;
  std::string name{};

  SLAB5_API bool operator==(const Filter& other) const;
};

}  // namespace slab5
