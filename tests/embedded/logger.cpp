// A bare-metal data logger: it appends records, flushes as it goes, and reads them all back.
#include "board.hpp"

namespace {

slab5::Result<void> record(const std::shared_ptr<Card>& card) {
  SLAB5_TRY_ASSIGN(const auto file, slab5::File::create(card, small_memory()));
  SLAB5_TRY_ASSIGN(const auto log, file.create_dataset<Sample>("log", {.shape = {0}, .max_shape = {slab5::unlimited}}));
  SLAB5_TRY(log.set_attribute("site", "north pier"));
  for (std::uint32_t time = 0; time < kSamples; ++time) {
    SLAB5_TRY(log.append(sample_at(time)));
    if (time % 1000 == 0) SLAB5_TRY(file.flush());
  }
  return file.close();
}

slab5::Result<void> run() {
  const auto card = std::make_shared<Card>();
  SLAB5_TRY(record(card));
  card->save();
  return verify(card);
}

}  // namespace

int main() { return measure(run); }
