// Reading blocks and bytes.
#include <slab5/space_info.hpp>

#include "format/base/checksum.hpp"
#include "lib/driver/system.hpp"
#include "lib/storage/storage_parts.hpp"

namespace slab5::internal {
namespace {

Error block_in_the_way(const Block& block, Structure kind) {
  return damaged(kind, block.address(), {"a ", block.extent().kind, " of ", block.size(), " bytes is there"});
}

bool is_at(const Block& block, const Extent& extent) {
  return block.extent().kind == extent.kind && block.extent().size == extent.size;
}

}  // namespace

Storage::Storage(std::shared_ptr<Driver> driver, const FileOptions& options, Budget& budget, Mode mode)
    : AddressSpace(budget, options.limits),
      options_(options),
      mode_(mode),
      parts_(std::make_unique<Parts>(std::move(driver), options, budget, context_)) {
  is_swmr_ = mode == Mode::swmr_read || mode == Mode::swmr_write;
  context_.verifies_checksums = options.verify_checksums;
  observe(nullptr);
}

Storage::~Storage() { let_go(); }

void Storage::let_go() {
#if SLAB5_WRITE
  if (parts_->editor && parts_->device.is_open()) parts_->editor->discard_if_unfinished();
#endif
  // A driver that the caller holds too will not be closed yet.
  const std::shared_ptr<Driver>& driver = parts_->device.driver();
  if (parts_->is_locked && driver.use_count() > 1) static_cast<void>(driver->lock(Lock::none));
  parts_->device.close();
}

void Storage::observe(FieldObserver* observer) {
  context_.observer = observer;
  // An observer must see every structure decoded.
  memos().set_limit(observer == nullptr ? budget().share(share::kMemos) : 0, budget().share(share::kMemoWays));
}

Address Storage::root() const { return parts_->superblock.root.header; }

const std::shared_ptr<Driver>& Storage::driver() const { return parts_->device.driver(); }

bool Storage::has_swmr_writer() const { return parts_->superblock.has_flag(Superblock::kSwmrWriting); }

FileInfo Storage::info() const {
  const FileSpaceInfo& space = parts_->extension.file_space;
  FileInfo info{.superblock_version = parts_->superblock.version,
                .format = format(),
                .size_of_offsets = sizes().offset,
                .size_of_lengths = sizes().length,
                .group_leaf_k = parameters_.group_leaf_k,
                .group_internal_k = parameters_.group_internal_k,
                .chunk_internal_k = parameters_.chunk_internal_k,
                .user_block = parts_->device.base(),
                .space_strategy = static_cast<std::uint8_t>(space.strategy),
                .persistent_free_space = space.persistent,
                .free_space_threshold = space.threshold,
                .page_size = space.page_size,
                .size = parts_->device.base()};
  for (const DeviceMember& member : parts_->device.members()) info.size += member.end - member.start;
  return info;
}

Result<void> Storage::read_user_block(MutableBytes target) {
  const std::uint64_t size = parts_->device.base();
  if (target.size() <= size) return parts_->device.read_at_offset(0, target);
  return fail(ErrorCode::out_of_range, {"the user block has ", size, " bytes, not ", target.size()});
}

Result<void> Storage::read_image(std::uint64_t offset, MutableBytes target) {
  if (parts_->device.members().size() > 1) return fail(ErrorCode::unsupported, {"a split or multi file has no image"});
  if (!fits_within(offset, target.size(), size())) {
    return fail(ErrorCode::out_of_range, {"the image has only ", size(), " bytes"});
  }
  return parts_->device.read_at_offset(offset, target);
}

Result<SpaceInfo> Storage::space_info() {
  SpaceInfo space{.superblock_size = parts_->superblock.extent().size};
#if SLAB5_WRITE
  if (parts_->editor) {
    parts_->editor->allocator().for_each_free([&](Range hole) { space.free.push_back({{hole.start}, hole.size}); });
  }
#endif
  const Address extension = parts_->superblock.extension;
  if (!extension.defined()) return space;
  SLAB5_TRY(walk_extension(*this, extension, [&](const Extent& extent) -> Result<void> {
    const bool is_manager =
        extent.kind == Structure::free_space_header || extent.kind == Structure::free_space_sections;
    if (extent.kind != Structure::cache_image)
      (is_manager ? space.free_space_managers_size : space.extension_size) += extent.size;
    return {};
  }));
  SLAB5_TRY(for_each_stored_free_section(*this, extension, [&](const FreeSection& section) -> Result<void> {
    space.free.push_back({{section.offset}, section.size});
    return {};
  }));
  return space;
}

Result<void> Storage::walk(ExtentVisitor visit) {
  const Superblock& superblock = parts_->superblock;
  SLAB5_TRY_BIND(const Block& block, load(superblock.extent()));
  SLAB5_TRY(visit(block.extent()));
  // Decoding them again is for an observer.
  Cursor fields = block.cursor();
  if (context_.observer != nullptr) SLAB5_TRY(decode_superblock(fields));
  if (superblock.driver_information.defined()) {
    SLAB5_TRY_BIND(const Block& driver, load_driver_information_block(*this, superblock.driver_information));
    SLAB5_TRY(visit(driver.extent()));
    fields = driver.cursor();
    if (context_.observer != nullptr) SLAB5_TRY(decode_driver_information_block(fields));
  }
  if (superblock.extension.defined()) SLAB5_TRY(walk_extension(*this, superblock.extension, visit));
  return parts_->truncation;
}

Result<void> Storage::refresh() {
  if (!is_swmr_reader()) return {};
  parts_->cache.clear();
  return parts_->device.load_members(parts_->device.base());
}

Result<void> Storage::close() {
  if (!parts_->device.is_open()) return {};
  Result<void> result;
#if SLAB5_WRITE
  if (is_swmr_writer() && parts_->superblock.flags != 0) {
    parts_->superblock.flags = 0;
    parts_->editor->set_changed(true);
  }
  result = commit(CommitOccasion::close);
  if (Result<void> cut = parts_->editor ? parts_->editor->cut_to_last_commit() : Result<void>(); result) result = cut;
  if (result) result = publish();
#endif
  let_go();
  return result;
}

Result<void> Storage::check_bounds(const Extent& extent) {
  const std::uint64_t end = parts_->device.member_at(extent.address.value).end;
  return fits_within(extent.address.value, extent.size, end) ? Result<void>() : check_past_end(extent);
}

Result<void> Storage::check_past_end(const Extent& extent) {
  const DeviceMember& member = parts_->device.member_at(extent.address.value);
  std::uint64_t end = member.end;
  if (!extent.address.defined()) return damaged(extent.kind, extent.address, {"its address is undefined"});
  if (is_swmr_reader()) {
    SLAB5_TRY_ASSIGN(end, parts_->device.driver_end(member));
    if (fits_within(extent.address.value, extent.size, end)) return {};
  }
  return damaged(extent.kind, extent.address, {"its ", extent.size, " bytes pass the file's end at ", end});
}

Result<Block> Storage::load(const Extent& extent) {
  Block cached = parts_->cache.find(extent.address);
  if (cached && is_at(cached, extent)) return cached;
  return load_slowly(cached, extent, nullptr);
}

Result<Block> Storage::load(Structure kind, Address address, Measure measure) {
  Block cached = parts_->cache.find(address);
  if (cached && cached.extent().kind == kind) return cached;
  return load_slowly(cached, {kind, address}, &measure);
}

Result<Block> Storage::load_slowly(const Block& cached, const Extent& extent, const Measure* measure) {
  if (cached) return block_in_the_way(cached, extent.kind);
  // A SWMR reader can meet a block that the writer is in the middle of. It waits about a second for it in all.
  constexpr std::uint32_t kLongestWait = 1U << 19U;
  for (std::uint32_t microseconds = 1;; microseconds *= 2) {
    Result<Block> block = measure != nullptr ? measure_and_fetch(extent, *measure) : fetch(extent);
    if (block || !is_swmr_reader() || block.error().code() != ErrorCode::damaged || microseconds > kLongestWait)
      return block;
    sleep_microseconds(microseconds);
  }
}

Result<Block> Storage::measure_and_fetch(Extent extent, Measure measure) {
  // Enough for most object headers, which then take one read.
  constexpr std::size_t kReadAtOnce = kFavoursSpeed ? 384 : kMeasuredPrefix;
  SLAB5_TRY(check_bounds({extent.kind, extent.address, 1}));
  const std::uint64_t address = extent.address.value;
  const DeviceMember& member = parts_->device.member_at(address);
  // A SWMR writer moves the end both ways.
  SLAB5_TRY_ASSIGN(const std::uint64_t end,
                   is_swmr_reader() ? parts_->device.driver_end(member) : Result<std::uint64_t>(member.end));
  const std::uint64_t left = end - std::min(end, address);
  std::array<std::byte, kReadAtOnce> buffer;
  const MutableBytes start(buffer.data(), static_cast<std::size_t>(std::min<std::uint64_t>(left, buffer.size())));
  SLAB5_TRY(read_bytes(address, start, Locality::clustered));
  Cursor cursor(start.first(std::min(start.size(), kMeasuredPrefix)), context_, extent.kind, extent.address);
  SLAB5_TRY(measure(cursor, extent));
  return fetch(extent, start);
}

Result<Block> Storage::fetch(const Extent& extent, Bytes start) {
  SLAB5_TRY(check_bounds(extent));
  SLAB5_TRY(check_checksum_place(extent));
  SLAB5_TRY_BIND(Block && block, parts_->cache.make(extent));
  const MutableBytes bytes = CachedBlock::of(block).bytes();
  if (kFavoursSpeed && !start.empty() && bytes.size() <= start.size()) {
    copy_bytes(start.first(bytes.size()), bytes.data());
  } else {
    SLAB5_TRY(read_bytes(extent.address.value, bytes, Locality::clustered));
  }
  if (options_.verify_checksums) SLAB5_TRY(verify_checksum(extent, block.bytes()));
  SLAB5_TRY_ASSIGN(block, parts_->cache.insert(std::move(block), CachedBlock::State::clean));
  if (!is_at(block, extent)) return block_in_the_way(block, extent.kind);
  return block;
}

Result<Bytes> Storage::view(Structure kind, Address address, std::uint64_t size) {
  SLAB5_TRY(check_bounds({kind, address, size}));
  const Range range{address.value, size};
  return parts_->overlay.first_in(range) == nullptr ? parts_->device.view(range) : Bytes();
}

Codecs& Storage::codecs() const { return parts_->codecs; }

Result<void> Storage::read(Structure kind, Address address, MutableBytes target) {
  SLAB5_TRY(check_bounds({kind, address, target.size()}));
  return target.empty() ? Result<void>() : read_bytes(address.value, target, Locality::scattered);
}

Result<void> Storage::read_bytes(std::uint64_t address, MutableBytes target, Locality locality) {
#if SLAB5_FAVOURS_SPEED
  SLAB5_TRY(parts_->pages ? parts_->pages->read(address, target, locality)
                          : parts_->device.read(address, target, locality));
#else
  SLAB5_TRY(parts_->device.read(address, target, locality));
#endif
  return show_changes(address, target);
}

Result<void> Storage::read_batch(Structure kind, std::span<const ReadRequest> requests, Driver::Arrival arrived) {
  for (const ReadRequest& request : requests) SLAB5_TRY(check_bounds({kind, {request.offset}, request.target.size()}));
  return parts_->device.read_batch(requests, [&](std::size_t index) -> Result<void> {
    SLAB5_TRY(show_changes(requests[index].offset, requests[index].target));
    return arrived(index);
  });
}

const DriverCosts& Storage::costs() const { return parts_->device.costs(); }

Result<void> Storage::show_changes(std::uint64_t address, MutableBytes target) const {
  if (!parts_->overlay.empty()) SLAB5_TRY(parts_->overlay.cover(address, target));
#if SLAB5_WRITE
  if (parts_->editor) return parts_->editor->show_changes(address, target);
#endif
  return {};
}

Result<void> Storage::unfilter(std::span<const Filter> filters, std::uint32_t filter_mask, Bytes stored,
                               MutableBytes plain) {
  SLAB5_NEEDS(dense_storage);
  const Result<void> result = Pipeline(parts_->codecs, filters).decode(stored, filter_mask, plain);
  return result ? result : reworded(result.error(), {"a filtered block ", result.error().message()});
}

}  // namespace slab5::internal
