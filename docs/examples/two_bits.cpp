// Writes two_bits.h5: 10 x 10 integers of two bits each, packed into 26 bytes.
#include <cstdio>
#include <slab5/slab5.hpp>

int main() {
  auto file = slab5::File::create("two_bits.h5").value();
  auto two_bits = slab5::Datatype::unsigned_integer({.size = 1, .precision = 2}).value();
  const slab5::DatasetOptions packed{.shape = {10, 10}, .chunks = {10, 10}, .filters = {slab5::nbit()}, .fill = 1};
  auto levels = file.create_dataset("levels", two_bits, packed).value();

  const slab5::Hyperslab corner{.count = {2, 2}};
  levels.write(std::array{0, 1, 2, 3}, corner).value();

  // This changes nothing, and says "two_bits.h5: /levels: the value 4 does not fit uint2".
  auto refused = levels.write(std::array{1, 2, 3, 4}, corner);
  if (!refused) std::puts(refused.error().c_str());

  const auto stored = levels.stored_size().value();
  const auto values = levels.read<slab5::Array<int>>().value();
  file.close().value();

  std::printf("%d bytes\n", static_cast<int>(stored));
  return stored == 26 && !refused && values(1, 1) == 3 && values(9, 9) == 1 ? 0 : 1;
}
