// Edits a copy of a file at random, and stores what crashes during that leave, each recovered and beside its content.
// usage: crash_states FILE SEED DIRECTORY
#include <fstream>
#include <iterator>

#include "../support/random_edits.hpp"
#include "../support/recording_disk.hpp"

int main(int argc, char** argv) {
  using namespace slab5;
  if (argc != 4) return 2;
  std::ifstream source(argv[1], std::ios::binary);
  const std::string image(std::istreambuf_iterator<char>(source), {});
  const auto bytes = std::as_bytes(std::span(image));
  const auto disk = std::make_shared<test::RecordingDisk>(test::Disk{{"file", {bytes.begin(), bytes.end()}}});

  const auto seed = static_cast<unsigned>(std::stoul(argv[2]));
  test::RandomEdits edits(seed);
  const File file = File::open("file", {.mode = Mode::read_write, .driver = disk}).value();
  for (int step = 1; step <= 60; ++step) {
    edits.step(file).value();
    if (step % 12 == 0) file.flush().value();
  }

  std::mt19937 random(seed);
  for (std::size_t events = 0; events <= disk->events().size(); ++events) {
    const test::Disk crashed = events % 2 == 0 ? disk->after_kill(events) : disk->after_power_cut(events, random);
    const std::vector<std::byte>& left = crashed.at("file");
    const std::string path = std::string(argv[3]) + "/" + std::to_string(events);
    std::ofstream(path + ".h5", std::ios::binary).write(reinterpret_cast<const char*>(left.data()), std::ssize(left));
    std::ofstream(path + ".txt") << File::open_image(left).and_then(test::content_text).value();
    recover(path + ".h5", {.durability = Durability::kill}).value();
  }
}
