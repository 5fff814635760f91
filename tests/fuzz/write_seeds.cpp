// usage: write_seeds DIRECTORY. Replaces the subdirectory of each target's name with one of its seeds.
#include <filesystem>
#include <fstream>

#include "tests/fuzz/targets.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const slab5::fuzz::Target& target : slab5::fuzz::all_targets()) {
    const std::filesystem::path directory = std::filesystem::path(argv[1]) / target.name;
    std::filesystem::remove_all(directory);
    std::filesystem::create_directories(directory);
    std::size_t number = 0;
    for (const std::vector<std::byte>& seed : seeds_for(target)) {
      std::ofstream out(directory / ("seed-" + std::to_string(number++)), std::ios::binary);
      if (!out.write(reinterpret_cast<const char*>(seed.data()), static_cast<std::streamsize>(seed.size()))) return 1;
    }
  }
}
