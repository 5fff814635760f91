#include "mpi/shared_write.hpp"

#include "lib/dataset/chunked/chunked_store.hpp"
#include "mpi/call.hpp"
#include "mpi/routes.hpp"

namespace slab5::internal {
namespace {

constexpr RankFlags kHasElements = SharedFile::kFirstFreeFlag;
constexpr RankFlags kNeedsHeap = kHasElements << 1U;
constexpr RankFlags kNeedsOwners = kNeedsHeap << 1U;
constexpr RankFlags kKeepsMembers = kNeedsOwners << 1U;

/// Compact elements lie in a header. Heap ids that a commit may hold cannot be overwritten in place, and a new chunk
/// can avoid that only if it may move, and if its fill value needs no heap objects.
bool needs_leader(const DatasetDescription& description) {
  const LayoutMessage& layout = description.layout;
  if (layout.layout == Layout::compact) return true;
  if (!points_elsewhere(description.type)) return false;
  if (layout.layout == Layout::contiguous) return layout.address.defined();
  return layout.index == ChunkIndexKind::implicit || !description.fill().empty();
}

/// One rank's share of a write, from its checks to its bytes.
class RankWrite {
 public:
  RankWrite(SharedEdit& edit, const Region& region, const Source& source)
      : edit_(edit),
        description_(edit.dataset().description()),
        budget_(edit.dataset().context().budget()),
        values_(edit.dataset(), region, source),
        addresses_(budget_) {}

  /// All that can be checked and planned without the other ranks.
  Result<void> prepare() {
    SLAB5_TRY(values_.prepare());
    if (description_.layout.layout == Layout::chunked) return find_chunks();
    if (!region().empty()) runs_ = region().hull().runs;
    return {};
  }

  [[nodiscard]] RankFlags flags() const {
    if (region().empty()) return 0;
    // A file system takes many short writes far more slowly than the ranks can send them to each other.
    constexpr std::uint64_t kFewRuns = 16;
    constexpr std::uint64_t kShortRun = 64 * kKiB;
    const bool is_scattered = edit_.file().team().size() > 1 &&
                              runs_ > std::max(kFewRuns, 2 * std::uint64_t{addresses_.size()}) &&
                              region().size() * values_.element_size() / runs_ < kShortRun;
    return kHasElements | (values_.collections().empty() ? 0 : kNeedsHeap) |
           (is_scattered || lacks_chunks_ ? kNeedsOwners : 0);
  }

  /// Collective. `all` has the flags of all ranks.
  Result<void> write_with_others(RankFlags all) {
    if ((all & kHasElements) == 0) return {};
    const bool goes_through_leader = needs_leader(description_);
    if (is_unallocated()) {
      const auto allocate = [](StoredDataset& dataset, Packet& /*answer*/) { return dataset.allocate_contiguous(); };
      SLAB5_TRY(edit_.step(allocate, Publication::Changes::so_far));
    }
    if ((all & kNeedsHeap) != 0) SLAB5_TRY(write_heap());
    if (goes_through_leader) return write_through_leader(edit_, values_);
    if ((all & kNeedsOwners) != 0) return write_through_owners(edit_, values_, chunks_ ? &*chunks_ : nullptr);
    SLAB5_TRY(edit_.agree(write_in_place()));
    return {};
  }

  Result<void> write_alone() {
    if (region().empty()) return {};
    if (!has_plain_values(description_)) {
      return fail(
          ErrorCode::unsupported,
          {"a dataset with filters, strings, sequences, references or the compact layout needs a collective write"});
    }
    if (!lacks_chunks_ && !is_unallocated()) return write_in_place();
    return fail(ErrorCode::unsupported, {"these elements have no space yet, so they need a collective write"});
  }

 private:
  [[nodiscard]] const Region& region() const { return values_.region(); }
  [[nodiscard]] bool is_unallocated() const {
    return description_.layout.layout == Layout::contiguous && !description_.layout.address.defined();
  }

