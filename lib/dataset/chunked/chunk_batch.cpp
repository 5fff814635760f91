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

/// Has tasks that end in any order written in theirs, by whichever thread ends the next one. Their buffers pass on to
/// later tasks, since new memory can cost more than a fast codec.
class ChunkBatch::Relay {
 public:
  explicit Relay(ChunkBatch& batch) : batch_(batch), ended_(batch.context_.budget()) {}

  Result<void> start(std::uint64_t tasks) { return ended_.assign(tasks, false); }

  Result<void> run(std::uint64_t task, Scratch& scratch) {
    take_buffers(task);
    SLAB5_TRY(batch_.encode_task(task, scratch));
    for (bool has_turn = end(task); has_turn; has_turn = pass_turn()) {
      const auto [first, count] = batch_.chunks_of(written_);
      SLAB5_TRY(batch_.place_and_write(batch_.filling_, first, count));
    }
    return {};
  }

 private:
  void take_buffers(std::uint64_t task) {
    const auto [first, count] = batch_.chunks_of(task);
    Buffer<Buffer<>>& buffers = batch_.filling_.encoded;
    const Guard guard(mutex_);
    for (std::size_t index = first; index < first + count && taken_ < written_ * batch_.per_task_; ++index) {
      if (buffers[index].capacity() == 0) buffers[index].swap(buffers[taken_++]);
    }
  }
  /// These two return whether the caller is to write the next task.
  bool end(std::uint64_t task) {
    const Guard guard(mutex_);
    ended_[static_cast<std::size_t>(task)] = true;
    return task == written_;
  }
  bool pass_turn() {
    const Guard guard(mutex_);
    return ++written_ < ended_.size() && ended_[written_];
  }

  ChunkBatch& batch_;
  Mutex mutex_;
  Buffer<bool> ended_;
  /// How many tasks have been written, and how many of their chunks have given up their buffers.
  std::size_t written_ = 0;
  std::size_t taken_ = 0;
};

ChunkBatch::ChunkBatch(ChunkedStore& store, bool parallel, Compose compose, Room room)
    : store_(store),
      context_(store.context_),
      compose_(compose),
      composes_first_(kFavoursSpeed && !parallel && room == Room::needed && store.is_filtered() && capacity(store) > 1),
      parallel_((parallel || composes_first_) && store.pipeline_.runs_on_any_thread()),
      room_size_(room == Room::needed ? store.chunk_size_ : 0),
      capacity_(capacity(store)),
      per_task_(static_cast<std::size_t>(divide_up(64 * kKiB, store.chunk_size_))),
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

Result<void> ChunkBatch::compose_now(ChunkPosition position, const Order& order) {
  const auto size = static_cast<std::size_t>(store_.chunk_size_);
  const std::size_t start = filling_.orders.size() * size;
  filling_.plain.truncate(start);
  SLAB5_TRY(filling_.plain.make_room(size));
  SLAB5_TRY(filling_.plain.resize(start + size));
  const MutableBytes room = filling_.plain.span().subspan(start);
  Buffer<> spare(context_.budget());
  SLAB5_TRY_ASSIGN(const Bytes bytes, compose_(position, order, room, spare));
  if (bytes.data() != room.data()) copy_bytes(bytes, room.data());
  return {};
}

Result<void> ChunkBatch::add(ChunkPosition position, const Order& order) {
  if (kFavoursSpeed && composes_first_) SLAB5_TRY(compose_now(position, order));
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
  if (kFavoursSpeed && store_.is_filtered() && !filling_.reads_file &&
      !context_.storage().editor().allocator().reuses_early())
    return encode_and_store(workers);
  SLAB5_TRY(context_.run(1 + divide_up(count, per_task_), workers, [&](std::uint64_t task, Scratch& scratch) {
    return task == 0 ? store(encoded_) : encode_task(task - 1, scratch);
  }));
  // A chunk that is a group by itself may be so large that there is no room for a second.
  if (!kFavoursSpeed || capacity_ == 1) return store(filling_);
  std::swap(filling_, encoded_);
  return {};
}

Result<void> ChunkBatch::encode_and_store(unsigned workers) {
  SLAB5_TRY(store(encoded_));
  const std::uint64_t tasks = divide_up(filling_.orders.size(), per_task_);
  Relay relay(*this);
  SLAB5_TRY(relay.start(tasks));
  SLAB5_TRY(
      context_.run(tasks, workers, [&](std::uint64_t task, Scratch& scratch) { return relay.run(task, scratch); }));
  // The next group starts with the buffers that this one has ended with.
  std::partition(filling_.encoded.begin(), filling_.encoded.end(),
                 [](const Buffer<>& buffer) { return buffer.capacity() != 0; });
  return enter(filling_, ChunkedStore::OldChunks::to_release);
}

std::pair<std::size_t, std::size_t> ChunkBatch::chunks_of(std::uint64_t task) const {
  const std::size_t first = static_cast<std::size_t>(task) * per_task_;
  return {first, std::min(per_task_, filling_.orders.size() - first)};
}

Result<void> ChunkBatch::encode_task(std::uint64_t task, Scratch& scratch) {
  const auto [first, count] = chunks_of(task);
  for (std::size_t index = first; index < first + count; ++index) SLAB5_TRY(encode(index, scratch));
  return {};
}

Result<void> ChunkBatch::encode(std::size_t index, Scratch& scratch) {
  const std::size_t rank = store_.shape().rank();
  const ChunkPosition position = filling_.positions.span().subspan(index * rank, rank);
  const auto size = static_cast<std::size_t>(room_size_);
  const bool is_composed = kFavoursSpeed && composes_first_;
  const bool is_in_scratch = store_.is_filtered() && !is_composed;
  if (is_in_scratch) SLAB5_TRY(scratch.plain.resize(size));
  const MutableBytes room = is_in_scratch ? scratch.plain.span() : filling_.plain.span().subspan(index * size, size);
  SLAB5_TRY_ASSIGN(Bytes bytes, is_composed ? Result<Bytes>(Bytes(room))
                                            : compose_(position, filling_.orders[index], room, scratch.stored));
  std::uint32_t filter_mask = 0;
  if (store_.is_filtered()) {
    const bool is_alone = kFavoursSpeed && parallel_ && filling_.orders.size() == 1;
    SLAB5_TRY_ASSIGN(filter_mask,
                     store_.encode(position, bytes, filling_.encoded[index], is_alone ? &context_.pool() : nullptr));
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
  SLAB5_TRY(place_and_write(group, 0, group.records.size()));
  return enter(group, releases_first ? ChunkedStore::OldChunks::released : ChunkedStore::OldChunks::to_release);
}

Result<void> ChunkBatch::place_and_write(Group& group, std::size_t first, std::size_t count) {
  const std::span<ChunkRecord> records = group.records.span().subspan(first, count);
  SLAB5_TRY(place_chunks(context_.storage(), records));
  return write_placed_chunks(context_.storage(), records, group.bytes.span().subspan(first, count),
                             !store_.is_filtered());
}

Result<void> ChunkBatch::enter(Group& group, ChunkedStore::OldChunks old) {
  SLAB5_TRY(store_.index_chunks(group.positions.span(), group.records.span(), old));
  group.orders.clear();
  group.positions.clear();
  group.reads_file = false;
  return {};
}

}  // namespace slab5::internal
