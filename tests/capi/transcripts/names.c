/* An object that is opened without a path gets the one that it has now, however often the program has asked. */
#include "transcript.h"

enum { kGroups = 6 };

static void show_names(hid_t file, const H5O_info2_t* groups, int count) {
  for (int i = 0; i < count; ++i) {
    char name[32] = "";
    const hid_t group = H5Oopen_by_token(file, groups[i].token);
    H5Iget_name(group, name, sizeof name);
    printf("%d: %s\n", i, name);
    H5Oclose(group);
  }
}

int main(void) {
  /* Sharing messages is a hint. */
  const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_shared_mesg_nindexes(creation, 1), H5Pset_shared_mesg_index(creation, 0, H5O_SHMESG_ALL_FLAG, 1);
  const hid_t file = H5Fcreate("names.h5", H5F_ACC_TRUNC, creation, H5P_DEFAULT);
  SHOW_ID(file);
  H5O_info2_t groups[kGroups];
  for (int i = 0; i < kGroups; ++i) {
    const char name[] = {(char)('a' + i), 0};
    H5Gclose(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Oget_info_by_name3(file, name, &groups[i], H5O_INFO_BASIC, H5P_DEFAULT);
    show_names(file, groups, i + 1);
  }
  H5Lmove(file, "a", file, "c/moved", H5P_DEFAULT, H5P_DEFAULT);
  H5Lmove(file, "b", file, "a", H5P_DEFAULT, H5P_DEFAULT);
  show_names(file, groups, kGroups);
  /* A soft link at the old place is not its name. */
  H5Lmove(file, "d", file, "elsewhere", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("elsewhere", file, "d", H5P_DEFAULT, H5P_DEFAULT);
  show_names(file, groups, kGroups);
  return H5Fclose(file) < 0;
}
