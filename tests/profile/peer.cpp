// usage: peer FILE COUNT
// Appends that many numbers to each dataset /logs/0 to /logs/9 and reads them back, and sets ten attributes. It creates
// the file if there is none.
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

constexpr int kLogs = 10;

slab5::Result<void> append_numbers(const slab5::Dataset& log, int count) {
  SLAB5_TRY_ASSIGN(const auto numbers, log.read<std::vector<std::int32_t>>());
  for (int at = 0; at < count; ++at) SLAB5_TRY(log.append(static_cast<std::int32_t>(numbers.size()) + at));
  return {};
}

slab5::Result<void> run(const char* path, int count) {
  const slab5::FileOptions options{.mode = slab5::Mode::read_write, .limits = {.memory = 40 << 10}};
  auto file = slab5::File::open(path, options);
  const bool is_new = !file && file.error().code() == slab5::ErrorCode::not_found;
  if (is_new) file = slab5::File::create(path, options);
  SLAB5_TRY(file);
  for (int number = 0; number < kLogs; ++number) {
    const std::string name = "logs/" + std::to_string(number);
    if (is_new)
      SLAB5_TRY(
          file->create_dataset<std::int32_t>(name, {.shape = {0}, .max_shape = {slab5::unlimited}, .chunks = {8}}));
    SLAB5_TRY_ASSIGN(const auto log, file->dataset(name));
    SLAB5_TRY(append_numbers(log, count));
    SLAB5_TRY(file->set_attribute("note " + std::to_string(number), std::string(count % 50 + number, 'x')));
    SLAB5_TRY(file->flush());
  }
  return file->close();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const slab5::Result<void> result = run(arguments[1], std::stoi(arguments[2]));
  if (!result) std::puts(result.error().c_str());
  return result ? 0 : 1;
}
