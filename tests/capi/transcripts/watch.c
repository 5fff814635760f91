/* H5LD: the elements that a dataset has gained, whole and by field. */
#include <hdf5_hl.h>

#include "transcript.h"

typedef struct {
  short low, high;
} Range;
typedef struct {
  int id;
  Range range;
  double mass;
} Row;

int main(void) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  const hid_t range = H5Tcreate(H5T_COMPOUND, sizeof(Range)), row = H5Tcreate(H5T_COMPOUND, sizeof(Row));
  H5Tinsert(range, "low", HOFFSET(Range, low), H5T_NATIVE_SHORT);
  H5Tinsert(range, "high", HOFFSET(Range, high), H5T_NATIVE_SHORT);
  H5Tinsert(row, "id", HOFFSET(Row, id), H5T_NATIVE_INT);
  H5Tinsert(row, "range", HOFFSET(Row, range), range);
  H5Tinsert(row, "m.a,ss", HOFFSET(Row, mass), H5T_NATIVE_DOUBLE);
  Row rows[12];
  for (short i = 0; i < 12; ++i) rows[i] = (Row){i, {-i, 2 * i}, i / 2.0};
  const hsize_t shape[] = {3, 4};
  const hid_t file = H5Fcreate("watch.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  H5LTmake_dataset(file, "d", 2, shape, row, rows);
  const hid_t dataset = H5Dopen2(file, "d", H5P_DEFAULT);

  hsize_t found[2];
  SHOW(H5LDget_dset_dims(dataset, found));
  print_numbers("shape", found, 2);
  SHOW(H5LDget_dset_dims(dataset, NULL));
  const char* const lists[] = {NULL, "id", "range.high,id", "m\\.a\\,ss,range", "none", "id,", "id.low", ""};
  const hsize_t old_shapes[][2] = {{2, 4}, {3, 1}, {2, 3}, {5, 2}, {3, 4}};
  for (size_t i = 0; i < COUNT(lists); ++i) {
    SHOW(H5LDget_dset_type_size(dataset, lists[i]));
    for (size_t j = 0; j < COUNT(old_shapes); ++j) {
      char buffer[sizeof rows] = {0};
      SHOW(H5LDget_dset_elmts(dataset, old_shapes[j], shape, lists[i], buffer));
      print_bytes(buffer, sizeof buffer);
    }
  }
  return 0;
}
