#include "capi/filter/registry.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <slab5/codec.hpp>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataset/dataset_handle.hpp"
#include "capi/plugin/plugins.hpp"

namespace slab5::capi {
namespace {

constexpr unsigned kEncodesAndDecodes = H5Z_FILTER_CONFIG_ENCODE_ENABLED | H5Z_FILTER_CONFIG_DECODE_ENABLED;

struct FilterTable {
  FilterTable() {
    for (const FilterId id : built_in_filters()) {
      built_in[static_cast<int>(id)] =
          std::make_shared<KnownFilter>(KnownFilter{std::string(filter_name(id)), kEncodesAndDecodes});
    }
  }

  Mutex mutex;
  std::map<H5Z_filter_t, std::shared_ptr<const KnownFilter>> built_in;
  std::map<H5Z_filter_t, std::shared_ptr<const KnownFilter>> registered;
};

FilterTable& filter_table() {
  static auto& table = *new FilterTable;
  return table;
}

void check_foreign_filter_id(H5Z_filter_t id) {
  require(is_within(id, 0, H5Z_FILTER_MAX), "invalid filter identification number");
  require(id >= H5Z_FILTER_RESERVED, "unable to modify predefined filters");
}

template <class Definition>
void register_filter(const Definition& definition, unsigned abilities) {
  check_foreign_filter_id(definition.id);
  auto filter = std::make_shared<KnownFilter>(KnownFilter{definition.name != nullptr ? definition.name : "", abilities,
                                                          definition.can_apply, definition.set_local,
                                                          required(definition.filter, "the filter's function")});
  const std::lock_guard lock(filter_table().mutex);
  filter_table().registered[definition.id] = std::move(filter);
}

void register_definition(const void* definition) {
  // The first version starts with the filter's number, which is never as low as the second's version.
  if (*static_cast<const int*>(definition) != H5Z_CLASS_T_VERS) {
    return register_filter(*static_cast<const H5Z_class1_t*>(definition), kEncodesAndDecodes);
  }
  const auto& second = *static_cast<const H5Z_class2_t*>(definition);
  register_filter(second, (second.encoder_present != 0 ? H5Z_FILTER_CONFIG_ENCODE_ENABLED : 0) |
                              (second.decoder_present != 0 ? H5Z_FILTER_CONFIG_DECODE_ENABLED : 0));
}

void check_unused(H5Z_filter_t id) {
  for (const hid_t dataset : list_ids(H5I_DATASET)) {
    const auto handle = find<DatasetHandle>(dataset);
    const auto filters = handle != nullptr ? handle->dataset().options().value().filters : std::vector<Filter>();
    if (std::any_of(filters.begin(), filters.end(),
                    [&](const Filter& one) { return static_cast<int>(one.id) == id; })) {
      fail(H5E_PLINE, H5E_CANTRELEASE, "can't unregister filter because a dataset is still using it");
    }
  }
}

std::shared_ptr<const KnownFilter> find_loaded_filter(H5Z_filter_t id) {
  FilterTable& table = filter_table();
  const std::lock_guard lock(table.mutex);
  for (const auto* filters : {&table.registered, &table.built_in}) {
    if (const auto found = filters->find(id); found != filters->end()) return found->second;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const KnownFilter> find_filter(H5Z_filter_t id) {
  if (auto loaded = find_loaded_filter(id); loaded != nullptr || id < H5Z_FILTER_RESERVED) return loaded;
  const auto* const plugin = static_cast<const H5Z_class2_t*>(find_filter_plugin(id));
  if (plugin == nullptr || plugin->version != H5Z_CLASS_T_VERS || plugin->filter == nullptr) return nullptr;
  register_definition(plugin);
  return find_loaded_filter(id);
}

bool runs_built_in(H5Z_filter_t id) {
  if (id < H5Z_FILTER_RESERVED) return true;
  const auto filter = find_loaded_filter(id);
  return filter != nullptr && filter->run == nullptr;
}

}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Zregister(const void* definition) {
  return entry([&] {
    register_definition(required(definition, "definition"));
    SharedFile::release_all_recent_datasets();
  });
}

herr_t H5Zunregister(H5Z_filter_t id) {
  return entry({H5E_PLINE, H5E_CANTINIT, "unable to unregister filter"}, [&] {
    check_foreign_filter_id(id);
    if (find_loaded_filter(id) == nullptr) fail(H5E_PLINE, H5E_NOTFOUND, "the filter is not registered");
    check_unused(id);
    // Chunks of closed datasets may still wait to be encoded.
    SharedFile::flush_all();
    SharedFile::release_all_recent_datasets();
    const std::lock_guard lock(filter_table().mutex);
    filter_table().registered.erase(id);
    filter_table().built_in.erase(id);
  });
}

htri_t H5Zfilter_avail(H5Z_filter_t id) {
  return entry([&] {
    require(is_within(id, 0, H5Z_FILTER_MAX), "invalid filter identification number");
    return find_filter(id) != nullptr;
  });
}

herr_t H5Zget_filter_info(H5Z_filter_t id, unsigned* abilities) {
  return entry({H5E_PLINE, H5E_CANTGET, "unable to get filter info"}, [&] {
    const auto filter = find_filter(id);
    if (filter == nullptr) fail(H5E_PLINE, H5E_NOTFOUND, "filter " + std::to_string(id) + " is not registered");
    give(abilities, filter->abilities);
  });
}
