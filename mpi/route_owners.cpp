// Writes tiles through their owners, in rounds of a bounded size.
#include "lib/convert/copy_strided.hpp"
#include "lib/dataset/chunked/chunk_batch.hpp"
#include "mpi/parts.hpp"
#include "mpi/routes.hpp"

namespace slab5::internal {
namespace {

/// Which elements of a tile have been given values. The ranks' selections may overlap, so counting would not tell.
class Coverage {
 public:
  using Visitor = FunctionRef<Result<void>(std::size_t first, std::size_t count)>;

  explicit Coverage(Budget& budget) : marks_(budget) {}

  Result<void> prepare(std::uint64_t elements) { return marks_.resize(elements); }
  void clear() { std::memset(marks_.data(), kOpen, marks_.size()); }
  void add(const Runs& runs) {
    for (std::uint64_t at = 0; at < runs.count; ++at) {
      unsigned char* const first = marks_.data() + runs.at(at).offset;
      if (runs.length == 1) {
        *first = kCovered;
      } else {
        std::memset(first, kCovered, static_cast<std::size_t>(runs.length));
      }
    }
  }

  [[nodiscard]] bool is_complete() const { return find(0, kOpen) == marks_.size(); }
  Result<void> for_each_covered(Visitor visit) const { return for_each(kCovered, kOpen, visit); }
  Result<void> for_each_open(Visitor visit) const { return for_each(kOpen, kCovered, visit); }

 private:
  static constexpr unsigned char kOpen = 0;
  static constexpr unsigned char kCovered = 1;

  [[nodiscard]] std::size_t find(std::size_t from, unsigned char mark) const {
    const void* const found = std::memchr(marks_.data() + from, mark, marks_.size() - from);
    return found != nullptr ? static_cast<const unsigned char*>(found) - marks_.data() : marks_.size();
  }
  Result<void> for_each(unsigned char wanted, unsigned char other, Visitor visit) const {
    for (std::size_t first = find(0, wanted); first < marks_.size();) {
      const std::size_t end = find(first, other);
      SLAB5_TRY(visit(first, end - first));
      first = find(end, wanted);
    }
    return {};
  }

  Buffer<unsigned char> marks_;
};

/// In each round an owner asks for the parts of its next tiles, and puts those together. New chunks then take the four
/// steps of ChunkBatch: the owners encode them, the leader places and indexes them, and the owners write them.
///
/// A rank that fails goes on sending and receiving until the next agreement, so that no other waits for it.
class OwnerWrite {
 public:
  OwnerWrite(SharedEdit& edit, RankValues& values, const TiledRegion& tiles)
      : edit_(edit),
        team_(edit.file().team()),
        description_(edit.dataset().description()),
        context_(edit.dataset().context()),
        chunks_(edit.dataset().chunked_store()),
        values_(values),
        tiles_(tiles),
        element_size_(values.element_size()),
        tile_size_(checked_multiply(tiles.tile_shape().element_count(), element_size_)),
        sender_(team_, values, context_.budget()),
        receiver_(team_, element_size_, context_.budget()),
        coverage_(context_.budget()),
        rooms_(context_.budget()),
        scratch_(context_.budget()) {}

  /// `status` is how this rank's preparations have gone.
  Result<void> run(const Result<void>& status) {
    owned_ = choose_owners(team_, status ? tiles_.claims() : std::span<const TileClaim>());
    const std::size_t per_round = tiles_per_round();
    // The followers must be done with the index before the leader changes it.
    SLAB5_TRY(edit_.agree(status ? prepare(std::min(per_round, owned_.size())) : status));
    const std::uint64_t rounds = team_.largest(divide_up(owned_.size(), per_round));
    for (std::size_t first = 0, round = 0; round < rounds; ++round) {
      const std::size_t end = std::min(first + per_round, owned_.size());
      collect(std::exchange(first, end), end);
      if (chunks_ != nullptr) SLAB5_TRY(store_new_chunks());
    }
    SLAB5_TRY(edit_.agree(status_));
    return {};
  }

 private:
  /// A chunk of this round that goes to new space.
  struct NewChunk {
    Shape position;
    Bytes bytes;
    std::uint32_t filter_mask = 0;
  };
  static constexpr RankFlags kHasNewChunks = SharedFile::kFirstFreeFlag;

  [[nodiscard]] std::size_t tiles_per_round() const {
    // Unfiltered elements should still be in the processor's cache when they are written.
    const std::uint64_t wanted = description_.filters.empty() ? 4 * kMiB : 16 * kMiB * context_.options().threads;
    const std::uint64_t room = std::min<std::uint64_t>(wanted, context_.budget().share(share::kEncodingBatch));
    // The leader holds the records of one round for all ranks.
    const std::uint64_t records = std::clamp<std::uint64_t>(64 * kKiB / team_.size(), 16, 4 * kKiB);
    return static_cast<std::size_t>(std::clamp<std::uint64_t>(room / tile_size_, 1, records));
  }

