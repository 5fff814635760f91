// A writer's dealings with the superblock: creating a file, starting to edit one, and committing.
#include <bit>

#include "format/base/format_bound.hpp"
#include "format/header/object_header.hpp"
#include "lib/driver/file_set.hpp"
#include "lib/driver/locking.hpp"
#include "lib/driver/system.hpp"
#include "lib/storage/storage_parts.hpp"

namespace slab5::internal {
namespace {

Result<void> check_user_block_size(std::uint64_t size) {
  if (size == 0 || (size >= kSmallestUserBlock && std::has_single_bit(size))) return {};
  return fail(ErrorCode::invalid_argument,
              {"a user block has a power of two from ", kSmallestUserBlock, " bytes, not ", size});
}

Result<void> check_page_size(const FileOptions& options) {
  const std::uint64_t size = options.page_size;
  if (size == 0) return {};
  if (size < FileSpaceInfo::kSmallestPage || size > FileSpaceInfo::kLargestPage || options.user_block % size != 0) {
    return fail(ErrorCode::invalid_argument,
                {"a page has 512 bytes to 1 GiB and divides the user block, unlike ", size});
  }
  if (options.format != Format::earliest) return {};
  return fail(ErrorCode::invalid_argument, {"a file of the earliest format cannot have pages"});
}

Result<void> check_superblock_options(const SuperblockOptions& options) {
  for (const std::uint8_t size : {options.size_of_offsets, options.size_of_lengths}) {
    if (size == 2 || size == 4 || size == 8) continue;
    return fail(ErrorCode::invalid_argument, {"offsets and lengths have 2, 4 or 8 bytes, not ", size});
  }
  for (const std::uint16_t k : {options.group_leaf_k, options.group_internal_k, options.chunk_internal_k}) {
    if (k == 0 || k > INT16_MAX) return fail(ErrorCode::invalid_argument, {"a K value is 1 to 32767, not ", k});
  }
  return {};
}

Result<void> check_new_file(const FileOptions& options) {
  SLAB5_TRY(check_features(options));
  const bool is_plain = options.user_block == 0 && options.page_size == 0 && options.free_space == FreeSpaceOptions{} &&
                        options.superblock.size_of_offsets == Sizes().offset &&
                        options.superblock.size_of_lengths == Sizes().length;
  if (!is_plain) SLAB5_NEEDS(superblock_options);
  SLAB5_TRY(check_user_block_size(options.user_block));
  SLAB5_TRY(check_page_size(options));
  SLAB5_TRY(check_superblock_options(options.superblock));
  if (options.format == Format::earliest && options.free_space != FreeSpaceOptions{}) {
    return fail(ErrorCode::invalid_argument, {"a file of the earliest format cannot have options for free space"});
  }
  return check_bound(options.format_bound, options.format.value_or(Format::v18));
}

Superblock new_superblock(const FileOptions& options, Format format) {
  const SuperblockOptions& chosen = options.superblock;
  Superblock superblock{.version = superblock_version_for(format),
                        .sizes = {chosen.size_of_offsets, chosen.size_of_lengths},
                        .group_leaf_k = chosen.group_leaf_k,
                        .group_internal_k = chosen.group_internal_k,
                        .chunk_internal_k = chosen.chunk_internal_k,
                        .base = options.user_block};
  // Version 0 has no field for it.
  if (superblock.version == 0 && chosen.chunk_internal_k != SuperblockOptions().chunk_internal_k)
    superblock.version = 1;
  return superblock;
}

/// With the usual K a node of a chunk index has 2 KiB, and an append to a long log may hold six of them.
std::uint16_t chunk_k_within(const Budget& budget, const Superblock& superblock) {
  constexpr std::size_t kLittleMemory = 64 * kKiB;
  constexpr std::uint16_t kSmallK = 8;
  const bool is_usual = superblock.chunk_internal_k == SuperblockOptions().chunk_internal_k;
  return is_usual && budget.limit() < kLittleMemory && superblock.format() == Format::v18 ? kSmallK
                                                                                          : superblock.chunk_internal_k;
}

FileSpaceInfo new_file_space(const FileOptions& options) {
  const FreeSpaceOptions& chosen = options.free_space;
  if (options.page_size > 0)
    return {FileSpaceInfo::Strategy::pages, chosen.persistent, chosen.threshold, options.page_size};
  return {static_cast<FileSpaceInfo::Strategy>(chosen.strategy), chosen.persistent, chosen.threshold};
}

}  // namespace

Result<std::unique_ptr<Storage>> Storage::create(std::string_view path, const FileOptions& options, Budget& budget) {
  SLAB5_TRY(check_new_file(options));
  const Access access = options.overwrite ? Access::open_or_create : Access::create_new;
  for (unsigned attempt = 1;; ++attempt) {
    SLAB5_TRY_ASSIGN(auto driver, options.driver ? options.driver->open(path, access) : open_system_file(path, access));
    auto storage = create(std::move(driver), options, budget);
    if (storage || !should_open_again(storage.error(), attempt)) return storage;
  }
}

Result<std::unique_ptr<Storage>> Storage::create(std::shared_ptr<Driver> driver, const FileOptions& options,
                                                 Budget& budget) {
  if (!driver) return fail(ErrorCode::invalid_argument, {"the driver is null"});
  SLAB5_TRY(check_new_file(options));
  std::unique_ptr<Storage> storage(new Storage(std::move(driver), options, budget, Mode::read_write));
  SLAB5_TRY(storage->lock(Lock::exclusive));
  if ((kHasFileSystem || kHas<Feature::swmr>)&&options.overwrite) SLAB5_TRY(storage->check_no_swmr_writer());
  SLAB5_TRY(storage->start_new_file());
  return storage;
}

Result<void> Storage::check_no_swmr_writer() {
  if (driver()->file_set() != nullptr) return {};
  Storage old(driver(), options_, budget(), Mode::read_only);
  SLAB5_TRY(old.parts_->device.load_members(0));
  Result<void> read = old.find_superblock();
  if (read) read = old.read_superblock(Purpose::inspect);
  if (old.has_swmr_writer()) {
    return fail(ErrorCode::locked,
                {"it is marked as open for SWMR writing; if its writer has died, run slab5 recover"});
  }
  // Anything may be overwritten, a damaged file too.
  return read || read.error().code() != ErrorCode::io ? Result<void>() : read;
}

Result<void> Storage::start_new_file() {
  Device& device = parts_->device;
  SLAB5_TRY(device.load_members(0));
  if ((options_.user_block > 0 || options_.page_size > 0) && device.members().size() > 1) {
    return fail(ErrorCode::invalid_argument, {"a split or multi file cannot have a user block or pages"});
  }
  for (DeviceMember& member : device.members()) {
    if (member.stored == member.start) continue;
    if (!options_.overwrite) return fail(ErrorCode::exists, {"cannot create it: its driver is not empty"});
    SLAB5_TRY_ASSIGN(parts_->is_staged, options_.truncate_at_once ? Result<bool>(false) : device.driver()->stage());
    if (parts_->is_staged) break;
    SLAB5_TRY(device.cut(member, member.start));
  }
  SLAB5_TRY(device.load_members(options_.user_block));

  Superblock& superblock = parts_->superblock = new_superblock(options_, options_.format.value_or(Format::v18));
  context_.sizes = superblock.sizes;
  adopt_parameters(options_.format.value_or(Format::v18));
  if (const FileSet* const set = device.file_set()) parts_->extension.driver = set->layout();
  parts_->extension.file_space = new_file_space(options_);
  make_editor(true);
  return run_call([&]() -> Result<void> {
    const Extent extent = superblock.extent();
    SLAB5_TRY(create(extent.kind, extent.size, extent.checksum));
    superblock.chunk_internal_k = parameters_.chunk_internal_k = chunk_k_within(budget(), superblock);
    SLAB5_TRY_ASSIGN(superblock.extension, create_extension(*this, superblock, parts_->extension.file_space));
    return write_driver_information();
  });
}

void Storage::make_editor(bool is_new_file) {
  const std::uint64_t highest = all_ones(sizes().offset) - 1;
  for (DeviceMember& member : parts_->device.members()) {
    member.limit = std::min(member.limit, highest - std::min(highest, parts_->device.base()));
  }
  const FileSpaceInfo& space = parts_->extension.file_space;
  const std::uint64_t page_size = space.strategy == FileSpaceInfo::Strategy::pages ? space.page_size : 0;
  parts_->editor =
      std::make_unique<Editor>(parts_->device, parts_->cache, parts_->overlay, budget(), page_size, !is_new_file);
  parts_->editor->allocator().align_raw_data(options_.alignment);
  parts_->editor->allocator().set_metadata_block_size(options_.metadata_block_size);
}

Result<void> Storage::check_write_flag(Purpose purpose) const {
  if (!parts_->superblock.has_flag(Superblock::kWriting | Superblock::kSwmrWriting) || purpose == Purpose::recover) {
    return {};
  }
  return fail(ErrorCode::locked, {"it is marked as open for writing; if its writer has died, run slab5 recover"});
}

Result<void> Storage::start_editing(Purpose purpose) {
  Superblock& superblock = parts_->superblock;
  SLAB5_TRY(check_write_flag(purpose));
  make_editor(false);
  if (kHas<Feature::superblock_options> && superblock.extension.defined())
    SLAB5_TRY(run_call([&] { return drop_stale_extension_parts(*this, superblock.extension); }));
  parts_->recovery.cleared_flag = std::exchange(superblock.flags, 0) != 0;
  parts_->editor->set_changed(parts_->recovery.cleared_flag && purpose == Purpose::recover);
  return is_swmr_writer() ? start_swmr() : Result<void>();
}

Result<void> Storage::start_swmr() {
  SLAB5_NEEDS(swmr);
  Superblock& superblock = parts_->superblock;
  if (superblock.format() < Format::v110 || format() < Format::v110) {
    return fail(ErrorCode::invalid_argument, {"SWMR needs a file that was created with the format v110 or latest"});
  }
  if (parts_->device.file_set() != nullptr) {
    return fail(ErrorCode::invalid_argument, {"SWMR needs a single file, not a family, split or multi"});
  }
  mode_ = Mode::swmr_write;
  is_swmr_ = true;
  superblock.flags = Superblock::kWriting | Superblock::kSwmrWriting;
  parts_->editor->set_changed(true);
  parts_->editor->never_skip_journal();
  SLAB5_TRY(flush());
  parts_->editor->allocator().keep_committed_space();
  // Unlike no lock at all, a shared one still keeps other writers out.
  return lock(Lock::shared);
}

Result<void> Storage::set_format(Format format, FormatBound bound) {
  format = std::max(format, parts_->superblock.format());
  SLAB5_TRY(check_features({.format = format}));
  SLAB5_TRY(check_bound(bound, format));
  parameters_.format = format;
  parameters_.format_bound = bound;
  return {};
}

Result<void> Storage::set_root(Address root) {
  SymbolTableEntry& entry = parts_->superblock.root;
  entry.header = root;
  if (!kHas<Feature::earliest_format>) return {};
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(*this, root));
  if (const auto message = header.find(MessageType::symbol_table)) {
    Cursor in = header.cursor(*message);
    SLAB5_TRY_ASSIGN(entry.cached_table, decode_symbol_table(in));
  }
  return {};
}

