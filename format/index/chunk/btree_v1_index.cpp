// The chunk index of layout versions 1 to 3.
#include "format/btree/btree_v1.hpp"
#include "format/index/chunk/indexes.hpp"

namespace slab5::internal {
namespace {

/// A chunk's element offsets, for comparing with the tree's keys. A key has the chunk's stored size, its filter
/// mask, its offsets, and one more offset for the bytes of an element, which is 0 in the key of any chunk.
class ChunkOffsets {
 public:
  static constexpr std::size_t key_size(std::size_t rank) { return kOffsetsStart + (rank + 1) * sizeof(std::uint64_t); }

  ChunkOffsets(ChunkPosition position, const Shape& chunk_shape)
      : last_(position.size() - 1), step_(chunk_shape[last_]) {
    for (std::size_t axis = 0; axis <= last_; ++axis) {
      offsets_[axis] = checked_multiply(position[axis], chunk_shape[axis]);
    }
  }

  /// Negative, zero or positive as this chunk comes before the key's, is the same or comes after it.
  /// It has no early exit, which a search at random would mispredict half the time.
  [[nodiscard]] int compare(Bytes key) const {
    int order = 0;
    for (std::size_t axis = last_ + 1; axis-- > 0;) {
      const std::uint64_t other = offset_in(key, axis);
      order = three_way(offsets_[axis], other) | (order & -int{offsets_[axis] == other});
    }
    return order;
  }
  Result<bool> operator()(Bytes key) const { return compare(key) >= 0; }

  /// How many chunks along the last axis come before a later key, up to `most`.
  [[nodiscard]] std::size_t distance(Bytes key, std::size_t most) const {
    if (key.empty()) return most;
    for (std::size_t axis = 0; axis < last_; ++axis) {
      if (offsets_[axis] != offset_in(key, axis)) return most;
    }
    return static_cast<std::size_t>(
        std::min<std::uint64_t>(divide_up(offset_in(key, last_) - offsets_[last_], step_), most));
  }
  void advance(std::size_t chunks) { offsets_[last_] = checked_add(offsets_[last_], checked_multiply(chunks, step_)); }

#if SLAB5_WRITE
  /// The key of the chunk that lies `chunks` further on.
  void encode(Encoder& out, std::size_t chunks, const ChunkRecord& record, std::uint64_t byte_offset) const {
    out.u32(record.size).u32(record.filter_mask);
    for (std::size_t axis = 0; axis < last_; ++axis) out.u64(offsets_[axis]);
    out.u64(offsets_[last_] + chunks * step_).u64(byte_offset);
  }
#endif

 private:
  static constexpr std::size_t kOffsetsStart = 8;

  static std::uint64_t offset_in(Bytes key, std::size_t axis) {
    return load<std::uint64_t>(key.data() + kOffsetsStart + axis * sizeof(std::uint64_t));
  }

  std::size_t last_;
  std::uint64_t step_;
  std::array<std::uint64_t, max_rank> offsets_;
};

class BTreeV1Index final : public ChunkIndex {
 public:
  explicit BTreeV1Index(const ChunkedDataset& dataset) : ChunkIndex(dataset.space, dataset.layout, dataset.filtered) {}

  Result<void> find_written(ChunkPosition first, std::span<ChunkRecord> records) const override {
    ChunkOffsets target(first, layout_.chunk_shape);
    const auto pass = [&](std::size_t chunks) {
      target.advance(chunks);
      records = records.subspan(chunks);
    };
    while (!records.empty()) {
      SLAB5_TRY_BIND(const BTreeV1::Found& found, tree().find(target));
      const BTreeV1Node& leaf = found.slot.node;
      for (std::size_t index = found.slot.index; index < leaf.count() && !records.empty();) {
        const int order = target.compare(leaf.key(index));
        if (order == 0) records[0] = record_at(leaf, index);
        if (order <= 0) pass(order == 0 ? 1 : target.distance(leaf.key(index), records.size()));
        if (order >= 0) ++index;
      }
      if (found.bound.empty()) break;
      if (target.compare(found.bound) < 0) pass(target.distance(found.bound, records.size()));
    }
    return {};
  }

  Result<void> visit_chunks(ChunkVisitor visit) const override {
    SLAB5_NEEDS(chunk_walks);
    Shape position = layout_.chunk_shape;
    return tree().for_each([&](const BTreeV1Node& leaf, std::size_t index) -> Result<Step> {
      Cursor in = leaf.entry(index);
      ChunkRecord record{.size = in.u32("chunk size"), .filter_mask = in.u32("filter mask")};
      for (std::size_t axis = 0; axis < position.rank(); ++axis) {
        const std::uint64_t offset = in.u64("chunk offset");
        position[axis] = offset / layout_.chunk_shape[axis];
        in.require(offset % layout_.chunk_shape[axis] == 0, "a chunk's offset is no multiple of the chunk shape");
      }
      in.u64("offset within the element");
      record.address = in.address("chunk address");
      SLAB5_TRY(in.status());
      return has_chunk(record) ? visit(position, record) : Step::proceed;
    });
  }

