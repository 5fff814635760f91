// The driver beneath each rank's storage.
#pragma once

#include <functional>

#include "lib/driver/system_driver.hpp"
#include "mpi/element_file.hpp"

namespace slab5::internal {

/// It reads through the rank's ElementFile, once that is open. Locks, the size, staging and the leader's writes of
/// metadata are the system driver's, since MPI-IO has no locks and no atomic replacement.
class SharedDriver final : public SystemDriver {
 public:
  SharedDriver(std::unique_ptr<NativeFile> file, Access access, MPI_Info hints, bool is_edited)
      : SystemDriver(std::move(file), access),
        elements_(hints),
        is_edited_(is_edited),
        trusts_leader_(is_edited && access == Access::read) {}

  [[nodiscard]] ElementFile& elements() { return elements_; }
  /// For the leader: `sync` makes the elements of all ranks durable, and runs before each sync of its own.
  void sync_after(std::function<Result<void>()> sync) { sync_elements_ = std::move(sync); }
  /// A staged file is then never published.
  void keep_old_file() { keeps_old_file_ = true; }

  /// Gives the staged file a name, by which the other ranks can open it. `target` is the canonical path that it is for.
  Result<std::string> name_staged_file(std::string_view target) {
    SLAB5_TRY(file().set_kept(true));
    SLAB5_TRY_ASSIGN(const std::string name, file().set_kept(false));
    return name.starts_with('/') ? name : std::string(target.substr(0, target.rfind('/') + 1)) + name;
  }

  /// Another rank may overwrite plain values at any time, so no cache may keep them.
  [[nodiscard]] DriverCosts costs() const override { return {.buffers_raw_data = !is_edited_}; }
  Result<void> sync() override {
    if (sync_elements_) SLAB5_TRY(sync_elements_());
    return SystemDriver::sync();
  }
  Result<void> publish() override {
    if (keeps_old_file_) return Error(ErrorCode::cancelled, "a call on it had failed, so the old file is kept");
    return SystemDriver::publish();
  }

 private:
  Result<std::size_t> read_file(std::uint64_t offset, MutableBytes target) override {
    if (!elements_.is_open()) return SystemDriver::read_file(offset, target);
    SLAB5_TRY_ASSIGN(const std::size_t count, elements_.read(offset, target));
    if (!trusts_leader_) return count;
    const MutableBytes unwritten = target.subspan(count);
    std::fill(unwritten.begin(), unwritten.end(), std::byte{0});
    return target.size();
  }

  ElementFile elements_;
  std::function<Result<void>()> sync_elements_;
  bool is_edited_;
  /// The size of a follower's file changes, and the leader says where it ends.
  bool trusts_leader_;
  bool keeps_old_file_ = false;
};

}  // namespace slab5::internal
