#include "capi/reference/region_table.hpp"

#include <climits>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

struct RegionTable {
  BriefMutex mutex;
  std::unordered_map<std::uint32_t, Selection> regions;
};

RegionTable& region_table() {
  static auto& table = *new RegionTable;
  return table;
}

std::size_t hash_of_region(const Selection& selection) {
  const std::span<const std::uint64_t> numbers = selection.coordinates();
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
  return std::hash<std::string_view>()(bytes) + (selection.rank() << CHAR_BIT) +
         static_cast<std::size_t>(selection.kind());
}

}  // namespace

std::uint32_t number_of_region(const Selection& selection) {
  selection.check().value();
  // That is how a file has it, so a reference that has been read equals the one that was written.
  Selection region = with_joined_blocks(selection);
  // With numbers from a counter, a reference from another process would quietly give some other region.
  auto number = static_cast<std::uint32_t>(hash_of_region(region));
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  if (table.regions.size() == UINT32_MAX) fail(H5E_REFERENCE, H5E_NOSPACE, "too many different region references");
  for (;; ++number) {
    if (number == 0) continue;
    // NOLINTNEXTLINE(bugprone-use-after-move): it is moved only if the number is free.
    const auto [kept, is_new] = table.regions.try_emplace(number, std::move(region));
    if (is_new || kept->second == selection) return number;
  }
}

Selection region_with_number(std::uint32_t number) {
  RegionTable& table = region_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.regions.find(number);
  require(found != table.regions.end(), "the region reference was not made or read by this process");
  return found->second;
}

}  // namespace slab5::capi