  Result<void> visit_extents(ExtentVisitor visit) const override {
    SLAB5_NEEDS(chunk_walks);
    return tree().walk(visit, [](const BTreeV1Node&, std::size_t) -> Result<Step> { return Step::proceed; });
  }

#if SLAB5_WRITE
  Result<void> exchange_run(ChunkPosition first, std::span<ChunkRecord> records) override {
    if (!layout_.address.defined()) {
      if (std::none_of(records.begin(), records.end(), has_chunk)) return {};
      SLAB5_TRY_ASSIGN(layout_.address, BTreeV1Editor::create(*space_, BTreeV1Type::chunk, key_size()));
    }
    ChunkOffsets target(first, layout_.chunk_shape);
    while (!records.empty()) {
      SLAB5_TRY_BIND(BTreeV1Editor && editor, BTreeV1Editor::seek(tree(), target));
      const int order = editor.leaf().count() == 0 ? -1 : target.compare(editor.leaf().key(editor.index()));
      SLAB5_TRY_ASSIGN(const std::size_t done,
                       order == 0 ? replace(editor, target, records)
                                  : fill_gap(editor, editor.index() + (order > 0 ? 1 : 0), target, records));
      target.advance(done);
      records = records.subspan(done);
    }
    return {};
  }
#endif

 private:
  [[nodiscard]] std::size_t key_size() const { return ChunkOffsets::key_size(layout_.chunk_shape.rank()); }
  [[nodiscard]] BTreeV1 tree() const { return {*space_, BTreeV1Type::chunk, key_size(), layout_.address}; }

  static ChunkRecord record_at(const BTreeV1Node& leaf, std::size_t index) {
    const std::byte* const key = leaf.key(index).data();
    return {leaf.child(index), load<std::uint32_t>(key), load<std::uint32_t>(key + sizeof(std::uint32_t))};
  }

#if SLAB5_WRITE
  /// The first record is that of the editor's chunk. This and fill_gap() return how many records they dealt with.
  static Result<std::size_t> replace(BTreeV1Editor& editor, ChunkOffsets target, std::span<ChunkRecord> records) {
    const BTreeV1Node& leaf = editor.leaf();
    if (!has_chunk(records[0])) {
      SLAB5_NEEDS(resizing);
      records[0] = record_at(leaf, editor.index());
      SLAB5_TRY(editor.remove(editor.index()));
      return 1U;
    }
    std::size_t done = 0;
    for (std::size_t index = editor.index(); index < leaf.count() && done < records.size(); ++index, ++done) {
      if (!has_chunk(records[done]) || target.compare(leaf.key(index)) != 0) break;
      const ChunkRecord record = std::exchange(records[done], record_at(leaf, index));
      SLAB5_TRY_ASSIGN(Encoder && out, editor.overwrite(index));
      target.encode(out, 0, record, 0);
      SLAB5_TRY(out.address(record.address).status());
      target.advance(1);
    }
    return done;
  }

  /// The first record's chunk is missing, and belongs before the leaf's key `index`.
  Result<std::size_t> fill_gap(BTreeV1Editor& editor, std::size_t index, const ChunkOffsets& target,
                               std::span<ChunkRecord> records) const {
    const bool is_last = index == editor.leaf().count();
    records = records.first(target.distance(is_last ? editor.bound() : editor.leaf().key(index), records.size()));
    const bool inserts = has_chunk(records[0]);
    std::size_t count = 1;
    while (count < records.size() && has_chunk(records[count]) == inserts) ++count;
    if (inserts) {
      if (is_last) SLAB5_TRY(raise_last_key(editor, target, count - 1));
      SLAB5_TRY_ASSIGN(count, editor.insert(index, count, [&](Encoder& out, std::size_t taken) {
        for (std::size_t i = 0; i < taken; ++i) {
          target.encode(out, i, records[i], 0);
          out.address(records[i].address);
        }
      }));
    }
    std::fill_n(records.begin(), count, ChunkRecord{});
    return count;
  }

  /// libhdf5 does not find a chunk unless the leaf's last key is above it.
  Result<void> raise_last_key(BTreeV1Editor& editor, ChunkOffsets greatest, std::size_t chunks_on) const {
    greatest.advance(chunks_on);
    const std::size_t index = editor.leaf().count();
    if (index > 0 && greatest.compare(editor.leaf().key(index)) < 0) return {};
    if (!editor.bound().empty()) return editor.set_key(index, editor.bound());
    std::array<std::byte, ChunkOffsets::key_size(max_rank)> key;
    Encoder out(key, space_->sizes());
    greatest.encode(out, 0, {}, layout_.element_size);
    return editor.set_key(index, Bytes(key).first(out.size()));
  }
#endif
};

}  // namespace

std::unique_ptr<ChunkIndex> open_btree_v1_index(const ChunkedDataset& dataset) {
  return std::make_unique<BTreeV1Index>(dataset);
}

}  // namespace slab5::internal
