#include "capi/dataset/dataset_handle.hpp"

#include <algorithm>

#include "capi/properties/list.hpp"

namespace slab5::capi {

DatasetHandle::DatasetHandle(Location reached, std::shared_ptr<const DatasetAccess> access)
    : ObjectHandle(std::move(reached)),
      dataset_(object().as_dataset().value()),
      datatype_(dataset_.datatype().value()),
      access_(access != nullptr ? std::move(access) : settings<DatasetAccess>(H5P_DEFAULT)) {
  const VirtualView view{access_->virtual_view == H5D_VDS_FIRST_MISSING, access_->virtual_gap};
  if (view != VirtualView{} && is_virtual()) dataset_.set_virtual_view(view).value();
}

Dataspace DatasetHandle::present_extent() const {
  const Dataspace extent = dataset_.dataspace().value();
  const bool is_unlimited =
      std::find(extent.max_shape.begin(), extent.max_shape.end(), unlimited) != extent.max_shape.end();
  if (!is_unlimited || !is_virtual()) return extent;
  refresh();
  return dataset_.dataspace().value();
}

bool DatasetHandle::is_virtual() const {
  if (layout_.load(std::memory_order_relaxed) < 0) layout_ = static_cast<int>(dataset_.layout().value());
  return layout_.load(std::memory_order_relaxed) == static_cast<int>(Layout::virtual_dataset);
}

void DatasetHandle::refresh() const {
  const PrefixScope prefixes(*access_);
  dataset_.refresh().value();
}

void DatasetHandle::close() {
  const bool has_sources = dataset_.layout().value_or(Layout::contiguous) == Layout::virtual_dataset;
  const Result<void> released = has_sources ? location().opening->shared().release_held_files() : Result<void>();
  ObjectHandle::close();
  released.value();
}

std::size_t DatasetHandle::rank() const {
  if (rank_.load(std::memory_order_relaxed) < 0) rank_ = static_cast<int>(dataset_.shape().value().rank());
  return static_cast<std::size_t>(rank_.load(std::memory_order_relaxed));
}

std::uint64_t DatasetHandle::user_block_size() const {
  return location().opening->file().file_info().value().user_block;
}

std::shared_ptr<const std::vector<ChunkInfo>> DatasetHandle::chunks() const {
  const std::lock_guard lock(mutex_);
  if (chunks_ != nullptr) return chunks_;
  auto listed = std::make_shared<const std::vector<ChunkInfo>>(dataset_.chunks().value());
  if (location().opening->shared().intent() == H5F_ACC_RDONLY) chunks_ = listed;
  return listed;
}

}  // namespace slab5::capi
