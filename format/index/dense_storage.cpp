#include "format/index/dense_storage.hpp"

#include "format/header/message/attribute.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint16_t kLinkIdLength = 7;
constexpr std::uint16_t kAttributeIdLength = sizeof(SharedId);
/// An attribute's records have its ID, its message flags, its creation order and, by name, its hash.
constexpr std::size_t kAttributeOrderOffset = kAttributeIdLength + 1;
constexpr std::size_t kAttributeHashOffset = kAttributeOrderOffset + sizeof(std::uint32_t);
constexpr std::size_t kAttributeNameRecordSize = kAttributeHashOffset + sizeof(NameKey::hash);

}  // namespace

BTreeV2Parameters DenseStorage::name_index_parameters(StorageKind kind) {
  if (kind == StorageKind::links) return {BTreeV2Type::link_names, sizeof(NameKey::hash) + kLinkIdLength};
  return {BTreeV2Type::attribute_names, kAttributeNameRecordSize};
}

BTreeV2Parameters DenseStorage::order_index_parameters(StorageKind kind) {
  if (kind == StorageKind::links) return {BTreeV2Type::link_order, sizeof(std::uint64_t) + kLinkIdLength};
  return {BTreeV2Type::attribute_order, kAttributeHashOffset};
}

Result<DenseStorage> DenseStorage::open(AddressSpace& space, StorageKind kind, const StorageInfo& info) {
  const BTreeV2Parameters parameters = name_index_parameters(kind);
  SLAB5_TRY_BIND(FractalHeap && heap, FractalHeap::open(space, info.heap));
  SLAB5_TRY_BIND(BTreeV2 && names, BTreeV2::open(space, info.name_index, parameters.type, parameters.record_size));
  return DenseStorage(space, kind, info, std::move(heap), std::move(names));
}

struct DenseStorage::Kept final : Memo {
  std::optional<DenseStorage> storage;
};

Result<bool> DenseStorage::with_open(AddressSpace& space, StorageKind kind, const StorageInfo& info,
                                     FunctionRef<Result<bool>(DenseStorage&)> action) {
  const MemoSlot slot = kind == StorageKind::links ? MemoSlot::dense_links : MemoSlot::dense_attributes;
  const Memos::Place place = space.memos().place_of(slot, info.heap.value);
  std::unique_ptr<Kept> kept = space.memos().take<Kept>(place);
  std::optional<DenseStorage>& storage = kept->storage;
  if (storage && storage->is_current(info)) {
    storage->info_ = info;
  } else {
    SLAB5_TRY_ASSIGN(storage, open(space, kind, info));
  }
  // After a failure the blocks are rolled back but the decoded headers are not, so the memo is dropped.
  SLAB5_TRY_ASSIGN(const bool answer, action(*storage));
  const std::size_t bytes = storage->heap_.memory();
  space.memos().keep(place, std::move(kept), bytes);
  return answer;
}

Result<BTreeV2> DenseStorage::open_order_index() const {
  const BTreeV2Parameters parameters = order_index_parameters(kind_);
  return BTreeV2::open(*space_, info_.order_index, parameters.type, parameters.record_size);
}

SLAB5_FAST_PATH inline DenseStorage::Record DenseStorage::decode_name_record(Cursor& in) const {
  if (!holds_links()) {
    return {in.bytes(kAttributeIdLength, "heap ID"), in.u8("message flags"), in.u32("creation order"),
            in.u32("hash of name")};
  }
  const std::uint32_t hash = in.u32("hash of name");
  return {.id = in.bytes(kLinkIdLength, "heap ID"), .hash = hash};
}

std::optional<SharedId> DenseStorage::Record::shared_id() const {
  std::optional<SharedId> shared;
  if ((flags & MessageFlags::shared) != 0) copy_bytes(id, shared.emplace().data());
  return shared;
}

Result<void> DenseStorage::read_bytes(const Record& record, PinnedBytes& bytes) {
  const std::optional<SharedId> shared = record.shared_id();
  if (!shared) return heap_.read(record.id, bytes);
  SLAB5_TRY_ASSIGN(bytes, read_from_shared_heap(*space_, MessageType::attribute, *shared));
  return {};
}

Result<void> DenseStorage::read(const Record& record, PinnedMessage& message) {
  SLAB5_TRY(read_bytes(record, message.bytes));
  message.creation_order = record.creation_order;
  message.shared.reset();
  if (record.shared_id()) message.shared = record.shared_id();
  return message.decode(kind_);
}

BTreeV2::Hash DenseStorage::hash_of(const NameKey& key) const {
  return {key.hash, holds_links() ? 0 : kAttributeHashOffset};
}

Result<int> DenseStorage::compare_name(std::string_view name, Bytes record, const FoundMessage* found) {
  Cursor in(record, space_->context(), Structure::btree_v2_leaf, {});
  const Record decoded = decode_name_record(in);
  PinnedBytes bytes;
  SLAB5_TRY(read_bytes(decoded, bytes));
  Cursor body = bytes.cursor();
  const int order = name.compare(decode_name(body, kind_));
  SLAB5_TRY(body.status());
  if (order != 0 || found == nullptr) return order;
  body.seek(0);
  SLAB5_TRY((*found)(body, decoded.creation_order));
  return 0;
}

