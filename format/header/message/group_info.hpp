// The Group Info message.
#pragma once

#include "format/header/object_header.hpp"

namespace slab5::internal {

inline constexpr std::uint8_t kGroupHasPhaseChange = 0x01;

/// The estimates that may follow only size a new header.
inline Result<PhaseChange> decode_group_info(Cursor& in) {
  PhaseChange info;
  in.version(0, 0);
  if ((in.u8("flags") & kGroupHasPhaseChange) != 0) {
    info = {in.u16("maximum compact value"), in.u16("minimum dense value")};
  }
  SLAB5_TRY(in.status());
  return info;
}

#if SLAB5_WRITE
inline void encode_group_info(Encoder& out, const PhaseChange& info) {
  const bool has_phase_change = info != PhaseChange{};
  out.u8(0).u8(has_phase_change ? kGroupHasPhaseChange : 0);
  if (has_phase_change) out.u16(info.max_compact).u16(info.min_dense);
}
#endif

}  // namespace slab5::internal
