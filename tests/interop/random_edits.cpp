// Edits the group /edited at random, and prints its content. With a driver's name it creates the file first.
// usage: random_edits PATH SEED [family|split|multi FORMAT-NUMBER]
#include "../support/random_edits.hpp"

#include <cstdio>

int main(int argc, char** argv) {
  using namespace slab5;
  if (argc != 3 && argc != 5) return 2;
  if (argc == 5) {
    const std::string_view name = argv[3];
    const DriverChoice driver = name == "family" ? family({.member_size = 4096}) : name == "split" ? split() : multi();
    File::create(argv[1], {.format = static_cast<Format>(std::stoi(argv[4])), .driver = driver})
        .value()
        .close()
        .value();
  }
  const File file = File::open(argv[1], {.mode = Mode::read_write, .durability = Durability::kill}).value();
  const Group top = file.require_group("edited").value();
  test::RandomEdits edits(static_cast<unsigned>(std::stoul(argv[2])));
  for (int step = 1; step <= 100; ++step) {
    edits.step(top).value();
    if (step % 30 == 0) file.flush().value();
  }
  std::fputs(test::content_text(top).value().c_str(), stdout);
  file.close().value();
}
