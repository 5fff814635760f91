#include "lib/file/linked_files.hpp"

#include <algorithm>

#include "lib/driver/system.hpp"
#include "lib/file/open_file.hpp"

namespace slab5::internal {

Result<std::shared_ptr<OpenFile>> LinkedFiles::open(ExternalUse use, const OpenFile& holder, std::string_view name) {
  SLAB5_NEEDS(other_files);
  if (!kHasFileSystem) return no_file_system();
  SLAB5_TRY_BIND(const std::string& path,
                 paths_.resolve(use, holder.is_linked() ? holder.name() : paths_.origin(), name));
  if (std::shared_ptr<OpenFile> origin = origin_.lock(); origin != nullptr && paths_.is_origin(path)) return origin;
  for (bool has_made_room = false;; has_made_room = true) {
    Files released;
    const Guard guard(mutex_);
    Result<std::shared_ptr<OpenFile>> file = find_or_open(holder, path, released);
    if (file || file.error().code() != ErrorCode::io || has_made_room) return file;
    // The process may have run out of descriptors.
    release_every_file(released);
  }
}

Result<std::shared_ptr<OpenFile>> LinkedFiles::find_or_open(const OpenFile& holder, const std::string& path,
                                                            Files& released) {
  std::shared_ptr<OpenFile> file;
  while (file == nullptr) {
    const auto member =
        std::find_if(members_.begin(), members_.end(), [&](const Member& each) { return each.path == path; });
    if (member == members_.end()) break;
    file = member->file.lock();
    if (file != nullptr) {
      members_.erase(member);
    } else {
      wait_for_other_thread();
    }
  }
  if (file == nullptr || file->is_closed()) {
    released.push_back(std::move(file));
    SLAB5_TRY_ASSIGN(file, OpenFile::open_linked(holder, path));
  }
  members_.insert(members_.begin(), {path, file, file.get(), is_origin_closed_ ? nullptr : file});
  release_least_recent(released);
  return file;
}

void LinkedFiles::release_least_recent(Files& released) {
  // Each file has caches of its own, and a descriptor. Closing one that has been edited costs a commit, so more of
  // those stay open.
  constexpr std::size_t kMostEditedFiles = 1024;
  constexpr std::size_t kPartsOfDescriptors = 4;
  const std::size_t always_kept = std::max<std::size_t>(Budget(options_.limits.memory).share(share::kLinkedFiles), 1);
  std::size_t edited_room = 0;
  std::uint64_t memory = 0;
  for (std::size_t index = always_kept; index < members_.size(); ++index) {
    std::shared_ptr<OpenFile>& kept = members_[index].kept;
    if (kept == nullptr) continue;
    if (kept->was_edited()) {
      if (edited_room == 0) edited_room = std::min(descriptor_limit() / kPartsOfDescriptors, kMostEditedFiles);
      memory += kept->budget().used();
      if (index < edited_room && memory <= options_.limits.memory) continue;
    }
    released.push_back(std::move(kept));
  }
}

void LinkedFiles::release_every_file(Files& released) {
  for (Member& member : members_) released.push_back(std::move(member.kept));
}

void LinkedFiles::wait_for_other_thread() {
  constexpr std::uint32_t kMicroseconds = 200;
  mutex_.unlock();
  sleep_microseconds(kMicroseconds);
  mutex_.lock();
}

const FileOptions& LinkedFiles::reading_options() {
  if (options_.mode == Mode::read_only || options_.mode == Mode::swmr_read) return options_;
  if (reading_options_ == nullptr) {
    reading_options_ = std::make_unique<FileOptions>(options_);
    reading_options_->mode = Mode::read_only;
  }
  return *reading_options_;
}

std::vector<std::shared_ptr<OpenFile>> LinkedFiles::linked_files() {
  if (!kHasLinkedFiles) return {};
  Files files;
  const Guard guard(mutex_);
  for (const Member& member : members_) {
    if (auto file = member.file.lock()) files.push_back(std::move(file));
  }
  const auto is_closing = [](const Member& member) { return member.file.expired(); };
  while (std::any_of(members_.begin(), members_.end(), is_closing)) wait_for_other_thread();
  return files;
}

void LinkedFiles::on_destroyed(const OpenFile& file, const Result<void>& closed) {
  if (!kHasLinkedFiles) return;
  {
    const Guard guard(mutex_);
    std::erase_if(members_, [&](const Member& member) { return member.address == &file; });
    if (closed) return;
    if (!is_origin_closed_ && failed_commit_) {
      failed_commit_ = closed;
      return;
    }
  }
  report_lost_commit(closed.error());
}

Result<void> LinkedFiles::failed_commit() {
  const Guard guard(mutex_);
  return failed_commit_;
}

Result<void> LinkedFiles::release_all() {
  if (!kHasLinkedFiles) return {};
  Files released;
  const Guard guard(mutex_);
  is_origin_closed_ = true;
  release_every_file(released);
  return failed_commit_;
}

void LinkedFiles::report_lost_commit(const Error& error) const {
  if (options_.on_close_error) return options_.on_close_error(error);
  if (kHasFileSystem) print_warning(join({"a file that was never closed could not be committed: ", error.message()}));
}

}  // namespace slab5::internal