int DenseStorage::compare_order(std::uint64_t creation_order, Bytes record) const {
  return three_way(creation_order, holds_links() ? load<std::uint64_t>(record.data())
                                                 : load<std::uint32_t>(record.data() + kAttributeOrderOffset));
}

Result<bool> DenseStorage::find(std::string_view name, FoundMessage found) {
  const auto by_name = [&](Bytes other) { return compare_name(name, other, &found); };
  return names_.contains({by_name, hash_of(NameKey(name))});
}

Result<void> DenseStorage::for_each(std::optional<std::string_view> after, NamedMessageVisitor visit) {
  if (space_->prefetcher() != nullptr && !after) heap_.expect_blocks();
  const NameKey key(after.value_or(""));
  const auto first = [&](Bytes record) -> Result<int> {
    if (!after) return -1;
    SLAB5_TRY_ASSIGN(const int order, compare_name(key.name, record));
    return order == 0 ? 1 : order;
  };
  // Requiring a strictly rising order ensures that no message is visited twice, and that a resumed visit terminates.
  std::uint32_t previous_hash = key.hash;
  // They take turns, so that the previous name stays pinned.
  std::array<PinnedMessage, 2> messages;
  std::size_t turn = 0;
  std::uint64_t bytes = 0;
  return names_.for_each({first, after ? std::optional(hash_of(key)) : std::nullopt}, [&](Cursor& in) -> Result<Step> {
    const Record record = decode_name_record(in);
    PinnedMessage& message = messages[turn++ % messages.size()];
    const std::string_view& previous = turn == 1 ? key.name : messages[turn % messages.size()].name;
    SLAB5_TRY(read(record, message));
    bytes += message.body.size();
    if (!heap_.header().is_filtered() && !space_->could_hold(bytes)) return in.damaged({"its messages overlap"});
    if (NameKey(message.name).hash != record.hash)
      return in.damaged({"the name \"", message.name, "\" has a wrong hash"});
    const bool rises = previous_hash != record.hash ? previous_hash < record.hash : previous < message.name;
    if (!rises && (after || turn > 1)) return in.damaged({"the name \"", message.name, "\" is out of order"});
    previous_hash = record.hash;
    return visit(message);
  });
}

Result<void> DenseStorage::walk(ExtentVisitor visit) {
  SLAB5_TRY(names_.walk(visit));
  if (info_.order_index.defined()) {
    SLAB5_TRY_BIND(const BTreeV2& orders, open_order_index());
    SLAB5_TRY(orders.walk(visit));
  }
  return heap_.walk(visit);
}

Result<void> DenseStorage::verify_free_space() {
  return heap_.verify_free_space([&](FunctionRef<Result<void>(Bytes)> visit) {
    return names_.for_each([&](Cursor& in) -> Result<Step> {
      const Record record = decode_name_record(in);
      if (!record.shared_id()) SLAB5_TRY(visit(record.id));
      return Step::proceed;
    });
  });
}

Result<void> DenseStorage::verify() {
  std::optional<BTreeV2> orders;
  if (info_.order_index.defined()) {
    SLAB5_TRY_ASSIGN(orders, open_order_index());
  }
  std::uint64_t messages = 0;
  std::uint64_t unshared = 0;
  SLAB5_TRY(for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
    ++messages;
    if (!message.shared) ++unshared;
    if (!orders) return Step::proceed;
    SLAB5_TRY_ASSIGN(const auto record, orders->find([&](Bytes other) -> Result<int> {
      return compare_order(message.creation_order, other);
    }));
    if (record) return Step::proceed;
    return damaged(Structure::btree_v2_header, orders->address(), {"it lacks \"", message.name, "\""});
  }));
  for (const BTreeV2* index : {&names_, orders ? &*orders : &names_}) {
    if (index->size() == messages) continue;
    return damaged(Structure::btree_v2_header, index->address(), {"it counts ", index->size(), " of ", messages});
  }
  const FractalHeapHeader& heap = heap_.header();
  const std::uint64_t objects = heap.managed_objects + heap.huge.objects + heap.tiny.objects;
  if (objects == unshared) return {};
  return damaged(Structure::fractal_heap_header, heap_.address(), {"it counts ", objects, " objects of ", unshared});
}

#if SLAB5_WRITE

