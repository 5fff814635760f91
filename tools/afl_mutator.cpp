// slab5's mutator as a custom mutator of AFL++, for AFL_CUSTOM_MUTATOR_LIBRARY.
#include <algorithm>
#include <cstdint>
#include <slab5/mutate.hpp>
#include <vector>

namespace {

struct AflMutator {
  std::uint64_t next_seed;
  /// AFL++ passes the result of one call to the other, so each has a buffer of its own.
  std::vector<std::uint8_t> mutated{};
  std::vector<std::uint8_t> repaired{};
};

}  // namespace

extern "C" {

void* afl_custom_init(void* /*afl*/, unsigned seed) { return new AflMutator{std::uint64_t{seed} << 32U}; }

void afl_custom_deinit(void* state) { delete static_cast<AflMutator*>(state); }

/// An input that is no HDF5 file comes back unchanged, and is left to AFL++'s own mutations.
std::size_t afl_custom_fuzz(void* state, std::uint8_t* input, std::size_t size, std::uint8_t** output,
                            std::uint8_t* /*other_input*/, std::size_t /*other_size*/, std::size_t max_size) {
  AflMutator& mutator = *static_cast<AflMutator*>(state);
  mutator.mutated.assign(input, input + std::min(size, max_size));
  static_cast<void>(slab5::mutate(std::as_writable_bytes(std::span(mutator.mutated)), mutator.next_seed++));
  *output = mutator.mutated.empty() ? input : mutator.mutated.data();
  return mutator.mutated.size();
}

/// Repairs the checksums that AFL++'s own mutations have broken.
std::size_t afl_custom_post_process(void* state, std::uint8_t* input, std::size_t size, std::uint8_t** output) {
  AflMutator& mutator = *static_cast<AflMutator*>(state);
  mutator.repaired = std::vector(input, input + size);
  static_cast<void>(slab5::repair_checksums(std::as_writable_bytes(std::span(mutator.repaired))));
  *output = size == 0 ? input : mutator.repaired.data();
  return size;
}
}
