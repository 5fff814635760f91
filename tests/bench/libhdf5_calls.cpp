#include "libhdf5_calls.hpp"

#include <array>
#include <filesystem>
#include <slab5/encoding.hpp>

#if __has_include(<lzf.h>)
#include <lzf.h>
#endif

namespace slab5::bench::h5 {
namespace {

const hsize_t* numbers_or_null(const Shape& shape) { return shape.empty() ? nullptr : shape.begin(); }

#ifdef LZF_VERSION

/// The third parameter is the chunk's size.
herr_t complete_lzf(hid_t creation, hid_t type, hid_t chunk) {
  const auto size = static_cast<std::size_t>(H5Sget_simple_extent_npoints(chunk)) * H5Tget_size(type);
  const std::array<unsigned, 3> parameters{4, LZF_VERSION, static_cast<unsigned>(size)};
  return H5Pmodify_filter(creation, static_cast<H5Z_filter_t>(FilterId::lzf), H5Z_FLAG_OPTIONAL, parameters.size(),
                          parameters.data());
}

std::size_t run_lzf(unsigned flags, std::size_t /*count*/, const unsigned* parameters, std::size_t size,
                    std::size_t* capacity, void** buffer) {
  void* result = H5allocate_memory(parameters[2], false);
  const auto code = (flags & H5Z_FLAG_REVERSE) != 0 ? lzf_decompress : lzf_compress;
  const unsigned made = code(*buffer, static_cast<unsigned>(size), result, parameters[2]);
  if (made != 0) std::swap(result, *buffer), *capacity = parameters[2];
  H5free_memory(result);
  return made;
}

#endif

}  // namespace

Id type(const Datatype& described) {
  const std::vector<std::byte> bytes = to_bytes(described).value();
#if H5_VERSION_GE(2, 0, 0)
  return H5Tdecode2(bytes.data(), bytes.size());
#else
  return H5Tdecode(bytes.data());
#endif
}

Id string_type() {
  const hid_t text = H5Tcopy(H5T_C_S1);
  checked(H5Tset_size(text, H5T_VARIABLE));
  checked(H5Tset_cset(text, H5T_CSET_UTF8));
  return text;
}

Id space(const Shape& shape, const Shape& max_shape) {
  return H5Screate_simple(static_cast<int>(shape.rank()), shape.begin(), numbers_or_null(max_shape));
}

void select(hid_t space, const Hyperslab& slab, H5S_seloper_t operation) {
  checked(H5Sselect_hyperslab(space, operation, slab.start.begin(), numbers_or_null(slab.stride), slab.count.begin(),
                              numbers_or_null(slab.block)));
}

Id creation_list(const DatasetOptions& options) {
  const hid_t list = H5Pcreate(H5P_DATASET_CREATE);
  const Shape& chunks = options.chunks;
  if (!chunks.empty()) checked(H5Pset_chunk(list, static_cast<int>(chunks.rank()), chunks.begin()));
  for (const Filter& filter : options.filters) {
    // The bitshuffle plugin puts its three own parameters in front of those that it is given.
    const auto numbers = std::span(filter.parameters).subspan(filter.id == FilterId::bitshuffle ? 3 : 0);
    checked(filter.id == FilterId::szip
                ? H5Pset_szip(list, numbers[0], numbers[1])
                : H5Pset_filter(list, static_cast<H5Z_filter_t>(filter.id), filter.optional ? H5Z_FLAG_OPTIONAL : 0,
                                numbers.size(), numbers.data()));
  }
  for (const VirtualMapping& mapping : options.virtual_mappings) {
    const Id whole = space(options.shape);
    const Hyperslab slab = mapping.selection.hyperslab();
    select(whole, slab);
    checked(H5Pset_virtual(list, whole, mapping.file.c_str(), mapping.dataset.c_str(), space(slab.count)));
  }
  return list;
}

Id create_dataset(hid_t parent, const std::string& name, hid_t type, hid_t space, hid_t creation) {
  return H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

Id create_dataset(hid_t parent, hid_t memory_type, const DatasetOptions& options) {
  return create_dataset(parent, "d", options.datatype ? type(*options.datatype) : Id(H5Tcopy(memory_type)),
                        space(options.shape, options.max_shape), creation_list(options));
}

Id create_group(hid_t parent, const std::string& name) {
  return H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

Id dataset(hid_t parent, const std::string& name) { return H5Dopen2(parent, name.c_str(), H5P_DEFAULT); }

void read(hid_t dataset, hid_t type, void* target, hid_t memory, hid_t selection) {
  checked(H5Dread(dataset, type, memory, selection, H5P_DEFAULT, target));
}

void write(hid_t dataset, hid_t type, const void* source, hid_t memory, hid_t selection) {
  checked(H5Dwrite(dataset, type, memory, selection, H5P_DEFAULT, source));
}

void create_attribute(hid_t object, const std::string& name, hid_t type, const void* value) {
  static const hid_t kScalar = H5Screate(H5S_SCALAR);
  checked(H5Awrite(Id(H5Acreate2(object, name.c_str(), type, kScalar, H5P_DEFAULT, H5P_DEFAULT)), type, value));
}

void read_attribute(hid_t object, const std::string& name, hid_t type, void* value) {
  checked(H5Aread(Id(H5Aopen(object, name.c_str(), H5P_DEFAULT)), type, value));
}

void add_filters(const std::string& prefix) {
  for (const auto& entry : std::filesystem::directory_iterator(prefix + "/lib")) {
    const std::filesystem::path plugins = entry.path() / "site-packages/hdf5plugin/plugins";
    if (std::error_code error; is_directory(plugins, error)) checked(H5PLappend(plugins.c_str()));
  }
#ifdef LZF_VERSION
  static constexpr H5Z_class2_t kLzf{
      H5Z_CLASS_T_VERS, static_cast<H5Z_filter_t>(FilterId::lzf), 1, 1, "lzf", nullptr, complete_lzf, run_lzf};
  checked(H5Zregister(&kLzf));
#endif
}

}  // namespace slab5::bench::h5
