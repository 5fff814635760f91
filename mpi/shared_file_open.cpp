// Opens a file on all ranks, and closes it however the program ends.
#include <mutex>

#include "format/base/feature.hpp"
#include "lib/driver/file_set.hpp"
#include "lib/object/open_root.hpp"
#include "mpi/shared_file.hpp"

namespace slab5::internal {
namespace {

/// The files that this process has open, oldest first. MPI_Finalize() and ranks that disagree have to find them.
class OpenSharedFiles {
 public:
  static OpenSharedFiles& instance() {
    // Never destroyed, since a static object's destructor may still close a file.
    static OpenSharedFiles& files = *new OpenSharedFiles;
    return files;
  }

  void add(SharedFile& file) {
    const std::lock_guard lock(mutex_);
    files_.push_back(&file);
  }
  void remove(SharedFile& file) {
    const std::lock_guard lock(mutex_);
    std::erase(files_, &file);
  }
  /// Null if there is none.
  SharedFile* find(FunctionRef<bool(const SharedFile&)> matches) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(files_.begin(), files_.end(), [&](SharedFile* file) { return matches(*file); });
    return found != files_.end() ? *found : nullptr;
  }

 private:
  std::mutex mutex_;
  std::vector<SharedFile*> files_;
};

/// Each rank opens the files that links lead to by itself, so none of them may edit those.
class LinkedFileFactory final : public DriverFactory {
 public:
  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    if (access != Access::read) return Error(ErrorCode::read_only, "the ranks can only read a linked file");
    return open_by_name(path, access);
  }
};

Result<void> check_shared_options(const FileOptions& options) {
  if (options.driver != nullptr) return fail(ErrorCode::invalid_argument, {"a file on MPI takes no other driver"});
  if (options.mode == Mode::read_only || options.mode == Mode::read_write) return {};
  return fail(ErrorCode::unsupported, {"a file on MPI cannot be opened for SWMR"});
}

FileOptions options_of_rank(FileOptions options, bool leads, bool is_edited) {
  int thread_support = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_support);
  // The ranks mostly have a core each.
  if (options.threads == 0 || thread_support < MPI_THREAD_SERIALIZED) options.threads = 1;
  options.driver = std::make_shared<LinkedFileFactory>();
  options.mode = leads && is_edited ? Mode::read_write : Mode::read_only;
  if (!leads) options.locking = Locking::off;
  // Large arrays then share no page with anything else, which spares the ranks from waiting for each other's pages.
  constexpr Alignment kWholePages{kMiB, 16 * kKiB};
  if (kHas<Feature::superblock_options> && options.alignment.interval <= 1) options.alignment = kWholePages;
  return options;
}

}  // namespace

Result<std::shared_ptr<SharedFile>> SharedFile::open(std::shared_ptr<Team> team, std::string_view path,
                                                     const FileOptions& options, MPI_Info hints, Intent intent) {
  const bool creates = intent == Intent::create;
  const bool is_edited = creates || options.mode == Mode::read_write;
  mpi::Call call(creates ? "create" : "open");
  call.describe(path).add(is_edited ? 1 : 0).add(creates && options.overwrite ? 1 : 0);
  const Result<void> checked = check_shared_options(options);
  SLAB5_TRY(agree_without_file(*team, call, checked ? checked : checked.error().within(path)));

  const FileOptions own = options_of_rank(options, team->leads(), is_edited);
  const std::shared_ptr<SharedFile> file(new SharedFile(std::move(team), is_edited));
  SLAB5_TRY(file->start(path, own, hints, intent));
  file->number_ = file->team_->next_file_number();
  OpenSharedFiles::instance().add(*file);
  close_at_finalize();
  // Preparing a file for edits may have changed it already.
  if (is_edited) SLAB5_TRY(file->lead([](Packet& /*answer*/) { return Result<void>(); }, {}));
  return file;
}

Result<void> SharedFile::start(std::string_view path, const FileOptions& options, MPI_Info hints, Intent intent) {
  Packet opening;
  if (team_->leads()) {
    Packet paths;
    opening.put_result(open_on_leader(path, options, hints, intent, paths));
    opening.put_bytes(paths.bytes());
  }
  team_->broadcast(opening);
  PacketReader in(opening.bytes());
  SLAB5_TRY(in.get_result());
  PacketReader paths(in.get_bytes());
  const std::string present_path(paths.get_text());
  if (const std::string_view target = paths.get_text(); target != present_path) final_path_ = target;

  Result<void> opened = team_->leads() ? Result<void>() : open_local(path, present_path, options, hints, Access::read);
  if (opened) opened = open_elements(present_path);
  return team_->agree(mpi::Call("open"), opened).status;
}

