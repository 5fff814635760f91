#include "capi/object/creation.hpp"

#include <ctime>

#include "capi/base/entry.hpp"

namespace slab5::capi {
namespace {

StoragePolicy storage_policy(unsigned order, const PhaseChange& phase) {
  return {(order & H5P_CRT_ORDER_TRACKED) != 0,
          (order & H5P_CRT_ORDER_INDEXED) != 0,
          {static_cast<std::uint16_t>(phase.max_compact), static_cast<std::uint16_t>(phase.min_dense)}};
}

void describe_policy(const StoragePolicy& policy, unsigned& order, PhaseChange& phase) {
  order = (policy.track_order ? H5P_CRT_ORDER_TRACKED : 0U) | (policy.index_order ? H5P_CRT_ORDER_INDEXED : 0U);
  phase = {policy.phase_change.max_compact, policy.phase_change.min_dense};
}

void describe_info(const ObjectInfo& info, ObjectCreation& creation) {
  describe_policy(info.attribute_storage, creation.attribute_order, creation.attribute_phase);
  creation.track_times = info.times.change != 0;
}

}  // namespace

std::uint32_t present_time() { return static_cast<std::uint32_t>(std::time(nullptr)); }

ObjectOptions object_options(const ObjectCreation& creation) {
  ObjectOptions options{storage_policy(creation.attribute_order, creation.attribute_phase)};
  if (SLAB5_TIMESTAMPS && creation.track_times) options.time = present_time();
  return options;
}

GroupOptions group_options(const GroupCreation& creation) {
  if (!creation.filters.empty()) refuse("it does not filter the names of a new group");
  return {false, storage_policy(creation.link_order, creation.link_phase), object_options(creation)};
}

void describe_object(const Object& object, ObjectCreation& creation) { describe_info(object.info().value(), creation); }

void describe_group(const Object& group, GroupCreation& creation) {
  const ObjectInfo info = group.info().value();
  describe_info(info, creation);
  describe_policy(info.link_storage, creation.link_order, creation.link_phase);
}

std::optional<CommittedType> committed_type_in(const Object& place, hid_t type) {
  const auto committed = find_handle(type);
  if (committed == nullptr || !committed->object().shares_file_with(place)) return {};
  return committed->object().as_committed_type().value();
}

}  // namespace slab5::capi