  /// Splits the region, and looks its chunks up for as long as they all take writes in place.
  Result<void> find_chunks() {
    SLAB5_TRY(chunks_.emplace(region(), description_.layout.chunk_shape, budget_).split());
    SLAB5_TRY_ASSIGN(const ChunkIndex* const index, edit_.dataset().chunked_store()->index());
    for (const TileClaim& claim : chunks_->claims()) {
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index->find_chunk(chunks_->position_of(claim.tile)));
      lacks_chunks_ = !takes_writes_in_place(description_, record);
      if (lacks_chunks_) return {};
      SLAB5_TRY(edit_.dataset().context().storage().check_bounds({Structure::chunk, record.address, record.size}));
      SLAB5_TRY(addresses_.push_back(record.address));
      const bool is_whole = claim.elements == description_.layout.chunk_shape.element_count();
      runs_ += is_whole ? 1 : chunks_->part(claim.tile).hull().runs;
    }
    return {};
  }

  /// The leader allocates one stretch for each rank's collections.
  Result<void> write_heap() {
    Team& team = edit_.file().team();
    // The leader keeps track of only so many collections, and frees no others.
    constexpr std::size_t kMostTold = 1024 * kKiB;
    std::vector<std::uint64_t> sizes = values_.collections();
    sizes.resize(std::min(sizes.size(), kMostTold / static_cast<std::size_t>(team.size())));
    Packet own;
    own.put(values_.heap_size());
    own.put_all(sizes);
    std::vector<Packet> by_rank = team.gather(own);
    SLAB5_TRY(edit_.step([&](StoredDataset& dataset, Packet& /*answer*/) -> Result<void> {
      for (Packet& packet : by_rank) SLAB5_TRY(allocate_heap(dataset.context().heap(), packet));
      return {};
    }));
    const Packet start = team.scatter(by_rank, sizeof(Address));
    SLAB5_TRY(edit_.agree(values_.write_heap(PacketReader(start.bytes()).get<Address>(), edit_.file().elements())));
    return {};
  }

  /// On the leader. Replaces one rank's sizes with the address of its first collection.
  Result<void> allocate_heap(ValueHeap& heap, Packet& packet) const {
    PacketReader in(packet.bytes());
    const auto total = in.get<std::uint64_t>();
    SLAB5_TRY_ASSIGN(const Address start,
                     total > 0 ? edit_.file().storage().allocate_for_ranks(Structure::global_heap, total) : Address());
    Address collection = start;
    for (const std::uint64_t size : in.get_all<std::uint64_t>())
      SLAB5_TRY(heap.adopt(std::exchange(collection, collection + size)));
    packet = Packet();
    packet.put(start);
    return {};
  }

  Result<void> write_in_place() {
    if (region().empty()) return {};
    WriteJoiner out(edit_.file().elements(), budget_);
    if (!chunks_) SLAB5_TRY(write_array_in_place(description_.layout.address, region(), out));
    for (std::size_t at = 0; at < addresses_.size(); ++at) {
      SLAB5_TRY(write_array_in_place(addresses_[at], chunks_->part(chunks_->claims()[at].tile), out));
    }
    return out.flush();
  }

  Result<void> write_array_in_place(Address address, const Region& part, WriteJoiner& out) {
    const Hull hull = part.hull();
    const std::size_t size = values_.element_size();
    // Otherwise the ranks cannot be filling it between them, and the array may be meant to stay sparse.
    if (hull.length / static_cast<std::uint64_t>(edit_.file().team().size()) <= part.size()) {
      edit_.file().elements().expect_writes({address.value + hull.offset * size, hull.length * size});
    }
    return values_.write_in_place(address, part, out);
  }

