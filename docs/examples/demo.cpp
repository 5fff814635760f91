// Writes run.h5 in the working directory and reads it again, once in each style of error handling.
#include <array>
#include <cstdio>
#include <numeric>
#include <slab5/slab5.hpp>

struct Hit {
  std::int64_t time;
  float energy;
  std::string label;
};
SLAB5_COMPOUND(Hit, time, energy, label);

// Without exceptions: every call that can fail returns a [[nodiscard]] Result.
slab5::Result<void> record(const std::vector<Hit>& hits, std::span<const std::uint16_t> image) {
  SLAB5_TRY_ASSIGN(auto file, slab5::File::create("run.h5"));
  SLAB5_TRY(file.write("entry/hits", hits));  // Creates missing groups.
  SLAB5_TRY_ASSIGN(
      auto frames,
      file.create_dataset<std::uint16_t>(
          "entry/frames", {.shape = {0, 512, 512},
                           .max_shape = {slab5::unlimited, 512, 512},
                           .chunks = {1, 512, 512},
                           .filters = {slab5::shuffle(), slab5::deflate(4)}}));  // Leave out .chunks and it is chosen.
  SLAB5_TRY(frames.append(image));
  SLAB5_TRY(frames.set_attribute("units", "counts"));
  SLAB5_TRY(file.flush());
  return file.close();
}

// With exceptions: value() throws slab5::Exception, which carries the Error.
void show(std::span<float> buffer) {
  auto file = slab5::File::open("run.h5").value();  // Read-only. {.mode = slab5::Mode::read_write} edits.
  auto hits = file.read<std::vector<Hit>>("entry/hits").value();
  auto frames = file.dataset("entry/frames").value();
  auto units = frames.attribute<std::string>("units").value();
  slab5::Hyperslab corner{.start = {0, 0, 0}, .count = {1, 8, 8}};  // Then .stride and .block.
  auto values = frames.read<std::vector<float>>(corner).value();
  frames.read_into(buffer, corner).value();
  auto links = file.links().value();
  for (const auto& link : links) std::puts(link.name.c_str());
}

int main() {
  std::vector<std::uint16_t> image(512 * 512);
  std::iota(image.begin(), image.end(), std::uint16_t{0});
  if (auto recorded = record({{1000, 1.5F, "alpha"}, {2000, 2.5F, "beta"}}, image); !recorded) {
    std::fprintf(stderr, "%s\n", recorded.error().c_str());
    return 1;
  }
  std::array<float, 64> corner{};
  show(corner);
  std::printf("frames[0][7][7] = %g\n", corner.back());
}
