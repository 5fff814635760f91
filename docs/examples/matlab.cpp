// Reads text, a matrix, a cell array and a struct from a MATLAB v7.3 file, such as testdata/matlab/session.mat.
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

struct Subject {
  std::string name;
  double age = 0;
};
SLAB5_GROUP(Subject, name, age);

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return std::fputs("usage: matlab FILE\n", stderr), 2;
  auto file = slab5::File::open(arguments[1]).value();

  auto title = file.read<std::string>("title").value();
  auto subject = file.read<Subject>("subject").value();
  auto gains = file.read<slab5::Array<double>>("gains").value();  // MATLAB's gains(i, j) is gains(j - 1, i - 1).
  std::vector<std::string> labels;
  for (const auto& cell : file.read<std::vector<slab5::Reference>>("labels").value()) {
    labels.push_back(file.follow(cell).value().as_dataset().value().read<std::string>().value());
  }

  std::printf("%s\n%s, %g\n%g\n", title.c_str(), subject.name.c_str(), subject.age, gains(2, 0));
  for (const std::string& label : labels) std::printf("[%s]\n", label.c_str());
}
