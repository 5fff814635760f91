/* A program can read a chunk from the file by itself, at the address that it has been given. */
#include "transcript.h"

static void show_stored(haddr_t address) {
  int value = 0;
  FILE* const raw = fopen("chunk_address.h5", "rb");
  fseek(raw, (long)address, SEEK_SET);
  print_bytes(&value, fread(&value, 1, sizeof value, raw));
  fclose(raw);
}

/* The list of chunks follows writes and a shrink. */
static void show_chunks_as_they_come(hid_t file) {
  const hsize_t length = 4, one = 1;
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate_simple(1, &length, NULL);
  const hid_t element = H5Screate(H5S_SCALAR);
  H5Pset_chunk(creation, 1, &one);
  const hid_t dataset = H5Dcreate2(file, "e", H5T_NATIVE_INT, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  hsize_t count, offset, size;
  for (int round = 0; round < 6; ++round) {
    const hsize_t place = (hsize_t)round % length;
    haddr_t address;
    unsigned mask;
    H5Sselect_elements(space, H5S_SELECT_SET, 1, &place);
    H5Dwrite(dataset, H5T_NATIVE_INT, element, space, H5P_DEFAULT, &round);
    SHOW(H5Dget_num_chunks(dataset, H5S_ALL, &count) + count);
    SHOW(H5Dget_chunk_info(dataset, H5S_ALL, place, &offset, &mask, &address, &size) + offset);
    show_stored(address);
  }
  H5Dset_extent(dataset, &one);
  SHOW(H5Dget_num_chunks(dataset, H5S_ALL, &count) + count);
  H5Dclose(dataset);
}

int main(void) {
  const hsize_t length = 4, inside = 2;
  const hid_t file = H5Fcreate("chunk_address.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate_simple(1, &length, NULL);
  H5Pset_chunk(creation, 1, &length), H5Pset_fletcher32(creation);
  const hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  for (int round = 0; round < 6; ++round) {
    int values[] = {round, 1, 2, 3};
    haddr_t address;
    hsize_t size;
    unsigned mask;
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    SHOW(H5Dget_chunk_info_by_coord(dataset, &inside, &mask, &address, &size));
    FILE* const raw = fopen("chunk_address.h5", "rb");
    fseek(raw, (long)address, SEEK_SET);
    print_bytes(values, fread(values, 1, sizeof values, raw));
    fclose(raw);
    if (round % 2 == 0) H5Fflush(file, H5F_SCOPE_LOCAL);
  }
  show_chunks_as_they_come(file);
  return H5Dclose(dataset) < 0 || H5Fclose(file) < 0;
}
