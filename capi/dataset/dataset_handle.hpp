// What a dataset id stands for.
#pragma once

#include <memory>
#include <mutex>
#include <slab5/dataset.hpp>
#include <vector>

#include "capi/base/threads.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/file/location.hpp"
#include "capi/properties/settings.hpp"

namespace slab5::capi {

class DatasetHandle final : public ObjectHandle, public TypedObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_DATASET;

  /// `access` is null for the defaults.
  explicit DatasetHandle(Location reached, std::shared_ptr<const DatasetAccess> access = nullptr);

  /// As in libhdf5, a virtual dataset lets go of its sources, which may then be replaced or edited.
  void close() override;

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  /// Dataset::datatype(), and the same as the program sees it.
  [[nodiscard]] const Datatype& datatype() const { return datatype_; }
  [[nodiscard]] TypePtr type() const override { return to_type(datatype_); }
  [[nodiscard]] const DatasetAccess& access() const { return *access_; }
  [[nodiscard]] std::size_t rank() const;
  /// An unlimited virtual dataset asks its sources.
  [[nodiscard]] Dataspace present_extent() const;
  void refresh() const;
  /// What lies before address 0. The C API gives the places of elements from the file's first byte.
  [[nodiscard]] std::uint64_t user_block_size() const;
  /// Programs ask for one chunk after another by number, so the list is kept until the file changes.
  [[nodiscard]] std::shared_ptr<const std::vector<ChunkInfo>> chunks() const;
  /// For a program that gets an address, and may read the file there by itself. False if only a flush would do.
  bool write_out() const;  // NOLINT(modernize-use-nodiscard)

 private:
  [[nodiscard]] bool is_virtual() const;

  Dataset dataset_;
  Datatype datatype_;
  std::shared_ptr<const DatasetAccess> access_;
  /// Negative until they are needed.
  mutable std::atomic<int> layout_{-1};
  mutable std::atomic<int> rank_{-1};
  mutable Mutex mutex_;
  mutable std::shared_ptr<const std::vector<ChunkInfo>> chunks_;
  mutable std::uint64_t chunks_revision_ = 0;
};

}  // namespace slab5::capi
