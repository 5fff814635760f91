// The bytes around an object header's messages, which its reader and its editor share.
#pragma once

#include "format/header/object_header.hpp"

namespace slab5::internal {

inline constexpr std::string_view kHeaderSignature = "OHDR";
inline constexpr std::string_view kContinuationSignature = "OCHK";

/// The version 2 prefix's flags.
struct HeaderFlags {
  static constexpr std::uint8_t size_width = 0x03;
  static constexpr std::uint8_t attribute_order_tracked = 0x04;
  static constexpr std::uint8_t attribute_order_indexed = 0x08;
  static constexpr std::uint8_t has_phase_change = 0x10;
  static constexpr std::uint8_t has_times = 0x20;
  static constexpr std::uint8_t known = 0x3F;
};

/// The version 1 prefix, with the padding that aligns its first message.
struct V1Prefix {
  static constexpr std::size_t message_count_offset = 2;
  static constexpr std::size_t link_count_offset = 4;
  static constexpr std::size_t size_offset = 8;
  static constexpr std::size_t size = 16;
};

struct V2Prefix {
  static constexpr std::size_t flags_offset = 5;
  static constexpr std::size_t times_offset = 6;
};

/// The sizes that differ between the two versions.
struct HeaderLayout {
  HeaderLayout(std::uint8_t version, const StoragePolicy& attributes)
      : message_prefix(version == 1             ? 8
                       : attributes.track_order ? 6
                                                : 4),
        alignment(version == 1 ? 8 : 1),
        signature(version == 1 ? 0 : kContinuationSignature.size()),
        checksum(version == 1 ? 0 : Checksum::size) {}

  [[nodiscard]] Checksum checksum_of(std::uint64_t chunk_size) const {
    return checksum == 0 ? Checksum{} : Checksum::ending(chunk_size);
  }

  std::size_t message_prefix;
  std::size_t alignment;
  /// The size of a continuation chunk's signature.
  std::size_t signature;
  std::size_t checksum;
};

inline bool is_known(MessageType type) { return type <= MessageType::cache_image && type != MessageType::bogus; }

#if SLAB5_WRITE
/// The size of a version 2 prefix with phase change values and times.
inline constexpr std::size_t kLongestWrittenPrefix = 34;

/// Encodes the prefix of a first chunk with `size` bytes of messages, which version 2 states in `width` bytes. The link
/// count is 1.
inline void encode_header_prefix(Encoder& out, const ObjectHeader& header, std::size_t size, unsigned width) {
  if (header.version() == 1) {
    out.u8(1).zeros(3).u32(1).u32(size).align(V1Prefix::size);
    return;
  }
  const StoragePolicy& attributes = header.attribute_policy();
  const bool has_phase_change = attributes.phase_change != PhaseChange{};
  out.text(kHeaderSignature).u8(2);
  out.u8(std::countr_zero(width) | (attributes.track_order ? HeaderFlags::attribute_order_tracked : 0) |
         (attributes.index_order ? HeaderFlags::attribute_order_indexed : 0) |
         (has_phase_change ? HeaderFlags::has_phase_change : 0) | (header.times() ? HeaderFlags::has_times : 0));
  if (const auto& times = header.times())
    out.u32(times->access).u32(times->modification).u32(times->change).u32(times->birth);
  if (has_phase_change) out.u16(attributes.phase_change.max_compact).u16(attributes.phase_change.min_dense);
  out.uint(size, width);
}

SLAB5_FAST_PATH inline void encode_message_prefix(Encoder& out, const ObjectHeader& header, const Message& message) {
  const auto type = static_cast<std::uint32_t>(message.type);
  const std::uint32_t size = message.size;
  if (header.version() == 1) {
    out.u32(type | size << 16U).u32(message.flags);
  } else if (kFavoursSpeed && type <= UINT8_MAX && !header.attribute_policy().track_order) {
    out.u32(type | size << 8U | std::uint32_t{message.flags} << 24U);
  } else {
    out.u8(type).u16(size).u8(message.flags);
    if (header.attribute_policy().track_order) out.u16(message.creation_order);
  }
}
#endif

}  // namespace slab5::internal
