// The interface of a filter's code, and the filters that are built in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/filter.hpp>
#include <slab5/result.hpp>

namespace slab5 {

class Codec;

SLAB5_API Filter deflate(std::uint32_t level = 4);
SLAB5_API Filter shuffle();
SLAB5_API Filter fletcher32();
SLAB5_API Filter nbit();

}  // namespace slab5
