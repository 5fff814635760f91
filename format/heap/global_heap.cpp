#include "format/heap/global_heap.hpp"

#include "format/base/sort.hpp"

namespace slab5::internal {
namespace {

/// The memory for tables. A collection whose table could exceed it is always scanned.
std::size_t table_share(const AddressSpace& space) { return space.budget().share(share::kCollectionTables); }

/// Passes over whole objects without decoding them, and stops at the one with `index` or at anything unusual.
std::size_t size_of_objects_before(std::uint32_t index, Bytes objects) {
  using namespace collection_layout;
  std::size_t at = 0;
  while (objects.size() - at >= kHeaderSize) {
    const auto found = load<std::uint16_t>(&objects[at]);
    const auto size = load<std::uint64_t>(&objects[at + kObjectSizeOffset]);
    if (found == index || found == kFreeIndex || size > objects.size() || footprint_of(size) > objects.size() - at) {
      break;
    }
    at += static_cast<std::size_t>(footprint_of(size));
  }
  return at;
}

/// Where earlier readers found objects in one cached collection. A program that reads one string a call then starts its
/// scans there.
struct ScanMarks {
  struct Mark {
    std::uint32_t index = collection_layout::kFreeIndex;
    std::uint32_t offset = collection_layout::kHeaderSize;
  };
  static constexpr std::size_t kIndexesPerMark = 32;
  static constexpr std::size_t kMarks = 96;

  static std::size_t group_of(std::uint32_t index) {
    return std::min<std::size_t>(index / kIndexesPerMark, kMarks - 1);
  }

  [[nodiscard]] std::uint32_t start_for(std::uint32_t index) const {
    if (last.index + 1 == index) return last.offset;
    for (std::size_t group = group_of(index) + 1; group-- > 0;) {
      if (lowest[group].index != collection_layout::kFreeIndex && lowest[group].index <= index)
        return lowest[group].offset;
    }
    return collection_layout::kHeaderSize;
  }
  void note(Mark found) {
    last = found;
    Mark& mark = lowest[group_of(found.index)];
    if (mark.index == collection_layout::kFreeIndex || found.index < mark.index) mark = found;
  }

  Block block{};
  std::uint64_t revision = 0;
  Mark last{};
  std::array<Mark, kMarks> lowest{};
};

struct ScannedCollections final : Memo {
  explicit ScannedCollections(Budget& budget) : places(budget), marks(budget) {}

  /// Null if there is no memory for them.
  ScanMarks* marks_of(const Block& block) {
    if (places.find(block.address()) == nullptr) {
      if (!marks.push_back({}) || !places.insert(block.address(), marks.size() - 1)) return nullptr;
      bytes += block.size() + 2 * sizeof(ScanMarks);
    }
    ScanMarks& found = marks[*places.find(block.address())];
    if (found.block.state() != block.state() || found.revision != block.revision()) found = {block, block.revision()};
    return &found;
  }

