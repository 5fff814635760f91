/* What clients ask of the library without knowing the answer: the result, and whether the error handler hears of it. */
#include <hdf5_hl.h>

#include "transcript.h"

static int reports;

static herr_t count_report(hid_t stack, void* context) {
  (void)stack, (void)context;
  ++reports;
  return 0;
}

/* An id counts as 1, and any failure as -1. */
static void show_answer(const char* call, long long answer) {
  printf("%s = %lld%s\n", call, answer < 0 ? -1 : answer > INT32_MAX ? 1 : answer, reports > 0 ? ", reported" : "");
  reports = 0;
}

#define ASK(call) show_answer(#call, (long long)(call))

static void properties_of_any_type(void) {
  const hsize_t length = 2;
  const hid_t record = H5Tcreate(H5T_COMPOUND, sizeof(int)), names = H5Tenum_create(H5T_NATIVE_INT);
  const int zero = 0;
  H5Tinsert(record, "a", 0, H5T_NATIVE_INT);
  H5Tenum_insert(names, "a", &zero);
  const hid_t types[] = {H5T_NATIVE_UINT,
                         H5T_NATIVE_FLOAT,
                         H5T_C_S1,
                         record,
                         names,
                         H5T_NATIVE_B8,
                         H5T_STD_REF_OBJ,
                         H5Tvlen_create(H5T_NATIVE_INT),
                         H5Tarray_create2(H5T_NATIVE_FLOAT, 1, &length)};
  for (size_t i = 0; i < COUNT(types); ++i) {
    ASK(H5Tget_sign(types[i]));
    ASK(H5Tget_order(types[i]));
    ASK(H5Tget_precision(types[i]));
    ASK(H5Tget_cset(types[i]));
    ASK(H5Tget_nmembers(types[i]));
    ASK(H5Tget_member_index(types[i], "b"));
    ASK(H5Tget_super(types[i]));
  }
}

int main(void) {
  H5Eset_auto2(H5E_DEFAULT, count_report, NULL);
  properties_of_any_type();
  return 0;
}
