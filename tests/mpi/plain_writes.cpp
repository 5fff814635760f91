// The time of the system's writes alone, which bounds the workloads of speed.py that have no filters.
// It runs on two ranks, and prints the best of five in milliseconds.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <limits>

#include "tests/mpi/world.hpp"

namespace slab5::test {
namespace {

constexpr const char* kPath = "plain_writes.bin";
constexpr std::size_t kShare = 64 << 20;
constexpr std::size_t kHalfRow = 8 << 10;

/// The ranks' pieces of `size` bytes take turns in the file.
struct Pattern {
  const char* name;
  std::size_t size;
  std::size_t count;
};

/// Negative after a failure.
double seconds_for(const Pattern& pattern, const std::vector<char>& bytes) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double began = MPI_Wtime();
  const int file = open(kPath, O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
  bool is_written = posix_fallocate(file, 0, static_cast<off_t>(pattern.size * pattern.count * world_size())) == 0;
  for (std::size_t at = 0; is_written && at < pattern.count; ++at) {
    const auto offset = static_cast<off_t>((at * world_size() + world_rank()) * pattern.size);
    is_written = pwrite(file, &bytes[at * pattern.size], pattern.size, offset) == static_cast<ssize_t>(pattern.size);
  }
  close(file);
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - began;
  if (world_rank() == 0) unlink(kPath);
  return is_written ? seconds : -1;
}

int time_patterns() {
  const std::vector<char> bytes(kShare, 1);
  for (const Pattern& pattern :
       {Pattern{"rows", kShare, 1}, Pattern{"columns_independent", kHalfRow, kShare / kHalfRow},
        Pattern{"small", kHalfRow, 1000}}) {
    double best = std::numeric_limits<double>::max();
    for (int run = 0; run < 5; ++run) best = std::min(best, seconds_for(pattern, bytes));
    if (best < 0) MPI_Abort(MPI_COMM_WORLD, 1);
    if (world_rank() == 0) std::printf("%s %.0f\n", pattern.name, best * 1e3);
  }
  return 0;
}

}  // namespace
}  // namespace slab5::test

int main(int argc, char** argv) { return slab5::test::run_in_world(argc, argv, slab5::test::time_patterns); }
