// Writes filters.h5: compressed data, a chunk that was filtered elsewhere, and a filter of the program's own.
#include <cstdio>
#include <numeric>
#include <slab5/slab5.hpp>

/// Stores each byte as its difference from the one before. The numbers 256 to 511 are free for testing.
class Delta final : public slab5::Codec {
 public:
  static constexpr slab5::FilterId kId{256};

  [[nodiscard]] slab5::FilterId id() const override { return kId; }
  Output encode(slab5::CodecCall& call) const override {
    const auto subtract = [](std::byte next, std::byte last) { return std::byte(int(next) - int(last)); };
    std::adjacent_difference(call.input.begin(), call.input.end(), call.output.begin(), subtract);
    return call.output.first(call.input.size());
  }
  Output decode(slab5::CodecCall& call) const override {
    if (call.input.size() > call.output.size()) return slab5::Error(slab5::ErrorCode::damaged, "it is too long");
    const auto add = [](std::byte sum, std::byte step) { return std::byte(int(sum) + int(step)); };
    std::partial_sum(call.input.begin(), call.input.end(), call.output.begin(), add);
    return call.output.first(call.input.size());
  }
};

int main() {
  std::vector<std::uint8_t> ramp(100);
  std::iota(ramp.begin(), ramp.end(), std::uint8_t{0});

  auto file = slab5::File::create("filters.h5", {.codecs = {std::make_shared<Delta>()}}).value();
  file.write("own", ramp, {.filters = {{.id = Delta::kId, .name = "delta"}, slab5::fletcher32()}}).value();

  const slab5::DatasetOptions checked{.shape = {200}, .chunks = {100}, .filters = {slab5::fletcher32()}};
  auto direct = file.create_dataset<std::uint8_t>("direct", checked).value();
  direct.write(ramp, slab5::Hyperslab{.start = {0}, .count = {100}}).value();
  direct.write_chunk({100}, std::as_bytes(std::span(ramp)), 0b1).value();  // Filter 0 was skipped.
  for (const slab5::ChunkInfo& chunk : direct.chunks().value()) {
    std::printf("%s: %d bytes, mask %u\n", to_string(chunk.offset).c_str(), int(chunk.size), chunk.filter_mask);
  }
  file.close().value();

  file = slab5::File::open("filters.h5", {.codecs = {std::make_shared<Delta>()}}).value();
  return file.read<std::vector<std::uint8_t>>("own").value() == ramp ? 0 : 1;
}
