// The workloads' calls, through libhdf5's C API.
#include <array>
#include <cstddef>
#include <cstdio>
#include <numeric>

#include "job.hpp"
#include "library.hpp"

namespace slab5::bench {
namespace {

hid_t simple_space(const Dimensions& shape, const hsize_t* maximum = nullptr) {
  return H5Screate_simple(static_cast<int>(shape.size()), shape.data(), maximum);
}

hid_t libhdf5_type(Element element) {
  if (element == Element::float32) return H5Tcopy(H5T_NATIVE_FLOAT);
  if (element == Element::big_endian_int16) return H5Tcopy(H5T_STD_I16BE);
  if (element == Element::uint16 || element == Element::uint12) {
    const hid_t type = H5Tcopy(H5T_NATIVE_UINT16);
    if (element == Element::uint12) checked(H5Tset_precision(type, 12));
    return type;
  }
  const bool whole = element == Element::row;
  const hid_t type = H5Tcreate(H5T_COMPOUND, whole ? sizeof(Row) : sizeof(double));
  if (whole) checked(H5Tinsert(type, "time", offsetof(Row, time), H5T_NATIVE_INT64));
  if (whole) checked(H5Tinsert(type, "x", offsetof(Row, x), H5T_NATIVE_DOUBLE));
  checked(H5Tinsert(type, "y", whole ? offsetof(Row, y) : 0, H5T_NATIVE_DOUBLE));
  if (whole) checked(H5Tinsert(type, "energy", offsetof(Row, energy), H5T_NATIVE_FLOAT));
  if (whole) checked(H5Tinsert(type, "flag", offsetof(Row, flag), H5T_NATIVE_INT32));
  return type;
}

hid_t create_dataset(hid_t parent, const char* name, hid_t type, hid_t space, hid_t options = H5P_DEFAULT) {
  return H5Dcreate2(parent, name, type, space, H5P_DEFAULT, options, H5P_DEFAULT);
}

class Libhdf5Library final : public Library {
 public:
  Libhdf5Library(std::string prefix, bool latest_format) : Library(std::move(prefix)) {
    if (latest_format) checked(H5Pset_libver_bounds(access_, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST));
  }

  void run(const Job& job, const std::string& name, std::uint64_t* digest) override {
    job.libhdf5({{path(name), digest}, access_});
  }

  void write_array(const ArrayFile& array, std::span<const std::byte> elements) override {
    const Id file = create(array.name);
    const Id options = H5Pcreate(H5P_DATASET_CREATE);
    if (!array.chunk.empty()) checked(H5Pset_chunk(options, static_cast<int>(array.chunk.size()), array.chunk.data()));
    if (array.packing == Packing::shuffle_deflate) checked(H5Pset_shuffle(options));
    if (array.packing == Packing::shuffle_deflate || array.packing == Packing::deflate) {
      checked(H5Pset_deflate(options, 4));
    }
    if (array.packing == Packing::nbit) checked(H5Pset_nbit(options));
    const Id dataset =
        create_dataset(file, "d", Id(libhdf5_type(array.stored)), Id(simple_space(array.shape)), options);
    checked(H5Dwrite(dataset, Id(libhdf5_type(array.memory)), H5S_ALL, H5S_ALL, H5P_DEFAULT, elements.data()));
  }

  void append_rows(const std::string& name, std::span<const Row> rows, std::uint64_t chunk) override {
    const hsize_t endless = H5S_UNLIMITED;
    const hsize_t one = 1;
    const Id file = create(name);
    const Id type = libhdf5_type(Element::row);
    const Id single = simple_space({1});
    const Id options = H5Pcreate(H5P_DATASET_CREATE);
    checked(H5Pset_chunk(options, 1, &chunk));
    const Id dataset = create_dataset(file, "d", type, Id(simple_space({0}, &endless)), options);
    for (hsize_t at = 0; at < rows.size(); ++at) {
      const hsize_t size = at + 1;
      checked(H5Dset_extent(dataset, &size));
      const Id space = H5Dget_space(dataset);
      checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, &at, nullptr, &one, nullptr));
      checked(H5Dwrite(dataset, type, single, space, H5P_DEFAULT, &rows[at]));
    }
  }

