// How firmware opens its log after a reset, on an SD card and on littlefs.
#pragma once

#include <slab5/slab5.hpp>

#include "fatfs_driver.hpp"
#include "littlefs_driver.hpp"

struct Reading {
  std::uint32_t time;
  float temperature;
  std::int16_t level;
};
SLAB5_COMPOUND(Reading, time, temperature, level);

struct Log {
  slab5::File file;
  slab5::Dataset readings;
};

/// Both file systems leave a file empty until its first sync.
inline slab5::Result<Log> open_log(const std::shared_ptr<slab5::Driver>& driver, slab5::FileOptions options,
                                   const slab5::DatasetOptions& layout) {
  options.mode = slab5::Mode::read_write;
  SLAB5_TRY_ASSIGN(const std::uint64_t size, driver->size());
  SLAB5_TRY_ASSIGN(auto file, size == 0 ? slab5::File::create(driver, options) : slab5::File::open(driver, options));
  auto readings = file.dataset("readings");
  if (!readings && readings.error().code() == slab5::ErrorCode::not_found) {
    readings = file.create_dataset<Reading>("readings", layout);
  }
  SLAB5_TRY(readings);
  SLAB5_TRY(file.flush());
  return Log{file, *readings};
}

inline slab5::Result<Log> open_card_log(const slab5::Limits& limits = {}) {
  SLAB5_TRY_ASSIGN(const auto driver, FatFsFile::open("log.h5"));
  return open_log(driver, {.limits = limits}, {.shape = {0}, .max_shape = {slab5::unlimited}});
}

inline slab5::Result<void> log_to_card(slab5::FunctionRef<bool(Reading&)> measure) {
  SLAB5_TRY_ASSIGN(const Log log, open_card_log());
  for (Reading reading{}; measure(reading);) {
    SLAB5_TRY(log.readings.append(reading));
    if (reading.time % 100 == 0) SLAB5_TRY(log.file.flush());
  }
  return log.file.close();
}

inline slab5::Result<Log> open_flash_log(lfs_t& lfs, const slab5::Limits& limits = {}) {
  const auto files = std::make_shared<LittleFs>(lfs);
  SLAB5_TRY_ASSIGN(auto driver, files->open("log.h5", slab5::Access::open_or_create));
  return open_log(std::move(driver), {.limits = limits, .external = {.raw_files = slab5::raw_files(files)}},
                  {.shape = {0}, .max_shape = {slab5::unlimited}, .external_files = {{.name = "readings.raw"}}});
}
