// Eigen's and xtensor's types, against their own indexing.
#include <slab5/eigen.hpp>
#include <slab5/xtensor.hpp>
#include <xtensor/xadapt.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

class ArrayLibraries : public FileInMemory {
 protected:
  Array<double> stored(const auto& value) {
    return file_.write("value", value, {.replace = true}).value().template read<Array<double>>().value();
  }
  void expect_eigen_indexes(const auto& value, const Shape& shape) {
    const Eigen::Array<double, -1, -1, Eigen::RowMajor> rows = value.template cast<double>();
    EXPECT_EQ(stored(value), Array<double>::from(shape, {rows.data(), rows.data() + rows.size()}).value());
  }
  void expect_xtensor_indexes(const auto& value) {
    const xt::xarray<double> rows = value;
    const Shape shape(rows.shape());
    EXPECT_EQ(stored(value), Array<double>::from(shape, {rows.data(), rows.data() + rows.size()}).value());
  }
};

TEST_F(ArrayLibraries, EigenWritesAnyLayout) {
  const Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(70, 130);
  expect_eigen_indexes(matrix, {70, 130});
  expect_eigen_indexes(matrix.transpose(), {130, 70});
  expect_eigen_indexes(matrix.block<2, 3>(4, 5), {2, 3});
  expect_eigen_indexes(matrix.row(3), {130});
  expect_eigen_indexes(matrix.col(3).head(4), {4});
  expect_eigen_indexes(matrix.diagonal(), {70});
  expect_eigen_indexes(matrix.reverse(), {70, 130});
  expect_eigen_indexes(Eigen::Map<const Eigen::MatrixXd, 0, Eigen::Stride<-1, -1>>(matrix.data(), 5, 6, {100, 3}),
                       {5, 6});
  expect_eigen_indexes(Eigen::ArrayXX<bool>(matrix.array() > 0), {70, 130});
  expect_eigen_indexes(Eigen::MatrixXd(0, 3), {0, 3});
}

TEST_F(ArrayLibraries, EigenReadsOnlyShapesThatTheTypeCanHave) {
  const Eigen::MatrixXf matrix = Eigen::MatrixXf::Random(3, 400);
  const Dataset dataset = file_.write("matrix", matrix).value();
  EXPECT_TRUE(dataset.read<Eigen::Matrix3Xd>().value() == matrix.cast<double>());
  EXPECT_TRUE(dataset.read<Eigen::Vector3f>(Hyperslab{.start = {0, 9}, .count = {3, 1}}).value() == matrix.col(9));
  EXPECT_ERROR(dataset.read<Eigen::MatrixX3f>(), ErrorCode::invalid_argument, "(3,400)");
  EXPECT_ERROR(dataset.read<Eigen::Vector3f>(), ErrorCode::invalid_argument, "1200");
  EXPECT_ERROR(dataset.read<Eigen::Matrix<float, -1, -1, 0, 6, 6>>(), ErrorCode::invalid_argument);
  Eigen::MatrixXf larger = Eigen::MatrixXf::Zero(5, 400);
  ASSERT_OK(dataset.read_into(larger.middleRows(1, 3)));
  EXPECT_TRUE(larger.middleRows(1, 3) == matrix && larger.row(0).isZero() && larger.row(4).isZero());
}

struct Body {
  Eigen::Vector2d position;
  Eigen::Matrix<int, 2, 3> tensor;
  Eigen::VectorXf history;
  xt::xtensor_fixed<int, xt::xshape<2, 2>, xt::layout_type::column_major> cell;
};
SLAB5_COMPOUND(Body, position, tensor, history, cell);

TEST_F(ArrayLibraries, FixedMembersAreArrayTypes) {
  const Body body{{1, 2}, Eigen::Matrix<int, 2, 3>{{1, 2, 3}, {4, 5, 6}}, Eigen::Vector3f(7, 8, 9), {{1, 2}, {3, 4}}};
  const Dataset dataset = file_.write("body", body).value();
  EXPECT_EQ(to_string(dataset.datatype().value()),
            "{position: float64[2], tensor: int32[2][3], history: sequence<float32>, cell: int32[2][2]}");
  EXPECT_EQ(dataset.read_column<std::vector<int>>("tensor").value(), (std::vector{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(dataset.read_column<std::vector<int>>("cell").value(), (std::vector{1, 2, 3, 4}));
  const Body copy = dataset.read<Body>().value();
  EXPECT_TRUE(copy.position == body.position && copy.tensor == body.tensor && copy.history == body.history);
  EXPECT_TRUE(copy.cell == body.cell);
}

TEST_F(ArrayLibraries, ListsOfEigenTypesAddAxes) {
  const std::vector<Eigen::Vector2d> points{{1, 2}, {3, 4}};
  const std::vector<Eigen::Map<const Eigen::Vector2d>> maps(2, Eigen::Map<const Eigen::Vector2d>(points[1].data()));
  EXPECT_EQ(stored(maps), Array<double>::from({2, 2}, {3, 4, 3, 4}).value());
  EXPECT_EQ(stored(std::vector<Eigen::Matrix2d>()).shape(), (Shape{0, 2, 2}));
  EXPECT_EQ(stored(std::vector{Eigen::Matrix2d{{1, 2}, {3, 4}}}), Array<double>::from({1, 2, 2}, {1, 2, 3, 4}).value());
  EXPECT_EQ(stored(points), Array<double>::from({2, 2}, {1, 2, 3, 4}).value());
  EXPECT_TRUE(file_.read<std::vector<Eigen::Vector2d>>("value").value() == points);
}

TEST_F(ArrayLibraries, XtensorWritesAndReadsAnyLayout) {
  using Columns = xt::xtensor<double, 3, xt::layout_type::column_major>;
  const Columns cube = xt::arange(5 * 6 * 7.0).reshape({5, 6, 7});
  expect_xtensor_indexes(xt::xarray<double>(2.5));
  expect_xtensor_indexes(xt::view(cube, 1, xt::range(5, 0, -2), xt::newaxis()));
  expect_xtensor_indexes(xt::view(cube, xt::keep(4, 0, 1)));
  expect_xtensor_indexes(xt::transpose(cube));
  expect_xtensor_indexes(cube + 1);
  expect_xtensor_indexes(xt::adapt(cube.data(), 6, xt::no_ownership(), std::array<std::size_t, 2>{2, 3}));
  expect_xtensor_indexes(cube);
  EXPECT_TRUE(file_.read<Columns>("value").value() == cube);
  EXPECT_ERROR(file_.read<xt::xtensor<double, 2>>("value"), ErrorCode::invalid_argument, "2 dimensions");
  xt::xarray<double> larger = xt::zeros<double>({5, 2, 6, 7});
  ASSERT_OK(file_.dataset("value").value().read_into(xt::view(larger, xt::all(), 1)));
  EXPECT_TRUE(xt::view(larger, xt::all(), 1) == cube && larger(4, 0, 5, 6) == 0);
}

}  // namespace
}  // namespace slab5::test
