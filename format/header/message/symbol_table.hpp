// The Symbol Table message, which marks a group of the earliest format.
#pragma once

#include "format/base/encoder.hpp"

namespace slab5::internal {

/// Neither structure ever moves, so no edit of the group changes this.
struct SymbolTableMessage {
  Address btree{};
  Address heap{};

  bool operator==(const SymbolTableMessage&) const = default;
};

inline Result<SymbolTableMessage> decode_symbol_table(Cursor& in) {
  const SymbolTableMessage message{in.address("B-tree address"), in.address("local heap address")};
  SLAB5_TRY(in.status());
  return message;
}

#if SLAB5_WRITE
inline void encode_symbol_table(Encoder& out, const SymbolTableMessage& message) {
  out.address(message.btree).address(message.heap);
}
#endif

}  // namespace slab5::internal