  void note(const Result<void>& result) {
    if (status_) status_ = result;
  }

  /// Finds where the owned tiles are stored, and takes the memory for `count` of them.
  Result<void> prepare(std::size_t count) {
    if (count == 0) return {};
    for (const OwnedTile& owned : owned_) {
      SLAB5_TRY_ASSIGN(const ChunkRecord record, find_stored(tiles_.position_of(owned.tile)));
      stored_.push_back(record);
    }
    const auto is_shared = [](const OwnedTile& owned) { return owned.writers.size() > 1; };
    if (std::any_of(owned_.begin(), owned_.end(), is_shared)) SLAB5_TRY(receiver_.prepare());
    SLAB5_TRY(coverage_.prepare(tiles_.tile_shape().element_count()));
    return rooms_.resize(checked_multiply(chunks_ != nullptr ? count : 1, tile_size_));
  }

  Result<ChunkRecord> find_stored(const Shape& position) const {
    if (chunks_ != nullptr) {
      SLAB5_TRY_ASSIGN(const ChunkIndex* const index, chunks_->index());
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index->find_chunk(position));
      if (!record.address.defined()) return record;
      SLAB5_TRY(context_.storage().check_bounds({Structure::chunk, record.address, record.size}));
      return record;
    }
    std::uint64_t offset = 0;
    for (std::size_t axis = 0; axis < position.rank(); ++axis) {
      offset = offset * description_.dataspace.shape[axis] + position[axis] * tiles_.tile_shape()[axis];
    }
    return ChunkRecord{description_.layout.address + offset * element_size_};
  }

  /// Puts together the owned tiles from `first` up to `end`, and gives the other owners this rank's parts.
  void collect(std::size_t first, std::size_t end) {
    PacketsByRank wanted;
    for (std::size_t at = first; at < end; ++at) {
      for (const int writer : owned_[at].writers) {
        if (writer != team_.rank()) wanted[writer].put(owned_[at].tile);
      }
    }
    for (const auto& [owner, request] : team_.exchange(wanted)) {
      for (PacketReader in(request.bytes()); !in.at_end();)
        note(sender_.add(owner, tiles_.part(in.get<std::uint64_t>())));
    }
    sender_.start();
    new_chunks_.clear();
    for (std::size_t at = first; at < end; ++at) collect_tile(owned_[at], stored_[at]);
    sender_.finish();
  }

  void collect_tile(const OwnedTile& owned, const ChunkRecord& stored) {
    const auto size = static_cast<std::size_t>(tile_size_);
    const MutableBytes room = rooms_.span().subspan(new_chunks_.size() * size, size);
    coverage_.clear();
    for (const int writer : owned.writers) {
      if (writer == team_.rank()) {
        note(add_own_part(tiles_.part(owned.tile), room));
        continue;
      }
      receiver_.receive(writer, [&](const Runs& runs, Bytes elements) {
        const auto length = static_cast<std::size_t>(runs.length * element_size_);
        copy_strided(room.data() + runs.offset * element_size_, static_cast<std::size_t>(runs.stride * element_size_),
                     elements.data(), length, length, static_cast<std::size_t>(runs.count));
        coverage_.add(runs);
      });
    }
    if (!status_) return;
    if (chunks_ == nullptr || takes_writes_in_place(description_, stored))
      return note(write_covered(stored.address, room));
    const Shape position = tiles_.position_of(owned.tile);
    if (!coverage_.is_complete()) note(complete(position, stored, room));
    new_chunks_.push_back({position, room});
  }

  Result<void> add_own_part(const Region& part, MutableBytes room) {
    const WriteTransfer transfer = values_.transfer();
    return part.for_each([&](const Runs& runs) {
      coverage_.add(runs);
      return transfer.collect(room.data(), 0, runs);
    });
  }

  Result<void> write_covered(Address address, Bytes tile) const {
    ElementFile& file = edit_.file().elements();
    return coverage_.for_each_covered([&](std::size_t first, std::size_t count) {
      const Range range{address.value + first * element_size_, count * element_size_};
      file.expect_writes(range);
      return file.write(range.start, part_of(tile, address.value, range));
    });
  }

  /// Gives the elements that no rank has written their stored values, or the fill value.
  Result<void> complete(const Shape& position, const ChunkRecord& stored, MutableBytes chunk) {
    if (stored.address.defined()) {
      SLAB5_TRY(scratch_.plain.resize(tile_size_));
      SLAB5_TRY(chunks_->load(position, stored, scratch_.plain.span(), scratch_.stored));
    }
    return coverage_.for_each_open([&](std::size_t first, std::size_t count) {
      const Range range{first * element_size_, count * element_size_};
      if (stored.address.defined()) {
        copy_bytes(part_of(scratch_.plain.span(), 0, range), chunk.data() + range.start);
      } else {
        repeat_element(description_.fill(), part_of(chunk, 0, range));
      }
      return Result<void>();
    });
  }

