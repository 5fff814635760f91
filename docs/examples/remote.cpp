// Reads a time series and its coordinates from an object store: remote URL.
#include <cstdio>
#include <slab5/prefetch.hpp>
#include <slab5/remote.hpp>
#include <slab5/slab5.hpp>

int main(int count, char** words) {
  if (count != 2) return 2;
  const char* const url = words[1];

  auto file = slab5::File::open(url, {.driver = slab5::remote()}).value();
  auto time = file.read<std::vector<double>>("time").value();

  std::vector<slab5::DatasetPart> parts{{"lat"}, {"lon"}, {"T2M", slab5::Hyperslab{{0, 20, 30}, {time.size(), 1, 1}}}};
  auto values = slab5::read_many<std::vector<double>>(file, parts).value();
  std::printf("%zu steps at %g, %g\n", values[2].size(), values[0][20], values[1][30]);
}
