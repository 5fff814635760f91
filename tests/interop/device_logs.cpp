// Logs 5,000 readings on the models of an SD card and of littlefs, appends more, and cuts the power.
// It stores what is left in the directories card and flash, which must exist.
#include <fstream>

#include "tests/device/readings.hpp"

namespace {

void store(const std::string& path, std::span<const std::byte> bytes) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
}

void record(const Log& log) {
  log.readings.set_attribute("site", "north pier").value();
  for (const std::uint64_t count : {4998, 1, 1}) slab5::test::log_and_flush(log, count).value();
  slab5::test::log_readings(log.readings, 4000).value();
}

}  // namespace

int main() {
  const slab5::Limits limits{.memory = 24 << 10};
  const slab5::test::MountedCard card;
  const auto driver = FatFsFile::open("log.h5").value();
  const Log on_card = open_log(driver, {.limits = limits}, {.shape = {0}, .max_shape = {slab5::unlimited}}).value();
  record(on_card);
  // The file has grown past its journal, and the card now knows its size.
  driver->sync().value();
  store("card/log.h5", card.image());

  lfs_t lfs;
  const Log on_flash = open_flash_log(lfs, limits).value();
  record(on_flash);
  for (const auto& [name, cells] : lfs.files) store("flash/" + name, {cells.data(), cells.size()});
}
