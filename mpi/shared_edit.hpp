// One change to a dataset in which all ranks take part.
#pragma once

#include "mpi/shared_file.hpp"

namespace slab5::internal {

/// All the leader's steps belong to one Edit, which starts with the first. So if any rank fails, or the job is killed,
/// the shape, the index and the allocations are as before. Its calls are collective.
class SharedEdit {
 public:
  using Work = FunctionRef<Result<void>(StoredDataset& dataset, Packet& answer)>;

  /// It borrows both.
  SharedEdit(SharedFile& file, const Dataset& dataset) : file_(file), handle_(Handles::of(dataset)) {}

  [[nodiscard]] SharedFile& file() const { return file_; }
  [[nodiscard]] const Handle& handle() const { return handle_; }
  [[nodiscard]] const StoredDataset& dataset() const { return handle_.dataset(); }
  /// Not collective. An error unless this rank can write to the dataset, and may call dataset().
  Result<void> check() const {
    SLAB5_TRY(file_.check_writable());
    return locate(handle_.check({}));
  }
  /// Not collective. Puts the file and the path before an error of this rank's.
  Result<void> locate(const Result<void>& status) const { return status ? status : handle_.locate(status.error()); }

  /// Shares how a part of the call has gone on each rank.
  Result<RankFlags> agree(const Result<void>& own, RankFlags flags = 0) const {
    return file_.agree(mpi::Call("write"), own ? check() : locate(own), flags);
  }

  /// The leader runs `work`. With Changes::so_far every rank then sees the dataset as it has left it.
  Result<Packet> step(Work work, Publication::Changes shown = Publication::Changes::none) {
    has_started_ = true;
    const auto run = [&](Packet& answer) -> Result<void> {
      if (!edit_) SLAB5_TRY(locate(edit_.emplace(*handle_.file).begin(Change::elements)));
      return handle_.edit_dataset([&](StoredDataset& dataset) -> Result<void> {
        SLAB5_TRY(work(dataset, answer));
        return dataset.write_back();
      });
    };
    SLAB5_TRY_ASSIGN(Packet answer, file_.lead(run, publication(shown)));
    // A follower that could not take the update must not leave the others waiting.
    if (shown != Publication::Changes::none) SLAB5_TRY(agree({}));
    return answer;
  }

  /// Keeps the steps or undoes them. `status` is the same on all ranks.
  Result<void> finish(const Result<void>& status) {
    if (!has_started_) return status;
    const auto end = [&](Packet& /*answer*/) {
      Result<void> ended = status ? locate(edit_->finish()) : status;
      edit_.reset();
      return ended;
    };
    SLAB5_TRY(file_.lead(end, publication(Publication::Changes::all)));
    return {};
  }

 private:
  [[nodiscard]] Publication publication(Publication::Changes changes) const {
    return {.changes = changes, .dataset = handle_.address(), .is_element_write = true};
  }

  SharedFile& file_;
  const Handle& handle_;
  /// Only the leader has one.
  std::optional<Edit> edit_;
  bool has_started_ = false;
};

}  // namespace slab5::internal
