// What Group::follow_within_file() returns.
#pragma once

#include <slab5/group.hpp>

namespace slab5 {

struct PathEnd {
  /// What the path leads to, or else the group that holds `link`.
  Object object;
  /// The external or user-defined link at which it has stopped, and the path that is left behind that.
  std::optional<Link> link{};
  std::string rest{};
  /// The links on the way that are not hard, that one included.
  std::uint32_t hops = 0;
};

}  // namespace slab5
