// What must hold of a log after a power cut or a failure.
#pragma once

#include "tests/device/readings.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"

namespace slab5::test {

inline constexpr Limits kSmallLimits{.memory = 40 << 10};

/// The log has at least `flushed` readings, all right, and takes more.
inline testing::AssertionResult resumes(const Result<Log>& log, std::uint64_t flushed) {
  const auto check = [&]() -> Result<void> {
    SLAB5_TRY(log);
    SLAB5_TRY_ASSIGN(const std::uint64_t count, count_readings(log->readings));
    if (count < flushed) return Error(ErrorCode::damaged, "only " + std::to_string(count) + " readings are left");
    SLAB5_TRY(log_readings(log->readings, 3));
    SLAB5_TRY(log->file.flush());
    SLAB5_TRY(count_readings(log->readings));
    return log->file.close();
  };
  const Result<void> result = check();
  return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.error().message();
}

inline testing::AssertionResult card_resumes(const ByName<SdCard::Stored>& files, std::uint64_t flushed) {
  const MountedCard card(files);
  const testing::AssertionResult resumed = resumes(open_card_log(kSmallLimits), flushed);
  return resumed ? is_sound(card.image()) : resumed;
}

inline testing::AssertionResult flash_resumes(const ByName<Cells>& files, std::uint64_t flushed) {
  lfs_t lfs{files};
  const testing::AssertionResult resumed = resumes(open_flash_log(lfs, kSmallLimits), flushed);
  const Cells& image = lfs.files["log.h5"];
  const FileOptions options{.external = {.raw_files = raw_files(std::make_shared<LittleFs>(lfs))}};
  return resumed ? is_sound({image.data(), image.size()}, options) : resumed;
}

}  // namespace slab5::test
