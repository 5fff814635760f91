// Follows paths and links from a group, through mounts and into other files.
#pragma once

#include <slab5/path_end.hpp>

#include "lib/object/handle.hpp"

namespace slab5::internal {

/// Takes the first name off a path. Empty when none is left; "." and doubled slashes count for nothing.
std::string_view take_name(std::string_view& path);

/// A path's last name, and what is before it. The name is empty if the path means the group itself or the root.
struct SplitPath {
  std::string_view parent;
  std::string_view name;
};
SplitPath split_path(std::string_view path);
/// The same, but an empty name is an error about `start`.
Result<SplitPath> split_link_path(const Handle& start, std::string_view path);

/// Moves from one object to the next. It holds the lock of the file that it is in, and of no other, so that nothing on
/// its way can be deleted under it. Errors name the file, and the path as far as the walk came.
class PathWalk {
 public:
  explicit PathWalk(const Handle& start);

  Result<void> follow(std::string_view path);
  /// Stops at the first name that is missing, and returns the rest of the path from that name on.
  Result<std::string_view> follow_existing(std::string_view path);
  /// One of the present group's links.
  Result<void> follow(const Link& link);
  /// A link of the present group, without following it.
  Result<std::optional<Link>> look_up(std::string_view name);

  /// Ends the walk.
  Result<Object> open();
  /// Follows and opens, as Group::follow_within_file() does.
  Result<PathEnd> follow_within_file(std::string_view path, std::uint32_t most_hops, std::shared_ptr<OpenFile> top);
  /// open(), but at a mount point it gives the group that the mount hides.
  Result<Object> open_beneath_mount();
  [[nodiscard]] Error locate(const Error& error, std::string_view name = {}) const;

 private:
  /// The link that leaves the file, once the walk has stopped at one, and what was left of each path on the way.
  struct Exit {
    std::optional<Link> link;
    std::string rest;
    /// Where absolute soft links start, or null for the file that holds them.
    std::shared_ptr<OpenFile> top;
  };

  [[nodiscard]] bool has_stopped() const { return exit_ != nullptr && exit_->link; }
  /// False unless the name is among the RecentLinks.
  bool follow_recent(std::string_view name);
  Result<void> follow_symbolic(const Link& link);
  Result<void> enter_mount();
  Result<void> enter_root(std::shared_ptr<OpenFile> file);

  std::shared_ptr<OpenFile> file_;
  std::optional<FileLock> lock_;
  Result<void> usable_;
  Address address_;
  std::string path_;
  std::uint32_t hops_ = 0;
  std::uint32_t most_hops_;
  /// Null for a walk that follows every link.
  Exit* exit_ = nullptr;
};

Result<Object> open_path(const Handle& start, std::string_view path);

}  // namespace slab5::internal
