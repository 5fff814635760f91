// A file that all ranks of a team have open, and the frame of each collective call on it.
#pragma once

#include <optional>

#include "lib/object/handle.hpp"
#include "mpi/shared_driver.hpp"
#include "mpi/shared_storage.hpp"
#include "mpi/team.hpp"

namespace slab5::internal {

/// What the followers learn of a step that the leader takes.
struct Publication {
  enum class Changes : std::uint8_t {
    none,    ///< The call goes on, and the followers need not see this step.
    so_far,  ///< The call goes on, and may still be undone.
    all,     ///< The call has ended.
  };

  Changes changes = Changes::all;
  /// The dataset whose shape, index or chunks may have changed, or whether any may.
  Address dataset{};
  bool any_dataset = false;
  /// The ranks have written all plain values themselves, so the leader has deferred none.
  bool is_element_write = false;
};

/// The leader holds the lock and is the only one to edit structures, with the code that edits any file. A collective
/// call begins with an agreement, so no rank reads or writes on its own while the leader takes a step.
class SharedFile {
 public:
  enum class Intent : bool { open, create };
  /// The leader's part of a step. What it puts into the packet reaches all ranks.
  using LeaderWork = FunctionRef<Result<void>(Packet& answer)>;
  /// The flags of agree() from this bit on are its caller's.
  static constexpr RankFlags kFirstFreeFlag = 2;

  static Result<std::shared_ptr<SharedFile>> open(std::shared_ptr<Team> team, std::string_view path,
                                                  const FileOptions& options, MPI_Info hints, Intent intent);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] Team& team() const { return *team_; }
  [[nodiscard]] const File& local() const { return *local_; }
  /// Not collective. An error unless this rank can write elements.
  Result<void> check_writable() const;
  /// These two need that check to pass.
  [[nodiscard]] ElementFile& elements() const { return driver_->elements(); }
  [[nodiscard]] SharedStorage& storage() { return *storage_; }

  /// Starts a collective call, or shares the outcome of a part of one. Gives the union of the flags.
  Result<RankFlags> agree(mpi::Call call, const Result<void>& own, RankFlags flags = 0);
  /// Not collective; see Team::miss().
  void miss(const mpi::Call& call) const {
    if (!is_closed_ && !is_leading_) team_->miss(call);
  }
  static Result<void> agree_without_file(Team& team, const mpi::Call& call, const Result<void>& own);
  /// Within a call that has been agreed on: the leader runs `work`, and all ranks get its result and its answer.
  Result<Packet> lead(LeaderWork work, const Publication& publication);

  Result<void> flush();
  Result<void> close();

 private:
  enum class Order : std::uint8_t { sync, finish_step };
  static constexpr RankFlags kHasWritten = 1;

  SharedFile(std::shared_ptr<Team> team, bool is_edited) : team_(std::move(team)), is_edited_(is_edited) {}
  [[nodiscard]] OpenFile& open_file() const { return *Handles::of(*local_).file; }

  // Opening and closing, in shared_file_open.cpp.
  Result<void> start(std::string_view path, const FileOptions& options, MPI_Info hints, Intent intent);
  Result<void> open_local(std::string_view name, const std::string& path, const FileOptions& options, MPI_Info hints,
                          Access access);
  /// Puts where the other ranks find the file, now and after its first flush.
  Result<void> open_on_leader(std::string_view path, const FileOptions& options, MPI_Info hints, Intent intent,
                              Packet& paths);
  Result<void> open_elements(const std::string& path);
  /// After ranks have made different calls: all of them close each file that any of them was closing.
  static void close_files_being_closed(Team& team);
  static void close_at_finalize();
  void finish_closing();
  /// For a program that has not called close().
  void abandon();

  // Steps, in shared_file.cpp.
  Packet take_step(LeaderWork work, const Publication& publication);
  Result<void> make_update(const Publication& publication, Packet& update);
  Packet await_step();
  Result<void> sync_all_ranks();
  Result<void> apply_update(Bytes update, const Publication& publication, bool has_succeeded);
  void reload_dataset(OpenObject& object) const;

  std::shared_ptr<Team> team_;
  /// The same on all ranks. It is 0 until all of them have the file open.
  std::uint64_t number_ = 0;
  std::shared_ptr<SharedDriver> driver_;
  /// Only for a file that is edited. It comes before the file, whose storage points to it.
  std::optional<SharedStorage> storage_;
  std::optional<File> local_;
  /// While the file is staged to replace another: the path that it will have.
  std::string final_path_;
  /// An error once this rank no longer sees the file as the leader does.
  Result<void> health_;
  Result<void> close_result_;
  bool is_edited_;
  bool is_leading_ = false;
  /// Some rank has written elements: since the last sync of all ranks, and since the leader's last step.
  bool needs_sync_ = false;
  bool has_new_elements_ = false;
  bool has_failed_call_ = false;
  bool is_closing_ = false;
  bool is_closed_ = false;
};

}  // namespace slab5::internal
