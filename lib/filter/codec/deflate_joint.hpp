// Makes a raw deflate stream one that another can follow, for which libdeflate has no call.
#pragma once

#include "lib/filter/built_in.hpp"

namespace slab5::internal {

/// The bytes that leave_stream_open() needs after a stream.
inline constexpr std::size_t kRoomForJoint = 16;
/// The size of its scratch.
inline constexpr std::size_t kJointScratch = 64 * kKiB;

/// The first `size` bytes of `room` are a stream that a compressor has just made. This takes the mark off its last
/// block, and adds an empty block that ends on a whole byte. Returns the new size.
Result<std::size_t> leave_stream_open(MutableBytes room, std::size_t size, MutableBytes scratch);

}  // namespace slab5::internal
