// All that the logger profile is for: it creates a file, appends to several datasets and sets attributes, and after a
// reboot opens the file again and goes on. At the end it reads the records back.
#include "board.hpp"

namespace {

constexpr std::uint32_t kSamplesPerBoot = kSamples / 2;

slab5::Result<slab5::File> create_log(const std::shared_ptr<Card>& card) {
  SLAB5_TRY_ASSIGN(auto file, slab5::File::create(card, small_memory()));
  const slab5::DatasetOptions endless{.shape = {0}, .max_shape = {slab5::unlimited}};
  SLAB5_TRY_ASSIGN(const auto log, file.create_dataset<Sample>("log", endless));
  SLAB5_TRY(log.set_attribute("site", "north pier"));
  SLAB5_TRY(file.create_dataset<std::uint32_t>("status/flushes", endless));
  return file;
}

slab5::Result<slab5::File> open_log(const std::shared_ptr<Card>& card) {
  slab5::FileOptions options = small_memory();
  options.mode = slab5::Mode::read_write;
  return slab5::File::open(card, options);
}

slab5::Result<void> boot(const std::shared_ptr<Card>& card, std::uint32_t number) {
  SLAB5_TRY_ASSIGN(const auto file, number == 1 ? create_log(card) : open_log(card));
  SLAB5_TRY(file.set_attribute("boots", number));
  SLAB5_TRY_ASSIGN(const auto log, file.dataset("log"));
  SLAB5_TRY_ASSIGN(const auto flushes, file.dataset("status/flushes"));
  SLAB5_TRY_ASSIGN(const auto shape, log.shape());
  for (auto time = static_cast<std::uint32_t>(shape[0]); time < number * kSamplesPerBoot; ++time) {
    SLAB5_TRY(log.append(sample_at(time)));
    if (time % 1000 != 0) continue;
    SLAB5_TRY(flushes.append(time));
    SLAB5_TRY(file.flush());
  }
  return file.close();
}

slab5::Result<void> run() {
  const auto card = std::make_shared<Card>();
  for (std::uint32_t number = 1; number <= 2; ++number) SLAB5_TRY(boot(card, number));
  card->save();
  return verify(card);
}

}  // namespace

int main() {
  static std::array<std::byte, 24 << 10> heap;
  const slab5::MemoryBlock block(heap);
  return measure(run, &block);
}
