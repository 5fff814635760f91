// One kind of work, of which each rank has the same amount however many there are. traffic.py counts its messages.
// usage: traffic WORKLOAD     Rank 0 prints the most memory, in KiB, that any rank has held.
#include <sys/resource.h>

#include "tests/mpi/world.hpp"

namespace slab5::test {
namespace {

constexpr std::uint64_t kSide = 1024;

/// Each rank has 4 MiB of floats, as a block of rows or of columns.
void write_blocks(const mpi::File& file, std::size_t axis, DatasetOptions options) {
  options.shape = {kSide, kSide};
  options.shape[axis] *= world_size();
  Hyperslab own{.start = {0, 0}, .count = {kSide, kSide}};
  own.start[axis] = kSide * world_rank();
  file.create_dataset<float>("blocks", options).value().write(std::vector<float>(kSide * kSide, 1), own).value();
}

void run_workload(const mpi::File& file, std::string_view name) {
  if (name == "rows") write_blocks(file, 0, {});
  if (name == "columns") write_blocks(file, 1, {});
  if (name == "own_chunks") write_blocks(file, 0, {.chunks = {256, 256}, .filters = {deflate(1)}});
  if (name == "shared_chunks") write_blocks(file, 0, {.chunks = {200, 256}, .filters = {deflate(1)}});
  if (name == "strings") {
    const mpi::Dataset log =
        file.create_dataset<std::string>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {1000}}).value();
    log.append(std::vector<std::string>(10000, std::string(100, 'x'))).value();
  }
  for (int count = 0; name == "groups" && count < 100; ++count) file.create_group(std::to_string(count)).value();
}

int run_and_measure(std::string_view name) {
  const mpi::File file =
      mpi::File::create(MPI_COMM_WORLD, "traffic.h5", {.overwrite = true, .truncate_at_once = true}).value();
  run_workload(file, name);
  file.close().value();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  MPI_Allreduce(MPI_IN_PLACE, &usage.ru_maxrss, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (world_rank() == 0) std::printf("%ld\n", usage.ru_maxrss);
  return 0;
}

}  // namespace
}  // namespace slab5::test

int main(int argc, char** argv) {
  return slab5::test::run_in_world(argc, argv, [&] { return argc == 2 ? slab5::test::run_and_measure(argv[1]) : 2; });
}
