// The options that the calls of a Dataset take, and the plain values that they return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <slab5/elements.hpp>
#include <slab5/filter.hpp>
#include <slab5/object_options.hpp>
#include <slab5/storage_layout.hpp>
#include <vector>

namespace slab5 {

class CommittedType;

namespace internal {
class NewLink;
}

namespace detail {

SLAB5_API Result<void> free_name(const internal::NewLink& place);

/// Is set and tested like a bool. Only a program that sets it links the code that deletes objects.
class ReplaceFlag {
 public:
  ReplaceFlag() = default;
  ReplaceFlag(bool replaces) : free_name_(replaces ? &free_name : nullptr) {}

  operator bool() const { return free_name_ != nullptr; }
  Result<void> apply(const internal::NewLink& place) const { return *this ? free_name_(place) : Result<void>(); }

 private:
  Result<void> (*free_name_)(const internal::NewLink&) = nullptr;
};

}  // namespace detail

struct DatasetOptions {
  /// Empty for a scalar. Group::write() takes it from the value, or with this gives a flat value a shape.
  Shape shape{};
  /// How far resize() may go along each axis. append() needs one that is `unlimited`. Empty means `shape`.
  Shape max_shape{};
  /// Chosen if it is left out and the dataset can grow or has filters.
  Shape chunks{};
  /// In the order in which a chunk passes them when it is written. A scalar can have none.
  std::vector<Filter> filters{};
  /// What elements read as before they are written. By default, zero bytes.
  Value fill{};
  /// The type in the file, if it is not the element type.
  std::optional<Datatype> datatype{};
  /// By default the simplest that the other options allow.
  std::optional<Layout> layout{};
  /// A null dataspace: no shape and no elements.
  bool is_null = false;
  /// Its attributes can be listed in the order of their creation.
  bool track_order = false;
  /// By default early for a compact layout, late for a contiguous one and incremental for the others.
  std::optional<AllocationTime> allocation_time{};
  FillTime fill_time = FillTime::if_set;
  /// Marks the fill value as undefined, so that unwritten elements have no value.
  bool undefined_fill = false;
  /// Chunks that reach past the extent skip the filters.
  bool unfiltered_edge_chunks = false;
  /// Keeps the elements in these plain files, one after another.
  std::vector<ExternalFile> external_files{};
  /// Makes it a virtual dataset.
  std::vector<VirtualMapping> virtual_mappings{};
  /// Stores it with this datatype of the same file, whatever `datatype` says. It is borrowed for the call.
  const CommittedType* committed_type = nullptr;
  /// For the value of Group::write(). It is not stored.
  Overflow overflow = Overflow::error;
  /// If the name is taken, its link is removed in the same step. It is not stored.
  detail::ReplaceFlag replace{};
  ObjectOptions object{};
};

/// The memory side of a read or a write.
struct TransferOptions {
  /// The shape of the caller's buffer, if only part of it takes part. Its rank need not be the dataset's.
  Shape memory_shape{};
  /// That part. It has as many elements as the selection in the file, and they are paired in order.
  /// Both count whole elements, and leave out the axes that an array or an opaque type adds to a container.
  Selection memory{};
  Overflow overflow = Overflow::error;
};

struct ChunkInfo {
  /// The coordinates of its first element.
  Shape offset{};
  Address address{};
  /// Stored bytes.
  std::uint64_t size = 0;
  /// Bit n says that filter n was skipped.
  std::uint32_t filter_mask = 0;
};

/// See Dataset::allocation_map().
struct AllocationEntry {
  /// A hyperslab, or all of a scalar.
  Selection elements{};
  /// If not, they all read as the fill value of one source of a virtual dataset.
  bool is_allocated = true;
};

/// A chunk as it is stored.
struct RawChunk {
  std::vector<std::byte> bytes;
  std::uint32_t filter_mask = 0;
};

}  // namespace slab5
