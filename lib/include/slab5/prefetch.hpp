// Reading many objects of a distant file in few round trips.
#pragma once

#include <slab5/detail/typed_calls.hpp>
#include <slab5/file.hpp>
#include <span>
#include <string>
#include <vector>

namespace slab5 {

struct DatasetPart {
  std::string path{};
  Selection selection{};
};

struct PrefetchOptions {
  /// How many levels of groups to go down. With 1 it stops at the group's own members.
  std::uint64_t depth = unlimited;
  bool attributes = true;
  /// What Dataset::chunks() and Dataset::stored_size() read.
  bool chunk_indexes = false;
};

// The prefetch calls fetch what later calls will read, as far as the memory budget has room for it. They change no
// result, and leave damage and wrong paths for those calls to report: they fail only if the driver does. They do
// nothing unless the file is read-only and its driver has many requests in flight, as that of <slab5/remote.hpp> has.

/// Finds all the datasets and their chunks side by side, and fetches the elements.
SLAB5_API Result<void> prefetch(const Group& group, std::span<const DatasetPart> parts);

/// Fetches the metadata of the objects below a group, breadth first. Group::visit() does it by itself.
/// False if the file is not one for which these calls do anything.
SLAB5_API Result<bool> prefetch_tree(const Group& group, const PrefetchOptions& options = {});

/// For a walk over more than prefetch_tree() had room for. Call it before each step with the group's remaining links.
/// It does nothing if the first of them has been fetched.
SLAB5_API Result<void> prefetch_links(const Group& group, std::span<const Link> links,
                                      const PrefetchOptions& options = {});

/// Dataset::read() of each part, in as few round trips as one of them takes.
template <class T>
Result<std::vector<T>> read_many(const Group& group, std::span<const DatasetPart> parts) {
  // One read by itself decodes its chunks while the others arrive.
  if (parts.size() > 1) SLAB5_TRY(prefetch(group, parts));
  std::vector<T> values;
  for (const DatasetPart& part : parts) {
    SLAB5_TRY_ASSIGN(const Dataset dataset, group.dataset(part.path));
    SLAB5_TRY_ASSIGN(T value, dataset.template read<T>(part.selection));
    values.push_back(std::move(value));
  }
  return values;
}

}  // namespace slab5
