// H5PT: packet tables.
#include <map>
#include <memory>
#include <mutex>

#include "capi/base/threads.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/high_level/records.hpp"

namespace slab5::capi {
namespace {

struct PacketTable {
  hid_t dataset;
  /// Of a packet in memory.
  hid_t type;
  /// Makes an append, or a read at the cursor, one step.
  Mutex mutex{};
  hsize_t cursor = 0;
};

/// Their ids are of a registered type, as in libhdf5.
struct PacketTables {
  const H5I_type_t id_type = checked(H5Iregister_type2(0, nullptr));
  Mutex mutex;
  std::map<hid_t, std::shared_ptr<PacketTable>> open;
};

PacketTables& packet_tables() {
  static auto& tables = *new PacketTables;
  return tables;
}

hid_t add_packet_table(const OwnedId& dataset, const OwnedId& type) {
  record_count(dataset);
  PacketTables& tables = packet_tables();
  const hid_t id = checked(H5Iregister(tables.id_type, &tables));
  const std::lock_guard lock(tables.mutex);
  tables.open[id].reset(new PacketTable{dataset.share(), type.share()});
  return id;
}

std::shared_ptr<PacketTable> find_packet_table(hid_t id) {
  const std::lock_guard lock(packet_tables().mutex);
  const auto found = packet_tables().open.find(id);
  return found != packet_tables().open.end() ? found->second : nullptr;
}

/// Runs a call that has the table to itself.
template <class Body>
auto with_packet_table(hid_t id, Body&& body, const char* name = __builtin_FUNCTION()) {
  const auto locked_body = [&] {
    const std::shared_ptr<PacketTable> table = find_packet_table(id);
    require(table != nullptr, "it is not a packet table", H5E_BADTYPE);
    const std::lock_guard lock(table->mutex);
    return body(*table);
  };
  return outer_entry(locked_body, name);
}

hid_t create_packet_table(hid_t location, const char* name, hid_t type, hsize_t chunk_size, hid_t creation) {
  if (chunk_size > 0) checked(H5Pset_chunk(creation, 1, &chunk_size));
  return add_packet_table(create_records(location, name, type, 0, creation), OwnedId(H5Tcopy(type)));
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5PTcreate(hid_t location, const char* name, hid_t type, hsize_t chunk_size, hid_t dcpl) {
  return outer_entry([&] {
    const OwnedId creation(dcpl == H5P_DEFAULT ? H5Pcreate(H5P_DATASET_CREATE) : H5Pcopy(dcpl));
    return create_packet_table(location, name, type, chunk_size, creation);
  });
}

hid_t H5PTcreate_fl(hid_t location, const char* name, hid_t type, hsize_t chunk_size, int deflate_level) {
  return outer_entry([&] {
    constexpr int kHighestLevel = 9;
    const OwnedId creation(H5Pcreate(H5P_DATASET_CREATE));
    if (is_within(deflate_level, 0, kHighestLevel)) {
      checked(H5Pset_deflate(creation, static_cast<unsigned>(deflate_level)));
    }
    return create_packet_table(location, name, type, chunk_size, creation);
  });
}

hid_t H5PTopen(hid_t location, const char* name) {
  return outer_entry([&] {
    const OwnedId dataset = owned_dataset(location, name);
    return add_packet_table(dataset, OwnedId(H5Tcopy(dataset)));
  });
}

herr_t H5PTclose(hid_t table) {
  return with_packet_table(table, [&](const PacketTable& closed) {
    const OwnedId dataset(closed.dataset);
    const OwnedId type(closed.type);
    remove_id(table);
    const std::lock_guard lock(packet_tables().mutex);
    packet_tables().open.erase(table);
  });
}

herr_t H5PTis_valid(hid_t table) {
  return outer_entry([&] { return find_packet_table(table) != nullptr ? 0 : -1; });
}

herr_t H5PTis_varlen(hid_t table) {
  return with_packet_table(table, [](const PacketTable& open) { return get_type(open.type)->type_class == H5T_VLEN; });
}

hid_t H5PTget_dataset(hid_t table) {
  return with_packet_table(table, [](const PacketTable& open) { return open.dataset; });
}

hid_t H5PTget_type(hid_t table) {
  return with_packet_table(table, [](const PacketTable& open) { return open.type; });
}

herr_t H5PTget_num_packets(hid_t table, hsize_t* count) {
  return with_packet_table(table, [&](const PacketTable& open) { give(count, record_count(open.dataset)); });
}

herr_t H5PTappend(hid_t table, size_t count, const void* packets) {
  return with_packet_table(table, [&](const PacketTable& open) {
    if (count > 0) append_slices(open.dataset, H5P_DEFAULT, 0, count, open.type, packets);
  });
}

herr_t H5PTread_packets(hid_t table, hsize_t start, size_t count, void* packets) {
  return with_packet_table(table, [&](const PacketTable& open) {
    if (count > 0) read_records(open.dataset, open.type, {start, count}, packets);
  });
}

herr_t H5PTfree_vlen_buff(hid_t table, size_t count, void* packets) {
  return with_packet_table(table, [&](const PacketTable& open) {
    const hsize_t length = count;
    checked(H5Treclaim(open.type, OwnedId(H5Screate_simple(1, &length, nullptr)), H5P_DEFAULT, packets));
  });
}

herr_t H5PTcreate_index(hid_t table) { return H5PTset_index(table, 0); }

herr_t H5PTset_index(hid_t table, hsize_t position) {
  return with_packet_table(table, [&](PacketTable& open) { open.cursor = position; });
}

herr_t H5PTget_index(hid_t table, hsize_t* position) {
  return with_packet_table(table, [&](const PacketTable& open) { give(position, open.cursor); });
}

herr_t H5PTget_next(hid_t table, size_t count, void* packets) {
  return with_packet_table(table, [&](PacketTable& open) {
    if (count > 0) read_records(open.dataset, open.type, {open.cursor, count}, packets);
    open.cursor += count;
  });
}
