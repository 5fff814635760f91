// The datasets that a program has last opened in a file which does not change.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <slab5/object.hpp>

#include "capi/base/threads.hpp"

namespace slab5::capi {

/// Programs open a dataset anew for each read, as h5py does for `file["frames"][i]`. Holding it keeps its decoded
/// header, and its chunks for as long as the file's cache has room.
class RecentDatasets {
 public:
  /// It passes over other objects, and virtual datasets, whose sources and view depend on the access list.
  void keep(const Object& object);
  void clear();

 private:
  static constexpr std::size_t kMostKept = 16;
  using Kept = std::array<std::optional<Object>, kMostKept>;

  BriefMutex mutex_;
  Kept kept_;
  std::array<Address, kMostKept> addresses_{};
  std::size_t oldest_ = 0;
};

}  // namespace slab5::capi
