// What the tests of devices log, and how they check it.
#pragma once

#include <vector>

#include "docs/examples/firmware/logs.hpp"

namespace slab5::test {

inline Reading reading_at(std::uint64_t index) {
  const auto time = static_cast<std::uint32_t>(index);
  return {time + 1, static_cast<float>(time % 400) / 4, static_cast<std::int16_t>(time % 2000 - 1000)};
}

/// Appends the next `count` readings, one in each call.
inline Result<void> log_readings(const Dataset& readings, std::uint64_t count) {
  SLAB5_TRY_ASSIGN(const Shape shape, readings.shape());
  for (std::uint64_t index = shape[0]; index < shape[0] + count; ++index) SLAB5_TRY(readings.append(reading_at(index)));
  return {};
}

inline Result<void> log_and_flush(const Log& log, std::uint64_t count) {
  SLAB5_TRY(log_readings(log.readings, count));
  return log.file.flush();
}

/// An error unless each of them is right, from `first` on.
inline Result<std::uint64_t> count_readings(const Dataset& readings, std::uint64_t first = 0) {
  SLAB5_TRY_ASSIGN(const Shape shape, readings.shape());
  const Hyperslab rest{.start = {first}, .count = {shape[0] - std::min(first, shape[0])}};
  SLAB5_TRY_ASSIGN(const auto all, readings.read<std::vector<Reading>>(rest));
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Reading wanted = reading_at(first + index);
    if (all[index].time != wanted.time || all[index].temperature != wanted.temperature ||
        all[index].level != wanted.level) {
      return Error(ErrorCode::damaged, "reading " + std::to_string(first + index) + " is wrong");
    }
  }
  return shape[0];
}

/// Mounts a card for as long as it lives.
class MountedCard : public SdCard {
 public:
  explicit MountedCard(const ByName<Stored>& content = {}) : before_(std::exchange(mounted, this)) { files = content; }
  MountedCard(const MountedCard&) = delete;
  MountedCard& operator=(const MountedCard&) = delete;
  ~MountedCard() { mounted = before_; }

  [[nodiscard]] std::span<const std::byte> image() const {
    const Stored& log = files.at("log.h5");
    return {log.sectors.data(), log.size};
  }

 private:
  SdCard* before_;
};

}  // namespace slab5::test