Result<std::unique_ptr<Storage>> Storage::open_last_commit(Budget& budget) const {
  return open(parts_->device.driver(), options_, budget, Purpose::snapshot);
}

Recovery Storage::recovery() const { return parts_->recovery; }

void Storage::cut_leftovers() {
  for (const DeviceMember& member : parts_->device.members()) {
    if (member.stored > member.end) parts_->editor->set_changed(true);
  }
}

Result<void> Storage::commit() { return commit(CommitOccasion::automatic); }

Result<void> Storage::flush() {
  SLAB5_TRY(commit(CommitOccasion::flush));
  const bool was_staged = parts_->is_staged;
  SLAB5_TRY(publish());
  // The commit has synced the content, and this syncs the name.
  return was_staged ? parts_->device.sync() : Result<void>();
}

bool Storage::is_staged() const { return parts_->is_staged; }

Result<void> Storage::publish() {
  // A file whose creation has failed has no root, and must not replace anything.
  if (!parts_->awaits_publishing || !root().defined()) return {};
  // The name must not reach the disk before the content, or a power cut could leave neither file.
  if (parts_->is_staged && !parts_->editor->is_protected()) SLAB5_TRY(parts_->device.sync());
  SLAB5_TRY(parts_->device.driver()->publish());
  parts_->is_staged = false;
  parts_->awaits_publishing = false;
  return {};
}

