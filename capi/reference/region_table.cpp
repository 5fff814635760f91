#include "capi/reference/region_table.hpp"

#include <map>
#include <mutex>
#include <slab5/encoding.hpp>
#include <string>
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
  std::map<EncodedRegion, std::uint32_t> numbers;
  /// Keys of the map, from number 1 on.
  std::vector<const EncodedRegion*> regions;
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
  EncodedRegion encoded = encode_region(selection);
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  auto& [region, number] = *table.numbers.try_emplace(std::move(encoded)).first;
  if (number == 0) {
    if (table.regions.size() == UINT32_MAX) fail(H5E_REFERENCE, H5E_NOSPACE, "too many different region references");
    table.regions.push_back(&region);
    number = static_cast<std::uint32_t>(table.regions.size());
  }
  return number;
}

Selection region_with_number(std::uint32_t number) {
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  require(number > 0 && number <= table.regions.size(), "the region reference was not made or read by this process");
  return selected_space_from_bytes(std::as_bytes(std::span(*table.regions[number - 1]))).value().selection;
}

}  // namespace slab5::capi
