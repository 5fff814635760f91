#include "capi/reference/region_table.hpp"

#include <mutex>
#include <slab5/encoding.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

/// A string, since GCC 12 warns falsely when vectors of bytes are compared.
using EncodedRegion = std::string;

struct RegionTable {
  Mutex mutex;
  std::unordered_map<std::uint32_t, EncodedRegion> regions;
};

RegionTable& region_table() {
  static auto& table = *new RegionTable;
  return table;
}

EncodedRegion encode_region(const Selection& selection) {
  // The encoding needs an extent, and any that holds the selection will do.
  Dataspace extent;
  if (selection.rank() > 0) extent.shape = bounds_of(selection).last;
  for (std::uint64_t& length : extent.shape) length = length == unlimited ? 0 : length + 1;
  const std::vector<std::byte> bytes = to_bytes({extent, selection}, Format::latest).value();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

std::uint32_t number_of_region(const Selection& selection) {
  const EncodedRegion encoded = encode_region(selection);
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  if (table.regions.size() == UINT32_MAX) fail(H5E_REFERENCE, H5E_NOSPACE, "too many different region references");
  // With numbers from a counter, a reference from another process would quietly give some other region.
  auto number = static_cast<std::uint32_t>(std::hash<EncodedRegion>()(encoded));
  while (number == 0 || table.regions.try_emplace(number, encoded).first->second != encoded) ++number;
  return number;
}

Selection region_with_number(std::uint32_t number) {
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.regions.find(number);
  require(found != table.regions.end(), "the region reference was not made or read by this process");
  return selected_space_from_bytes(std::as_bytes(std::span(found->second))).value().selection;
}

}  // namespace slab5::capi
