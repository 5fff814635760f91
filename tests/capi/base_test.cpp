// Ids and error stacks.
#include <gtest/gtest.h>
#include <hdf5.h>

#include <csetjmp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

class CapiBase : public testing::Test {
 protected:
  void SetUp() override { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }
  void TearDown() override { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }
};

/// The cause comes first. The texts stay good until the stack changes.
std::vector<H5E_error2_t> current_errors() {
  std::vector<H5E_error2_t> errors;
  const auto keep = [](unsigned, const H5E_error2_t* error, void* all) {
    static_cast<std::vector<H5E_error2_t>*>(all)->push_back(*error);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &errors);
  return errors;
}

TEST_F(CapiBase, AnIdLivesUntilItsLastReferenceAndIsNeverUsedAgain) {
  const hid_t id = H5Pcreate(H5P_FILE_ACCESS);
  EXPECT_EQ(H5Iget_type(id), H5I_GENPROP_LST);
  EXPECT_EQ(H5Iinc_ref(id), 2);
  EXPECT_EQ(H5Sclose(id), -1);
  EXPECT_EQ(H5Pclose(id), 0);
  EXPECT_EQ(H5Idec_ref(id), 0);
  const hid_t next = H5Pcreate(H5P_FILE_ACCESS);
  for (const hid_t wrong : {id, hid_t{-1}, hid_t{7}, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(H5Iis_valid(wrong), 0);
    EXPECT_EQ(H5Iget_ref(wrong), -1);
    EXPECT_EQ(H5Pclose(wrong), -1);
  }
  EXPECT_EQ(H5Pclose(next), 0);
  EXPECT_EQ(H5Pclose_class(H5P_FILE_ACCESS), -1);
}

TEST_F(CapiBase, ThousandsOfIdsKeepTheirObjectsWhileOthersComeAndGo) {
  std::vector<hid_t> ids;
  for (hsize_t length = 0; length < 5000; ++length) {
    ids.push_back(H5Screate_simple(1, &length, nullptr));
    if (length % 3 == 2) H5Sclose(ids[length / 3 * 2]);
  }
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const bool is_closed = at % 2 == 0 && at < ids.size() / 3 * 2;
    ASSERT_EQ(H5Sget_simple_extent_npoints(ids[at]), is_closed ? -1 : static_cast<hssize_t>(at));
    ASSERT_EQ(H5Sclose(ids[at]), is_closed ? -1 : 0);
  }
}

TEST_F(CapiBase, AProgramsOwnTypeFreesItsObjects) {
  const H5I_type_t type = H5Iregister_type2(0, [](void* object, void**) { return ++*static_cast<int*>(object), 0; });
  int first = 0, second = 0;
  const hid_t once = H5Iregister(type, &first), twice = H5Iregister(type, &second);
  H5Iinc_ref(twice);
  EXPECT_EQ(H5Iobject_verify(once, type), &first);
  EXPECT_EQ(H5Iclear_type(type, false), 0);
  EXPECT_EQ(std::pair(first, second), std::pair(1, 0));
  EXPECT_EQ(H5Idec_type_ref(type), 0);
  EXPECT_EQ(std::pair(first, second), std::pair(1, 1));
  EXPECT_EQ(H5Itype_exists(type), 0);
  EXPECT_EQ(H5Iregister(H5I_FILE, &first), -1);
}

TEST_F(CapiBase, TheStackHasTheCauseBelowTheCallUntilTheNextCall) {
  EXPECT_EQ(H5Iinc_ref(7), -1);
  const auto errors = current_errors();
  ASSERT_EQ(errors.size(), 2U);
  EXPECT_STREQ(errors[0].desc, "invalid identifier 7");
  EXPECT_STREQ(errors[1].func_name, "H5Iinc_ref");
  EXPECT_EQ(errors[1].min_num, H5E_CANTINC);
  std::thread([] { EXPECT_EQ(H5Eget_num(H5E_DEFAULT), 0); }).join();

  const hid_t saved = H5Eget_current_stack();
  EXPECT_EQ(H5Eget_num(H5E_DEFAULT), 0);
  EXPECT_EQ(H5Eset_current_stack(saved), 0);
  EXPECT_EQ(H5Eget_num(H5E_DEFAULT), 2);
  EXPECT_EQ(H5Iis_valid(saved), 0);
  EXPECT_EQ(H5Eget_num(H5E_DEFAULT), 0);
}

TEST_F(CapiBase, AProgramPushesItsOwnErrors) {
  const hid_t own = H5Eregister_class("Own", "own library", "1");
  const hid_t code = H5Ecreate_msg(own, H5E_MINOR, "Too warm");
  H5Epush2(H5E_DEFAULT, "file.c", "measure", 3, own, H5E_IO, code, "%d %s", 41, "degrees");
  testing::internal::CaptureStderr();
  H5Eprint2(H5E_DEFAULT, nullptr);
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_NE(printed.find("file.c line 3 in measure(): 41 degrees"), std::string::npos) << printed;
  EXPECT_NE(printed.find("minor: Too warm"), std::string::npos) << printed;
  EXPECT_EQ(H5Eunregister_class(own), 0);
  EXPECT_EQ(H5Iis_valid(code), 0);
}

TEST_F(CapiBase, TheHandlerMayLeaveByLongjmpAndIsOffInATry) {
  static std::jmp_buf back;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t, void*) -> herr_t { std::longjmp(back, 1); }, nullptr);
  const hid_t list = H5Pcreate(H5P_DATASET_CREATE);
  H5E_BEGIN_TRY { EXPECT_EQ(H5Pset_deflate(list, 10), -1); }
  H5E_END_TRY
  if (setjmp(back) == 0) {
    H5Pset_deflate(list, 10);
    FAIL() << "the handler has not run";
  }
  EXPECT_EQ(H5Pset_deflate(list, 9), 0);
  EXPECT_EQ(H5Pclose(list), 0);
}

TEST_F(CapiBase, AnExceptionFromACallbackIsAnError) {
  const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
  EXPECT_EQ(H5Iiterate(
                H5I_GENPROP_LST, [](hid_t, void*) -> herr_t { throw std::runtime_error("enough"); }, nullptr),
            -1);
  EXPECT_STREQ(current_errors().at(0).desc, "exception: enough");
  EXPECT_EQ(H5close(), 0);
  EXPECT_EQ(H5Iis_valid(list), 0);
}

TEST_F(CapiBase, ThreadsShareAListAndTheTable) {
  const hid_t shared = H5Pcreate(H5P_FILE_ACCESS);
  const auto work = [&] {
    for (hsize_t round = 1; round < 500; ++round) {
      H5Pset_alignment(shared, round, round);
      const hid_t copy = H5Pcopy(shared);
      hsize_t threshold = 0, alignment = 1;
      H5Pget_alignment(copy, &threshold, &alignment);
      ASSERT_EQ(threshold, alignment);
      ASSERT_EQ(H5Pclose(copy), 0);
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(H5Pclose(shared), 0);
}

}  // namespace
