// The Group Info message.
#pragma once

#include "format/base/encoder.hpp"

namespace slab5::internal {

/// The numbers of links at which a group moves to dense storage, and back.
struct GroupInfo {
  static constexpr std::uint8_t kHasPhaseChange = 0x01;

  std::uint16_t max_compact = 8;
  std::uint16_t min_dense = 6;

  bool operator==(const GroupInfo&) const = default;
};

/// The estimates that may follow only size a new header.
inline Result<GroupInfo> decode_group_info(Cursor& in) {
  GroupInfo info;
  in.version(0, 0);
  if ((in.u8("flags") & GroupInfo::kHasPhaseChange) != 0) {
    info = {in.u16("maximum compact value"), in.u16("minimum dense value")};
  }
  SLAB5_TRY(in.status());
  return info;
}

#if SLAB5_WRITE
inline void encode_group_info(Encoder& out, const GroupInfo& info) {
  const bool has_phase_change = info != GroupInfo{};
  out.u8(0).u8(has_phase_change ? GroupInfo::kHasPhaseChange : 0);
  if (has_phase_change) out.u16(info.max_compact).u16(info.min_dense);
}
#endif

}  // namespace slab5::internal
