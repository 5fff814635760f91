/* The logger in C99, through hdf5.h: it writes the same file as profile_logger.cpp, on a driver of its own. */
#include <fcntl.h>
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECKED(call) checked(call, __LINE__)

enum { kSamples = 100000, kBatch = 100, kMemoryLimit = 40 << 10 };

/* From picolibc's linker script. */
extern char __heap_start, __heap_end, __stack;

typedef struct {
  uint32_t time;
  float temperature;
  int16_t level;
} Sample;

static hid_t checked(hid_t result, int line) {
  if (result >= 0) return result;
  printf("line %d has failed\n", line);
  exit(1);
}

/* The board's 16 MiB of external memory, as the only file. */
static unsigned char* const card = (unsigned char*)0x21000000;
static const haddr_t card_capacity = 16 << 20;
static haddr_t card_size, card_end;
static H5FD_t card_file;

static H5FD_t* card_open(const char* name, unsigned flags, hid_t fapl, haddr_t most) {
  (void)name, (void)fapl, (void)most;
  if (flags & H5F_ACC_TRUNC) card_size = 0;
  return card_size > 0 || (flags & H5F_ACC_CREAT) ? &card_file : NULL;
}
static herr_t card_close(H5FD_t* file) { return (void)file, 0; }
static haddr_t card_get_eoa(const H5FD_t* file, H5FD_mem_t use) { return (void)file, (void)use, card_end; }
static haddr_t card_get_eof(const H5FD_t* file, H5FD_mem_t use) { return (void)file, (void)use, card_size; }
static herr_t card_set_eoa(H5FD_t* file, H5FD_mem_t use, haddr_t end) {
  (void)file, (void)use;
  if (end > card_capacity) return -1;
  card_end = end;
  return 0;
}
static herr_t card_read(H5FD_t* file, H5FD_mem_t use, hid_t dxpl, haddr_t at, size_t size, void* bytes) {
  (void)file, (void)use, (void)dxpl;
  memcpy(bytes, card + at, size);
  return 0;
}
static herr_t card_write(H5FD_t* file, H5FD_mem_t use, hid_t dxpl, haddr_t at, size_t size, const void* bytes) {
  (void)file, (void)use, (void)dxpl;
  if (at > card_size) memset(card + card_size, 0, (size_t)(at - card_size));
  memcpy(card + at, bytes, size);
  if (at + size > card_size) card_size = at + size;
  return 0;
}
static herr_t card_truncate(H5FD_t* file, hid_t dxpl, bool closing) {
  (void)file, (void)dxpl, (void)closing;
  if (card_end < card_size) card_size = card_end;
  return 0;
}

static hid_t card_access(void) {
  static const H5FD_class_t driver = {.version = H5FD_CLASS_VERSION,
                                      .value = 300,
                                      .name = "card",
                                      .maxaddr = 16 << 20,
                                      .open = card_open,
                                      .close = card_close,
                                      .get_eoa = card_get_eoa,
                                      .set_eoa = card_set_eoa,
                                      .get_eof = card_get_eof,
                                      .read = card_read,
                                      .write = card_write,
                                      .truncate = card_truncate};
  const hid_t access = CHECKED(H5Pcreate(H5P_FILE_ACCESS));
  CHECKED(H5Pset_driver(access, CHECKED(H5FDregister(&driver)), NULL));
  CHECKED(H5Pset_cache(access, 0, 0, kMemoryLimit, 0));
  return access;
}

static hid_t sample_type(void) {
  const hid_t type = CHECKED(H5Tcreate(H5T_COMPOUND, sizeof(Sample)));
  CHECKED(H5Tinsert(type, "time", offsetof(Sample, time), H5T_NATIVE_UINT32));
  CHECKED(H5Tinsert(type, "temperature", offsetof(Sample, temperature), H5T_NATIVE_FLOAT));
  CHECKED(H5Tinsert(type, "level", offsetof(Sample, level), H5T_NATIVE_INT16));
  return type;
}

