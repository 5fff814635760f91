// Gives a libFuzzer target slab5's mutator. Here main() and a stub stand in for libFuzzer.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <slab5/mutate.hpp>
#include <slab5/slab5.hpp>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  return slab5::mutate_for_fuzzer(data, size, max_size, seed, LLVMFuzzerMutate);
}

// Changes a link's name, which lies under the checksum of its group's header.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t /*max_size*/) {
  constexpr std::string_view kName = "cold";
  *std::search(data, data + size, kName.begin(), kName.end()) = 'g';
  return size;
}

int main() {
  auto file = slab5::File::create("seed.h5").value();
  file.write("cold", std::vector{1, 2, 3}).value();
  file.close().value();
  std::ifstream stream("seed.h5", std::ios::binary);
  const std::vector<std::uint8_t> original(std::istreambuf_iterator<char>(stream), {});

  int renamed = 0;
  int changed = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::vector<std::uint8_t> input = original;
    input.resize(LLVMFuzzerCustomMutator(input.data(), input.size(), input.size(), seed));
    if (input != original) ++changed;
    // The new name is found only if the checksum was repaired.
    const auto mutant = slab5::File::open_image(std::as_bytes(std::span(input)));
    if (mutant && mutant->link("gold")) ++renamed;
  }
  std::printf("%d inputs changed, %d of them by the stub\n", changed, renamed);
  return renamed > 0 && changed > renamed ? 0 : 1;
}
