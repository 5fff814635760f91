// H5D: reading and writing elements.
#include <hdf5.h>

#include <memory>
#include <vector>

#include "capi/dataset/dataset_handle.hpp"
#include "capi/dataspace/selections.hpp"
#include "capi/datatype/steps.hpp"
#include "capi/datatype/transfer.hpp"
#include "capi/file/collective.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action reading_data() { return {H5E_DATASET, H5E_READERROR, "can't synchronously read data"}; }
Action writing_data() { return {H5E_DATASET, H5E_WRITEERROR, "can't synchronously write data"}; }

bool is_whole_buffer(const Space& space, std::uint64_t count) {
  return space.selection.kind() != Selection::Kind::points && space.extent.element_count() == count &&
         space.selection.element_count(space.extent).value() == count;
}

/// The arguments of one H5Dread() or H5Dwrite().
class DatasetIo {
 public:
  DatasetIo(hid_t dataset, hid_t memory_type, hid_t memory_space, hid_t file_space, hid_t dxpl)
      : handle_(get<DatasetHandle>(dataset)), type_(get_type(memory_type)), settings_(TransferSettings::of(dxpl)) {
    require(file_space != H5S_BLOCK, "H5S_BLOCK is not a dataspace in a file");
    require(memory_space != H5S_PLIST, "H5S_PLIST is not a dataspace in memory");
    if (file_space == H5S_PLIST) {
      const SpacePtr& chosen = settings<DatasetTransfer>(dxpl)->file_space;
      require(chosen != nullptr, "the transfer list has no selection");
      file_ = std::make_shared<Space>(Space{dataset_extent(), chosen->selection});
    } else if (file_space != H5S_ALL) {
      place_in_file(file_space, memory_space);
    }
    if (large_) return;
    if (memory_space != H5S_BLOCK) memory_ = memory_space != H5S_ALL ? get_placed_space(memory_space) : file_;
    select_in_file();
  }

  TransferSettings& transfer_settings() { return settings_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

  void read(void* buffer) const {
    const PrefixScope prefixes(handle_->access());
    try {
      for_each_part(static_cast<std::byte*>(buffer), [&](const Transfer& part, const Selection& selection, void* to) {
        read_transfer(part, handle_->datatype(), to, handle_->dataset(), selection);
      });
    } catch (const Exception& failure) {
      const auto list = settings<DatasetTransfer>(settings_.list);
      const bool would_go_on = !list->verify_checksums || list->on_filter_failure.function != nullptr;
      if (!would_go_on || failure.error().message().find("fails in filter") == std::string_view::npos) throw;
      refuse(std::string("H5Pset_edc_check() and H5Pset_filter_callback() cannot get past this: ") + failure.what());
    }
  }

  void write(const void* buffer, DatasetWriter store) const {
    const PrefixScope prefixes(handle_->access());
    const auto write_part = [&](const Transfer& part, const Selection& selection, const void* elements) {
      write_transfer(part, handle_->datatype(), elements, [&](const ConstElements& from, const TransferOptions& how) {
        return store(handle_->dataset(), from, selection, how);
      });
    };
    for_each_part(static_cast<const std::byte*>(buffer), write_part);
  }

 private:
  [[nodiscard]] Dataspace dataset_extent() const { return handle_->dataset().dataspace().value(); }

  template <class Byte, class Move>
  void for_each_part(Byte* buffer, Move move) const {
    if (!large_) return move({type_, count_, memory_.get(), settings_, &handle_->dataset()}, *selection_, buffer);
    required(buffer, "buffer");
    large_->for_each_part([&](const Selection& part) {
      part.check().value();
      const std::uint64_t count = selected_count(part, {});
      move({type_, count, nullptr, settings_, &handle_->dataset()}, part, buffer);
      buffer += size_of_elements(count, type_->size);
    });
  }

  /// A large union goes part by part if the buffer holds just its elements. Any mistake is left to the usual checks.
  void place_in_file(hid_t file_space, hid_t memory_space) {
    const auto handle = get<SpaceHandle>(file_space);
    // Ranks that write together make one call each.
    const bool may_split = memory_space != H5S_ALL && CollectiveFile::holding(handle_->dataset()) == nullptr;
    std::optional<LargeUnion> large = may_split ? handle->large_union() : std::nullopt;
    if (large && large->lies_within(handle->extent_snapshot()->extent) && large->lies_within(dataset_extent())) {
      count_ = large->element_count();
      if (memory_space == H5S_BLOCK || is_whole_buffer(*get_placed_space(memory_space), count_))
        large_ = std::move(large);
    }
    if (!large_) file_ = handle->placed_snapshot();
  }

  void select_in_file() {
    if (file_ == nullptr) {
      count_ = dataset_extent().element_count();
      return;
    }
    count_ = file_->selection.element_count(file_->extent).value();
    if (file_->selection.kind() != Selection::Kind::all) {
      selection_ = &file_->selection;
    } else if (file_->extent.rank() == handle_->rank() && file_->extent.shape != handle_->dataset().shape().value()) {
      // All of a dataspace from before the dataset grew is only a part of it.
      own_selection_ = stated_selection(*file_);
    }
  }

  std::shared_ptr<DatasetHandle> handle_;
  TypePtr type_;
  TransferSettings settings_;
  SpacePtr file_;
  SpacePtr memory_;
  std::optional<LargeUnion> large_;
  Selection own_selection_;
  const Selection* selection_ = &own_selection_;
  std::uint64_t count_ = 0;
};

void read_dataset(hid_t dataset, hid_t memory_type, hid_t memory_space, hid_t file_space, hid_t dxpl, void* buffer) {
  read_with_ranks(dataset, dxpl, [&] { DatasetIo(dataset, memory_type, memory_space, file_space, dxpl).read(buffer); });
}

void write_dataset(hid_t dataset, hid_t memory_type, hid_t memory_space, hid_t file_space, hid_t dxpl,
                   const void* buffer) {
  write_with_ranks(dataset, dxpl, [&](DatasetWriter store) {
    DatasetIo(dataset, memory_type, memory_space, file_space, dxpl).write(buffer, store);
  });
}

/// Gives memory for variable-length values, counts it, and frees it all when it goes.
struct CountingAllocator {
  static void* allocate(std::size_t size, void* context) {
    auto& self = *static_cast<CountingAllocator*>(context);
    self.bytes += size;
    return self.arena.allocate(size).value_or(nullptr);
  }
  static void release(void* /*memory*/, void* /*context*/) {}

