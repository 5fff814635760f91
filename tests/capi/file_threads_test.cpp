// Threads that use the same files and ids at once.
#include <gtest/gtest.h>
#include <hdf5.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

/// Runs each piece of work on two threads, and counts the rounds in which it returns false.
int failures_of(const std::vector<std::function<bool()>>& works, int rounds = 300) {
  std::atomic<int> failures = 0;
  std::vector<std::thread> threads;
  for (std::size_t index = 0; index < 2 * works.size(); ++index) {
    threads.emplace_back([&, index] {
      H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
      for (int round = 0; round < rounds; ++round) failures += works[index / 2]() ? 0 : 1;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failures;
}

bool closes(hid_t id) { return H5Idec_ref(id) >= 0; }

class FileThreads : public testing::TestWithParam<unsigned> {
 protected:
  static constexpr int kValue = 41;

  void SetUp() override {
    std::filesystem::create_directory(directory_);
    const hsize_t one = 1;
    const hid_t space = H5Screate_simple(1, &one, nullptr);
    const hid_t source = H5Fcreate(path("source.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t stored = H5Dcreate2(source, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ASSERT_EQ(H5Dwrite(stored, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &kValue), 0);
    const hid_t front = H5Fcreate(path("front.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    ASSERT_EQ(H5Pset_virtual(dcpl, space, "source.h5", "d", space), 0);
    const hid_t shown = H5Dcreate2(front, "virtual", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    ASSERT_EQ(H5Lcreate_external("source.h5", "d", front, "link", H5P_DEFAULT, H5P_DEFAULT), 0);
    for (const hid_t id : {stored, shown, source, front, space, dcpl}) ASSERT_EQ(H5Idec_ref(id), 0);
  }
  void TearDown() override { std::filesystem::remove_all(directory_); }

  [[nodiscard]] std::string path(const char* name) const { return directory_ / name; }

  /// The file's id is closed first, so that the dataset is the last to hold the file.
  [[nodiscard]] bool reads_value(const char* file_name, const char* name) const {
    int value = 0;
    const hid_t file = H5Fopen(path(file_name).c_str(), GetParam(), H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    return H5Fclose(file) == 0 && H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value) == 0 &&
           H5Dclose(dataset) == 0 && value == kValue;
  }

  [[nodiscard]] hid_t open(const char* name) const { return H5Fopen(path(name).c_str(), GetParam(), H5P_DEFAULT); }

  static bool has_value(hid_t dataset) {
    int value = 0;
    return H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value) == 0 && value == kValue;
  }

  static bool leads_to_value(hid_t location, const char* name) {
    const hid_t dataset = H5Dopen2(location, name, H5P_DEFAULT);
    const bool is_right = has_value(dataset);
    return closes(dataset) && is_right;
  }

 private:
  std::filesystem::path directory_ = testing::TempDir() + "slab5-" + std::to_string(std::random_device()());
};

TEST_P(FileThreads, ShareFilesThatTheyOpenAndThatOthersLeadTo) {
  EXPECT_EQ(
      failures_of({[&] { return reads_value("source.h5", "d"); }, [&] { return reads_value("front.h5", "virtual"); },
                   [&] { return reads_value("front.h5", "link"); }}),
      0);
  // Nothing holds them any more.
  for (const char* name : {"source.h5", "front.h5"}) {
    EXPECT_EQ(H5Fclose(H5Fcreate(path(name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)), 0);
  }
}

TEST_P(FileThreads, ShareADatasetWhoseFileHasNoId) {
  const hid_t file = open("source.h5");
  H5O_info2_t info;
  ASSERT_EQ(H5Oget_info_by_name3(file, "d", &info, H5O_INFO_BASIC, H5P_DEFAULT), 0);
  const hid_t dataset = H5Oopen_by_token(file, info.token);
  ASSERT_TRUE(closes(file));
  const auto takes_file_id = [&] {
    const hid_t again = H5Iget_file_id(dataset);
    void* handle = nullptr;
    return H5Fget_vfd_handle(again, H5P_DEFAULT, &handle) == 0 && *static_cast<int*>(handle) >= 0 && closes(again);
  };
  const auto finds_name = [&] {
    std::array<char, 8> name{};
    return H5Iget_name(dataset, name.data(), name.size()) == 2 && std::string(name.data()) == "/d";
  };
  EXPECT_EQ(failures_of({takes_file_id, finds_name, [&] { return has_value(dataset); }}), 0);
  EXPECT_TRUE(closes(dataset));
  EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

TEST_P(FileThreads, ReadWhileOthersMountAndFlush) {
  const hid_t parent = H5Fcreate(path("parent.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  ASSERT_TRUE(closes(H5Gcreate2(parent, "place", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  const hid_t child = open("source.h5");
  const hid_t dataset = H5Dopen2(child, "d", H5P_DEFAULT);
  // Only one thread at a time succeeds in mounting it.
  const auto mounts = [&] {
    if (H5Fmount(parent, "place", child, H5P_DEFAULT) < 0) return true;
    const bool is_there = leads_to_value(parent, "place/d");
    return H5Funmount(parent, "place") == 0 && is_there;
  };
  const auto looks = [&] {
    const hid_t found = H5Dopen2(parent, "place/d", H5P_DEFAULT);
    return found < 0 || (has_value(found) && closes(found));
  };
  EXPECT_EQ(failures_of({mounts, looks, [&] { return has_value(dataset) && H5Fflush(parent, H5F_SCOPE_GLOBAL) == 0; },
                         [&] { return reads_value("front.h5", "virtual"); }},
                        100),
            0);
  for (const hid_t id : {dataset, child, parent}) EXPECT_TRUE(closes(id));
  EXPECT_TRUE(closes(H5Fcreate(path("source.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)));
}

TEST_P(FileThreads, FailCleanlyOnIdsThatOthersClose) {
  std::atomic<hid_t> current = H5I_INVALID_HID;
  const auto replaces = [&] {
    const hid_t old = current.exchange(open("front.h5"));
    return old == H5I_INVALID_HID || closes(old);
  };
  const auto reads = [&](const char* name) {
    const hid_t dataset = H5Dopen2(current, name, H5P_DEFAULT);
    int value = 0;
    const herr_t status = H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
    return dataset < 0 || (closes(dataset) && (status < 0 || value == kValue));
  };
  EXPECT_EQ(failures_of({replaces, [&] { return reads("virtual"); }, [&] { return reads("link"); }}), 0);
  EXPECT_TRUE(closes(current));
  for (const char* name : {"source.h5", "front.h5"}) {
    EXPECT_TRUE(closes(H5Fcreate(path(name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)));
  }
}

TEST(IdThreads, ChangeWhatOthersCopy) {
  const hsize_t length = 8;
  const hid_t space = H5Screate_simple(1, &length, nullptr);
  const hid_t type = H5Tcopy(H5T_C_S1);
  const hid_t list = H5Pcreate(H5P_DATASET_CREATE);
  const auto changes = [&] {
    const hsize_t start = 0;
    return H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &length, nullptr) == 0 &&
           H5Tset_size(type, 1) == 0 && H5Pset_chunk(list, 1, &length) == 0;
  };
  const auto copies = [&] {
    const std::array<hid_t, 3> own{H5Scopy(space), H5Tcopy(type), H5Pcopy(list)};
    return H5Sget_select_npoints(own[0]) == 8 && H5Tget_size(own[1]) == 1 && H5Pget_nfilters(own[2]) == 0 &&
           closes(own[0]) && closes(own[1]) && closes(own[2]);
  };
  EXPECT_EQ(failures_of({changes, copies}, 2000), 0);
  for (const hid_t id : {space, type, list}) EXPECT_TRUE(closes(id));
}

INSTANTIATE_TEST_SUITE_P(, FileThreads, testing::Values(H5F_ACC_RDONLY, H5F_ACC_RDWR));

}  // namespace
