#include "lib/object/name_list.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "format/base/bytes.hpp"

namespace slab5::internal {
namespace {

constexpr std::size_t kNameKeySize = sizeof(NameList::Key::bytes);

/// A pass for each byte in which the keys differ, the least significant first.
void radix_sort_names(std::span<NameList::Key> keys) {
  std::uint64_t differences = 0;
  for (const NameList::Key& key : keys) differences |= key.bytes ^ keys[0].bytes;
  std::vector<NameList::Key> spare(keys.size());
  std::span<NameList::Key> from = keys;
  std::span<NameList::Key> to = spare;
  for (unsigned shift = 0; shift < 8 * kNameKeySize; shift += 8) {
    const auto digit = [shift](std::uint64_t bytes) { return static_cast<std::uint8_t>(bytes >> shift); };
    if (digit(differences) == 0) continue;
    std::array<std::size_t, UINT8_MAX + 1> places{};
    for (const NameList::Key& key : from) ++places[digit(key.bytes)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const NameList::Key& key : from) to[places[digit(key.bytes)]++] = key;
    std::swap(from, to);
  }
  if (from.data() != keys.data()) std::copy(from.begin(), from.end(), keys.begin());
}

}  // namespace

std::vector<NameList::Key> NameList::sort() {
  // So that a whole key can be loaded at the end of the last name.
  text_.append(kNameKeySize, '\0');
  std::vector<Key> keys(size());
  for (std::size_t index = 0; index < keys.size(); ++index) keys[index].index = index;
  if (keys.size() > 1) sort(keys, 0, 0);
  return keys;
}

std::string_view NameList::rest_of(const Key& key, std::size_t known) const {
  std::string_view name = (*this)[key.index];
  name.remove_prefix(std::min(known, name.size()));
  return name;
}

void NameList::sort(std::span<Key> keys, std::size_t known, unsigned level) const {
  constexpr std::size_t kFewKeys = 96;
  constexpr unsigned kMostLevels = 8;
  std::string_view shared = rest_of(keys[0], known);
  for (const Key& key : keys) {
    const std::string_view rest = rest_of(key, known);
    shared = {shared.begin(), std::mismatch(shared.begin(), shared.end(), rest.begin(), rest.end()).first};
  }
  known += shared.size();
  for (Key& key : keys) {
    const std::string_view rest = rest_of(key, known);
    const auto bytes = load<std::uint64_t, std::endian::big>(as_bytes(rest).data());
    key.bytes = bytes & ~all_ones(kNameKeySize - std::min(rest.size(), kNameKeySize));
  }
  const auto is_before = [&](const Key& left, const Key& right) {
    return left.bytes != right.bytes ? left.bytes < right.bytes : (*this)[left.index] < (*this)[right.index];
  };
  if (std::is_sorted(keys.begin(), keys.end(), is_before)) return;
  if (keys.size() <= kFewKeys || level == kMostLevels) return std::sort(keys.begin(), keys.end(), is_before);
  radix_sort_names(keys);
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    while (end < keys.size() && keys[end].bytes == keys[first].bytes) ++end;
    if (end - first > 1) sort(keys.subspan(first, end - first), known + kNameKeySize, level + 1);
  }
}

}  // namespace slab5::internal
