#include <slab5/slab5.hpp>

#include "tests/support/expect.hpp"

namespace slab5::test {
namespace {

class MatlabText : public testing::Test {
 protected:
  using Rows = std::vector<std::string>;
  File file_ = File::open(SLAB5_TESTDATA "/matlab/session.mat").value();
};

TEST_F(MatlabText, ReadsAsUtf8) {
  EXPECT_EQ(file_.read<std::string>("title").value(), "Température 20 €");
  EXPECT_EQ(file_.read<std::string>("empty").value(), "");
  EXPECT_EQ(file_.read<std::string>("surrogates").value(), "a\U0001D11Eb");
  EXPECT_EQ(file_.read<std::string>("wide").value(), "a\U0001D11Eb");
  EXPECT_EQ(file_.dataset("title").value().read<std::string>(Hyperslab{.count = {4, 1}}).value(), "Temp");
  EXPECT_ERROR(file_.read<std::string>("half_a_pair"), ErrorCode::out_of_range, "/half_a_pair: the value 55348");
}

TEST_F(MatlabText, AMatrixHasRows) {
  EXPECT_EQ(file_.read<Rows>("rows").value(), (Rows{"one", "two"}));
  EXPECT_EQ(file_.read<Rows>("subject/name").value(), Rows{"Ada"});
  EXPECT_EQ(file_.read<Rows>("empty").value(), Rows());
  EXPECT_ERROR(file_.read<std::string>("rows"), ErrorCode::invalid_argument, "2 rows");
}

TEST_F(MatlabText, NumbersAreNoText) {
  EXPECT_ERROR(file_.read<std::string>("counts"), ErrorCode::wrong_type, "cannot convert uint16 to string");
  EXPECT_EQ(file_.read<std::vector<int>>("subject/name").value(), (std::vector{65, 100, 97}));
}

}  // namespace
}  // namespace slab5::test
