#include "capi/file/recent_datasets.hpp"

#include <algorithm>
#include <slab5/dataset.hpp>
#include <utility>

namespace slab5::capi {

void RecentDatasets::keep(const Object& object) {
  if (object.kind() != ObjectKind::dataset) return;
  const Address address = object.address();
  std::unique_lock lock(mutex_);
  if (std::find(addresses_.begin(), addresses_.end(), address) != addresses_.end()) return;
  lock.unlock();
  Dataset dataset = object.as_dataset().value();
  if (dataset.layout().value_or(Layout::virtual_dataset) == Layout::virtual_dataset) return;
  std::optional<Object> other(std::move(dataset));
  lock.lock();
  addresses_[oldest_] = address;
  kept_[oldest_].swap(other);
  oldest_ = (oldest_ + 1) % kMostKept;
  lock.unlock();
}

void RecentDatasets::clear() {
  Kept released;
  const std::lock_guard lock(mutex_);
  kept_.swap(released);
  addresses_ = {};
}

}  // namespace slab5::capi
