#include "lib/dataset/store/expect_elements.hpp"

#include "format/base/address_map.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/store/disk_reads.hpp"
#include "lib/dataset/store/distant_array.hpp"

namespace slab5::internal {
namespace {

/// Of a larger chunk without filters, only the part that is needed is fetched.
constexpr std::uint64_t kLargestWholeChunk = 128 * kKiB;

/// Goes on after a look-up that fails, so that one trial finds all the blocks that are missing.
void look_up_chunks(const ChunkIndex& index, const Partition& partition, std::uint64_t first, std::uint64_t end,
                    FunctionRef<Step(std::uint64_t part, ChunkPosition position, const ChunkRecord& record)> found) {
  Shape position = index.layout().chunk_shape;
  for (std::uint64_t part = first; part < end; ++part) {
    if (!partition.locate(part, position)) continue;
    const Result<ChunkRecord> record = index.find_chunk(position);
    if (record && record->address.defined() && found(part, position, *record) == Step::stop) return;
  }
}

/// Expects ranges until they have taken its room.
class ElementRanges {
 public:
  ElementRanges(AddressSpace& space, const DatasetDescription& description, std::uint64_t room)
      : space_(space), description_(description), element_size_(description.type.size()), room_(room) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }

  Result<void> add_contiguous(const Region& region) {
    const auto add_piece = [&](const Runs& piece, std::uint64_t length) -> Result<void> {
      if (add(description_.layout.address + piece.offset * element_size_, length * element_size_)) return {};
      return Error(ErrorCode::limit, "no room is left");
    };
    return for_each_array_piece(region, element_size_, space_.budget(), add_piece);
  }

  Result<void> add_chunks(const Region& region) {
    // A read of more makes good batches by itself.
    constexpr std::uint64_t kMostChunks = 65536;
    const LayoutMessage& layout = description_.layout;
    const bool is_filtered = !description_.filters.empty();
    SLAB5_TRY_BIND(const auto& index, ChunkIndex::open(space_, layout, description_.dataspace, is_filtered));
    return Partition::split(region, layout.chunk_shape, space_.budget(), [&](const Partition& partition) {
      const auto add_chunk = [&](std::uint64_t part, ChunkPosition position, const ChunkRecord& record) {
        Extent range{Structure::chunk, record.address, record.size};
        if (!is_filtered && record.size > kLargestWholeChunk) {
          const Hull hull = partition.part(part, position).hull();
          range = {Structure::chunk, record.address + hull.offset * element_size_, hull.length * element_size_};
        }
        return add(range.address, range.size) ? Step::proceed : Step::stop;
      };
      look_up_chunks(*index, partition, 0, std::min(partition.size(), kMostChunks), add_chunk);
      return Result<void>();
    });
  }

 private:
  bool add(Address address, std::uint64_t size) {
    if (!fits_within(size_, size, room_)) return false;
    size_ += size;
    space_.known_prefetcher().expect(address, size, Prefetcher::Content::exact);
    return true;
  }

  AddressSpace& space_;
  const DatasetDescription& description_;
  std::size_t element_size_;
  std::uint64_t room_;
  std::uint64_t size_ = 0;
};

/// A collection, and the bytes that are wanted of it.
struct WantedCollection {
  Address address;
  std::uint64_t bytes;
};

/// Expects each collection at the size that it is likely to have, and lists them.
Result<Buffer<WantedCollection>> guess_collections(AddressSpace& space, const Datatype& stored, Bytes elements) {
  using namespace collection_layout;
  Buffer<WantedCollection> collections(space.budget());
  AddressMap<std::size_t> places(space.budget());
  SLAB5_TRY(for_each_heap_id(stored, elements, [&](GlobalHeapId id, std::uint64_t size) -> Result<void> {
    SLAB5_TRY_ASSIGN(const bool is_new, places.insert(id.collection, collections.size()));
    if (is_new) SLAB5_TRY(collections.push_back({id.collection, kHeaderSize}));
    std::uint64_t& bytes = collections[*places.find(id.collection)].bytes;
    bytes = checked_add(bytes, checked_add(size, kHeaderSize + kAlignment));
    return {};
  }));
  // libhdf5 lets a collection grow to this size, unless one object needs more.
  constexpr std::uint64_t kUsualLargest = 64 * kKiB;
  // One guess that is too short costs a round trip, so a large read spends a quarter more on longer ones.
  std::uint64_t spare = 0;
  for (const WantedCollection& each : collections) spare = checked_add(spare, each.bytes / 4);
  for (const auto& [address, bytes] : collections) {
    std::uint64_t size =
        std::max(bytes, std::clamp<std::uint64_t>(checked_multiply(bytes, 8), kSmallest, kUsualLargest));
    if (size < kUsualLargest && kUsualLargest - size <= spare) {
      spare -= kUsualLargest - size;
      size = kUsualLargest;
    }
    space.known_prefetcher().expect(address, size, Prefetcher::Content::exact);
  }
  return collections;
}

/// Expects the rest of it, once its header has arrived.
Result<void> expect_whole_collection(AddressSpace& space, Address address) {
  // Finding an object takes a pass over its collection, unless that is of few and large objects.
  constexpr std::uint64_t kLongest = 4 * kMiB;
  SLAB5_TRY_BIND(const auto& collection, collection_layout::open_collection(space, address, true));
  space.known_prefetcher().expect(address, std::min(collection.extent.size, kLongest), Prefetcher::Content::exact);
  return {};
}

}  // namespace