Result<bool> Storage::write_out() {
  if (parts_->editor == nullptr) return true;
  if (parts_->is_staged || parts_->editor->has_patches()) return false;
  SLAB5_TRY(parts_->device.flush());
  return true;
}

void Storage::start_sync() {
  if (options_.durability == Durability::power_cut) parts_->device.driver()->start_sync();
}

Result<void> Storage::commit(CommitOccasion occasion) {
  Editor* const edit = parts_->editor.get();
  if (edit == nullptr || (!edit->has_changes() && (edit->is_protected() || occasion != CommitOccasion::flush)))
    return {};
  parts_->awaits_publishing = true;
  return edit->commit(occasion, [&]() -> Result<void> {
    std::vector<MultiMember>& members = parts_->extension.driver.members;
    for (std::size_t index = 0; kHas<Feature::file_sets> && index < members.size(); ++index) {
      members[index].used = edit->allocator().planned_end(index) - members[index].start;
    }
    if (!members.empty()) SLAB5_TRY(write_driver_information());
    parts_->superblock.end = edit->allocator().planned_end(0);
    return write_superblock();
  });
}

Result<void> Storage::write_superblock() {
  SLAB5_TRY_BIND(const Block& block, load(parts_->superblock.extent()));
  std::array<std::byte, kPieceSize> buffer;
  Encoder out(buffer, sizes());
  encode_superblock(out, parts_->superblock);
  SLAB5_TRY(out.status());
  // Most small commits leave it as it is.
  const Bytes encoded = Bytes(buffer).first(out.size());
  if (as_text(block.bytes()).starts_with(as_text(encoded))) return {};
  SLAB5_TRY_ASSIGN(const MutableBytes target, modify(block, 0, encoded.size()));
  copy_bytes(encoded, target.data());
  return {};
}

Result<void> Storage::write_driver_information() {
  const DriverInformation& driver = parts_->extension.driver;
  if (!kHas<Feature::file_sets> || !driver.describes_set()) return {};
  return store_driver_information(*this, parts_->superblock, driver);
}

}  // namespace slab5::internal
