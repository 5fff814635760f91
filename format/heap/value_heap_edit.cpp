// Adds objects to the global heap and removes them. A collection keeps its objects together and its free space last.
#include "format/base/short_bytes.hpp"
#include "format/base/sort.hpp"
#include "format/heap/value_heap.hpp"

namespace slab5::internal {
namespace collection_layout {
namespace {

void encode_header(Encoder& out, std::uint64_t size) {
  out.text(kSignature).u8(kVersion).zeros(3).length(size).align(kAlignment);
}

void store_object_prefix(std::byte* to, std::uint32_t index, std::uint64_t size) {
  // The index, then a reference count of 0 and the reserved bytes. The length's padding follows as its high bytes.
  store<std::uint64_t>(to, index);
  store(to + kObjectSizeOffset, size);
}

/// For objects that leading_objects_within() has found room for. Returns the index that follows theirs.
std::uint32_t store_objects(std::byte* to, std::span<const Bytes> objects, GlobalHeapId next, GlobalHeapId* ids) {
  for (const Bytes object : objects) {
    std::byte* const end = to + footprint_of(object.size());
    store<std::uint64_t>(end - kAlignment, 0);
    store_object_prefix(to, next.index, object.size());
    copy_short_bytes(object, to + kHeaderSize);
    to = end;
    *ids++ = next;
    ++next.index;
  }
  return next.index;
}

/// A tail too small for a header is free without one.
void store_free_space(std::byte* to, std::uint64_t size) {
  if (size >= kHeaderSize) store_object_prefix(to, kFreeIndex, size);
}

struct Batch {
  std::size_t count = 0;
  std::uint64_t bytes = 0;
};

Batch leading_objects_within(std::span<const Bytes> objects, std::uint64_t room, std::uint32_t first_index) {
  Batch batch;
  while (batch.count < objects.size() && first_index + batch.count <= kLastIndex &&
         footprint_of(objects[batch.count].size()) <= room - batch.bytes) {
    batch.bytes += footprint_of(objects[batch.count++].size());
  }
  return batch;
}

/// Calls `visit(prefix, offset)` for each object, and returns where the free space starts.
template <class Visitor>
Result<std::uint32_t> for_each_object(const Block& block, Visitor visit) {
  std::uint64_t offset = kHeaderSize;
  while (fits_within(offset, kHeaderSize, block.size())) {
    Cursor in = block.cursor(offset, kHeaderSize);
    const ObjectPrefix prefix = decode_object_prefix(in);
    const std::uint64_t rest = block.size() - offset;
    if (prefix.index == kFreeIndex ? prefix.size != rest : prefix.footprint() > rest) {
      return damaged(Structure::global_heap, block.address(), {"its objects and free space do not add up to its size"});
    }
    if (prefix.index == kFreeIndex) break;
    visit(prefix, static_cast<std::size_t>(offset));
    offset += prefix.footprint();
  }
  return static_cast<std::uint32_t>(offset);
}

}  // namespace
}  // namespace collection_layout

bool ValueHeap::is_unshared(GlobalHeapId id) {
  const std::uint32_t* const first = id.is_null() ? nullptr : first_own_index_.find(id.collection);
  return first != nullptr && id.index >= *first;
}

Result<void> ValueHeap::record_own_indexes(Address collection, std::uint32_t first_index) {
  // Once the map has used its share of the budget no more collections are recorded, and their objects are never freed.
  constexpr std::size_t kBytesPerEntry = 64;
  first_own_index_.erase(collection);
  if (first_own_index_.size() < space_->budget().share(share::kOwnHeapObjects) / kBytesPerEntry) {
    SLAB5_TRY(first_own_index_.insert(collection, first_index));
  }
  return {};
}

Result<void> ValueHeap::open_for_inserts(Address address) {
  using namespace collection_layout;
  SLAB5_TRY_BIND(const Collection& collection, open_collection(*space_, address));
  if (!collection.block || collection.extent.size < kSmallest) return {};
  std::uint32_t next_index = 1;
  SLAB5_TRY_ASSIGN(const std::uint32_t used, for_each_object(collection.block, [&](ObjectPrefix prefix, std::size_t) {
                     next_index = std::max<std::uint32_t>(next_index, prefix.index + 1U);
                   }));
  if (first_own_index_.find(address) == nullptr) SLAB5_TRY(record_own_indexes(address, next_index));
  open_ = {collection.extent, used, next_index};
  return {};
}

Result<bool> ValueHeap::open_next_collection() {
  open_ = {};
  while (!with_removals_.empty()) {
    const Address address = with_removals_.back();
    with_removals_.pop_back();
    if (first_own_index_.find(address) == nullptr) continue;
    SLAB5_TRY(open_for_inserts(address));
    return true;
  }
  // This address came from an overwritten element, which may have held stale bytes, so a failure here is no error.
  if (other_writers_.defined() && open_for_inserts(std::exchange(other_writers_, {}))) return true;
  const Address old = space_->next_old_collection(collection_layout::kSmallest);
  return old.defined() && open_for_inserts(old).has_value();
}

Result<std::size_t> ValueHeap::insert_into_open(std::span<const Bytes> objects, std::span<GlobalHeapId> ids) {
  using namespace collection_layout;
  const std::uint64_t free = open_.collection.size - open_.used;
  const Batch batch = leading_objects_within(objects, free, open_.next_index);
  if (batch.count == 0) return batch.count;
  SLAB5_TRY_BIND(const Block& block, space_->load(open_.collection));
  SLAB5_TRY_ASSIGN(const MutableBytes to, space_->modify(block, open_.used, std::min(free, batch.bytes + kHeaderSize)));
  open_.next_index =
      store_objects(to.data(), objects.first(batch.count), {block.address(), open_.next_index}, ids.data());
  store_free_space(to.data() + batch.bytes, free - batch.bytes);
  open_.used += static_cast<std::uint32_t>(batch.bytes);
  return batch.count;
}

Result<void> ValueHeap::add_empty_collection() {
  using namespace collection_layout;
  SLAB5_TRY_BIND(const Block& block, space_->create(Structure::global_heap, kSmallest));
  SLAB5_TRY_ASSIGN(Encoder && out, space_->encoder(block, 0, kHeaderSize));
  encode_header(out, kSmallest);
  open_ = {block.extent(), kHeaderSize, 1};
  return record_own_indexes(block.address(), 1);
}

Result<std::size_t> ValueHeap::add_collection(std::span<const Bytes> objects, std::span<GlobalHeapId> ids) {
  using namespace collection_layout;
  // Removing one object moves half a collection on average, so collections are kept small.
  const std::uint64_t room = std::min<std::uint64_t>(largest_block(space_->budget()), 32 * kKiB) - kHeaderSize;
  const Batch batch = leading_objects_within(objects, room, 1);
  const std::uint64_t size = kHeaderSize + (batch.count > 0 ? batch.bytes : footprint_of(objects[0].size()));
  if (size < kSmallest) {
    SLAB5_TRY(add_empty_collection());
    return insert_into_open(objects, ids);
  }
  // A full collection goes straight to the file, and a large object without a copy.
  SLAB5_TRY_ASSIGN(const Address address, space_->allocate(Structure::global_heap, size));
  SLAB5_TRY_BIND(Buffer<> && image, Buffer<>::make(space_->budget(), batch.count > 0 ? size : 2 * kHeaderSize));
  Encoder out(image.span(), space_->sizes());
  encode_header(out, size);
  if (batch.count > 0) {
    store_objects(&image[kHeaderSize], objects.first(batch.count), {address, 1}, ids.data());
  } else {
    constexpr std::array<std::byte, kAlignment> kPadding{};
    store_object_prefix(&image[kHeaderSize], 1, objects[0].size());
    ids[0] = {address, 1};
    SLAB5_TRY(space_->write(Structure::global_heap, address + (size - kAlignment), kPadding));
    SLAB5_TRY(space_->write(Structure::global_heap, address + image.size(), objects[0]));
  }
  SLAB5_TRY(out.status());
  SLAB5_TRY(space_->write(Structure::global_heap, address, image.span()));
  SLAB5_TRY(record_own_indexes(address, 1));
  return std::max<std::size_t>(batch.count, 1);
}

Result<void> ValueHeap::insert(std::span<const Bytes> objects, std::span<GlobalHeapId> ids) {
  for (std::size_t done = 0; done < objects.size();) {
    SLAB5_TRY_ASSIGN(std::size_t placed, insert_into_open(objects.subspan(done), ids.subspan(done)));
    if (placed == 0 && objects[done].size() < collection_layout::kSmallest) {
      SLAB5_TRY_ASSIGN(const bool has_room, open_next_collection());
      if (has_room) continue;
    }
    if (placed == 0) {
      SLAB5_TRY_ASSIGN(placed, add_collection(objects.subspan(done), ids.subspan(done)));
    }
    done += placed;
  }
  return {};
}

Result<GlobalHeapId> ValueHeap::insert(Bytes object) {
  GlobalHeapId id;
  SLAB5_TRY(insert({&object, 1}, {&id, 1}));
  return id;
}

Result<void> ValueHeap::remove(std::span<const GlobalHeapId> ids) {
  using namespace collection_layout;
  const Address address = ids[0].collection;
  SLAB5_TRY_BIND(const Collection& collection, open_collection(*space_, address));
  const auto is_removed = [&](ObjectPrefix prefix) {
    return std::binary_search(ids.begin(), ids.end(), GlobalHeapId{address, prefix.index});
  };
  // A large collection of ours holds one object, so nothing is kept of it.
  std::size_t first_hole = 0;
  std::uint64_t kept = 0;
  std::uint32_t used = 0;
  if (collection.block) {
    SLAB5_TRY_ASSIGN(used, for_each_object(collection.block, [&](ObjectPrefix prefix, std::size_t offset) {
                       if (!is_removed(prefix)) {
                         kept += prefix.footprint();
                       } else if (first_hole == 0) {
                         first_hole = offset;
                       }
                     }));
    if (first_hole == 0) return {};
  }
  if (open_.collection.address == address) open_ = {};
  if (kept == 0) {
    first_own_index_.erase(address);
    return space_->release(collection.extent);
  }

  const std::size_t end = std::min<std::size_t>(used + kHeaderSize, collection.block.size());
  SLAB5_TRY_ASSIGN(const MutableBytes tail, space_->modify(collection.block, first_hole, end - first_hole));
  std::size_t to = 0;
  for (std::size_t from = 0; first_hole + from < used;) {
    Cursor in = collection.block.cursor(first_hole + from, kHeaderSize);
    const ObjectPrefix prefix = decode_object_prefix(in);
    const auto footprint = static_cast<std::size_t>(prefix.footprint());
    if (!is_removed(prefix)) std::memmove(&tail[std::exchange(to, to + footprint)], &tail[from], footprint);
    from += footprint;
  }
  std::memset(tail.data() + to, 0, tail.size() - to);
  store_free_space(tail.data() + to, collection.block.size() - first_hole - to);
  const bool is_listed = !with_removals_.empty() && with_removals_.back() == address;
  return is_listed || with_removals_.size() > 2 * first_own_index_.size() ? Result<void>()
                                                                          : with_removals_.push_back(address);
}

Result<void> ValueHeap::release(std::span<GlobalHeapId> ids) {
  if (space_->is_swmr()) return {};  // Readers may still have the old ids.
  sort_items(ids);
  for (std::size_t at = 0; at < ids.size();) {
    const Address collection = ids[at].collection;
    if (!is_unshared(ids[at])) {
      if (!ids[at].is_null() && first_own_index_.find(collection) == nullptr) other_writers_ = collection;
      ++at;
      continue;
    }
    const std::size_t first = at;
    while (at < ids.size() && ids[at].collection == collection) ++at;
    SLAB5_TRY(remove(ids.subspan(first, at - first)));
    if (other_writers_ == collection) other_writers_ = {};
  }
  return {};
}

}  // namespace slab5::internal
