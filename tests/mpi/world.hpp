// MPI for the length of a test program's main().
#pragma once

#include <cstdio>
#include <exception>
#include <slab5/mpi.hpp>

namespace slab5::test {

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// An exception on any rank ends the job.
template <class Work>
int run_in_world(int& argc, char**& argv, Work work) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    status = work();
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "rank %d: %s\n", world_rank(), failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}

}  // namespace slab5::test