Result<DenseStorage> DenseStorage::create(AddressSpace& space, StorageKind kind, StorageInfo info,
                                          std::span<const Filter> filters) {
  // These parameters are the ones that libhdf5 uses.
  const FractalHeapParameters for_links{
      .id_length = kLinkIdLength, .starting_size = 512, .address_bits = 32, .filters = filters};
  const FractalHeapParameters for_attributes{
      .id_length = kAttributeIdLength, .starting_size = 1024, .address_bits = 40};
  SLAB5_TRY_BIND(FractalHeap && heap,
                 FractalHeap::create(space, kind == StorageKind::links ? for_links : for_attributes));
  SLAB5_TRY_BIND(BTreeV2 && names, BTreeV2::create(space, name_index_parameters(kind)));
  info.heap = heap.address();
  info.name_index = names.address();
  if (info.index_order) {
    SLAB5_TRY_BIND(const BTreeV2& orders, BTreeV2::create(space, order_index_parameters(kind)));
    info.order_index = orders.address();
  }
  return DenseStorage(space, kind, info, std::move(heap), std::move(names));
}

void DenseStorage::encode_record(Encoder& out, const Record& record, bool by_name) const {
  if (holds_links()) {
    (by_name ? out.u32(record.hash) : out.u64(record.creation_order)).bytes(record.id);
    return;
  }
  out.bytes(record.id).u8(record.flags).u32(record.creation_order);
  if (by_name) out.u32(record.hash);
}

Result<bool> DenseStorage::insert(const NamedMessage& message) {
  const NameKey key(message.name);
  SharedId id = message.shared.value_or(SharedId{});
  const Record record{Bytes(id).first(holds_links() ? kLinkIdLength : kAttributeIdLength),
                      message.shared ? MessageFlags::shared : std::uint8_t{0}, message.creation_order, key.hash};
  const auto by_name = [&](Bytes other) { return compare_name(key.name, other); };
  SLAB5_TRY_ASSIGN(const bool is_new, names_.insert({by_name, hash_of(key)}, [&](Encoder& out) -> Result<void> {
    Encoder new_id(MutableBytes(id).first(record.id.size()), space_->sizes());
    if (!message.shared) SLAB5_TRY(heap_.insert(message.body, new_id));
    encode_record(out, record, true);
    return {};
  }));
  known_revision_ = revision();
  if (!is_new || !info_.order_index.defined()) return is_new;

  SLAB5_TRY_BIND(BTreeV2 && orders, open_order_index());
  const auto by_order = [&](Bytes other) -> Result<int> { return compare_order(message.creation_order, other); };
  SLAB5_TRY_ASSIGN(const bool is_free, orders.insert(by_order, [&](Encoder& out) {
    encode_record(out, record, false);
    return Result<void>();
  }));
  if (is_free) return true;
  return damaged(Structure::btree_v2_header, orders.address(), {"it has the order ", message.creation_order, " twice"});
}

Result<bool> DenseStorage::overwrite_data(std::string_view name, Bytes data) {
  PinnedBytes body;
  const auto by_name = [&](Bytes other) -> Result<int> {
    SLAB5_TRY_ASSIGN(const int order, compare_name(name, other));
    Cursor in(other, space_->context(), Structure::btree_v2_leaf, {});
    if (const Record record = decode_name_record(in); order == 0 && !record.shared_id()) {
      SLAB5_TRY(read_bytes(record, body));
    }
    return order;
  };
  SLAB5_TRY(names_.contains({by_name, hash_of(NameKey(name))}));
  if (!body.block()) return false;
  SLAB5_TRY_ASSIGN(const std::size_t offset, find_attribute_data(body.cursor(), data.size()));
  const auto start = static_cast<std::size_t>(body.bytes().data() - body.block().bytes().data());
  SLAB5_TRY_ASSIGN(Encoder out, space_->encoder(body.block(), start + offset, data.size()));
  SLAB5_TRY(out.bytes(data).status());
  return true;
}

Result<bool> DenseStorage::remove(std::string_view name, PinnedMessage& match) {
  const auto by_name = [&](Bytes other) { return compare_name(name, other); };
  std::array<std::byte, kAttributeNameRecordSize> removed{};
  SLAB5_TRY_ASSIGN(const bool found, names_.remove({by_name, hash_of(NameKey(name))}, removed));
  if (!found) return false;
  Cursor in(removed, space_->context(), Structure::btree_v2_leaf, {});
  const Record record = decode_name_record(in);
  SLAB5_TRY(read(record, match));
  if (info_.order_index.defined()) {
    SLAB5_TRY_BIND(BTreeV2 && orders, open_order_index());
    SLAB5_TRY(orders.remove([&](Bytes other) -> Result<int> { return compare_order(match.creation_order, other); }));
  }
  if (!match.shared) SLAB5_TRY(heap_.remove(record.id));
  known_revision_ = revision();
  if (!match.shared && heap_.is_sparse()) SLAB5_TRY(move_to_new_heap());
  return true;
}

Result<void> DenseStorage::move_to_new_heap() {
  SLAB5_TRY_BIND(DenseStorage && fresh, create(*space_, kind_, info_, heap_.header().filters));
  SLAB5_TRY(for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
    SLAB5_TRY(fresh.insert(message));
    return Step::proceed;
  }));
  SLAB5_TRY(walk(space_->releaser()));
  *this = std::move(fresh);
  return {};
}

#endif

}  // namespace slab5::internal
