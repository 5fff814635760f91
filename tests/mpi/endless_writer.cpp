// Adds steps to a file until it is killed. test_mpi.py knows what each step holds.
// usage: endless_writer FILE     Each rank prints "pid N", and rank 0 "flushed N" once N steps are safe.
#include <unistd.h>

#include <filesystem>
#include <numeric>

#include "tests/mpi/world.hpp"

namespace slab5::test {
namespace {

constexpr std::uint64_t kColumns = 240;
/// Rows in a step, whatever the number of ranks.
constexpr std::uint64_t kRows = 12;

/// This rank's share of `count` things.
Hyperslab share_of(std::uint64_t count) {
  const std::uint64_t first = count * world_rank() / world_size();
  return {.start = {first}, .count = {count * (world_rank() + 1) / world_size() - first}};
}

std::vector<std::int64_t> numbers_from(std::uint64_t first, std::uint64_t count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<std::int64_t>(first));
  return numbers;
}

std::vector<std::string> texts_from(std::uint64_t first, std::uint64_t count) {
  std::vector<std::string> texts;
  for (const std::int64_t number : numbers_from(first, count)) texts.push_back("text " + std::to_string(number));
  return texts;
}

mpi::File open_or_create(const std::string& path) {
  int exists = std::filesystem::exists(path) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &exists, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (exists != 0) return mpi::File::open(MPI_COMM_WORLD, path, {.mode = Mode::read_write}).value();
  mpi::File file = mpi::File::create(MPI_COMM_WORLD, path).value();
  DatasetOptions table{.shape = {0, kColumns}, .max_shape = {unlimited, kColumns}, .chunks = {17, 100}};
  file.create_dataset<std::int64_t>("plain", table).value();
  table.filters = {shuffle(), deflate(1)};
  file.create_dataset<std::int64_t>("packed", table).value();
  file.create_dataset<std::string>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {50}}).value();
  file.create_dataset<std::int64_t>("state", {.shape = {kColumns}, .chunks = {70}, .filters = {deflate(1)}}).value();
  file.create_dataset<std::string>("labels", {.shape = {kColumns}}).value();
  file.set_attribute("steps", std::uint64_t{0}).value();
  return file;
}

void write_step(const mpi::File& file, std::uint64_t step) {
  const Hyperslab rows = share_of(kRows);
  const std::uint64_t row = step * kRows + rows.start[0];
  for (const char* name : {"plain", "packed"}) {
    file.dataset(name).value().append(numbers_from(row * kColumns, rows.count[0] * kColumns)).value();
  }
  file.dataset("log").value().append(texts_from(row, rows.count[0])).value();

  const Hyperslab columns = share_of(kColumns);
  const std::vector<std::int64_t> numbers = numbers_from(step + columns.start[0], columns.count[0]);
  file.dataset("state").value().write(numbers, columns).value();
  file.dataset("labels").value().write(texts_from(step + columns.start[0], columns.count[0]), columns).value();
  const mpi::Dataset snapshot =
      file.create_dataset<std::int64_t>("snapshots/" + std::to_string(step), {.shape = {kColumns}}).value();
  snapshot.write_independently(numbers, columns).value();
  // The space of old snapshots is used again.
  if (step >= 3) file.remove("snapshots/" + std::to_string(step - 3)).value();
  file.set_attribute("steps", step + 1).value();
}

[[noreturn]] void write_for_ever(const std::string& path) {
  std::printf("pid %d\n", getpid());
  std::fflush(stdout);
  const mpi::File file = open_or_create(path);
  for (auto step = file.local().attribute<std::uint64_t>("steps").value();;) {
    write_step(file, step++);
    file.flush().value();
    if (world_rank() == 0) std::printf("flushed %s\n", std::to_string(step).c_str());
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace slab5::test

int main(int argc, char** argv) {
  return slab5::test::run_in_world(argc, argv, [&] {
    if (argc == 2) slab5::test::write_for_ever(argv[1]);
    return 2;
  });
}