static hid_t create_endless(hid_t file, const char* path, hid_t type) {
  const hsize_t none = 0, endless = H5S_UNLIMITED, chunk = 128;
  const hid_t space = CHECKED(H5Screate_simple(1, &none, &endless));
  const hid_t links = CHECKED(H5Pcreate(H5P_LINK_CREATE)), creation = CHECKED(H5Pcreate(H5P_DATASET_CREATE));
  CHECKED(H5Pset_create_intermediate_group(links, 1));
  CHECKED(H5Pset_chunk(creation, 1, &chunk));
  const hid_t dataset = CHECKED(H5Dcreate2(file, path, type, space, links, creation, H5P_DEFAULT));
  CHECKED(H5Pclose(creation) | H5Pclose(links) | H5Sclose(space));
  return dataset;
}

static void set_attribute(hid_t object, const char* name, hid_t type, const void* value) {
  const hid_t scalar = CHECKED(H5Screate(H5S_SCALAR));
  const hid_t attribute = CHECKED(H5Aexists(object, name))
                              ? CHECKED(H5Aopen(object, name, H5P_DEFAULT))
                              : CHECKED(H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  CHECKED(H5Awrite(attribute, type, value));
  CHECKED(H5Aclose(attribute) | H5Sclose(scalar));
}

static hsize_t length_of(hid_t dataset) {
  const hid_t space = CHECKED(H5Dget_space(dataset));
  const hsize_t length = (hsize_t)CHECKED(H5Sget_simple_extent_npoints(space));
  CHECKED(H5Sclose(space));
  return length;
}

static void append(hid_t dataset, hid_t type, const void* records, hsize_t count) {
  const hsize_t start = length_of(dataset), end = start + count;
  CHECKED(H5Dset_extent(dataset, &end));
  const hid_t in_file = CHECKED(H5Dget_space(dataset)), in_memory = CHECKED(H5Screate_simple(1, &count, NULL));
  CHECKED(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &count, NULL));
  CHECKED(H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, records));
  CHECKED(H5Sclose(in_memory) | H5Sclose(in_file));
}

static hid_t create_log(hid_t access, hid_t type) {
  static const char site[] = "north pier";
  const hid_t file = CHECKED(H5Fcreate("log.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  const hid_t log = create_endless(file, "log", type), text = CHECKED(H5Tcopy(H5T_C_S1));
  CHECKED(H5Tset_size(text, sizeof site));
  set_attribute(log, "site", text, site);
  CHECKED(H5Tclose(text) | H5Dclose(log) | H5Dclose(create_endless(file, "status/flushes", H5T_NATIVE_UINT32)));
  return file;
}

static void boot(hid_t access, hid_t type, uint32_t number) {
  hid_t file = H5Fopen("log.h5", H5F_ACC_RDWR, access);
  if (file < 0) file = create_log(access, type);
  set_attribute(file, "boots", H5T_NATIVE_UINT32, &number);
  const hid_t log = CHECKED(H5Dopen2(file, "log", H5P_DEFAULT));
  const hid_t flushes = CHECKED(H5Dopen2(file, "status/flushes", H5P_DEFAULT));
  for (uint32_t time = (uint32_t)length_of(log); time < number * kSamples / 2; time += kBatch) {
    static Sample batch[kBatch];
    for (uint32_t at = 0; at < kBatch; ++at) {
      batch[at] = (Sample){time + at, (float)((time + at) % 400) / 4, (int16_t)((int)((time + at) % 2000) - 1000)};
    }
    append(log, type, batch, kBatch);
    if (time % 1000 != 0) continue;
    append(flushes, H5T_NATIVE_UINT32, &time, 1);
    CHECKED(H5Fflush(file, H5F_SCOPE_LOCAL));
  }
  CHECKED(H5Dclose(flushes) | H5Dclose(log));
  CHECKED(H5Fclose(file));
}

__attribute__((noinline)) static void run(void) {
  const hid_t access = card_access(), type = sample_type();
  for (uint32_t number = 1; number <= 2; ++number) boot(access, type, number);
}

/* Prints the most heap and stack that the job took. */
int main(void) {
  enum { kUntouched = 0x5a, kOwnFrame = 256 };
  volatile char* deepest = &__heap_end;
  while (deepest < (char*)__builtin_frame_address(0) - kOwnFrame) *deepest++ = kUntouched;
  run();
  for (deepest = &__heap_end; *deepest == kUntouched;) ++deepest;
  write(open("log.h5", O_WRONLY | O_CREAT | O_TRUNC, 0644), card, (size_t)card_size);
  printf("heap %d\nstack %d\n", (char*)sbrk(0) - &__heap_start, &__stack - deepest);
  return 0;
}