  void write_strings(const std::string& name, std::span<const char* const> strings) override {
    const Id file = create(name);
    const Id type = h5::string_type();
    const Id dataset = create_dataset(file, "d", type, Id(simple_space({strings.size()})));
    checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, strings.data()));
  }

  void create_tree(const Tree& tree, std::span<const double> values) override {
    const Id file = create(tree.name);
    const Id space = simple_space({values.size()});
    const Id scalar = H5Screate(H5S_SCALAR);
    for (std::size_t run = 0; run < tree.groups; ++run) {
      const Id group = H5Gcreate2(file, ("run" + std::to_string(run)).c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
      for (std::size_t scan = 0; scan < tree.datasets; ++scan) {
        const Id dataset = create_dataset(group, ("scan" + std::to_string(scan)).c_str(), H5T_NATIVE_DOUBLE, space);
        checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
        for (const char* key : {"gain", "offset"}) {
          const Id attribute = H5Acreate2(dataset, key, H5T_NATIVE_DOUBLE, scalar, H5P_DEFAULT, H5P_DEFAULT);
          checked(H5Awrite(attribute, H5T_NATIVE_DOUBLE, values.data()));
        }
      }
    }
  }

  void read_array(const std::string& name, Element memory, std::span<std::byte> target) override {
    const Id file = open(name);
    const Id dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    checked(H5Dread(dataset, Id(libhdf5_type(memory)), H5S_ALL, H5S_ALL, H5P_DEFAULT, target.data()));
  }

  void read_slabs(const std::string& name, Element memory, const Slabs& slabs, std::span<std::byte> target,
                  bool keep_all) override {
    const Id file = open(name);
    const Id dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    const Id space = H5Dget_space(dataset);
    const Id type = libhdf5_type(memory);
    const Id buffer = simple_space(slabs.count);
    const std::size_t rank = slabs.count.size();
    const std::size_t step =
        keep_all ? static_cast<std::size_t>(H5Sget_simple_extent_npoints(buffer)) * H5Tget_size(type) : 0;
    const hsize_t* const stride = slabs.stride.empty() ? nullptr : slabs.stride.data();
    for (std::size_t at = 0; at * rank < slabs.starts.size(); ++at) {
      checked(
          H5Sselect_hyperslab(space, H5S_SELECT_SET, &slabs.starts[at * rank], stride, slabs.count.data(), nullptr));
      checked(H5Dread(dataset, type, buffer, space, H5P_DEFAULT, target.data() + at * step));
    }
  }

  void read_points(const std::string& name, const Dimensions& points, std::span<std::byte> target) override {
    const Id file = open(name);
    const Id dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    const Id space = H5Dget_space(dataset);
    checked(H5Sselect_elements(space, H5S_SELECT_SET, points.size() / 2, points.data()));
    checked(
        H5Dread(dataset, H5T_NATIVE_FLOAT, Id(simple_space({points.size() / 2})), space, H5P_DEFAULT, target.data()));
  }

  void read_strings(const std::string& name, std::vector<std::string>* kept) override {
    const Id file = open(name);
    const Id dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    std::vector<char*> strings(static_cast<std::size_t>(H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset)))));
    checked(H5Dread(dataset, Id(H5Dget_type(dataset)), H5S_ALL, H5S_ALL, H5P_DEFAULT, strings.data()));
    if (kept != nullptr) kept->assign(strings.begin(), strings.end());
    for (char* const text : strings) H5free_memory(text);
  }

  double read_tree(const Tree& tree) override {
    const Id file = open(tree.name);
    double sum = 0;
    for (std::size_t run = 0; run < tree.groups; ++run) {
      const Id group = H5Gopen2(file, ("run" + std::to_string(run)).c_str(), H5P_DEFAULT);
      for (std::size_t scan = 0; scan < tree.datasets; ++scan) sum += read_one(group, "scan" + std::to_string(scan));
    }
    return sum;
  }

  double open_and_read(const std::string& name, const std::string& dataset) override {
    return read_one(Id(open(name)), dataset);
  }

 private:
  [[nodiscard]] hid_t open(const std::string& name) const {
    return H5Fopen(path(name).c_str(), H5F_ACC_RDONLY, access_);
  }
  [[nodiscard]] hid_t create(const std::string& name) const {
    std::remove(path(name).c_str());
    return H5Fcreate(path(name).c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access_);
  }

  static double read_one(hid_t parent, const std::string& name) {
    std::array<double, Tree::kValues> values{};
    double gain = 0;
    const Id dataset = H5Dopen2(parent, name.c_str(), H5P_DEFAULT);
    checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    checked(H5Aread(Id(H5Aopen(dataset, "gain", H5P_DEFAULT)), H5T_NATIVE_DOUBLE, &gain));
    return std::accumulate(values.begin(), values.end(), gain);
  }

  Id access_ = H5Pcreate(H5P_FILE_ACCESS);
};

}  // namespace

std::unique_ptr<Library> make_libhdf5(std::string prefix, bool latest_format) {
  return std::make_unique<Libhdf5Library>(std::move(prefix), latest_format);
}

std::string libhdf5_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  checked(H5get_libversion(&major, &minor, &release));
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(release);
}

}  // namespace slab5::bench