  AddressMap<std::size_t> places;
  Buffer<ScanMarks> marks;
  std::size_t bytes = 0;
};

}  // namespace

Result<collection_layout::Collection> collection_layout::open_collection(AddressSpace& space, Address address,
                                                                         bool streams) {
  Extent large{Structure::global_heap, address};
  Result<Block> block = space.load(large.kind, address, [&](Cursor& in, Extent& extent) -> Result<void> {
    in.signature(kSignature);
    in.version(kVersion, kVersion);
    in.skip(3);
    extent.size = in.length("collection size");
    in.require(extent.size >= kHeaderSize, "it is smaller than its header");
    SLAB5_TRY(in.status());
    if (!streams && extent.size <= largest_block(space.budget())) return {};
    large.size = extent.size;
    return fail(ErrorCode::cancelled, {"it is not to be a block"});
  });
  if (block) return Collection{block->extent(), *block};
  if (large.size == 0) return std::move(block).error();
  SLAB5_TRY(space.check_bounds(large));
  return Collection{large};
}

Result<GlobalHeapObject> GlobalHeapReader::find(GlobalHeapId id) {
  if (id.is_null()) return damaged(Structure::global_heap, {}, {"an object's address is undefined"});
  if (id.collection == collection_.address) return find_in_collection(id);
  const bool is_first = !collection_.address.defined();
  SLAB5_TRY(enter(id.collection));
  return kFavoursSpeed && is_first && block_ ? find_after_last_reader(id) : find_in_collection(id);
}

Result<GlobalHeapObject> GlobalHeapReader::find_after_last_reader(GlobalHeapId id) {
  const Memos::Place place = space_->memos().place_of(MemoSlot::global_heap_scan);
  auto scanned = space_->memos().take<ScannedCollections>(place, space_->budget());
  ScanMarks* const marks = scanned->marks_of(block_);
  if (marks == nullptr) return find_in_collection(id);
  next_offset_ = marks->start_for(id.index);
  SLAB5_TRY_ASSIGN(const GlobalHeapObject object, find_in_collection(id));
  marks->note({id.index, static_cast<std::uint32_t>(object.address.value - id.collection.value -
                                                    collection_layout::kHeaderSize)});
  const std::size_t bytes = scanned->bytes;
  space_->memos().keep(place, std::move(scanned), bytes);
  return object;
}

void GlobalHeapReader::reset() {
  collection_ = {};
  block_ = {};
  tables_.clear();
  slots_.clear();
  entered_ = read_again_ = 0;
}

Result<void> GlobalHeapReader::enter(Address address) {
  constexpr std::size_t kBytesPerTable = 4 * (sizeof(Address) + sizeof(Table));
  if (slots_.size() * sizeof(Slot) + tables_.size() * kBytesPerTable > table_share(*space_)) reset();
  if (collection_.address.defined()) {
    table_.left_at = next_offset_;
    tables_.erase(collection_.address);
    SLAB5_TRY(tables_.insert(collection_.address, table_));
  }
  const Table* const known = tables_.find(address);
  // If most of the last collection was read in order, the next is probably needed only once too, so it is not cached.
  const bool follows =
      known == nullptr && collection_.size != 0 && !table_.built && next_offset_ > collection_.size / 2;
  // libhdf5 goes back to earlier collections to fill their ends. Reading those again may cost as much as the first
  // pass.
  const bool resumes = kFavoursSpeed && known != nullptr && !known->built && read_again_ < entered_;
  // A cached collection would lack what a SWMR writer has added for other datasets.
  SLAB5_TRY_BIND(auto&& opened,
                 collection_layout::open_collection(*space_, address, follows || resumes || space_->is_swmr()));
  if (known == nullptr) entered_ = checked_add(entered_, opened.extent.size);
  if (!space_->could_hold(entered_)) return damaged(Structure::global_heap, address, {"the collections overlap"});
  collection_ = opened.extent;
  block_ = std::move(opened.block);
  window_ = block_ ? block_.bytes() : Bytes();
  window_offset_ = 0;
  table_ = known != nullptr ? *known : Table();
  next_offset_ = resumes ? std::min(table_.left_at, collection_.size) : collection_layout::kHeaderSize;
  if (resumes)
    read_again_ = checked_add(read_again_, collection_.size - next_offset_ + collection_layout::kSmallest / 4);
  return known != nullptr && !known->built && !resumes ? build_table() : Result<void>();
}

bool GlobalHeapReader::in_window(std::uint64_t offset, std::uint64_t size) const {
  return offset >= window_offset_ && fits_within(offset - window_offset_, size, window_.size());
}

Result<void> GlobalHeapReader::move_window(std::uint64_t offset) {
  window_ = {};
  const bool is_large = collection_.size > collection_layout::largest_block(space_->budget());
  const std::uint64_t rest = collection_.size - offset;
  SLAB5_TRY(window_buffer_.resize(is_large ? std::min<std::uint64_t>(collection_layout::kSmallest, rest) : rest));
  SLAB5_TRY(space_->read(collection_.kind, collection_.address + offset, window_buffer_.span()));
  window_ = window_buffer_.span();
  window_offset_ = offset;
  return {};
}

Result<bool> GlobalHeapReader::next_slot(Slot& slot) {
  using namespace collection_layout;
  while (fits_within(next_offset_, kHeaderSize, collection_.size)) {
    if (!in_window(next_offset_, kHeaderSize)) SLAB5_TRY(move_window(next_offset_));
    Cursor in({window_.data() + (next_offset_ - window_offset_), kHeaderSize}, space_->context(), collection_.kind,
              collection_.address + next_offset_);
    const ObjectPrefix prefix = decode_object_prefix(in);
    if (prefix.footprint() < kHeaderSize) break;
    slot = {next_offset_ + kHeaderSize, prefix.size, prefix.index};
    next_offset_ = checked_add(next_offset_, prefix.footprint());
    if (prefix.index == kFreeIndex) continue;
    if (fits_within(slot.offset, slot.size, collection_.size)) return true;
    return damaged(collection_.kind, collection_.address, {"object ", slot.index, " ends outside it"});
  }
  return false;
}

Result<void> GlobalHeapReader::build_table() {
  using namespace collection_layout;
  const std::size_t first = slots_.size();
  next_offset_ = kHeaderSize;
  if (std::min<std::uint64_t>(collection_.size / kHeaderSize, kLastIndex) * sizeof(Slot) > table_share(*space_)) {
    return {};
  }
  for (Slot slot{};;) {
    SLAB5_TRY_ASSIGN(const bool found, next_slot(slot));
    if (!found) break;
    if (slots_.size() - first == kLastIndex) {
      return damaged(collection_.kind, collection_.address, {"it has too many objects"});
    }
    SLAB5_TRY(slots_.push_back(slot));
  }
  const auto by_index = [](const Slot& left, const Slot& right) { return left.index < right.index; };
  sort_items(slots_.span().subspan(first), by_index);
  table_ = {first, slots_.size() - first, true};
  return {};
}

Result<GlobalHeapObject> GlobalHeapReader::find_in_collection(GlobalHeapId id) {
  // A collection without a table is scanned from the current offset, and then from its start.
  for (int pass = 0; pass < 2 && !table_.built; ++pass) {
    Slot slot{};
    for (bool found = true; found;) {
      if (space_->context().observer == nullptr) {
        next_offset_ += size_of_objects_before(id.index, lend_run().rest);
      }
      SLAB5_TRY_ASSIGN(found, next_slot(slot));
      if (found && slot.index == id.index) return GlobalHeapObject{id.collection + slot.offset, slot.size};
    }
    SLAB5_TRY(build_table());
  }
  const std::span<const Slot> table = slots_.span().subspan(table_.first, table_.count);
  const auto slot =
      std::partition_point(table.begin(), table.end(), [&](const Slot& at) { return at.index < id.index; });
  if (slot == table.end() || slot->index != id.index)
    return damaged(collection_.kind, id.collection, {"it has no object ", id.index});
  next_offset_ = slot->offset - collection_layout::kHeaderSize + collection_layout::footprint_of(slot->size);
  return GlobalHeapObject{id.collection + slot->offset, slot->size};
}

GlobalHeapRun GlobalHeapReader::lend_run() const {
  if (!collection_.address.defined() || !in_window(next_offset_, 0)) return {};
  return {collection_.address, window_.subspan(static_cast<std::size_t>(next_offset_ - window_offset_))};
}

void GlobalHeapReader::take_back(GlobalHeapRun run) {
  if (run.collection.defined()) next_offset_ = window_offset_ + (window_.size() - run.rest.size());
}

Result<void> GlobalHeapReader::read(const GlobalHeapObject& object, MutableBytes target) {
  const std::uint64_t offset = object.address.value - collection_.address.value;
  if (!in_window(offset, target.size())) {
    if (target.size() >= collection_layout::kSmallest) return space_->read(collection_.kind, object.address, target);
    SLAB5_TRY(move_window(offset));
  }
  copy_bytes({window_.data() + (offset - window_offset_), target.size()}, target.data());
  return {};
}

Result<Buffer<>> GlobalHeapReader::read(GlobalHeapId id) {
  SLAB5_TRY_BIND(const GlobalHeapObject& object, find(id));
  SLAB5_TRY_BIND(Buffer<> && bytes, Buffer<>::make(space_->budget(), object.size));
  SLAB5_TRY(read(object, bytes.span()));
  return bytes;
}

}  // namespace slab5::internal
