#include "lib/file/open_file.hpp"

#include "format/base/memory.hpp"
#include "lib/driver/system.hpp"
#include "lib/file/call.hpp"

#if SLAB5_WRITE
#include "lib/storage/editor.hpp"
#endif

namespace slab5::internal {
namespace {

/// What caches size themselves to. The rest of a MemoryBlock goes to handles, to the blocks that a call pins, and to
/// the gaps between them.
std::uint64_t memory_in_block() { return Memory::is_block() ? Memory::capacity() / 8 * 3 : kOverflow; }

}  // namespace

OpenFile::OpenFile(std::string_view name, std::shared_ptr<LinkedFiles> set, bool is_linked)
    : name_(shown_name(name, set->options())),
      set_(std::move(set)),
      budget_(std::min<std::uint64_t>(set_->options().limits.memory, memory_in_block())),
      objects_(budget_),
      is_linked_(is_linked) {}

OpenFile::~OpenFile() {
  is_being_destroyed_ = true;
  // A file that could not be opened has reported that, and one that was closed has reported its commit.
  const bool was_open = root_ != nullptr && !closed_;
  const Result<void> closed = close_alone();
  if (is_linked_) {
    if (is_member_) set_->on_destroyed(*this, was_open ? closed : Result<void>());
    return;
  }
  if (was_open && !closed) set_->report_lost_commit(closed.error());
  // Linked files that have handles stay open.
  if (const Result<void> linked = set_->release_all(); was_open && !linked) set_->report_lost_commit(linked.error());
}

Result<std::shared_ptr<OpenFile>> OpenFile::open(std::string_view name, std::string_view path,
                                                 const FileOptions& options, StorageOpener open_storage,
                                                 OtherFilesMaker make_other_files) {
  // About what the parts of an open file take.
  constexpr std::size_t kOpenFileSize = 3 * kKiB + 512 * sizeof(void*);
  const Result<void> room = Memory::require(kOpenFileSize + 2 * name.size() + path.size());
  if (!room) return room.error().within(name);
  auto file = std::make_shared<OpenFile>(name, std::make_shared<LinkedFiles>(path, options, make_other_files), false);
  file->set_->set_origin(file);
  return file->attach(open_storage(file->options(), file->budget_));
}

Result<std::shared_ptr<OpenFile>> OpenFile::open_linked(const OpenFile& holder, const std::string& path) {
  auto file = std::make_shared<OpenFile>(path, holder.set_, true);
  // A SWMR writer would leave its flag in a file that it merely reads.
  const FileOptions& reading = holder.set().reading_options();
  const FileOptions& first = file->options().mode == Mode::read_write ? file->options() : reading;
  auto storage = Storage::open(path, first, file->budget_);
  if (!storage && &first != &reading) storage = Storage::open(path, reading, file->budget_);
  SLAB5_TRY(file->attach(std::move(storage)));
  file->is_member_ = true;
  return file;
}

std::shared_ptr<OpenFile> OpenFile::make_closed(std::string_view name) {
  auto file = std::make_shared<OpenFile>(name, std::make_shared<LinkedFiles>("", FileOptions()), false);
  file->root_ = file->objects_.make({}, ObjectKind::group);
  file->close_result_ = fail(ErrorCode::closed, {"the file is closed"}).within(name);
  file->closed_ = true;
  return file;
}

Result<std::shared_ptr<OpenFile>> OpenFile::attach(Result<std::unique_ptr<Storage>> storage) {
  const Result<void> started = storage ? start(*std::move(storage)) : storage.error();
  if (!started) return started.error().within(name_);
  return shared_from_this();
}

Result<void> OpenFile::start(std::unique_ptr<Storage> storage) {
  storage_ = std::move(storage);
  sources_ = set_->other_files_for(*this);
  datasets_ = std::make_unique<DatasetContext>(*storage_, options(), set_->threads(), sources_.get());
  if (kHas<Feature::references>) {
    origin_ = std::make_shared<ReferenceOrigin>(weak_from_this(), storage_->driver(), !storage_->root().defined());
    datasets_->heap().set_origin(origin_);
  }
#if SLAB5_WRITE
  if (storage_->writable() && !storage_->root().defined()) SLAB5_TRY(make_root());
#endif
  SLAB5_TRY_ASSIGN(root_, open_object(storage_->root()));
  if (root_->kind == ObjectKind::group) return {};
  return damaged(Structure::object_header, root_->address, {"the root is not a group"});
}

std::shared_ptr<OpenFile> OpenFile::origin_of(const Reference& reference) {
  const ReferenceOrigin* const origin = ReferenceOrigin::of(reference);
  return origin != nullptr ? std::static_pointer_cast<OpenFile>(origin->open_file()) : nullptr;
}

Result<std::shared_ptr<OpenObject>> OpenFile::open_object(Address address) {
  if (auto known = objects_.find(address)) return known;
  // The root is opened for the look-ups that follow.
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, root_ == nullptr ? group_header(address) : header(address));
  return add_object(source);
}

