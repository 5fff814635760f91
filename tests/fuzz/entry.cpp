// libFuzzer's way into the target that SLAB5_FUZZ_TARGET names. AFL++ takes the same.
#include <algorithm>
#include <slab5/mutate.hpp>

#include "tests/fuzz/targets.hpp"

namespace {

const slab5::fuzz::Target& chosen_target() {
  const auto targets = slab5::fuzz::all_targets();
  return *std::find_if(targets.begin(), targets.end(), [](const auto& each) { return each.name == SLAB5_FUZZ_TARGET; });
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target().run(std::as_bytes(std::span(data, size)));
  return 0;
}

// The targets verify no checksums, so cheap changes of bytes get as far as those that need a map of the file.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  constexpr unsigned kOneByFieldIn = 4;
  if (chosen_target().add_seeds != nullptr || seed % kOneByFieldIn != 0) return LLVMFuzzerMutate(data, size, max_size);
  return slab5::mutate_for_fuzzer(data, size, max_size, seed, LLVMFuzzerMutate);
}
