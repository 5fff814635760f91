/* H5F: a file that is opened twice, close degrees, a mount, each driver, images, and a filter of the program's. */
#include "transcript.h"

enum { kLength = 600 };

static hid_t write_values(hid_t place, const char* name, hid_t dcpl) {
  const hsize_t length = kLength;
  int values[kLength];
  for (int i = 0; i < kLength; ++i) values[i] = i * i;
  const hid_t dataset = H5Dcreate2(place, name, H5T_NATIVE_INT, H5Screate_simple(1, &length, NULL), 0, dcpl, 0);
  H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  return dataset;
}

static long sum_of(hid_t place, const char* name) {
  int values[kLength];
  long sum = 0;
  const hid_t dataset = H5Dopen2(place, name, H5P_DEFAULT);
  const herr_t status = H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  for (int i = 0; status >= 0 && i < kLength; ++i) sum += values[i];
  H5Dclose(dataset);
  return status < 0 ? -1 : sum;
}

static void sharing(void) {
  const hid_t writer = H5Fcreate("twice.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t dataset = write_values(writer, "d", H5P_DEFAULT), reader = H5Fopen("./twice.h5", H5F_ACC_RDONLY, 0);
  unsigned long first = 0, second = 1;
  unsigned intent = 0;
  char name[32];
  SHOW(sum_of(reader, "d"));
  SHOW((H5Fget_fileno(writer, &first), H5Fget_fileno(reader, &second), first == second));
  SHOW((H5Fget_intent(reader, &intent), intent));
  SHOW(H5Fget_obj_count(reader, H5F_OBJ_ALL));
  SHOW(H5Fget_obj_count(reader, H5F_OBJ_ALL | H5F_OBJ_LOCAL));
  SHOW(H5Iget_file_id(dataset) == writer);
  SHOW(H5Fclose(writer) + H5Fclose(writer) + H5Fclose(reader));
  SHOW_ID(H5Fcreate("twice.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  SHOW(H5Fget_name(dataset, name, sizeof name));
  SHOW(H5Dclose(dataset));
  const hid_t only_reader = H5Fopen("twice.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  SHOW_ID(H5Fopen("twice.h5", H5F_ACC_RDWR, H5P_DEFAULT));
  SHOW_ID(write_values(only_reader, "e", H5P_DEFAULT));
  SHOW(H5Fclose(only_reader));
  SHOW_ID(H5Fcreate("twice.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
  SHOW(H5Fis_accessible("absent.h5", H5P_DEFAULT));
}

static void degrees(void) {
  for (H5F_close_degree_t degree = H5F_CLOSE_WEAK; degree <= H5F_CLOSE_STRONG; ++degree) {
    const hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(fapl, degree);
    const hid_t file = H5Fcreate("degree.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl), dataset = write_values(file, "d", 0);
    const hid_t other = H5Fopen("degree.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    SHOW(H5Fclose(other));
    SHOW(H5Fclose(file));
    SHOW(H5Iis_valid(file));
    SHOW(H5Dclose(dataset));
    SHOW(H5Fclose(file));
    SHOW(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL));
  }
}

static void mount(void) {
  const hid_t parent = H5Fcreate("parent.h5", H5F_ACC_TRUNC, 0, 0), child = H5Fcreate("child.h5", H5F_ACC_TRUNC, 0, 0);
  char path[32], name[32];
  H5Gclose(H5Gcreate2(parent, "here", 0, 0, 0));
  H5Dclose(write_values(child, "d", H5P_DEFAULT));
  SHOW(H5Fmount(parent, "/here", child, H5P_DEFAULT));
  SHOW(H5Fmount(parent, "/here", child, H5P_DEFAULT));
  SHOW(H5Fclose(child));
  SHOW(sum_of(parent, "here/d"));
  const hid_t dataset = write_values(parent, "here/e", H5P_DEFAULT);
  H5Iget_name(dataset, path, sizeof path);
  H5Fget_name(dataset, name, sizeof name);
  printf("%s in %s\n", path, name);
  const hid_t inside = H5Gopen2(parent, "here", H5P_DEFAULT), apart = H5Fopen("child.h5", H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t starts[] = {dataset, inside, apart};
  for (size_t i = 0; i < COUNT(starts); ++i) printf("%ld %ld\n", sum_of(starts[i], "/here/d"), sum_of(starts[i], "/d"));
  H5Dclose(write_values(inside, "/in_parent", H5P_DEFAULT));
  SHOW(sum_of(parent, "in_parent"));
  H5Gclose(inside);
  H5Fclose(apart);
  H5Dclose(dataset);
  SHOW(H5Funmount(parent, "here"));
  SHOW(H5Funmount(parent, "here"));
  SHOW(sum_of(parent, "here/d"));
  SHOW(H5Fclose(parent));
  const hid_t again = H5Fopen("child.h5", H5F_ACC_RDWR, H5P_DEFAULT);
  SHOW(sum_of(again, "e"));
  H5Fclose(again);
}

/* Absolute soft links, and the id of a mounted file, start in the outermost file. */
static void paths_in_a_mounted_file(void) {
  const hid_t outer = H5Fcreate("outer.h5", H5F_ACC_TRUNC, 0, 0), inner = H5Fcreate("inner.h5", H5F_ACC_TRUNC, 0, 0);
  H5Gclose(H5Gcreate2(outer, "here", 0, 0, 0));
  H5Dclose(write_values(outer, "of_outer", H5P_DEFAULT));
  H5Dclose(write_values(inner, "of_inner", H5P_DEFAULT));
  const char* const links[][2] = {
      {"up", "/of_outer"}, {"own", "/of_inner"}, {"round", "/here/of_inner"}, {"near", "of_inner"}};
  for (size_t i = 0; i < COUNT(links); ++i) H5Lcreate_soft(links[i][1], inner, links[i][0], 0, 0);
  const hid_t earlier = H5Gopen2(inner, "/", H5P_DEFAULT);
  SHOW(H5Fmount(outer, "here", inner, H5P_DEFAULT));
  const hid_t inside = H5Gopen2(outer, "here", H5P_DEFAULT), starts[] = {outer, inner, inside, earlier};
  const char* const paths[] = {"of_outer", "of_inner", "up",       "own",       "round",
                               "near",     "here/up",  "here/own", "here/round"};
  for (size_t start = 0; start < COUNT(starts); ++start) {
    for (size_t i = 0; i < COUNT(paths); ++i) {
      printf("%zu %s: %ld %d\n", start, paths[i], sum_of(starts[start], paths[i]),
             H5Oexists_by_name(starts[start], paths[i], H5P_DEFAULT) > 0);
    }
  }
  const hid_t unnamed = H5Gcreate_anon(inner, H5P_DEFAULT, H5P_DEFAULT);
  SHOW(H5Olink(unnamed, inner, "/named", H5P_DEFAULT, H5P_DEFAULT));
  H5Gclose(unnamed);
  H5Dclose(write_values(inner, "new", H5P_DEFAULT));
  H5Aclose(H5Acreate2(inner, "note", H5T_NATIVE_INT, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT));
  char name[32];
  H5Fget_name(inner, name, sizeof name);
  printf("%s\n", name);
  H5Iget_name(inner, name, sizeof name);
  printf("%s\n", name);
  H5Gclose(inside);
  H5Gclose(earlier);
  SHOW(H5Funmount(outer, "here"));
  for (size_t i = 0; i < 2; ++i) {
    printf("%d %ld %d %ld %ld\n", H5Lexists(starts[i], "named", H5P_DEFAULT), sum_of(starts[i], "new"),
           H5Aexists(starts[i], "note"), sum_of(starts[i], "up"), sum_of(starts[i], "own"));
  }
  H5Fclose(inner);
  H5Fclose(outer);
}

/* A driver that keeps one file in an array. */
static struct {
  H5FD_t base;
  haddr_t allocated, size;
  char bytes[1 << 20];
} array;

static H5FD_t* array_open(const char* name, unsigned flags, hid_t fapl, haddr_t most) {
  if (flags & H5F_ACC_TRUNC) array.size = 0;
  array.allocated = 0;
  return name != NULL && most > 0 && *(const int*)H5Pget_driver_info(fapl) == 42 ? &array.base : NULL;
}
static herr_t array_close(H5FD_t* file) { return file == &array.base ? 0 : -1; }
static haddr_t array_allocated(const H5FD_t* file, H5FD_mem_t use) { return array.allocated; }
static haddr_t array_size(const H5FD_t* file, H5FD_mem_t use) { return array.size; }
static herr_t array_allocate(H5FD_t* file, H5FD_mem_t use, haddr_t end) { return array.allocated = end, 0; }
static herr_t array_read(H5FD_t* file, H5FD_mem_t use, hid_t dxpl, haddr_t at, size_t size, void* buffer) {
  return at + size <= array.allocated ? memcpy(buffer, array.bytes + at, size), 0 : -1;
}
static herr_t array_write(H5FD_t* file, H5FD_mem_t use, hid_t dxpl, haddr_t at, size_t size, const void* buffer) {
  if (at + size > array.allocated || at + size > sizeof array.bytes) return -1;
  if (at + size > array.size) array.size = at + size;
  return memcpy(array.bytes + at, buffer, size), 0;
}

static void use_driver(const char* name, hid_t fapl) {
  printf("%s\n", name);
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
  H5Dclose(write_values(file, "d", H5P_DEFAULT));
  SHOW(H5Pget_driver(H5Fget_access_plist(file)) == H5Pget_driver(fapl));
  SHOW(H5Fclose(file));
  file = H5Fopen(name, H5F_ACC_RDWR, fapl);
  H5Dclose(write_values(file, "e", H5P_DEFAULT));
  SHOW(H5Fclose(file));
  SHOW(H5Fis_accessible(name, fapl));
  file = H5Fopen(name, H5F_ACC_RDONLY, fapl);
  SHOW(sum_of(file, "d") + sum_of(file, "e"));
  H5Fclose(file);
  SHOW(H5Fdelete(name, fapl));
  SHOW(H5Fis_accessible(name, fapl));
}

static void drivers(void) {
  const H5FD_class_t definition = {.version = H5FD_CLASS_VERSION,
                                   .value = 300,
                                   .name = "array",
                                   .maxaddr = 1 << 20,
                                   .fc_degree = H5F_CLOSE_WEAK,
                                   .fapl_size = sizeof(int),
                                   .open = array_open,
                                   .close = array_close,
                                   .get_eoa = array_allocated,
                                   .set_eoa = array_allocate,
                                   .get_eof = array_size,
                                   .read = array_read,
                                   .write = array_write};
  const hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
  const int info = 42;
  use_driver("sec2.h5", (H5Pset_fapl_sec2(fapl), fapl));
  use_driver("stdio.h5", (H5Pset_fapl_stdio(fapl), fapl));
  use_driver("core.h5", (H5Pset_fapl_core(fapl, 1024, true), fapl));
  use_driver("memory.h5", (H5Pset_fapl_core(fapl, 1024, false), fapl));
  use_driver("family%03d.h5", (H5Pset_fapl_family(fapl, 1024, H5P_DEFAULT), fapl));
  use_driver("split", (H5Pset_fapl_split(fapl, NULL, H5P_DEFAULT, "-r.h5", H5P_DEFAULT), fapl));
  use_driver("multi", (H5Pset_fapl_multi(fapl, NULL, NULL, NULL, NULL, true), fapl));
  use_driver("array", (H5Pset_driver(fapl, H5FDregister(&definition), &info), fapl));
}

/* The buffers that lists and files hold. MED's callbacks count them so, and resize none for a reader. */
static int list_buffers, file_buffers;

static void* count_allocation(size_t size, H5FD_file_image_op_t purpose, void* context) {
  (void)context;
  ++*(purpose == H5FD_FILE_IMAGE_OP_FILE_OPEN ? &file_buffers : &list_buffers);
  return malloc(size);
}

static void* refuse_to_resize(void* buffer, size_t size, H5FD_file_image_op_t purpose, void* context) {
  (void)buffer, (void)size, (void)purpose, (void)context;
  return NULL;
}

static herr_t count_release(void* buffer, H5FD_file_image_op_t purpose, void* context) {
  (void)context;
  --*(purpose == H5FD_FILE_IMAGE_OP_FILE_CLOSE ? &file_buffers : &list_buffers);
  free(buffer);
  return 0;
}

static void read_with_image_callbacks(const char* name, void* image, size_t size) {
  H5FD_file_image_callbacks_t callbacks = {count_allocation, NULL, refuse_to_resize, count_release, NULL, NULL, NULL};
  const hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(fapl, 4096, false);
  H5Pset_file_image_callbacks(fapl, &callbacks);
  H5Pset_file_image(fapl, image, size);
  const hid_t file = H5Fopen(name, H5F_ACC_RDONLY, fapl);
  H5Pclose(fapl);
  SHOW(list_buffers);
  SHOW(file_buffers);
  SHOW(sum_of(file, "d"));
  SHOW(H5Fclose(file));
  SHOW(file_buffers);
}

static void overwrite_with_image_callbacks(const char* name) {
  H5FD_file_image_callbacks_t callbacks = {count_allocation, NULL, NULL, count_release, NULL, NULL, NULL};
  const hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(fapl, 4096, true);
  H5Pset_file_image_callbacks(fapl, &callbacks);
  const hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
  SHOW(file_buffers);
  H5Dclose(write_values(file, "new", H5P_DEFAULT));
  SHOW(H5Fclose(file));
  const hid_t stored = H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT);
  SHOW(sum_of(stored, "d"));
  SHOW(sum_of(stored, "new"));
  H5Fclose(stored);
}

static void images(void) {
  const hid_t file = H5Fcreate("image.h5", H5F_ACC_TRUNC, 0, 0), fapl = H5Pcreate(H5P_FILE_ACCESS);
  H5Dclose(write_values(file, "d", H5P_DEFAULT));
  H5Fflush(file, H5F_SCOPE_LOCAL);
  const size_t size = (size_t)H5Fget_file_image(file, NULL, 0);
  void* const image = malloc(size);
  SHOW(H5Fget_file_image(file, image, size - 1));
  SHOW(H5Fget_file_image(file, image, size) == (ssize_t)size);
  H5Fclose(file);
  read_with_image_callbacks("no name", image, size);
  read_with_image_callbacks("image.h5", NULL, 0);
  overwrite_with_image_callbacks("image.h5");
  H5Pset_fapl_core(fapl, 4096, false);
  H5Pset_file_image(fapl, image, size);
  free(image);
  const hid_t copy = H5Fopen("no name", H5F_ACC_RDWR, fapl);
  H5Dclose(write_values(copy, "e", H5P_DEFAULT));
  SHOW(sum_of(copy, "d") + sum_of(copy, "e"));
  SHOW(H5Fclose(copy));
}

enum { kFilter = 305 };

static herr_t note_size(hid_t dcpl, hid_t type, hid_t chunk) {
  const unsigned size = (unsigned)(H5Tget_size(type) * (size_t)H5Sget_simple_extent_npoints(chunk));
  return H5Pmodify_filter(dcpl, kFilter, H5Z_FLAG_MANDATORY, 1, &size);
}

/* Stores three copies of the chunk, and reads the last. */
static size_t triple(unsigned flags, size_t count, const unsigned* values, size_t size, size_t* room, void** buffer) {
  const bool reads = (flags & H5Z_FLAG_REVERSE) != 0;
  if (count != 1 || size != (reads ? 3 : 1) * values[0]) return 0;
  if (reads) return memmove(*buffer, (char*)*buffer + 2 * values[0], values[0]), values[0];
  char* const copies = *buffer = H5resize_memory(*buffer, *room = 3 * size);
  for (size_t i = size; i < *room; ++i) copies[i] = copies[i - size];
  return *room;
}

static void filters(void) {
  const H5Z_class2_t definition = {H5Z_CLASS_T_VERS, kFilter, 1, 1, "triple", NULL, note_size, triple};
  const hsize_t chunk = 250;
  const hid_t file = H5Fcreate("filter.h5", H5F_ACC_TRUNC, 0, 0), dcpl = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(dcpl, 1, &chunk);
  H5Pset_filter(dcpl, kFilter, H5Z_FLAG_OPTIONAL, 0, NULL);
  H5Pset_fletcher32(dcpl);
  const hid_t skipped = write_values(file, "skipped", dcpl);
  SHOW(H5Dget_storage_size(skipped));
  H5Dclose(skipped);
  SHOW(H5Zregister(&definition));
  const hid_t dataset = write_values(file, "tripled", dcpl);
  SHOW(H5Dget_storage_size(dataset));
  SHOW(H5Zunregister(kFilter));
  H5Dclose(dataset);
  SHOW(sum_of(file, "tripled"));
  SHOW(H5Zunregister(kFilter));
  SHOW(H5Fclose(file));
  const hid_t again = H5Fopen("filter.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  SHOW(sum_of(again, "tripled"));
  H5Fclose(again);
}

int main(void) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  sharing();
  degrees();
  mount();
  paths_in_a_mounted_file();
  drivers();
  images();
  filters();
  return 0;
}
