// The Fill Value message, and the old one that it replaced.
#pragma once

#include <slab5/storage_layout.hpp>

#include "format/base/encoder.hpp"

namespace slab5::internal {

struct FillValueMessage {
  AllocationTime allocation_time = AllocationTime::late;
  FillTime fill_time = FillTime::if_set;
  /// Unwritten elements have no value.
  bool undefined = false;
  /// One stored element, within the bytes that were decoded. Empty for the default of zeros.
  Bytes value{};
};

Result<FillValueMessage> decode_fill_value(Cursor& in);
/// The old message has only the value.
Result<Bytes> decode_old_fill_value(Cursor& in);

#if SLAB5_WRITE
void encode_fill_value(Encoder& out, const FillValueMessage& fill, Format format);
void encode_old_fill_value(Encoder& out, Bytes value);
#endif

}  // namespace slab5::internal
