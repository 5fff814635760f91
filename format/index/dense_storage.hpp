// Links or attributes outside the header: a fractal heap of their messages, indexed by name and by creation order.
#pragma once

#include "format/heap/fractal_heap.hpp"
#include "format/index/named_message.hpp"

namespace slab5::internal {

/// Messages are visited in the order of NameKey: by the hash of the name, then by the name.
class DenseStorage {
 public:
  static Result<DenseStorage> open(AddressSpace& space, StorageKind kind, const StorageInfo& info);

  /// Runs `action`, and keeps the storage as a Memo for the next such call.
  static Result<bool> with_open(AddressSpace& space, StorageKind kind, const StorageInfo& info,
                                FunctionRef<Result<bool>(DenseStorage&)> action);

  /// A removal may move the structures.
  [[nodiscard]] const StorageInfo& info() const { return info_; }
  [[nodiscard]] std::uint64_t count() const { return names_.size(); }

  /// False if there is none.
  Result<bool> find(std::string_view name, FoundMessage found);
  Result<void> for_each(std::optional<std::string_view> after, NamedMessageVisitor visit);
  Result<void> walk(ExtentVisitor visit);
  /// An error unless a lookup finds each message, and the indexes and the heap agree on how many there are.
  Result<void> verify();
  Result<void> verify_free_space();

#if SLAB5_WRITE
  /// Creates the heap and the name index, and a creation order index if `info` asks for one.
  static Result<DenseStorage> create(AddressSpace& space, StorageKind kind, StorageInfo info,
                                     std::span<const Filter> filters);

  /// False if the name is taken.
  Result<bool> insert(const NamedMessage& message);
  /// See MessageStorage::overwrite_data().
  Result<bool> overwrite_data(std::string_view name, Bytes data);
  /// False if there is none. The caller releases any shared messages that `match` uses.
  Result<bool> remove(std::string_view name, PinnedMessage& match);
  [[nodiscard]] bool fits_in_header() const { return heap_.header().huge.bytes <= ObjectHeader::kMaxMessageSize; }
#endif

 private:
  struct Kept;

  /// A record of either index. A link's has no flags, and only what its index sorts by.
  struct Record {
    Bytes id{};
    std::uint8_t flags = 0;
    std::uint64_t creation_order = 0;
    std::uint32_t hash = 0;

    [[nodiscard]] std::optional<SharedId> shared_id() const;
  };

  DenseStorage(AddressSpace& space, StorageKind kind, const StorageInfo& info, FractalHeap heap, BTreeV2 names)
      : space_(&space),
        kind_(kind),
        info_(info),
        heap_(std::move(heap)),
        names_(std::move(names)),
        known_revision_(revision()) {}

  /// Every edit changes the heap's header or the name index's, so their revisions cover all the blocks.
  [[nodiscard]] std::uint64_t revision() const { return heap_.revision() + names_.revision(); }

  static BTreeV2Parameters name_index_parameters(StorageKind kind);
  static BTreeV2Parameters order_index_parameters(StorageKind kind);
  [[nodiscard]] bool holds_links() const { return kind_ == StorageKind::links; }
  /// Whether opening `info` now would give the same.
  [[nodiscard]] bool is_current(const StorageInfo& info) const {
    return known_revision_ == revision() && info_.heap == info.heap && info_.name_index == info.name_index;
  }
  Result<BTreeV2> open_order_index() const;
  Record decode_name_record(Cursor& in) const;
  Result<void> read_bytes(const Record& record, PinnedBytes& bytes);
  Result<void> read(const Record& record, PinnedMessage& message);
  [[nodiscard]] BTreeV2::Hash hash_of(const NameKey& key) const;
  /// Compares with a record of the name index. If the names are equal `found`, unless it is null, sees the message.
  Result<int> compare_name(std::string_view name, Bytes record, const FoundMessage* found = nullptr);
  [[nodiscard]] int compare_order(std::uint64_t creation_order, Bytes record) const;

#if SLAB5_WRITE
  void encode_record(Encoder& out, const Record& record, bool by_name) const;
  Result<void> move_to_new_heap();
#endif

  AddressSpace* space_;
  StorageKind kind_;
  StorageInfo info_;
  FractalHeap heap_;
  BTreeV2 names_;
  /// The revision after this object last opened or edited the structures.
  std::uint64_t known_revision_;
};

}  // namespace slab5::internal
