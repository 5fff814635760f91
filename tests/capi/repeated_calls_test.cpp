// What is kept from one call for the next, and the short ways of common calls, must not change any result.
#include <gtest/gtest.h>
#include <hdf5.h>

#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace {

class RepeatedCalls : public testing::Test {
 protected:
  static constexpr H5Z_filter_t kFilter = 300;
  static constexpr hsize_t kLength = 64;

  void SetUp() override {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    std::filesystem::create_directories(directory_ / "home/below");
    file_ = create("home/main.h5");
  }
  void TearDown() override {
    H5close();
    std::filesystem::remove_all(directory_);
  }

  [[nodiscard]] hid_t create(const char* name) const {
    return H5Fcreate((directory_ / name).c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  }
  void open_for_reading() {
    ASSERT_EQ(H5Fclose(file_), 0);
    file_ = H5Fopen((directory_ / "home/main.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  }
  /// Each element is `value`.
  void add_numbers(const char* name, int value, hid_t creation = H5P_DEFAULT, hid_t access = H5P_DEFAULT) const {
    const hid_t space = H5Screate_simple(1, &kLength, nullptr);
    const hid_t dataset = H5Dcreate2(file_, name, H5T_NATIVE_INT, space, H5P_DEFAULT, creation, access);
    const std::vector<int> values(kLength, value);
    ASSERT_EQ(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
    ASSERT_EQ(H5Dclose(dataset), 0);
  }
  /// Opens the dataset and reads one element. -1 if that fails.
  template <class Number = int>
  Number first_of(const char* name, hid_t type = H5T_NATIVE_INT, hid_t access = H5P_DEFAULT) const {
    const hid_t dataset = H5Dopen2(file_, name, access), space = H5Dget_space(dataset);
    const hsize_t start = 0, count = 1;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &count, nullptr);
    Number number = 0;
    if (H5Dread(dataset, type, H5S_BLOCK, space, H5P_DEFAULT, &number) < 0) number = -1;
    H5Dclose(dataset);
    return number;
  }

  std::filesystem::path directory_ =
      std::filesystem::temp_directory_path() / ("slab5-repeated-" + std::to_string(std::random_device()()));
  hid_t file_ = H5I_INVALID_HID;
};

TEST_F(RepeatedCalls, AnExpectedFailureHasItsCauseAndRunsTheHandlerOnce) {
  add_numbers("d", 1);
  const hid_t scalar = H5Screate(H5S_SCALAR), none = H5P_DEFAULT;
  H5O_info2_t object;
  H5L_info2_t link;
  const std::vector<std::pair<hid_t, std::function<hid_t()>>> cases{
      {H5E_NOTFOUND, [&] { return H5Oopen(file_, "x", none); }},
      {H5E_NOTFOUND, [&] { return H5Dopen2(file_, "x", none); }},
      {H5E_BADTYPE, [&] { return H5Dopen2(file_, "/", none); }},
      {H5E_BADTYPE, [&] { return H5Gopen2(file_, "d", none); }},
      {H5E_BADTYPE, [&] { return H5Topen2(file_, "d", none); }},
      {H5E_NOTFOUND, [&] { return H5Aopen(file_, "x", none); }},
      {H5E_NOTFOUND, [&] { return H5Aopen_by_name(file_, "x", "a", none, none); }},
      {H5E_NOTFOUND, [&] { return H5Adelete(file_, "x"); }},
      {H5E_NOTFOUND, [&] { return H5Lexists(file_, "x/y", none); }},
      {H5E_NOTFOUND, [&] { return H5Lget_info2(file_, "x", &link, none); }},
      {H5E_NOTFOUND, [&] { return H5Ldelete(file_, "x", none); }},
      {H5E_NOTFOUND, [&] { return H5Lmove(file_, "x", file_, "y", none, none); }},
      {H5E_NOTFOUND, [&] { return H5Oget_info_by_name3(file_, "x", &object, H5O_INFO_BASIC, none); }},
      {H5E_NOTFOUND, [&] { return H5Fopen((directory_ / "x").c_str(), H5F_ACC_RDONLY, none); }},
      {H5E_EXISTS, [&] { return H5Gcreate2(file_, "d", none, none, none); }},
      {H5E_EXISTS, [&] { return H5Dcreate2(file_, "d", H5T_NATIVE_INT, scalar, none, none, none); }}};
  std::vector<hid_t> codes;
  const auto note_codes = [](hid_t stack, void* all) {
    const auto note = [](unsigned, const H5E_error2_t* error, void* list) {
      return static_cast<std::vector<hid_t>*>(list)->push_back(error->min_num), 0;
    };
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note, all);
  };
  H5Eset_auto2(H5E_DEFAULT, note_codes, &codes);
  for (std::size_t at = 0; at < cases.size(); ++at, codes.clear()) {
    EXPECT_EQ(cases[at].second(), -1) << at;
    EXPECT_EQ(codes.size(), 2U) << at;
    EXPECT_EQ(codes.at(0), cases[at].first) << at;
  }
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

TEST_F(RepeatedCalls, ChangingACopyLeavesTheTypesThatAreShared) {
  add_numbers("d", 1);
  const hid_t dataset = H5Dopen2(file_, "d", H5P_DEFAULT);
  for (const hid_t original : {H5T_NATIVE_INT, dataset}) ASSERT_EQ(H5Tset_size(H5Tcopy(original), 2), 0);
  EXPECT_EQ(H5Tget_size(H5T_NATIVE_INT), sizeof(int));
  EXPECT_EQ(H5Tget_size(H5Dget_type(dataset)), sizeof(int));
}

TEST_F(RepeatedCalls, AConversionFollowsItsTypeAndTheConverters) {
  add_numbers("d", 1);
  const hid_t type = H5Tcopy(H5T_STD_I16LE);
  const auto low_byte = [&] { return std::bit_cast<std::array<char, 2>>(first_of<short>("d", type))[0]; };
  EXPECT_EQ(low_byte(), 1);
  H5Tset_order(type, H5T_ORDER_BE);
  EXPECT_EQ(low_byte(), 0);
  const H5T_conv_t fill = [](hid_t, hid_t, H5T_cdata_t* state, size_t count, size_t, size_t, void* buffer, void*,
                             hid_t) {
    if (state->command == H5T_CONV_CONV) std::memset(buffer, 7, 2 * count);
    return 0;
  };
  ASSERT_EQ(H5Tregister(H5T_PERS_HARD, "fill", H5T_NATIVE_INT, type, fill), 0);
  EXPECT_EQ(low_byte(), 7);
  ASSERT_EQ(H5Tunregister(H5T_PERS_HARD, "fill", H5T_NATIVE_INT, type, fill), 0);
  EXPECT_EQ(low_byte(), 0);
}

TEST_F(RepeatedCalls, AReopenedDatasetKeepsItsChunksUntilItsFilterGoes) {
  static int decodings = 0;
  const auto copy = [](unsigned flags, size_t, const unsigned*, size_t size, size_t*, void**) {
    decodings += (flags & H5Z_FLAG_REVERSE) != 0 ? 1 : 0;
    return size;
  };
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kFilter, 1, 1, "copy", nullptr, nullptr, copy};
  H5Zregister(&filter);
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 1, &kLength);
  H5Pset_filter(creation, kFilter, 0, 0, nullptr);
  add_numbers("d", 5, creation);
  open_for_reading();
  decodings = 0;
  for (int round = 0; round < 3; ++round) EXPECT_EQ(first_of("d"), 5);
  EXPECT_EQ(decodings, 1);
  EXPECT_EQ(H5Fget_obj_count(file_, H5F_OBJ_ALL), 1);
  ASSERT_EQ(H5Zunregister(kFilter), 0);
  EXPECT_EQ(first_of("d"), -1);
}

TEST_F(RepeatedCalls, ExternalStorageFollowsThePrefixOfEachOpening) {
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_external(creation, "raw", 0, H5F_UNLIMITED);
  const std::array access{H5Pcreate(H5P_DATASET_ACCESS), H5Pcreate(H5P_DATASET_ACCESS)};
  H5Pset_efile_prefix(access[0], (directory_ / "home").c_str());
  H5Pset_efile_prefix(access[1], (directory_ / "home/below").c_str());
  add_numbers("a", 1, creation, access[0]);
  add_numbers("b", 2, creation, access[1]);
  open_for_reading();
  EXPECT_EQ(first_of("a", H5T_NATIVE_INT, access[0]), 1);
  EXPECT_EQ(first_of("a", H5T_NATIVE_INT, access[1]), 2);
}

TEST_F(RepeatedCalls, ARegionReadsAsTheReferenceThatWasWritten) {
  add_numbers("d", 1);
  const hsize_t start = 3, count = 5;
  const hid_t region = H5Screate_simple(1, &kLength, nullptr);
  H5Sselect_hyperslab(region, H5S_SELECT_SET, &start, nullptr, &count, nullptr);
  hdset_reg_ref_t made{}, read{};
  ASSERT_EQ(H5Rcreate(&made, file_, "d", H5R_DATASET_REGION, region), 0);
  const hid_t attribute = H5Acreate2(file_, "a", H5T_STD_REF_DSETREG, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT);
  ASSERT_EQ(H5Awrite(attribute, H5T_STD_REF_DSETREG, &made), 0);
  ASSERT_EQ(H5Aread(attribute, H5T_STD_REF_DSETREG, &read), 0);
  EXPECT_EQ(std::memcmp(&made, &read, sizeof made), 0);
  hsize_t first = 0, last = 0;
  H5Sget_select_bounds(H5Rget_region(file_, H5R_DATASET_REGION, &read), &first, &last);
  EXPECT_EQ(std::pair(first, last), std::pair(start, start + count - 1));
}

TEST_F(RepeatedCalls, AnExternalLinkLeadsDownButNotOutOfTheTree) {
  H5Fclose(create("outside.h5"));
  H5Fclose(create("home/below/inside.h5"));
  const std::array names{"below/inside.h5", "alias.h5", "up/outside.h5", "below/../../outside.h5"};
  for (std::size_t at = 0; at < names.size(); ++at) {
    ASSERT_EQ(H5Lcreate_external(names[at], "/", file_, std::to_string(at).c_str(), H5P_DEFAULT, H5P_DEFAULT), 0);
  }
  ASSERT_EQ(H5Fclose(file_), 0);
  // The names that this process has given are permitted, so all moves to another place.
  const std::filesystem::path moved = directory_ / "moved";
  std::filesystem::create_directory(moved);
  for (const char* name : {"home", "outside.h5"}) std::filesystem::rename(directory_ / name, moved / name);
  std::filesystem::create_symlink("../outside.h5", moved / "home/alias.h5");
  std::filesystem::create_directory_symlink("..", moved / "home/up");
  file_ = H5Fopen((moved / "home/main.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  for (std::size_t at = 0; at < names.size(); ++at) {
    EXPECT_EQ(H5Oopen(file_, std::to_string(at).c_str(), H5P_DEFAULT) >= 0, at == 0) << names[at];
  }
}

}  // namespace
