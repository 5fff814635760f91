// Writes a group of many datasets within a small memory limit, for test_scale.py.
// usage: many_objects FILE earliest|v18 COUNT
// Prints the bytes that opening the file and reading one of the datasets then takes from the driver.
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

class CountingDriver final : public slab5::Driver {
 public:
  explicit CountingDriver(const char* path) : file_(std::fopen(path, "rb"), std::fclose) {}

  slab5::Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    bytes_read += target.size();
    std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET);
    const std::span<std::byte> past_end = target.subspan(std::fread(target.data(), 1, target.size(), file_.get()));
    std::fill(past_end.begin(), past_end.end(), std::byte{0});
    return {};
  }
  slab5::Result<std::uint64_t> size() override {
    std::fseek(file_.get(), 0, SEEK_END);
    return static_cast<std::uint64_t>(std::ftell(file_.get()));
  }

  std::size_t bytes_read = 0;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

std::string numbered_path(long number) { return "group/data " + std::to_string(number); }

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const slab5::Format format = argv[2] == std::string_view("earliest") ? slab5::Format::earliest : slab5::Format::v18;
  const long count = std::stol(argv[3]);
  const auto file =
      slab5::File::create(argv[1], {.overwrite = true, .format = format, .limits = {.memory = 8U << 20U}}).value();
  for (long number = 0; number < count; ++number) file.write(numbered_path(number), number).value();
  file.close().value();

  const auto driver = std::make_shared<CountingDriver>(argv[1]);
  if (slab5::File::open(driver).value().read<long>(numbered_path(count / 3)).value() != count / 3) return 1;
  std::printf("%zu\n", driver->bytes_read);
}