Result<void> SharedFile::open_local(std::string_view name, const std::string& path, const FileOptions& options,
                                    MPI_Info hints, Access access) {
  const auto open_storage = [&](const FileOptions& kept, Budget& budget) -> Result<std::unique_ptr<Storage>> {
    SLAB5_TRY_ASSIGN(std::unique_ptr<NativeFile> file, open_native_file({path}, access));
    driver_ = std::make_shared<SharedDriver>(std::move(file), access, hints, is_edited_);
    return creates(access) ? Storage::create(driver_, kept, budget) : Storage::open(driver_, kept, budget);
  };
  SLAB5_TRY_ASSIGN(local_, open_root(name, path, options, open_storage));
  if (is_edited_) storage_.emplace(open_file().storage());
  return {};
}

Result<void> SharedFile::open_on_leader(std::string_view path, const FileOptions& options, MPI_Info hints,
                                        Intent intent, Packet& paths) {
  const Access creating = options.overwrite ? Access::open_or_create : Access::create_new;
  const Access opening = is_edited_ ? Access::read_write : Access::read;
  SLAB5_TRY(open_local(path, std::string(path), options, hints, intent == Intent::create ? creating : opening));
  driver_->sync_after([this] { return sync_all_ranks(); });
  const auto find_paths = [&]() -> Result<void> {
    Storage& storage = open_file().storage();
    // The followers start from the superblock and the root group in the file.
    if (intent == Intent::create) SLAB5_TRY(storage.commit());
    SLAB5_TRY_ASSIGN(const std::string target, canonical_path(path));
    SLAB5_TRY_ASSIGN(const std::string present, storage.is_staged() ? driver_->name_staged_file(target) : target);
    paths.put_text(present);
    paths.put_text(target);
    return {};
  };
  const Result<void> found = find_paths();
  return found ? found : found.error().within(path);
}

Result<void> SharedFile::open_elements(const std::string& path) {
  elements().set_base(open_file().storage().info().user_block);
  const Result<void> opened = elements().open(path, is_edited_ ? Access::read_write : Access::read);
  return opened ? opened : opened.error().within(local().name());
}

// MPI deletes the attributes of MPI_COMM_SELF first, while all of it still works.
void SharedFile::close_at_finalize() {
  [[maybe_unused]] static const int key = [] {
    const auto close_all = [](MPI_Comm, int, void*, void*) {
      while (SharedFile* const file = OpenSharedFiles::instance().find([](const SharedFile&) { return true; })) {
        file->abandon();
      }
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &made, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, made, nullptr);
    return made;
  }();
}

SharedFile::~SharedFile() {
  if (number_ != 0) {
    abandon();
  } else if (local_) {
    // Not every rank could open it.
    if (open_file().storage().is_staged()) driver_->keep_old_file();
    static_cast<void>(local().close());
  }
}

void SharedFile::abandon() {
  if (is_closed_) return;
  // A program that drops its handles after an error has given up. One that calls close() has chosen to go on.
  if (has_failed_call_ && !final_path_.empty()) driver_->keep_old_file();
  if (const Result<void> closed = close(); !closed && team_->leads())
    open_file().set().report_lost_commit(closed.error());
}

Result<void> SharedFile::close() {
  if (is_closed_) return close_result_;
  if (is_leading_) return agree(mpi::Call("close"), {}).error();
  is_closing_ = true;
  const Result<RankFlags> agreed = agree(mpi::Call("close"), {});
  if (!is_closed_) finish_closing();
  if (!agreed) close_result_ = agreed.error();
  return close_result_;
}

// A rank that closes may never call again, and the others would wait for it for ever.
void SharedFile::close_files_being_closed(Team& team) {
  const auto find = [&](auto matches) {
    return OpenSharedFiles::instance().find(
        [&](const SharedFile& file) { return &file.team() == &team && matches(file); });
  };
  for (;;) {
    const SharedFile* const closing = find([](const SharedFile& file) { return file.is_closing_; });
    const std::uint64_t number = team.largest(closing != nullptr ? closing->number_ : 0);
    if (number == 0) return;
    SharedFile& file = *find([&](const SharedFile& each) { return each.number_ == number; });
    if (!file.final_path_.empty()) file.driver_->keep_old_file();
    static_cast<void>(file.agree(mpi::Call("close"), {}));
    file.finish_closing();
    if (file.close_result_) {
      file.close_result_ =
          Error(ErrorCode::closed, "a rank has closed it while others made another call").within(file.local().name());
    }
  }
}

void SharedFile::finish_closing() {
  const Result<Packet> committed =
      lead([&](Packet& /*answer*/) { return local().close(); }, {.changes = Publication::Changes::none});
  static_cast<void>(local().close());
  const Result<void> released = team_->agree(mpi::Call("close"), elements().close()).status;
  driver_.reset();
  is_closed_ = true;
  OpenSharedFiles::instance().remove(*this);
  close_result_ = committed ? released : committed.error();
}

}  // namespace slab5::internal
