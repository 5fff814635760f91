// Opening a file: its lock, its superblock, and what an interrupted commit left.
#include "format/base/format_bound.hpp"
#include "format/superblock/cache_image.hpp"
#include "lib/driver/file_set.hpp"
#include "lib/driver/locking.hpp"
#include "lib/driver/path.hpp"
#include "lib/storage/journal.hpp"
#include "lib/storage/storage_parts.hpp"

namespace slab5::internal {
namespace {

Result<Mode> mode_for(Purpose purpose, const FileOptions& options) {
  Mode mode = purpose == Purpose::use ? options.mode : Mode::read_only;
  if (purpose == Purpose::recover) mode = Mode::read_write;
  if (mode == Mode::swmr_read || mode == Mode::swmr_write) SLAB5_NEEDS(swmr);
  if (SLAB5_WRITE || mode == Mode::read_only || mode == Mode::swmr_read) return mode;
  return fail(ErrorCode::unsupported, {"this build only reads"});
}

Error needs_other_driver(const DriverInformation& driver) {
  return fail(
      ErrorCode::invalid_argument,
      {driver.members.empty() ? "it is the first file of a family: name that by a pattern, such as name%05d.h5"
                              : "it is one member of a split or multi file: name that without the member's suffix"});
}

/// An overwrite that has to copy over the old file empties it first, and writes the signature last.
Error with_hint_at_staged_file(const Error& error, std::string_view path) {
  if (!kHasFileSystem || error.code() != ErrorCode::not_hdf5 || !name_exists(staged_path(path))) return error;
  return fail(error.code(),
              {error.message(), "; an overwrite was interrupted, and the new content is in ", staged_path(path)});
}

}  // namespace

Result<std::unique_ptr<Storage>> Storage::open(std::string_view path, const FileOptions& options, Budget& budget,
                                               Purpose purpose) {
  SLAB5_TRY_ASSIGN(const Mode mode, mode_for(purpose, options));
  const Access access = mode == Mode::read_only || mode == Mode::swmr_read ? Access::read : Access::read_write;
  for (unsigned attempt = 1;; ++attempt) {
    SLAB5_TRY_ASSIGN(auto driver, options.driver ? options.driver->open(path, access) : open_by_name(path, access));
    auto storage = open(std::move(driver), options, budget, purpose);
    if (storage) return storage;
    if (!should_open_again(storage.error(), attempt)) return with_hint_at_staged_file(storage.error(), path);
  }
}

Result<std::unique_ptr<Storage>> Storage::open(std::shared_ptr<Driver> driver, const FileOptions& options,
                                               Budget& budget, Purpose purpose) {
  if (!driver) return fail(ErrorCode::invalid_argument, {"the driver is null"});
  SLAB5_TRY_ASSIGN(const Mode mode, mode_for(purpose, options));
  std::unique_ptr<Storage> storage(new Storage(std::move(driver), options, budget, mode));
  if (purpose != Purpose::snapshot) SLAB5_TRY(storage->lock(storage->writable() ? Lock::exclusive : Lock::shared));
  SLAB5_TRY(storage->open_existing(purpose));
#if SLAB5_WRITE
  if (storage->writable()) SLAB5_TRY(storage->start_editing(purpose));
#endif
  return storage;
}

Result<void> Storage::lock(Lock kind) {
  const Locking locking = locking_in_force(options_.locking);
  if (locking == Locking::off) return {};
  parts_->is_locked = true;
  return judge_lock(parts_->device.driver()->lock(kind), locking);
}

Result<void> Storage::open_existing(Purpose purpose) {
  SLAB5_TRY(check_features(options_));
  Device& device = parts_->device;
  SLAB5_TRY(device.load_members(0));
  if (mode_ == Mode::read_only) device.borrow_image();
  if (is_swmr_reader()) device.stop_reading_ahead();
  SLAB5_TRY(find_superblock());
#if SLAB5_FAVOURS_SPEED
  if (mode_ == Mode::read_only && PageCache::suits(device)) {
    parts_->pages = std::make_unique<PageCache>(device, budget());
    prefetcher_ = parts_->pages.get();
  }
#endif

  // A crash may have torn the superblock itself. A file that ends where it says has no journal.
  Result<void> described = read_superblock(purpose);
#if SLAB5_WRITE
  // The journal of a writer that is at work and holds no lock must stay as it is.
  if (described && writable()) SLAB5_TRY(check_write_flag(purpose));
#endif
  const bool may_have_journal = !described || device.members()[0].stored != parts_->superblock.end;
  if (may_have_journal && !is_swmr_reader() && purpose != Purpose::snapshot) {
    SLAB5_TRY_ASSIGN(parts_->had_journal, finish_interrupted_commit(lowest_journal(described.has_value())));
    if (parts_->had_journal) described = read_superblock(purpose);
  }
  SLAB5_TRY(described);
#if SLAB5_WRITE
  if (parts_->had_journal && writable()) SLAB5_TRY(device.cut(device.members()[0], device.members()[0].end));
#endif

  const Extent& image = parts_->extension.cache_image;
  if (!kHas<Feature::superblock_options> || !image.address.defined()) return {};
  const Result<void> shown = for_each_cache_image_entry(*this, image, [&](const CacheImageEntry& entry) {
    return parts_->overlay.insert({{entry.home.value, entry.size}, entry.copy.value});
  });
  parts_->cache.clear();
  return purpose == Purpose::inspect ? Result<void>() : shown;
}

Result<void> Storage::find_superblock() {
  Device& device = parts_->device;
  const std::uint64_t size = device.members()[0].stored;
  std::array<std::byte, 16> start{};
  const MutableBytes first(start.data(), static_cast<std::size_t>(std::min<std::uint64_t>(size, start.size())));
  SLAB5_TRY(device.read(0, first, Locality::clustered));
  if (as_text(first).starts_with(kFileSignature)) return {};
  std::array<std::byte, kFileSignature.size()> signature{};
  for (std::uint64_t base = kSmallestUserBlock; fits_within(base, signature.size(), size);
       base = checked_multiply(base, 2)) {
    SLAB5_TRY(device.read(base, signature, Locality::scattered));
    if (as_text(signature) != kFileSignature) continue;
    SLAB5_NEEDS(superblock_options);
    return device.load_members(base);
  }
  return not_hdf5(first);
}

Result<void> Storage::read_superblock(Purpose purpose) {
  Superblock& superblock = parts_->superblock;
  const std::uint64_t size = parts_->device.members()[0].stored;
  const Result<Block> block = load(Structure::superblock, {0}, [&](Cursor& in, Extent& extent) -> Result<void> {
    SLAB5_TRY_ASSIGN(superblock, decode_superblock_prefix(in));
    extent = superblock.extent();
    return {};
  });
  if (!block && block.error().code() == ErrorCode::damaged && size < superblock.extent().size) {
    return fail(ErrorCode::damaged, {"it is truncated: it ends within its superblock, after ", size, " bytes"});
  }
  if (!block) return block.error();
  context_.sizes = superblock.sizes;
  Cursor in = block->cursor();
  SLAB5_TRY_ASSIGN(superblock, decode_superblock(in));
  superblock.base = parts_->device.base();
  adopt_parameters(options_.format.value_or(superblock.format()));
  SLAB5_TRY(check_bound(options_.format_bound, std::max(format(), superblock.format())));

  const Result<void> messages = read_file_wide_messages();
  const bool is_damage = !messages && messages.error().code() == ErrorCode::damaged;
  if (!is_damage) SLAB5_TRY(messages);
  // Truncation is the better explanation of any damage.
  SLAB5_TRY(set_ends(purpose));
  return purpose == Purpose::inspect ? Result<void>() : messages;
}

void Storage::adopt_parameters(Format format) {
  const Superblock& superblock = parts_->superblock;
  parameters_ = {format, superblock.group_leaf_k, superblock.group_internal_k, superblock.chunk_internal_k};
  parameters_.format_bound = options_.format_bound;
}

Result<void> Storage::read_file_wide_messages() {
  const Superblock& superblock = parts_->superblock;
  SuperblockExtension& extension = parts_->extension;
  if (superblock.extension.defined()) {
    SLAB5_TRY_ASSIGN(extension, read_extension(*this, superblock.extension, parameters_));
  }
  if (kHas<Feature::earliest_format> && superblock.driver_information.defined()) {
    SLAB5_NEEDS(file_sets);
    SLAB5_TRY_BIND(const Block& block, load_driver_information_block(*this, superblock.driver_information));
    Cursor in = block.cursor();
    SLAB5_TRY_ASSIGN(extension.driver, decode_driver_information_block(in));
  }
  FileSet* const set = parts_->device.file_set();
  if (!kHas<Feature::file_sets> || !extension.driver.describes_set()) {
    // An old family does not say that it is one. But a commit would cut off files that are merely numbered.
    const bool may_be_family = options_.driver != nullptr || !writable();
    if (set == nullptr || (set->layout().members.empty() && may_be_family)) return {};
    return fail(ErrorCode::invalid_argument, {"its superblock does not describe a family, split or multi file"});
  }
  if (set == nullptr) return needs_other_driver(extension.driver);
  SLAB5_TRY(set->adopt(extension.driver));
  if (parts_->is_locked)
    SLAB5_TRY(lock(writable() ? Lock::exclusive : Lock::shared));  // There may be more members now.
  return parts_->device.load_members(parts_->device.base());
}

Result<void> Storage::set_ends(Purpose purpose) {
  const std::span<DeviceMember> members = parts_->device.members();
  const std::vector<MultiMember>& stated = parts_->extension.driver.members;
  parts_->truncation = {};
  const bool is_multi = kHas<Feature::file_sets> && stated.size() == members.size();
  // A writer that is at work, or that died, has not stored the true end, unless it kept a journal.
  const bool end_is_stale = (parts_->superblock.flags != 0 && !parts_->had_journal) || is_swmr_reader();
  for (std::size_t index = 0; index < (is_multi ? members.size() : 1); ++index) {
    DeviceMember& member = members[index];
    const std::uint64_t end = is_multi ? checked_add(member.start, stated[index].used) : parts_->superblock.end;
    if (end <= member.stored && !end_is_stale) member.end = end;
    if (end <= member.stored || is_swmr_reader()) continue;
    const std::uint64_t origin = member.start - parts_->device.base();
    parts_->truncation =
        fail(ErrorCode::damaged, {index > 0 ? "a member" : "it", " is truncated: it has ", member.stored - origin,
                                  " bytes, but its superblock says ", end - origin});
    // A reader gets as far as it can without one of a multi file's other members.
    if (purpose != Purpose::inspect && (index == 0 || writable())) return parts_->truncation;
  }
  return {};
}

std::uint64_t Storage::lowest_journal(bool is_described) {
  if (parts_->device.driver()->file_set() != nullptr) return kOverflow;
  if (is_described && parts_->superblock.format() > Format::earliest) return parts_->superblock.end;
  // Without a checksum that holds, only the upper bytes of the end address are sure.
  std::array<std::byte, kPieceSize> bytes{};
  if (!parts_->device.read(0, bytes, Locality::clustered)) return kOverflow;
  Cursor in(bytes, context_, Structure::superblock, {0});
  const Result<Superblock> torn = decode_superblock(in);
  return torn ? journal_format::page_start(torn->end) : kOverflow;
}

Result<bool> Storage::finish_interrupted_commit(std::uint64_t lowest) {
  Device& device = parts_->device;
  SLAB5_TRY_BIND(const std::optional<Journal>& journal, Journal::find(device, budget(), lowest));
  if (!journal) return false;
  SLAB5_TRY_ASSIGN(parts_->recovery.finished_commit, journal->is_unfinished());
  parts_->cache.clear();
  if (!writable()) SLAB5_TRY(journal->show_in(parts_->overlay));
#if SLAB5_WRITE
  if (writable()) SLAB5_TRY(journal->replay());
#endif
  SLAB5_TRY(device.load_members(device.base()));
  return true;
}

}  // namespace slab5::internal