  Result<void> store_new_chunks() {
    if (status_ && !description_.filters.empty()) note(encode());
    SLAB5_TRY_ASSIGN(const RankFlags flags, edit_.agree(status_, new_chunks_.empty() ? 0 : kHasNewChunks));
    if ((flags & kHasNewChunks) == 0) return {};
    Packet own;
    for (const NewChunk& chunk : new_chunks_) {
      for (const std::uint64_t coordinate : chunk.position) own.put(coordinate);
      own.put(ChunkRecord{.size = chunk.bytes.size(), .filter_mask = chunk.filter_mask});
    }
    std::vector<Packet> by_rank = team_.gather(own);
    SLAB5_TRY(
        edit_.step([&](StoredDataset& dataset, Packet& /*answer*/) { return place_and_index(dataset, by_rank); }));
    note(write_new_chunks(team_.scatter(by_rank, new_chunks_.size() * sizeof(Address))));
    return {};
  }

  Result<void> encode() {
    while (encoded_.size() < new_chunks_.size()) encoded_.emplace_back(context_.budget());
    const unsigned workers = chunks_->filters_on_any_thread() ? context_.options().threads : 1;
    return context_.run(new_chunks_.size(), workers, [&](std::uint64_t index, Scratch& /*scratch*/) -> Result<void> {
      NewChunk& chunk = new_chunks_[static_cast<std::size_t>(index)];
      Buffer<>& encoded = encoded_[static_cast<std::size_t>(index)];
      SLAB5_TRY_ASSIGN(chunk.filter_mask, chunks_->encode(chunk.position, chunk.bytes, encoded));
      chunk.bytes = encoded.span();
      return {};
    });
  }

  /// On the leader. Replaces each rank's positions and records with the addresses of its chunks.
  Result<void> place_and_index(StoredDataset& dataset, std::vector<Packet>& by_rank) const {
    std::vector<std::uint64_t> positions;
    std::vector<ChunkRecord> records;
    for (Packet& packet : by_rank) {
      Packet addresses;
      for (PacketReader in(packet.bytes()); !in.at_end();) {
        for (std::size_t axis = 0; axis < description_.dataspace.rank(); ++axis)
          positions.push_back(in.get<std::uint64_t>());
        ChunkRecord& record = records.emplace_back(in.get<ChunkRecord>());
        SLAB5_TRY_ASSIGN(record.address, edit_.file().storage().allocate_for_ranks(Structure::chunk, record.size));
        addresses.put(record.address);
      }
      packet = std::move(addresses);
    }
    SLAB5_TRY_ASSIGN(ChunkedStore* const store, dataset.edit_chunks());
    store->drop_clean_chunks();
    SLAB5_TRY(store->index_chunks(positions, records, ChunkedStore::OldChunks::to_release));
    return store->store_layout();
  }

  Result<void> write_new_chunks(const Packet& addresses) const {
    ElementFile& file = edit_.file().elements();
    WriteJoiner out(file, context_.budget());
    PacketReader in(addresses.bytes());
    for (const NewChunk& chunk : new_chunks_) {
      const Range range{in.get<Address>().value, chunk.bytes.size()};
      file.expect_writes(range);
      SLAB5_TRY(out.write(range.start, chunk.bytes));
    }
    return out.flush();
  }

  SharedEdit& edit_;
  Team& team_;
  const DatasetDescription& description_;
  DatasetContext& context_;
  /// Null for contiguous elements.
  const ChunkedStore* chunks_;
  RankValues& values_;
  const TiledRegion& tiles_;
  std::size_t element_size_;
  std::uint64_t tile_size_;
  PartSender sender_;
  PartReceiver receiver_;
  Result<void> status_;

  std::vector<OwnedTile> owned_;
  /// Where each of those is stored.
  std::vector<ChunkRecord> stored_;
  Coverage coverage_;
  /// The elements of each new chunk of the round, and then those of the tile that is being put together.
  Buffer<> rooms_;
  Scratch scratch_;
  std::vector<NewChunk> new_chunks_;
  std::vector<Buffer<>> encoded_;
};

}  // namespace

Result<void> write_through_owners(SharedEdit& edit, RankValues& values, const TiledRegion* chunks) {
  if (chunks != nullptr) return OwnerWrite(edit, values, *chunks).run({});
  // The grid must be the same on all ranks, whatever their budgets.
  const Shape window = window_shape(values.region(), kMiB / values.element_size());
  TiledRegion windows(values.region(), window, edit.dataset().context().budget());
  const Result<void> split = windows.split();
  return OwnerWrite(edit, values, windows).run(split);
}

}  // namespace slab5::internal
