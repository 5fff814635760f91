#include <cmath>
#include <random>
#include <slab5/netcdf.hpp>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

class Netcdf : public FileInMemory {
 protected:
  using Names = std::vector<std::string>;

  void SetUp() override {
    ASSERT_OK(netcdf::create_dimension(file_, "time", unlimited));
    ASSERT_OK(netcdf::create_dimension(file_, "x", 3));
  }
  /// With -1 for NaN, which equals nothing.
  static std::vector<double> unpacked(const Dataset& variable, const Selection& selection = {}) {
    auto values = netcdf::read<std::vector<double>>(variable, selection).value();
    for (double& value : values) value = std::isnan(value) ? -1 : value;
    return values;
  }
};

TEST_F(Netcdf, TheNeighboursOfALargeFillValueAreNotMissing) {
  constexpr std::int64_t kFill = std::int64_t{1} << 60;
  const Dataset times = netcdf::create_variable<std::int64_t>(file_, "times", {"x"}, {.fill = kFill}).value();
  ASSERT_OK(times.write(std::vector{kFill - 1, kFill, kFill + 1}));
  EXPECT_EQ(unpacked(times), (std::vector{0x1p60, -1.0, 0x1p60}));
}

TEST_F(Netcdf, AnUnsignedVariableLacksTheSignedDefaultFillValue) {
  const Dataset counts = netcdf::create_variable<std::int16_t>(file_, "counts", {"x"}).value();
  ASSERT_OK(counts.write(std::vector<std::int16_t>{1, -32767, -1}));
  ASSERT_OK(netcdf::set_attribute(counts, "_Unsigned", "true"));
  EXPECT_EQ(unpacked(counts), (std::vector{1.0, 32769.0, 65535.0}));
}

TEST_F(Netcdf, CoordinatesMayComeAfterTheVariablesThatUseThem) {
  const Group inner = file_.create_group("a/b").value();
  const Dataset field = netcdf::create_variable<float>(inner, "field", {"time", "x"}).value();
  ASSERT_OK(field.append(std::vector<float>(6)));
  EXPECT_ERROR(netcdf::variable(file_, "x"), ErrorCode::not_found, "without a variable");
  const Dataset x = netcdf::create_variable<int>(file_, "x", {"x"}).value();
  EXPECT_EQ(attached_scales(field, 1).value(), std::vector{x});
  EXPECT_EQ(netcdf::dimensions(field).value(), (std::vector<netcdf::Dimension>{{"time", 2, true}, {"x", 3, false}}));
  EXPECT_EQ(netcdf::dimension(inner, "time").value().length, 2U);
  EXPECT_EQ(netcdf::variable_names(file_).value(), Names{"x"});
  EXPECT_ERROR(netcdf::create_variable<int>(file_, "x", {"x"}), ErrorCode::exists);
  expect_sound();
}

