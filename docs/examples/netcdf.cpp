// A small climate file that ncdump, nccopy and xarray accept.
#include <cmath>
#include <slab5/netcdf.hpp>

namespace nc = slab5::netcdf;

namespace {

void write_climate() {
  auto file = nc::create("climate.nc", {.overwrite = true}).value();
  nc::set_attribute(file, "Conventions", "CF-1.8").value();
  nc::create_dimension(file, "time", slab5::unlimited).value();
  nc::create_dimension(file, "station", 3).value();
  nc::create_dimension(file, "bounds", 2).value();

  auto time = nc::create_variable<double>(file, "time", {"time"}).value();  // The coordinates of its dimension.
  nc::set_attribute(time, "units", "days since 2024-01-01").value();
  nc::set_attribute(time, "bounds", "time_bounds").value();
  auto bounds = nc::create_variable<double>(file, "time_bounds", {"time", "bounds"}).value();
  auto air = nc::create_variable<std::int16_t>(file, "air", {"time", "station"}, {.fill = -999}).value();
  nc::set_attribute(air, "scale_factor", 0.01).value();
  nc::set_attribute(air, "add_offset", 273.15).value();

  for (const double day : {0.0, 1.0}) {
    time.append(day + 0.5).value();
    bounds.append(std::array{day, day + 1}).value();
    air.append(std::array{150, -999, -200}).value();
  }

  nc::create_dimension(file, "letters", 8).value();
  auto names = nc::create_variable<char>(file, "station_name", {"station", "letters"}).value();
  nc::write_text(names, {"Oslo", "Tromsø", "Bergen"}).value();
  file.close().value();
}

}  // namespace

int main() {
  write_climate();
  auto file = slab5::File::open("climate.nc").value();
  auto air = nc::variable(file, "air").value();
  auto kelvin = nc::read<slab5::Array<double>>(air).value();  // 274.65, NaN, 271.15, ...
  auto days = nc::dimensions(air).value()[0].length;
  return days == 2 && std::abs(kelvin(1, 0) - 274.65) < 1e-9 && std::isnan(kelvin(1, 1)) ? 0 : 1;
}
