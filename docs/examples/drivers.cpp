// Writes the same dataset through each driver, and through one of the program's own.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <slab5/slab5.hpp>

/// Keeps a file in a vector. A driver for reading needs only read() and size().
class VectorDriver final : public slab5::Driver {
 public:
  slab5::Result<std::uint64_t> size() override { return bytes.size(); }
  slab5::Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    const auto rest = std::span(bytes).subspan(offset < bytes.size() ? static_cast<std::size_t>(offset) : bytes.size());
    const auto end = std::copy_n(rest.begin(), std::min(rest.size(), target.size()), target.begin());
    std::fill(end, target.end(), std::byte{0});
    return {};
  }
  slab5::Result<void> write(std::uint64_t offset, std::span<const std::byte> source) override {
    if (offset + source.size() > bytes.size()) SLAB5_TRY(truncate(offset + source.size()));
    std::copy(source.begin(), source.end(), bytes.begin() + static_cast<std::ptrdiff_t>(offset));
    return {};
  }
  slab5::Result<void> truncate(std::uint64_t size) override {
    if (size > 1 << 20) return slab5::Error(slab5::ErrorCode::io, "the device is full");
    bytes.resize(static_cast<std::size_t>(size));
    return {};
  }

  std::vector<std::byte> bytes;
};

std::vector<int> ramp() {
  std::vector<int> values(2000);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void store_ramp(const slab5::File& file) {
  file.write("ramp", ramp()).value();
  file.close().value();
}

bool has_ramp(const slab5::File& file) { return file.read<std::vector<int>>("ramp").value() == ramp(); }

int main() {
  store_ramp(slab5::File::create("sec2.h5").value());
  store_ramp(slab5::File::create("stdio.h5", {.driver = slab5::stdio()}).value());
  store_ramp(slab5::File::create("core.h5", {.driver = slab5::core({.backing_file = true})}).value());
  store_ramp(slab5::File::create("family%02d.h5", {.driver = slab5::family({.member_size = 4096})}).value());
  store_ramp(slab5::File::create("split", {.driver = slab5::split()}).value());
  store_ramp(slab5::File::create("multi", {.driver = slab5::multi()}).value());

  // Opening finds the driver from the name and the superblock.
  for (const char* name : {"sec2.h5", "stdio.h5", "core.h5", "family%02d.h5", "split", "multi"}) {
    if (!has_ramp(slab5::File::open(name).value())) return 1;
  }

  auto device = std::make_shared<VectorDriver>();
  store_ramp(slab5::File::create(device).value());
  if (!has_ramp(slab5::File::open_image(device->bytes).value())) return 1;

  // The bytes are an ordinary HDF5 file.
  std::FILE* const copy = std::fopen("own.h5", "wb");
  if (copy == nullptr || std::fwrite(device->bytes.data(), device->bytes.size(), 1, copy) != 1) return 1;
  return std::fclose(copy);
}