TEST_F(Netcdf, AVariableMayShareItsNameWithAnotherDimension) {
  ASSERT_OK(netcdf::create_variable<int>(file_, "time", {"x"}).value().write(std::array{1, 2, 3}));
  ASSERT_OK(netcdf::create_variable<int>(file_, "y", {}).value().write(7));
  ASSERT_OK(netcdf::create_dimension(file_, "y", 5));
  EXPECT_EQ(unpacked(netcdf::variable(file_, "time").value()), (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(netcdf::read<float>(netcdf::variable(file_, "y").value()).value(), 7);
  EXPECT_EQ(netcdf::variable_names(file_).value(), (Names{"time", "y"}));
}

TEST_F(Netcdf, WhatNetcdfWouldNotReadIsRefusedAndLeavesNothing) {
  EXPECT_ERROR(netcdf::create_variable<bool>(file_, "v", {"x"}), ErrorCode::wrong_type, "netCDF has no type");
  EXPECT_ERROR(netcdf::create_variable<int>(file_, "v", {"z"}), ErrorCode::not_found, "no dimension \"z\"");
  EXPECT_ERROR(netcdf::create_variable<int>(file_, "a/v", {}), ErrorCode::invalid_argument, "name");
  EXPECT_ERROR(netcdf::create_variable<std::int8_t>(file_, "x", {"x"}, {.fill = 999}), ErrorCode::out_of_range);
  EXPECT_ERROR(netcdf::create_dimension(file_, "x", 3), ErrorCode::exists);
  EXPECT_ERROR(netcdf::create_dimension(file_, "z", 0), ErrorCode::invalid_argument);
  EXPECT_ERROR(netcdf::set_attribute(file_, "CLASS", "a"), ErrorCode::invalid_argument);
  EXPECT_ERROR(netcdf::set_attribute(file_, "a", true), ErrorCode::wrong_type);
  EXPECT_EQ(file_.link_count().value(), 2U);
  expect_sound();
}

TEST_F(Netcdf, ReadingUnpacksAndMasks) {
  const Dataset packed = netcdf::create_variable<std::int8_t>(file_, "p", {"time"}, {.fill = -1}).value();
  ASSERT_OK(packed.append(std::array{1, -1, -2, 5, -127}));
  ASSERT_OK(netcdf::set_attribute(packed, "scale_factor", 0.5F));
  ASSERT_OK(netcdf::set_attribute(packed, "add_offset", 100));
  ASSERT_OK(netcdf::set_attribute(packed, "missing_value", std::array{5, 6}));
  EXPECT_EQ(unpacked(packed), (std::vector{100.5, -1.0, 99.0, -1.0, 36.5}));
  ASSERT_OK(netcdf::set_attribute(packed, "_Unsigned", "true"));
  EXPECT_EQ(unpacked(packed), (std::vector{100.5, -1.0, 227.0, -1.0, 164.5}));

  const Dataset plain = netcdf::create_variable<float>(file_, "f", {"x"}).value();
  ASSERT_OK(plain.write(std::array{2.0, 1e20}, Hyperslab{.count = {2}}));
  ASSERT_OK(netcdf::set_attribute(plain, "missing_value", 1e20));
  EXPECT_EQ(unpacked(plain), (std::vector<double>{2, -1, -1}));
  EXPECT_ERROR(netcdf::read<std::array<float, 2>>(plain), ErrorCode::invalid_argument, "(3)");
}

TEST_F(Netcdf, AShortVariableIsPaddedInAnySelection) {
  ASSERT_OK(netcdf::create_dimension(file_, "y", unlimited));
  const Dataset whole = netcdf::create_variable<int>(file_, "whole", {"time", "x", "y"}).value();
  const Dataset part = netcdf::create_variable<int>(file_, "part", {"time", "x", "y"}).value();
  ASSERT_OK(whole.resize({4, 3, 5}));
  EXPECT_EQ(unpacked(part), std::vector<double>(60, -1));
  ASSERT_OK(part.resize({2, 3, 3}));
  Array<int> values({2, 3, 3});
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<int>(at);
  ASSERT_OK(part.write(values));
  ASSERT_OK(whole.write(values, Hyperslab{.count = {2, 3, 3}}));
  EXPECT_EQ(unpacked(part), unpacked(whole));
  EXPECT_EQ((netcdf::read<std::vector<std::vector<float>>>(part, Hyperslab{.count = {4, 1, 5}}).value()[1][2]), 11);
  std::mt19937 random(5);
  const auto corner = [&] { return Shape{random() % 3, random() % 2, random() % 4}; };
  for (int round = 0; round < 30; ++round) {
    const Selection boxes = Selection(Hyperslab{corner(), {2, 2, 2}}) | Hyperslab{corner(), {1, 2, 2}};
    const Selection points = Selection::points({corner(), corner(), corner()});
    EXPECT_EQ(unpacked(part, boxes), unpacked(whole, boxes));
    EXPECT_EQ(unpacked(part, points), unpacked(whole, points));
  }
  EXPECT_ERROR(netcdf::read<double>(part, Hyperslab{.start = {4, 0, 0}}), ErrorCode::out_of_range);
}

TEST_F(Netcdf, TextLiesAlongTheLastDimension) {
  const Dataset names = netcdf::create_variable<char>(file_, "time", {"time", "x"}).value();
  ASSERT_OK(netcdf::write_text(names, {"abc", "", "d"}));
  EXPECT_ERROR(netcdf::write_text(names, {"abcd", "", ""}), ErrorCode::out_of_range, "4 bytes");
  EXPECT_ERROR(netcdf::write_text(names, {"a"}), ErrorCode::invalid_argument, "1 string for 3 rows");
  EXPECT_EQ(netcdf::read_text(names).value(), (Names{"abc", "", "d"}));
  EXPECT_EQ(netcdf::dimensions(names).value()[1].name, "x");
  for (const std::string text : {"", "°C"}) {
    ASSERT_OK(netcdf::set_attribute(names, "units", text.c_str()));
    EXPECT_EQ(names.attribute<std::string>("units").value(), text);
  }
}

TEST_F(Netcdf, SmallGrowingVariablesTakeLittleRoom) {
  for (const char* const name : {"time", "level"}) {
    ASSERT_OK(netcdf::create_variable<double>(file_, name, {"time"}).value().append(std::vector<double>(6, 1)));
  }
  expect_sound();
  EXPECT_LT(memory_->view().size(), 20U << 10U);
}

}  // namespace
}  // namespace slab5::test
