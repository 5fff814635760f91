// Fetches the metadata of many objects of a distant file, breadth first.
#pragma once

#include <slab5/prefetch.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// The objects whose headers are at `roots`, and those that hard links lead to within `options.depth` steps of them.
/// The space must have a prefetcher.
Result<void> prefetch_objects(AddressSpace& space, std::span<const Address> roots, const PrefetchOptions& options);

}  // namespace slab5::internal