Result<void> prefetch_index(Prefetcher& prefetcher, const ChunkIndex& index, const Partition& partition,
                            std::uint64_t first, std::uint64_t end) {
  return prefetcher.try_together(1, [&](std::size_t /*task*/) {
    look_up_chunks(index, partition, first, end,
                   [](std::uint64_t, ChunkPosition, const ChunkRecord&) { return Step::proceed; });
    return Result<void>();
  });
}

DiskPace start_disk_reads(Storage& storage, const ChunkIndex& index, const Partition& partition, std::uint64_t first,
                          bool is_filtered) {
  // Asking the system costs about as much as reading one small chunk.
  constexpr std::uint64_t kFewestChunks = 32;
  if (partition.size() - first < kFewestChunks || (!is_filtered && index.layout().chunk_size() > kLargestWholeChunk))
    return DiskPace::any;
  DiskReads reads(storage);
  bool is_cold = false;
  for (const std::uint64_t probed : {first, first + (partition.size() - first) / 2}) {
    if (is_cold) break;
    look_up_chunks(index, partition, probed, probed + kFewestChunks / 4,
                   [&](std::uint64_t, ChunkPosition, const ChunkRecord& record) {
                     is_cold = reads.needs_disk({record.address.value, record.size});
                     return Step::stop;
                   });
  }
  if (!is_cold) return DiskPace::any;
  look_up_chunks(index, partition, first, partition.size(),
                 [&](std::uint64_t, ChunkPosition, const ChunkRecord& record) {
                   return reads.add({record.address.value, record.size});
                 });
  return reads.is_long_run() ? DiskPace::stream : DiskPace::any;
}

DiskPace start_disk_reads(Storage& storage, Address array, const Region& region, std::size_t element_size) {
  const Hull hull = region.hull();
  if (hull.length * element_size <= storage.budget().share(share::kTransferWindow)) return DiskPace::any;
  DiskReads reads(storage);
  if (!reads.needs_disk({array.value + hull.offset * element_size, hull.length * element_size})) return DiskPace::any;
  static_cast<void>(for_each_array_piece(
      region, element_size, storage.budget(), [&](const Runs& piece, std::uint64_t length) -> Result<void> {
        if (reads.add({array.value + piece.offset * element_size, length * element_size}) == Step::proceed) return {};
        return Error(ErrorCode::limit, "enough has been asked for");
      }));
  return reads.is_long_run() ? DiskPace::stream : DiskPace::any;
}

std::uint64_t expect_elements(const ObjectHeader& header, const DatasetDescription& description, const Region& region,
                              std::uint64_t room) {
  ElementRanges ranges(header.space(), description, room);
  if (region.empty() || !description.layout.address.defined() || header.has(MessageType::external_files)) return 0;
  if (description.layout.layout == Layout::contiguous) static_cast<void>(ranges.add_contiguous(region));
  if (description.layout.layout == Layout::chunked) static_cast<void>(ranges.add_chunks(region));
  return ranges.size();
}

Result<void> prefetch_collections(AddressSpace& space, const Datatype& stored, Bytes elements) {
  const Result<Buffer<WantedCollection>> collections = guess_collections(space, stored, elements);
  if (!collections) return {};
  return space.known_prefetcher().try_together(collections->size(), [&](std::size_t index) {
    return expect_whole_collection(space, (*collections)[index].address);
  });
}

Result<void> expect_collections(AddressSpace& space, const Datatype& stored, Bytes elements) {
  SLAB5_TRY_BIND(const auto& collections, guess_collections(space, stored, elements));
  for (const WantedCollection& each : collections) static_cast<void>(expect_whole_collection(space, each.address));
  return {};
}

}  // namespace slab5::internal
