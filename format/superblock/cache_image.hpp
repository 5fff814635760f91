// The metadata cache image: copies of structures that take the place of the bytes at their own addresses.
#pragma once

#include "format/base/address_space.hpp"

namespace slab5::internal {

struct CacheImageEntry {
  /// Where the structure belongs. The file may hold only zeros there.
  Address home{};
  /// Where its bytes lie, within the image.
  Address copy{};
  std::uint64_t size = 0;
};

Result<void> for_each_cache_image_entry(AddressSpace& space, const Extent& image,
                                        FunctionRef<Result<void>(const CacheImageEntry&)> visit);

}  // namespace slab5::internal
