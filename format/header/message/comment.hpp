// The Object Comment message.
#pragma once

#include "format/base/encoder.hpp"

namespace slab5::internal {

inline std::string_view decode_comment(Cursor& in) { return in.text(in.remaining(), "comment"); }

#if SLAB5_WRITE
inline void encode_comment(Encoder& out, std::string_view comment) { out.c_string(comment); }
#endif

}  // namespace slab5::internal