  Arena arena;
  hsize_t bytes = 0;
};

bool lacks_array(std::size_t count, std::initializer_list<const void*> arrays) {
  return count > 0 && std::find(arrays.begin(), arrays.end(), nullptr) != arrays.end();
}

/// It runs as the first transfer, since the ranks that share the file wait for that.
void reject_null_array() { require(false, "an array is a null pointer"); }

hid_t first_of(const hid_t* datasets) { return datasets != nullptr ? datasets[0] : H5I_INVALID_HID; }

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Dread(hid_t dataset, hid_t memory_type, hid_t memory_space, hid_t file_space, hid_t dxpl, void* buffer) {
  return entry(reading_data(), [&] { read_dataset(dataset, memory_type, memory_space, file_space, dxpl, buffer); });
}

herr_t H5Dwrite(hid_t dataset, hid_t memory_type, hid_t memory_space, hid_t file_space, hid_t dxpl,
                const void* buffer) {
  return entry(writing_data(), [&] { write_dataset(dataset, memory_type, memory_space, file_space, dxpl, buffer); });
}

herr_t H5Dread_multi(size_t count, hid_t* datasets, hid_t* memory_types, hid_t* memory_spaces, hid_t* file_spaces,
                     hid_t dxpl, void** buffers) {
  return entry(reading_data(), [&] {
    if (lacks_array(count, {datasets, memory_types, memory_spaces, file_spaces, buffers})) {
      read_with_ranks(first_of(datasets), dxpl, [] { reject_null_array(); });
    }
    for (std::size_t at = 0; at < count; ++at) {
      read_dataset(datasets[at], memory_types[at], memory_spaces[at], file_spaces[at], dxpl, buffers[at]);
    }
  });
}

herr_t H5Dwrite_multi(size_t count, hid_t* datasets, hid_t* memory_types, hid_t* memory_spaces, hid_t* file_spaces,
                      hid_t dxpl, const void** buffers) {
  return entry(writing_data(), [&] {
    if (lacks_array(count, {datasets, memory_types, memory_spaces, file_spaces, buffers})) {
      write_with_ranks(first_of(datasets), dxpl, [](DatasetWriter /*store*/) { reject_null_array(); });
    }
    for (std::size_t at = 0; at < count; ++at) {
      write_dataset(datasets[at], memory_types[at], memory_spaces[at], file_spaces[at], dxpl, buffers[at]);
    }
  });
}

herr_t H5Dvlen_get_buf_size(hid_t dataset, hid_t type, hid_t space, hsize_t* size) {
  return entry([&] {
    required(size, "size");
    get_extent(space);
    DatasetIo io(dataset, type, H5S_BLOCK, space, H5P_DEFAULT);
    CountingAllocator allocator;
    io.transfer_settings() = {H5P_DEFAULT, CountingAllocator::allocate, &allocator, CountingAllocator::release};
    std::vector<std::byte> elements(size_of_elements(io.count(), get_type(type)->size));
    io.read(elements.data());
    *size = allocator.bytes;
  });
}

herr_t H5Dvlen_reclaim(hid_t type, hid_t space, hid_t dxpl, void* buffer) {
  return H5Treclaim(type, space, dxpl, buffer);
}

herr_t H5Pset_dataset_io_hyperslab_selection(hid_t id, unsigned rank, H5S_seloper_t operation, const hsize_t* start,
                                             const hsize_t* stride, const hsize_t* count, const hsize_t* block) {
  return set_in<DatasetTransfer>(id, [&](auto& list) {
    require(is_within<unsigned>(rank, 1, H5S_MAX_RANK), "the rank is not from 1 to 32");
    const bool goes_on = list.file_space != nullptr && list.file_space->extent.rank() == rank;
    require(goes_on || list.file_space == nullptr || operation == H5S_SELECT_SET,
            "the earlier selection has another rank");
    const slab5::Shape largest = slab5::Shape::filled(rank, slab5::unlimited - 1);
    SpaceHandle space(std::make_shared<Space>(goes_on ? *list.file_space : Space{{largest, largest}}));
    space.select_hyperslab(operation, start, stride, count, block);
    list.file_space = space.snapshot();
  });
}
