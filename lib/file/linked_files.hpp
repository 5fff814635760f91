// A file that the caller opened, and the files that its external links, references and virtual datasets have led to.
#pragma once

#include <memory>
#include <vector>

#include "lib/file/call_mutex.hpp"
#include "lib/file/external_path.hpp"
#include "lib/thread/thread_pool.hpp"

namespace slab5::internal {

class OpenFile;
class OtherFiles;

/// Makes what a file's datasets use to reach other files. That follows paths, so the object layer provides it.
using OtherFilesMaker = std::shared_ptr<OtherFiles> (*)(OpenFile& file);

/// What those files share: a mutex, options, threads and the permitted directories. The caller's file is the origin.
/// Each linked file is open at most once, and those that were used last stay open though no handle holds them.
/// It is thread-safe, and may be called under a file's lock.
class LinkedFiles {
 public:
  /// `path` is that of the origin, or empty if it has none.
  LinkedFiles(std::string_view path, const FileOptions& options, OtherFilesMaker make_other_files = nullptr)
      : options_(options),
        paths_(path, options.external, locator_of(options)),
        threads_(options.threads),
        make_other_files_(make_other_files) {}

  [[nodiscard]] const FileOptions& options() const { return options_; }
  /// The same for a linked file that cannot be written. Only while open() runs.
  [[nodiscard]] const FileOptions& reading_options();
  [[nodiscard]] const ExternalPaths& paths() const { return paths_; }
  [[nodiscard]] ThreadPool& threads() { return threads_; }
  [[nodiscard]] std::shared_ptr<OtherFiles> other_files_for(OpenFile& file) const {
    return make_other_files_ != nullptr ? make_other_files_(file) : nullptr;
  }
  /// For FileLock.
  [[nodiscard]] CallMutex& call_mutex() { return call_mutex_->current(); }

  void set_origin(const std::shared_ptr<OpenFile>& origin) { origin_ = origin; }

  /// The file that `name` stands for in `holder`, which may be that very one.
  Result<std::shared_ptr<OpenFile>> open(ExternalUse use, const OpenFile& holder, std::string_view name);
  /// The open files other than the origin. It waits for those that other threads are closing.
  std::vector<std::shared_ptr<OpenFile>> linked_files();

  /// A linked file's destructor calls this with the result of its last commit.
  void on_destroyed(const OpenFile& file, const Result<void>& closed);
  /// The first of those results that was an error. The origin's flush() and close() report it.
  Result<void> failed_commit();
  /// The origin calls this as it closes: no file stays open without a handle from here on. Returns failed_commit().
  Result<void> release_all();
  /// Reports an error of a file that has closed with no caller to tell.
  void report_lost_commit(const Error& error) const;

 private:
  struct Member {
    std::string path;
    /// It has expired while the file's destructor runs.
    std::weak_ptr<OpenFile> file;
    /// Identifies the file even then.
    const OpenFile* address;
    /// Set while the file stays open without a handle.
    std::shared_ptr<OpenFile> kept;
  };
  using Files = std::vector<std::shared_ptr<OpenFile>>;

  // These need `mutex_`. Files close in their destructors, which take it, so the caller destroys `released` later.
  Result<std::shared_ptr<OpenFile>> find_or_open(const OpenFile& holder, const std::string& path, Files& released);
  void release_least_recent(Files& released);
  void release_every_file(Files& released);
  /// Frees the mutex while it waits.
  void wait_for_other_thread();

  FileOptions options_;
  std::unique_ptr<FileOptions> reading_options_;
  ExternalPaths paths_;
  ThreadPool threads_;
  OtherFilesMaker make_other_files_;
  std::shared_ptr<CallMutex> call_mutex_ = std::make_shared<CallMutex>();
  std::weak_ptr<OpenFile> origin_;

  Mutex mutex_;
  /// The one that was used last comes first.
  std::vector<Member> members_;
  Result<void> failed_commit_;
  bool is_origin_closed_ = false;
};

}  // namespace slab5::internal
