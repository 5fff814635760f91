// For test_netcdf.py. "read FILE" prints the variables of a file's root; "edit FILE" adds some to it.
#include <cstdio>
#include <slab5/netcdf.hpp>

namespace nc = slab5::netcdf;

namespace {

/// Two lines for each: its name and dimensions, and its values.
void print_variables(const slab5::File& file) {
  for (const std::string& name : nc::variable_names(file).value()) {
    const slab5::Dataset variable = nc::variable(file, name).value();
    std::printf("%s", name.c_str());
    for (const nc::Dimension& dimension : nc::dimensions(variable).value()) {
      std::printf(" %s=%s", dimension.name.c_str(), std::to_string(dimension.length).c_str());
    }
    std::puts("");
    for (const double value : nc::read<std::vector<double>>(variable).value()) std::printf("%.17g ", value);
    std::puts("");
  }
}

/// The file has the dimensions `x` of length 3 and `time`, the latter without coordinates.
void add_variables(const slab5::File& file) {
  nc::create_variable<int>(file, "time", {"time"}).value().append(std::array{10, 20}).value();
  nc::create_dimension(file, "site", 2).value();
  nc::write_text(nc::create_variable<char>(file, "site", {"site", "x"}).value(), {"ab", "cde"}).value();
  nc::create_dimension(file, "depth", 4).value();
  nc::create_variable<float>(file, "depth", {"x"}).value().write(std::array{1, 2, 3}).value();
  const slab5::Group group = file.create_group("added").value();
  nc::create_dimension(group, "step", slab5::unlimited).value();
  const auto words = nc::create_variable<std::string>(group, "words", {"step", "site"}, {.fill = "none"}).value();
  words.append(std::array{"é", "b"}).value();
  nc::set_attribute(words, "empty", "").value();
  nc::set_attribute(words, "list", std::array{"p", "q"}).value();
  nc::set_attribute(words, "range", std::array{1.5F, 2.5F}).value();
  file.close().value();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  if (std::string_view(arguments[1]) == "read") {
    print_variables(slab5::File::open(arguments[2]).value());
  } else {
    add_variables(slab5::File::open(arguments[2], {.mode = slab5::Mode::read_write}).value());
  }
}
