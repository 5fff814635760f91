/* A program for parallel libhdf5. test_mpi.py builds it on that and on slab5, and compares the files.
 * With "beyond" it does what only slab5 can. */
#include <hdf5.h>
#include <hdf5_hl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : stop(__LINE__))
#define OK(call) checked(call, __LINE__)
#define DEFAULTS H5P_DEFAULT, H5P_DEFAULT

enum { kColumns = 10 };

static int rank, ranks;
static hid_t access_list, together;

static void stop(int line) {
  fprintf(stderr, "rank %d: line %d has failed\n", rank, line);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static hid_t checked(hid_t result, int line) {
  if (result < 0) stop(line);
  return result;
}

static hid_t create_table(hid_t place, const char* name, int is_chunked, int is_packed) {
  const hsize_t shape[2] = {(hsize_t)ranks, kColumns}, most[2] = {H5S_UNLIMITED, kColumns}, chunk[2] = {2, 4};
  const int fill = -1;
  const hid_t space = OK(H5Screate_simple(2, shape, is_chunked ? most : NULL));
  const hid_t creation = OK(H5Pcreate(H5P_DATASET_CREATE));
  OK(H5Pset_fill_value(creation, H5T_NATIVE_INT, &fill));
  if (is_chunked) OK(H5Pset_chunk(creation, 2, chunk));
  if (is_packed) OK(H5Pset_deflate(creation, 1));
  /* libhdf5 cannot convert on the way to a filter. */
  const hid_t type = is_packed ? H5T_NATIVE_INT : H5T_STD_I64BE;
  const hid_t dataset = OK(H5Dcreate2(place, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  OK(H5Pclose(creation));
  OK(H5Sclose(space));
  return dataset;
}

/* All but the last column of one row, or nothing for a negative row. It reads them back. */
static void write_row(hid_t dataset, int row, hid_t transfer) {
  const hsize_t start[2] = {row < 0 ? 0 : (hsize_t)row, 0}, count[2] = {1, kColumns - 1};
  int values[kColumns], found[kColumns] = {0};
  for (int at = 0; at < kColumns; ++at) values[at] = 100 * row + at;
  const hid_t space = OK(H5Dget_space(dataset)), memory = OK(H5Screate_simple(2, count, NULL));
  OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL));
  if (row < 0) OK(H5Sselect_none(space) | H5Sselect_none(memory));
  OK(H5Dwrite(dataset, H5T_NATIVE_INT, memory, space, transfer, values));
  OK(H5Dread(dataset, H5T_NATIVE_INT, memory, space, transfer, found));
  CHECK(row < 0 || memcmp(values, found, (kColumns - 1) * sizeof(int)) == 0);
  OK(H5Sclose(memory) | H5Sclose(space));
}

static void write_tables(hid_t file) {
  static const char* const names[] = {"array", "array_alone", "chunks", "chunks_alone", "packed"};
  for (int kind = 0; kind < 5; ++kind) {
    const hid_t dataset = create_table(file, names[kind], kind >= 2, kind == 4);
    const hid_t transfer = kind % 2 == 0 ? together : H5P_DEFAULT;
    write_row(dataset, rank, transfer);
    if (kind >= 2) {
      const hsize_t grown[2] = {2 * (hsize_t)ranks + 1, kColumns};
      OK(H5Dset_extent(dataset, grown));
      write_row(dataset, rank == 1 && kind != 4 ? -1 : ranks + rank, transfer);
    }
    OK(H5Dclose(dataset));
  }
}

static void make_structure(hid_t file) {
  const int answer = 42;
  int found = 0;
  char name[16];
  const hid_t group = OK(H5Gcreate2(file, "group", DEFAULTS, H5P_DEFAULT)), scalar = OK(H5Screate(H5S_SCALAR));
  const hid_t type = OK(H5Tcopy(H5T_NATIVE_INT));
  OK(H5Tcommit2(group, "type", type, DEFAULTS, H5P_DEFAULT));
  CHECK(H5Tcommitted(type) > 0);
  const hid_t attribute = OK(H5Acreate2(group, "first", type, scalar, DEFAULTS));
  OK(H5Awrite(attribute, H5T_NATIVE_INT, &answer));
  OK(H5Arename(group, "first", "second"));
  OK(H5Aread(attribute, H5T_NATIVE_INT, &found));
  CHECK(found == answer && H5Aget_name(attribute, sizeof name, name) > 0 && strcmp(name, "second") == 0);
  const hid_t unnamed = OK(H5Dcreate_anon(file, type, scalar, DEFAULTS));
  OK(H5Dwrite(unnamed, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &answer));
  OK(H5Olink(unnamed, group, "named", DEFAULTS));
  OK(H5Lcreate_soft("/array", group, "soft", DEFAULTS));
  OK(H5Lcreate_hard(file, "chunks", H5L_SAME_LOC, "hard", DEFAULTS));
  OK(H5Lmove(file, "hard", group, "moved", DEFAULTS));
  OK(H5Gclose(OK(H5Gcreate2(file, "brief", DEFAULTS, H5P_DEFAULT))));
  OK(H5Ldelete(file, "brief", H5P_DEFAULT));
  OK(H5Oset_comment(group, "a comment"));
  OK(H5LTset_attribute_string(file, "group", "text", "some words"));
  const hsize_t one = 1;
  OK(H5LTmake_dataset_int(file, "lite", 1, &one, &answer));
  CHECK(H5Lexists(file, "brief", H5P_DEFAULT) == 0 && H5Lexists(group, "moved", H5P_DEFAULT) > 0);
  OK(H5Dclose(unnamed) | H5Aclose(attribute) | H5Tclose(type) | H5Sclose(scalar) | H5Gclose(group));
}

static void check_settings(hid_t file) {
  MPI_Comm communicator;
  MPI_Info hints;
  H5FD_mpio_xfer_t mode;
  H5D_mpio_actual_io_mode_t actual;
  hbool_t flag;
  int relation;
  const hid_t list = OK(H5Fget_access_plist(file));
  CHECK(H5Pget_driver(list) == H5FD_MPIO);
  OK(H5Pget_fapl_mpio(list, &communicator, &hints));
  MPI_Comm_compare(communicator, MPI_COMM_WORLD, &relation);
  CHECK(relation == MPI_CONGRUENT);
  MPI_Comm_free(&communicator);
  if (hints != MPI_INFO_NULL) MPI_Info_free(&hints);
  CHECK(H5Pget_coll_metadata_write(access_list, &flag) >= 0 && flag);
  CHECK(H5Pget_all_coll_metadata_ops(access_list, &flag) >= 0 && !flag);
  CHECK(H5Fget_mpi_atomicity(file, &flag) >= 0 && !flag);
  CHECK(H5Pget_dxpl_mpio(together, &mode) >= 0 && mode == H5FD_MPIO_COLLECTIVE);
  const hid_t dataset = OK(H5Dopen2(file, "packed", H5P_DEFAULT));
  write_row(dataset, rank, together);
  CHECK(H5Pget_mpio_actual_io_mode(together, &actual) >= 0 && actual == H5D_MPIO_CHUNK_COLLECTIVE);
  OK(H5Dclose(dataset) | H5Pclose(list));
}

/* One rank makes a dataset without MPI, and then all write to it on their own. */
static void fill_a_serial_file(const char* path) {
  const hsize_t shape[2] = {(hsize_t)ranks, kColumns};
  if (rank == 0) {
    const hid_t file = OK(H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT)), space = OK(H5Screate_simple(2, shape, NULL));
    OK(H5Dclose(OK(H5Dcreate2(file, "serial", H5T_NATIVE_INT, space, DEFAULTS, H5P_DEFAULT))));
    OK(H5Sclose(space) | H5Fclose(file));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const hid_t file = OK(H5Fopen(path, H5F_ACC_RDWR, access_list)), dataset = OK(H5Dopen2(file, "serial", H5P_DEFAULT));
  write_row(dataset, rank, H5P_DEFAULT);
  OK(H5Dclose(dataset) | H5Fclose(file));
}

static herr_t look_for(unsigned position, const H5E_error2_t* error, void* text) {
  (void)position;
  return strstr(error->desc, (const char*)text) != NULL ? -1 : 0;
}

static int failed_with(hid_t result, const char* text) {
  const hid_t stack = H5Eget_current_stack();
  const int has_text = H5Ewalk2(stack, H5E_WALK_UPWARD, look_for, (void*)text) < 0;
  return H5Eclose_stack(stack) >= 0 && result < 0 && has_text;
}

static hid_t invalid_on(int odd_rank, hid_t id) { return rank == odd_rank ? H5I_INVALID_HID : id; }

/* The barrier shows that no rank is left waiting in the call. */
static void check_all_fail(hid_t result, int odd_rank, const char* text) {
  CHECK(rank == odd_rank ? result < 0 : failed_with(result, text));
  MPI_Barrier(MPI_COMM_WORLD);
}

static void give_invalid_arguments(hid_t file) {
  const hid_t dataset = create_table(file, "table", 0, 0);
  int values[kColumns * 8] = {0};
  for (int odd = 0; odd < ranks; ++odd) {
    char text[48];
    snprintf(text, sizeof text, "rank %d: an invalid id", odd);
    const hid_t place = invalid_on(odd, file), target = invalid_on(odd, dataset), list = invalid_on(odd, together);
    check_all_fail(H5Gcreate2(place, "never", DEFAULTS, H5P_DEFAULT), odd, text);
    check_all_fail(H5Fflush(place, H5F_SCOPE_LOCAL), odd, text);
    check_all_fail(H5Arename(place, "old", "new"), odd, text);
    check_all_fail(H5Dwrite(target, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, together, values), odd, text);
    check_all_fail(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, list, values), odd, text);
    check_all_fail(H5Dread(target, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, together, values), odd, text);
#if H5_VERSION_GE(1, 14, 0)
    hid_t one = dataset, type = H5T_NATIVE_INT, all = H5S_ALL;
    void* buffer = values;
    void** const buffers = rank == odd ? NULL : &buffer;
    check_all_fail(H5Dwrite_multi(1, &one, &type, &all, &all, together, (const void**)buffers), odd, "null pointer");
    check_all_fail(H5Dread_multi(1, &one, &type, &all, &all, together, buffers), odd, "null pointer");
    check_all_fail(H5Dread_multi(1, rank == odd ? NULL : &one, &type, &all, &all, together, &buffer), odd, text);
#endif
    check_all_fail(H5Arename_by_name(file, rank == odd ? NULL : ".", "old", "new", H5P_DEFAULT), odd, "different");
    check_all_fail(H5Fopen(rank == odd ? NULL : "none.h5", H5F_ACC_RDONLY, access_list), odd, "null pointer");
    check_all_fail(H5Fcreate("none.h5", 0, invalid_on(odd, H5P_DEFAULT), access_list), odd, "invalid identifier");

    /* Mistakes that one rank makes on its own, or all make alike, leave the next call alone. */
    if (rank == odd) CHECK(H5Gcreate2(H5I_INVALID_HID, "own", DEFAULTS, H5P_DEFAULT) < 0);
    if (rank == odd) CHECK(H5Dwrite(H5I_INVALID_HID, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0);
    MPI_Barrier(MPI_COMM_WORLD);
    write_row(dataset, rank, together);
    CHECK(H5Fflush(H5I_INVALID_HID, H5F_SCOPE_LOCAL) < 0);
    OK(H5Fflush(file, H5F_SCOPE_LOCAL));
  }
  CHECK(H5Lexists(file, "never", H5P_DEFAULT) == 0);
  OK(H5Dclose(dataset) | H5Ldelete(file, "table", H5P_DEFAULT));
}

/* An invalid id does not say which communicator it was meant for. */
static void give_invalid_arguments_beside_another_file(hid_t file) {
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &half);
  const hid_t access = OK(H5Pcreate(H5P_FILE_ACCESS));
  OK(H5Pset_fapl_mpio(access, half, MPI_INFO_NULL));
  const hid_t other = OK(H5Fcreate(rank / 2 == 0 ? "first.h5" : "second.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  give_invalid_arguments(file);
  OK(H5Fclose(other) | H5Pclose(access));
  MPI_Comm_free(&half);
}

typedef struct {
  char name[9];
  long double weight;
  hvl_t marks;
} Record;

/* The ranks' records differ in their padding, their pointers and the bytes after the name. */
static void compare_values(hid_t file) {
  int marks[2] = {1, 2};
  const long double weight = 1.5L;
  Record record;
  memset(&record, rank + 1, sizeof record);
  strcpy(record.name, "same");
  memcpy(&record.weight, &weight, (H5Tget_precision(H5T_NATIVE_LDOUBLE) + 7) / 8);
  record.marks = (hvl_t){2, marks};
  const hid_t type = OK(H5Tcreate(H5T_COMPOUND, sizeof record)), name = OK(H5Tcopy(H5T_C_S1));
  OK(H5Tset_size(name, sizeof record.name));
  OK(H5Tinsert(type, "name", offsetof(Record, name), name));
  OK(H5Tinsert(type, "weight", offsetof(Record, weight), H5T_NATIVE_LDOUBLE));
  OK(H5Tinsert(type, "marks", offsetof(Record, marks), OK(H5Tvlen_create(H5T_NATIVE_INT))));
  const hid_t scalar = OK(H5Screate(H5S_SCALAR)), creation = OK(H5Pcreate(H5P_DATASET_CREATE));
  const hid_t attribute = OK(H5Acreate2(file, "record", type, scalar, DEFAULTS));
  OK(H5Awrite(attribute, type, &record));
  OK(H5Pset_fill_value(creation, type, &record));
  OK(H5Dclose(OK(H5Dcreate_anon(file, type, scalar, creation, H5P_DEFAULT))));

  marks[1] = rank;
  CHECK(failed_with(H5Awrite(attribute, type, &record), "other arguments"));
  check_all_fail(H5Awrite(attribute, type, rank == 2 ? NULL : &record), 2, "rank 2: ");
  OK(H5Pset_fill_value(creation, type, &record));
  CHECK(failed_with(H5Dcreate_anon(file, type, scalar, creation, H5P_DEFAULT), "other arguments"));
  OK(H5Aread(attribute, type, &record));
  CHECK(((const int*)record.marks.p)[1] == 2);
  OK(H5Aclose(attribute));
}

/* The file is left open, for MPI_Finalize() to close. */
static void go_beyond(const char* path) {
  char text[16];
  const char* const texts[1] = {text};
  const hsize_t count = (hsize_t)ranks, own = (hsize_t)rank, one = 1;
  snprintf(text, sizeof text, "rank %d", rank);
#if H5_VERSION_GE(1, 12, 0)
  OK(H5Fclose(OK(H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, access_list))));
  OK(H5Fdelete(path, access_list));
#endif
  const hid_t file = OK(H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, access_list)), type = OK(H5Tcopy(H5T_C_S1));
  const hid_t space = OK(H5Screate_simple(1, &count, NULL)), memory = OK(H5Screate_simple(1, &one, NULL));
  OK(H5Tset_size(type, H5T_VARIABLE) | H5Sselect_elements(space, H5S_SELECT_SET, 1, &own));
  const hid_t names = OK(H5Dcreate2(file, "names", type, space, DEFAULTS, H5P_DEFAULT));
  OK(H5Dwrite(names, type, memory, space, together, texts));
  OK(H5Ocopy(file, "names", file, "copy", DEFAULTS));

  OK(H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
  CHECK(failed_with(H5Dwrite(names, type, memory, space, H5P_DEFAULT, texts), "needs a collective write"));
  CHECK(failed_with(H5Dwrite(names, type, rank == 1 ? H5I_INVALID_HID : memory, space, together, texts), "rank 1: ") ==
        (rank != 1));
  CHECK(H5Dread(names, type, memory, space, together, NULL) < 0);
  CHECK(failed_with(H5Gcreate2(file, text, DEFAULTS, H5P_DEFAULT), "rank 1 calls H5Gcreate2 rank 1"));
  CHECK(
      failed_with(H5Dcreate2(file, "odd", type, rank == 1 ? memory : space, DEFAULTS, H5P_DEFAULT), "other arguments"));
  CHECK(failed_with(rank == 1 ? H5Fflush(file, H5F_SCOPE_LOCAL) : H5Ldelete(file, "copy", H5P_DEFAULT), "different"));
  CHECK(failed_with(H5Gcreate2(file, "names", DEFAULTS, H5P_DEFAULT), "names"));
  give_invalid_arguments(file);
  give_invalid_arguments_beside_another_file(file);
  compare_values(file);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  access_list = OK(H5Pcreate(H5P_FILE_ACCESS));
  OK(H5Pset_fapl_mpio(access_list, MPI_COMM_WORLD, MPI_INFO_NULL) | H5Pset_coll_metadata_write(access_list, 1));
  together = OK(H5Pcreate(H5P_DATASET_XFER));
  OK(H5Pset_dxpl_mpio(together, H5FD_MPIO_COLLECTIVE));
  if (argc > 2) {
    go_beyond(argv[1]);
  } else {
    const hid_t file = OK(H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access_list));
    write_tables(file);
    OK(H5Fflush(file, H5F_SCOPE_GLOBAL));
    make_structure(file);
    check_settings(file);
    OK(H5Fclose(file));
    fill_a_serial_file(argv[1]);
  }
  MPI_Finalize();
  return 0;
}
