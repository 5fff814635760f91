// Keeps an object's time of change up to date.
#pragma once

#include "format/header/message/modification_time.hpp"
#include "lib/file/open_file.hpp"

namespace slab5::internal {

/// Within an edit of the object, if its header has times and the file has a clock. It invalidates every Message.
inline Result<void> touch(const OpenFile& file, ObjectHeader& header) {
  const auto clock = file.options().clock;
  if (!kHas<Feature::timestamps> || clock == nullptr ||
      (!header.times() && !header.has(MessageType::modification_time)))
    return {};
  const std::uint32_t now = clock();
  SLAB5_TRY_ASSIGN(HeaderTimes times, read_times(header));
  if (times.change == now) return {};
  times.access = times.change = now;
  return header.set_times(times);
}

}  // namespace slab5::internal
