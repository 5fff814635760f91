// libFuzzer's way into the target that the environment variable SLAB5_FUZZ_TARGET names. AFL++ takes the same.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <slab5/mutate.hpp>

#include "tests/fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

const slab5::fuzz::Target* chosen_target = nullptr;

/// Bytes that come or go would move every structure behind them, so only a few change, and mostly not unused zeros.
void mutate_in_place(std::span<std::uint8_t> file, std::minstd_rand& random) {
  constexpr int kTries = 8;
  constexpr std::size_t kWindow = 16;
  std::size_t start = random() % file.size();
  for (int tried = 0; tried < kTries && file[start] == 0; ++tried) start = random() % file.size();
  start -= std::min<std::size_t>(start, random() % kWindow / 2);
  const std::size_t size = std::min(kWindow, file.size() - start);
  LLVMFuzzerMutate(&file[start], size, size);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const name = std::getenv("SLAB5_FUZZ_TARGET");
  for (const slab5::fuzz::Target& target : slab5::fuzz::all_targets()) {
    if (name != nullptr && target.name == name) chosen_target = &target;
  }
  slab5::fuzz::expect(chosen_target != nullptr, "SLAB5_FUZZ_TARGET names a target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->run(std::as_bytes(std::span(data, size)));
  return 0;
}

// The targets verify no checksums, so cheap changes of bytes get as far as those that need a map of the file.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  const auto choice = random() % 32;
  if (!chosen_target->takes_file || size == 0 || choice == 0) return LLVMFuzzerMutate(data, size, max_size);
  if (choice > 6 || !slab5::mutate(std::as_writable_bytes(std::span(data, size)), seed)) {
    mutate_in_place({data, size}, random);
  }
  return size;
}
