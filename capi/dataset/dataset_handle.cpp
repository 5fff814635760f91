#include "capi/dataset/dataset_handle.hpp"

#include <algorithm>

#include "capi/driver/registry.hpp"
#include "capi/file/collective.hpp"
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
  const unsigned intent = location().opening->shared().intent();
  const bool has_other_writers =
      (intent & H5F_ACC_SWMR_READ) != 0 || (intent != H5F_ACC_RDONLY && CollectiveFile::holding(dataset_) != nullptr);
  const std::lock_guard lock(mutex_);
  const std::uint64_t revision = dataset_.chunks_revision().value();
  if (chunks_ == nullptr || revision != chunks_revision_ || has_other_writers) {
    chunks_ = std::make_shared<const std::vector<ChunkInfo>>(dataset_.chunks().value());
    chunks_revision_ = revision;
  }
  return chunks_;
}

bool DatasetHandle::write_out() const {
  const SharedFile& file = location().opening->shared();
  if ((file.intent() & H5F_ACC_RDWR) == 0) return true;
  // Other drivers may have buffers of their own.
  if (driver_of(*file.access()).driver().number != H5_VFD_SEC2) return false;
  dataset_.write_out().value();
  return true;
}

}  // namespace slab5::capi
