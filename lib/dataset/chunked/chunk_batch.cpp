#include "lib/dataset/chunked/chunk_batch.hpp"

namespace slab5::internal {

Result<void> place_chunks(Storage& storage, std::span<ChunkRecord> records) {
  for (ChunkRecord& record : records) {
    SLAB5_TRY_ASSIGN(record.address, storage.allocate(Structure::chunk, record.size));
  }
  return {};
}

Result<void> write_placed_chunks(Storage& storage, std::span<const ChunkRecord> records, std::span<const Bytes> bytes,
                                 bool joins) {
  for (std::size_t next = 0; next < records.size();) {
    const Address start = records[next].address;
    Bytes run = bytes[next];
    for (++next; joins && next < records.size(); ++next) {
      if (records[next].address != start + run.size() || bytes[next].data() != run.data() + run.size()) break;
      run = {run.data(), run.size() + bytes[next].size()};
    }
    SLAB5_TRY(storage.write(Structure::chunk, start, run));
  }
  return {};
}

ChunkBatch::ChunkBatch(ChunkedStore& store, bool parallel, Compose compose, Room room)
    : store_(store),
      context_(store.context_),
      compose_(compose),
      parallel_(parallel && store.pipeline_.runs_on_any_thread()),
      room_size_(room == Room::needed ? store.chunk_size_ : 0),
      capacity_(capacity(store)),
      filling_(context_.budget()),
      encoded_(context_.budget()) {}

std::size_t ChunkBatch::capacity(const ChunkedStore& store) {
  if (!kBatchesChunks) return 1;
  // Unfiltered chunks should still be in the processor's cache when they are written. Filtered ones take so long that
  // a group should keep many threads busy.
  constexpr std::uint64_t kFewestFiltered = 16;
  const bool filtered = store.is_filtered();
  // A codec's bound on its output adds kilobytes to the smallest chunk.
  const std::uint64_t cost = checked_add(store.chunk_size_, filtered ? 3 * kKiB : 128);
  const std::uint64_t wanted = filtered ? std::max(kFewestFiltered, 8 * kMiB / cost) : 2 * kMiB / cost;
  const std::uint64_t affordable = store.context_.budget().share(share::kEncodingBatch) / cost;
  return static_cast<std::size_t>(std::max<std::uint64_t>(1, std::min(wanted, affordable)));
}

Result<void> ChunkBatch::add(ChunkPosition position, const Order& order) {
  SLAB5_TRY(filling_.positions.append(position));
  SLAB5_TRY(filling_.orders.push_back(order));
  filling_.reads_file = filling_.reads_file || (order.base.address.defined() && !order.base_is_foreign);
  return filling_.orders.size() < capacity_ ? Result<void>() : advance();
}

Result<void> ChunkBatch::finish() {
  if (!filling_.orders.empty()) SLAB5_TRY(advance());
  SLAB5_TRY(store(encoded_));
  // Not earlier, since the threads that encode chunks read the layout.
  return store_.store_layout();
}

Result<void> ChunkBatch::advance() {
  // Encoding a byte takes at least as long as copying this many.
  constexpr std::uint64_t kEncodingCost = 16;
  const std::size_t count = filling_.orders.size();
  const std::uint64_t size = store_.chunk_size_;
  SLAB5_TRY(filling_.records.resize(count));
  SLAB5_TRY(filling_.bytes.resize(count));
  if (store_.is_filtered()) {
    while (filling_.encoded.size() < count) SLAB5_TRY(filling_.encoded.push_back(Buffer<>(context_.budget())));
  } else {
    SLAB5_TRY(filling_.plain.resize(count * room_size_));
  }
  // The file takes no read beside a write.
  if (filling_.reads_file) SLAB5_TRY(store(encoded_));

  const std::uint64_t work = count * size * (store_.is_filtered() ? kEncodingCost : room_size_ != 0 ? 2 : 0);
  const unsigned workers = parallel_ ? context_.workers_for(work, checked_multiply(size, 3)) : 1;
  const auto per_task = static_cast<std::size_t>(divide_up(64 * kKiB, size));
  const auto run_task = [&](std::uint64_t task, Scratch& scratch) -> Result<void> {
    if (task == 0) return store(encoded_);
    const auto first = static_cast<std::size_t>(task - 1) * per_task;
    for (std::size_t index = first; index < std::min(count, first + per_task); ++index)
      SLAB5_TRY(encode(index, scratch));
    return {};
  };
  SLAB5_TRY(context_.run(1 + divide_up(count, per_task), workers, run_task));
  // A chunk that is a group by itself may be so large that there is no room for a second.
  if (!kFavoursSpeed || capacity_ == 1) return store(filling_);
  std::swap(filling_, encoded_);
  return {};
}

Result<void> ChunkBatch::encode(std::size_t index, Scratch& scratch) {
  const std::size_t rank = store_.shape().rank();
  const ChunkPosition position = filling_.positions.span().subspan(index * rank, rank);
  const auto size = static_cast<std::size_t>(room_size_);
  if (store_.is_filtered()) SLAB5_TRY(scratch.plain.resize(size));
  const MutableBytes room =
      store_.is_filtered() ? scratch.plain.span() : filling_.plain.span().subspan(index * size, size);
  SLAB5_TRY_ASSIGN(Bytes bytes, compose_(position, filling_.orders[index], room, scratch.stored));
  std::uint32_t filter_mask = 0;
  if (store_.is_filtered()) {
    SLAB5_TRY_ASSIGN(filter_mask, store_.encode(position, bytes, filling_.encoded[index]));
    bytes = filling_.encoded[index].span();
  }
  filling_.bytes[index] = bytes;
  filling_.records[index] = {.size = bytes.size(), .filter_mask = filter_mask};
  return {};
}

Result<void> ChunkBatch::store(Group& group) {
  if (group.orders.empty()) return {};
  Storage& storage = context_.storage();
  // Only the space of a chunk that is released first can be allocated again for its new version.
  const bool releases_first = storage.editor().allocator().reuses_early();
  if (releases_first) SLAB5_TRY(store_.release_chunks(group.positions.span()));
  SLAB5_TRY(place_chunks(storage, group.records.span()));
  SLAB5_TRY(write_placed_chunks(storage, group.records.span(), group.bytes.span(), !store_.is_filtered()));
  SLAB5_TRY(
      store_.index_chunks(group.positions.span(), group.records.span(),
                          releases_first ? ChunkedStore::OldChunks::released : ChunkedStore::OldChunks::to_release));
  group.orders.clear();
  group.positions.clear();
  group.reads_file = false;
  return {};
}

}  // namespace slab5::internal