  SharedEdit& edit_;
  const DatasetDescription& description_;
  Budget& budget_;
  RankValues values_;
  std::optional<TiledRegion> chunks_;
  /// Of each claimed chunk, unless `lacks_chunks_`.
  Buffer<Address> addresses_;
  /// About how many writes the elements would take in place.
  std::uint64_t runs_ = 0;
  bool lacks_chunks_ = false;
};

Result<void> check_request(const SharedEdit& edit, const RankRequest& request) {
  SLAB5_TRY(edit.check());
  SLAB5_TRY(request.status);
  const StoredDataset& dataset = edit.dataset();
  if (dataset.virtual_store() == nullptr && !dataset.store().is_external()) return {};
  return fail(ErrorCode::unsupported, {"the ranks cannot write to a virtual dataset or to external storage"});
}

/// Gives `use` the rank's prepared write, or the error that has stood in its way.
Result<void> with_rank_write(SharedEdit& edit, const RankRequest& request,
                             FunctionRef<Result<void>(const Result<RankWrite*>&)> use) {
  std::optional<Result<void>> used;
  const auto prepare_and_use = [&]() -> Result<void> {
    SLAB5_TRY(check_request(edit, request));
    SLAB5_TRY_ASSIGN(const Region region, Region::select(request.selection, edit.dataset().dataspace()));
    const auto use_placed = [&](const Placement& placement) -> Result<void> {
      const Source source{request.source, placement, request.options.overflow};
      RankWrite write(edit, region, source);
      SLAB5_TRY(write.prepare());
      used = use(&write);
      return {};
    };
    return edit.dataset().place(request.source.bytes.size(), request.source.type, region.size(), request.options,
                                use_placed);
  };
  const Result<void> prepared = edit.locate(prepare_and_use());
  return used ? *used : use(prepared.error());
}

Result<void> write_within(SharedEdit& edit, const mpi::Call& call, const RankRequest& request) {
  return with_rank_write(edit, request, [&](const Result<RankWrite*>& write) -> Result<void> {
    SLAB5_TRY_ASSIGN(const RankFlags all,
                     write ? edit.file().agree(call, {}, (*write)->flags()) : edit.file().agree(call, write.error()));
    return (*write)->write_with_others(all);
  });
}

struct RankAppendix {
  Appendix appendix;
  bool keeps_members = false;
};

Result<RankAppendix> measure_rank_appendix(const SharedEdit& edit, const RankRequest& request) {
  SLAB5_TRY(check_request(edit, request));
  SLAB5_TRY_ASSIGN(const Appendix appendix, measure_appendix(edit.dataset().dataspace(), request.source));
  if (appendix.slices == 0) return RankAppendix{appendix};
  SLAB5_TRY_ASSIGN(
      const Converter converter,
      Converter::for_writing(request.source.type, edit.dataset().description().type, request.options.overflow));
  return RankAppendix{appendix, converter.is_partial()};
}

}  // namespace

Result<void> write_collectively(SharedFile& file, const Dataset& dataset, const RankRequest& request) {
  SharedEdit edit(file, dataset);
  return edit.finish(write_within(edit, call_on("write", dataset), request));
}

Result<void> write_independently(SharedFile& file, const Dataset& dataset, const RankRequest& request) {
  if (file.team().size() == 1) return write_collectively(file, dataset, request);
  SharedEdit edit(file, dataset);
  return with_rank_write(edit, request, [&](const Result<RankWrite*>& write) {
    return write ? edit.locate((*write)->write_alone()) : write.error();
  });
}

Result<std::uint64_t> append_collectively(SharedFile& file, const Dataset& dataset, const RankRequest& request) {
  SharedEdit edit(file, dataset);
  const mpi::Call call = call_on("append", dataset);
  const Result<RankAppendix> own = measure_rank_appendix(edit, request);
  SLAB5_TRY_ASSIGN(const RankFlags all, own ? file.agree(call, {}, own->keeps_members ? kKeepsMembers : 0)
                                            : file.agree(call, edit.locate(own.error())));
  const auto [axis, slices] = own->appendix;
  const Team::Sums sums = file.team().sum(slices);
  Shape shape = edit.dataset().dataspace().shape;
  Hyperslab place{.start = Shape::filled(shape.rank(), 0), .count = shape};
  place.start[axis] = shape[axis] + sums.before;
  place.count[axis] = slices;
  shape[axis] = checked_add(shape[axis], sums.total);
  if (sums.total == 0) return place.start[axis];

  const auto grow_and_write = [&]() -> Result<void> {
    const auto grow = [&](StoredDataset& stored, Packet& /*answer*/) {
      return stored.resize(shape, (all & kKeepsMembers) == 0);
    };
    SLAB5_TRY(edit.step(grow, Publication::Changes::so_far));
    const Selection selection = place.count.element_count() > 0 ? Selection(place) : Selection::none();
    return write_within(edit, call, {request.status, request.source, selection, request.options});
  };
  SLAB5_TRY(edit.finish(grow_and_write()));
  return place.start[axis];
}

}  // namespace slab5::internal
