// Each rank writes its part of a field, its particles and a line of a log at every step. Run it with mpirun.
#include <array>
#include <cstdio>
#include <slab5/mpi.hpp>

namespace {

constexpr std::uint64_t kRowsOfRank = 64;
constexpr std::uint64_t kColumns = 256;

void simulate(int rank, int ranks) {
  const auto file = slab5::mpi::File::create(MPI_COMM_WORLD, "simulation.h5", {.overwrite = true}).value();
  const auto particles =
      file.create_dataset<float>("particles", {.shape = {0, 3}, .max_shape = {slab5::unlimited, 3}}).value();
  const auto log = file.create_dataset<std::string>("log", {.shape = {0}, .max_shape = {slab5::unlimited}}).value();

  const slab5::DatasetOptions field{.shape = {ranks * kRowsOfRank, kColumns},
                                    .filters = {slab5::shuffle(), slab5::deflate()}};
  const slab5::Hyperslab own_rows{.start = {rank * kRowsOfRank, 0}, .count = {kRowsOfRank, kColumns}};
  for (int step = 0; step < 3; ++step) {
    const std::string name = "step " + std::to_string(step);
    const auto heat = file.create_dataset<double>(name + "/heat", field).value();
    heat.write(std::vector<double>(kRowsOfRank * kColumns, rank + step), own_rows).value();
    heat.set_attribute("units", "K").value();
    particles.append(std::vector<std::array<float, 3>>(std::size_t{20} * (rank + 1))).value();  // Any number each.
    log.append("rank " + std::to_string(rank) + " has done " + name).value();
    file.flush().value();  // From here on no kill can lose this step.
  }

  file.edit([](const slab5::File& whole) { return whole.create_soft_link("latest", "step 2"); }).value();

  if (rank == 0) std::printf("%s particles\n", std::to_string(particles.shape().value()[0]).c_str());
  file.close().value();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  simulate(rank, ranks);
  MPI_Finalize();
  return 0;
}