Result<std::shared_ptr<OpenObject>> OpenFile::open_object(const ObjectHeader& source) {
  if (auto known = objects_.find(source.address())) return known;
  return add_object(source);
}

Result<std::shared_ptr<OpenObject>> OpenFile::add_object(const ObjectHeader& source) {
  SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(source));
  const auto object = objects_.make(source.address(), kind);
  object->touched_in = generation_;
  if (kind == ObjectKind::dataset) {
    SLAB5_TRY_ASSIGN(object->dataset, StoredDataset::open(*datasets_, source));
  }
  return objects_.add(object);
}

Result<void> OpenFile::close() {
  Result<void> result = close_alone();
  if (is_linked_) return result;
  for (const auto& linked : set_->linked_files()) {
    if (Result<void> closed = linked->close(); result) result = std::move(closed);
  }
  if (Result<void> earlier = set_->release_all(); result) result = std::move(earlier);
  return result;
}

Result<void> OpenFile::close_alone() {
  // These may be the last owners of other files, so they are declared first and destroyed after the lock is free.
  std::vector<Mount> unmounted;
  std::shared_ptr<OtherFiles> sources;
  const FileLock lock(*this, FileLock::Kind::between_calls);
  if (closed_ || storage_ == nullptr) return close_result_;
  SLAB5_TRY(lock.status());
  Result<void> result;
#if SLAB5_WRITE
  if (unnamed_ != nullptr) unnamed_->sweep(UnnamedObjects::Sweep::at_close);
  // Free space is of no use any more, unless it lies before a freed tail and can be cut off with it.
  if (kFavoursSpeed && was_edited() && storage_->editor().allocator().has_released_tail()) finish_removals();
  // A dataset that is still dirty after this may be inconsistent in the file, so then nothing is committed.
  result = write_back_datasets(WriteBack::all, OnIoError::drop);
  const Result<void> losses = take_losses();
  dirty_.clear();
  if (result) result = check_may_replace(losses);
#else
  const Result<void> losses;
#endif
  closed_ = true;
  if (kHas<Feature::other_files>) {
    unmounted.swap(mounts_);
    sources.swap(sources_);
  }
  objects_.for_each([](OpenObject& object) { object.dataset.reset(); });
  datasets_.reset();
  if (kHas<Feature::references> && origin_.use_count() > 1) origin_->note_identity();
  // The caller may keep the driver, and open the image that it holds after the commit.
  const bool is_kept = kHas<Feature::references> && storage_->writable() && storage_->driver().use_count() > 1;
  const std::shared_ptr<Driver> edited = is_kept ? storage_->driver() : nullptr;
  // A new file that has got no root is not worth a commit.
  if (result && (root_ != nullptr || storage_->is_swmr_writer())) result = storage_->close();
  if (kHas<Feature::references>) origin_->close(edited.get());
  if (result) result = losses;
  storage_.reset();
  if (!result) close_result_ = result.error().within(name_);
  return close_result_;
}

std::shared_ptr<OpenFile> OpenFile::mounted_on(Address group) const {
  for (const Mount& mount : mounts_) {
    if (mount.group == group) return mount.child;
  }
  return nullptr;
}

bool OpenFile::leads_by_mounts_to(const OpenFile& other) const {
  return this == &other || std::any_of(mounts_.begin(), mounts_.end(),
                                       [&](const Mount& each) { return each.child->leads_by_mounts_to(other); });
}

Result<void> OpenFile::mount(Address group, std::shared_ptr<OpenFile> child) {
  SLAB5_NEEDS(other_files);
  if (group == root_->address) return fail(ErrorCode::invalid_argument, {"the root cannot be a mount point"});
  const TwoFileLock lock(*child, FileLock::Kind::between_calls, *this, FileLock::Kind::between_calls);
  SLAB5_TRY(lock.status());
  if (child->leads_by_mounts_to(*this)) return fail(ErrorCode::invalid_argument, {"the mount would make a cycle"});
  if (mounted_on(group) != nullptr) return fail(ErrorCode::exists, {"a file is mounted there already"});
  CallMutex::merge(set_->call_mutex(), child->set_->call_mutex());
  mounts_.push_back({group, std::move(child)});
  return {};
}

Result<void> OpenFile::unmount(Address group) {
  std::shared_ptr<OpenFile> child;
  const FileLock lock(*this, FileLock::Kind::between_calls);
  SLAB5_TRY(lock.status());
  child = mounted_on(group);
  if (child == nullptr) return fail(ErrorCode::not_found, {"no file is mounted there"});
  std::erase_if(mounts_, [&](const Mount& mount) { return mount.group == group; });
  return {};
}

}  // namespace slab5::internal
