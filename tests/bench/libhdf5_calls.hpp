// Short forms of libhdf5's calls, which take slab5's plain descriptions of types, datasets and hyperslabs.
#pragma once

#include <hdf5.h>

#include <slab5/dataset_types.hpp>
#include <stdexcept>
#include <string>

namespace slab5::bench {

static_assert(std::is_same_v<hsize_t, std::uint64_t>);

template <class Status>
Status checked(Status status) {
  if (status < 0) throw std::runtime_error("a call to libhdf5 failed");
  return status;
}

/// Owns an identifier.
class Id {
 public:
  Id(hid_t id) : id_(checked(id)) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

namespace h5 {

Id type(const Datatype& described);
Id string_type();
/// A scalar for an empty shape.
Id space(const Shape& shape, const Shape& max_shape = {});
void select(hid_t space, const Hyperslab& slab, H5S_seloper_t operation = H5S_SELECT_SET);

/// Of the options it heeds the chunks, the filters and the virtual mappings.
Id creation_list(const DatasetOptions& options);
Id create_dataset(hid_t parent, const std::string& name, hid_t type, hid_t space, hid_t creation = H5P_DEFAULT);
/// Called "d". `options.datatype` overrides the type.
Id create_dataset(hid_t parent, hid_t type, const DatasetOptions& options);
Id create_group(hid_t parent, const std::string& name);
Id dataset(hid_t parent, const std::string& name = "d");

void read(hid_t dataset, hid_t type, void* target, hid_t memory = H5S_ALL, hid_t selection = H5S_ALL);
void write(hid_t dataset, hid_t type, const void* source, hid_t memory = H5S_ALL, hid_t selection = H5S_ALL);
/// Scalars.
void create_attribute(hid_t object, const std::string& name, hid_t type, const void* value);
void read_attribute(hid_t object, const std::string& name, hid_t type, void* value);

/// Finds the plugins of hdf5plugin in a conda prefix, and registers h5py's LZF filter if liblzf is there.
void add_filters(const std::string& prefix);

}  // namespace h5
}  // namespace slab5::bench
