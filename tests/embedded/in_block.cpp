// A logger of three datasets whose whole heap is a block of 24 KiB. It then runs out at each allocation in turn,
// and in calls that need more than the reserve.
#include "../device/tight_block.hpp"
#include "board.hpp"

namespace {

alignas(8) std::array<std::byte, 24 << 10> memory;

constexpr std::array kNames{"log", "second", "third"};

/// Raw files, as on littlefs. Their bytes come from malloc().
class RawFiles final : public slab5::DriverFactory {
 public:
  slab5::Result<std::unique_ptr<slab5::Driver>> open(std::string_view path, slab5::Access /*access*/) const override {
    const auto index = std::find(kNames.begin(), kNames.end(), path) - kNames.begin();
    return std::unique_ptr<slab5::Driver>(std::make_unique<File>(files_[static_cast<std::size_t>(index)]));
  }

 private:
  struct File final : slab5::Driver {
    explicit File(slab5::Driver& kept) : stored(kept) {}
    slab5::Result<void> read(std::uint64_t at, std::span<std::byte> to) override { return stored.read(at, to); }
    slab5::Result<std::uint64_t> size() override { return stored.size(); }
    slab5::Result<void> write(std::uint64_t at, std::span<const std::byte> from) override {
      return stored.write(at, from);
    }

    slab5::Driver& stored;
  };

  mutable std::array<slab5::MemoryDriver, kNames.size()> files_;
};

/// Opens or makes the log, and appends `count` samples to each dataset. `flushed` follows what a reset must find.
slab5::Result<void> boot(const std::shared_ptr<Card>& card, std::uint32_t count, std::uint32_t& flushed,
                         const slab5::RawFileChoice& raw_files = {}) {
  const slab5::FileOptions options{.mode = slab5::Mode::read_write, .external = {.raw_files = raw_files}};
  SLAB5_TRY_ASSIGN(const std::uint64_t size, card->size());
  SLAB5_TRY_ASSIGN(const auto file, size == 0 ? slab5::File::create(card, options) : slab5::File::open(card, options));
  std::array<std::optional<slab5::Dataset>, kNames.size()> logs;
  std::array<std::uint32_t, kNames.size()> times{};
  for (std::size_t index = 0; index < logs.size(); ++index) {
    auto log = file.dataset(kNames[index]);
    if (!log && log.error().code() == slab5::ErrorCode::not_found) {
      slab5::DatasetOptions layout{.shape = {0}, .max_shape = {slab5::unlimited}};
      if (raw_files) layout.external_files.push_back({.name = kNames[index]});
      log = file.create_dataset<Sample>(kNames[index], layout);
    }
    SLAB5_TRY_ASSIGN(logs[index], std::move(log));
    SLAB5_TRY(logs[index]->set_attribute("site", "north pier"));
    SLAB5_TRY_ASSIGN(const auto shape, logs[index]->shape());
    times[index] = static_cast<std::uint32_t>(shape[0]);
    if (times[index] < flushed) return slab5::Error(slab5::ErrorCode::damaged, "flushed samples are lost");
    for (std::uint32_t time = 0; time < times[index]; time += 1 + times[index] / 200) {
      Sample sample{};
      SLAB5_TRY(logs[index]->read_into(std::span(&sample, 1), slab5::Hyperslab{.start = {time}, .count = {1}}));
      if (sample != sample_at(time)) return slab5::Error(slab5::ErrorCode::damaged, "a sample is wrong");
    }
  }
  for (std::uint32_t row = 1; row <= count; ++row) {
    for (std::size_t index = 0; index < logs.size(); ++index) SLAB5_TRY(logs[index]->append(sample_at(times[index]++)));
    // Single samples, and then ever longer bursts.
    if ((row & (row - 1)) != 0) continue;
    SLAB5_TRY(file.flush());
    flushed = *std::min_element(times.begin(), times.end());
  }
  return file.close();
}

slab5::Result<void> log_and_run_out() {
  slab5::MemoryBlock block(memory);
  const auto card = std::make_shared<Card>();
  std::uint32_t flushed = 0;
  for (int boots = 0; boots < 2; ++boots) SLAB5_TRY(boot(card, 5000, flushed));

  SLAB5_TRY(card->truncate(0));
  flushed = 0;
  const slab5::RawFileChoice raw_files = slab5::raw_files(std::make_shared<RawFiles>());
  for (int boots = 0; boots < 2; ++boots) SLAB5_TRY(boot(card, 64, flushed, raw_files));

  const std::size_t used = block.used();
  for (std::size_t number = 1;; ++number) {
    SLAB5_TRY(card->truncate(0));
    flushed = 0;
    block.run_out_at(number);
    const slab5::ErrorCode code = [&] {
      const slab5::Result<void> result = boot(card, 34, flushed);
      return result ? slab5::ErrorCode::limit : result.error().code();
    }();
    if (block.run_out_at(0) > 0) return {};
    if (code != slab5::ErrorCode::limit || block.used() != used) return slab5::Error(code, "a wrong error, or a leak");
    SLAB5_TRY(boot(card, 1, flushed));
  }
}

slab5::Result<void> run() {
  SLAB5_TRY(log_and_run_out());
  const slab5::MemoryBlock block(Card::last_cells(slab5::test::TightBlock::kSize));
  return slab5::test::TightBlock::run(std::make_shared<Card>(), 8);
}

}  // namespace

int main() { return measure(run); }
