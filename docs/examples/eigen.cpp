// Eigen's matrices, blocks and expressions, and fixed vectors as members of a struct.
#include <slab5/eigen.hpp>

namespace {

struct Particle {
  Eigen::Vector3d position;  // float64[3]
  Eigen::Matrix2f stress;    // float32[2][2]
};
SLAB5_COMPOUND(Particle, position, stress);

}  // namespace

int main() {
  Eigen::MatrixXd matrix(30, 40);
  for (int i = 0; i < 30; ++i) matrix.row(i).setLinSpaced(100 * i, 100 * i + 39);
  auto file = slab5::File::create("eigen.h5", {.overwrite = true}).value();

  auto dataset = file.write("matrix", matrix).value();  // h5py's [i, j] is matrix(i, j).
  file.write("block", matrix.block(1, 2, 3, 4)).value();
  file.write("gram", matrix.transpose() * matrix).value();
  auto copy = dataset.read<Eigen::MatrixXd>().value();
  dataset.read_into(copy.topRows(2), slab5::Hyperslab{.start = {28, 0}, .count = {2, 40}}).value();

  file.write("map", Eigen::Map<const Eigen::MatrixXd>(matrix.data(), 2, 3)).value();
  file.write("particles", std::vector{Particle{{1, 2, 3}, Eigen::Matrix2f{{4, 5}, {6, 7}}}}).value();
  file.close().value();
  return copy.topRows(2) == matrix.bottomRows(2) && copy.bottomRows(28) == matrix.bottomRows(28) ? 0 : 1;
}
