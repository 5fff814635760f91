// The calls of <slab5/prefetch.hpp>. Their tasks decode headers by themselves, since an open object is shared, and
// could keep what it has concluded from a trial's failure.
#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/store/expect_elements.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/prefetch_objects.hpp"

namespace slab5 {
namespace internal {
namespace {

class TreePrefetch {
 public:
  TreePrefetch(AddressSpace& space, const PrefetchOptions& options)
      : space_(space), options_(options), seen_(space.budget()), objects_(space.budget()) {}

  Result<void> run(std::span<const Address> roots) {
    for (const Address root : roots) add(root, 0);
    // Headers lie scattered between the elements. A request for each would take longer than fetching some of those.
    constexpr std::uint64_t kPartsOfFile = 5;
    return space_.known_prefetcher().try_together(
        count_, [&](std::size_t index) { return read_object(objects_[index]); }, space_.size() / kPartsOfFile);
  }

 private:
  struct Found {
    Address header;
    std::uint64_t depth;
  };

  Step add(Address header, std::uint64_t depth) {
    constexpr std::size_t kSmallestObject = 512;
    if (count_ > space_.known_prefetcher().room() / kSmallestObject) return Step::stop;
    if (seen_.insert(header).value_or(false) && objects_.push_back({header, depth})) ++count_;
    return Step::proceed;
  }

  /// Each part is tried whatever has become of the others, so that they are fetched side by side.
  Result<void> read_object(Found object) {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space_, object.header));
    if (object.depth < options_.depth && is_group(header)) {
      static_cast<void>(for_each_link(header, std::nullopt, [&](const Link& link) -> Result<Step> {
        return link.kind == LinkKind::hard ? add(link.address, object.depth + 1) : Step::proceed;
      }));
    }
    if (options_.attributes) {
      static_cast<void>(for_each_attribute(header, [&](const AttributeMessage& attribute) {
        return points_elsewhere(attribute.type) ? expect_collections(space_, attribute.type, attribute.data)
                                                : Result<void>();
      }));
    }
    return options_.chunk_indexes && header.has(MessageType::layout) ? read_chunk_index(header) : Result<void>();
  }

  Result<void> read_chunk_index(const ObjectHeader& header) {
    DatasetDescription dataset(space_.budget());
    SLAB5_TRY(dataset.decode(header));
    if (dataset.layout.layout != Layout::chunked) return {};
    SLAB5_TRY_BIND(const auto& index,
                   ChunkIndex::open(space_, dataset.layout, dataset.dataspace, !dataset.filters.empty()));
    // An array's walk reports its blocks without reading them.
    return index->walk([&](const Extent& block) {
      space_.known_prefetcher().expect(block.address, block.size, Prefetcher::Content::exact);
      return Result<void>();
    });
  }

  AddressSpace& space_;
  const PrefetchOptions& options_;
  VisitedSet seen_;
  Buffer<Found> objects_;
  std::size_t count_ = 0;
};

/// Follows hard and soft links only.
Result<Address> find_header(Storage& storage, Address group, std::string_view path, std::uint32_t& hops_left) {
  Address address = path.starts_with('/') ? storage.root() : group;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name.empty() || name == ".") continue;
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(storage, address));
    SLAB5_TRY_BIND(const std::optional<Link>& link, find_link(header, name));
    if (link && link->kind == LinkKind::hard) {
      address = link->address;
    } else if (link && link->kind == LinkKind::soft && hops_left > 0) {
      SLAB5_TRY_ASSIGN(address, find_header(storage, address, link->target, --hops_left));
    } else {
      return Error(ErrorCode::not_found, "the path leads to no object of this file");
    }
  }
  return address;
}

Result<void> prefetch_parts(Storage& storage, Address group, std::span<const DatasetPart> parts) {
  constexpr std::uint32_t kMostHops = 16;
  std::uint64_t room = storage.known_prefetcher().room() / 2;
  std::vector<std::uint64_t> taken(parts.size());
  return storage.known_prefetcher().try_together(parts.size(), [&](std::size_t index) -> Result<void> {
    std::uint32_t hops = kMostHops;
    SLAB5_TRY_ASSIGN(const Address address, find_header(storage, group, parts[index].path, hops));
    // Continuations mostly hold attributes, so the chunks' index need not wait for them.
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open_fetched_part(storage, address));
    DatasetDescription dataset(storage.budget());
    SLAB5_TRY(dataset.decode(header));
    SLAB5_TRY_BIND(const Region& region, Region::select(parts[index].selection, dataset.dataspace));
    room += taken[index];
    taken[index] = expect_elements(header, dataset, region, room);
    room -= taken[index];
    return {};
  });
}

}  // namespace

Result<void> prefetch_objects(AddressSpace& space, std::span<const Address> roots, const PrefetchOptions& options) {
  return TreePrefetch(space, options).run(roots);
}

}  // namespace internal

using namespace internal;

Result<void> prefetch(const Group& group, std::span<const DatasetPart> parts) {
  const Handle& handle = Handles::of(group);
  return handle.read([&] {
    Storage& storage = handle.file->storage();
    return storage.prefetcher() != nullptr ? prefetch_parts(storage, handle.address(), parts) : Result<void>();
  });
}

Result<bool> prefetch_tree(const Group& group, const PrefetchOptions& options) {
  const Handle& handle = Handles::of(group);
  return handle.read([&]() -> Result<bool> {
    if (handle.file->storage().prefetcher() == nullptr) return false;
    const Address root = handle.address();
    SLAB5_TRY(prefetch_objects(handle.file->storage(), {&root, 1}, options));
    return true;
  });
}

Result<void> prefetch_links(const Group& group, std::span<const Link> links, const PrefetchOptions& options) {
  // Each call lists them anew, and fetches about as many.
  constexpr std::size_t kMostLinks = 16384;
  const Handle& handle = Handles::of(group);
  return handle.read([&]() -> Result<void> {
    Storage& storage = handle.file->storage();
    if (storage.prefetcher() == nullptr || links.empty() || options.depth == 0) return {};
    const Link& next = links.front();
    if (next.kind != LinkKind::hard || next.address.value >= storage.size() ||
        storage.known_prefetcher().has(next.address, 1))
      return {};
    std::vector<Address> roots;
    for (const Link& link : links.first(std::min(links.size(), kMostLinks))) {
      if (link.kind == LinkKind::hard) roots.push_back(link.address);
    }
    return prefetch_objects(storage, roots, {options.depth - 1, options.attributes, options.chunk_indexes});
  });
}

}  // namespace slab5
