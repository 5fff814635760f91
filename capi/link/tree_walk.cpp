#include "capi/link/tree_walk.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <slab5/prefetch.hpp>
#include <utility>
#include <vector>

namespace slab5::capi {
namespace {

class TreeWalk {
 public:
  TreeWalk(const Location& top, Ordering ordering)
      : ordering_(ordering), may_change_((top.opening->shared().intent() & H5F_ACC_RDWR) != 0) {
    note(top.object);
    prefetch_tree(top.group()).value();
    descend(top.group());
  }

  herr_t run(TreeVisitor visit) {
    herr_t status = 0;
    while (status == 0 && !levels_.empty()) {
      if (levels_.back().next < levels_.back().links.size()) {
        status = step(levels_.back(), visit);
      } else {
        levels_.pop_back();
      }
    }
    return status;
  }

 private:
  struct Level {
    Group group;
    Listing<Link> links;
    std::size_t path_size;
    hsize_t next = 0;
  };

  herr_t step(Level& level, TreeVisitor visit) {
    const Link& link = level.links.at(level.next++);
    if (may_change_ && !is_still_there(level.group, link)) return 0;
    path_.resize(level.path_size);
    path_.append(path_.empty() ? "" : "/").append(link.name);
    std::optional<Object> first;
    if (link.kind == LinkKind::hard) first = level.group.object(link).value();
    if (first && !note(*first)) first.reset();
    const herr_t status = visit(path_, link, first ? &*first : nullptr);
    if (status == 0 && first && first->kind() == ObjectKind::group) descend(first->as_group().value());
    return status;
  }

  static bool is_still_there(const Group& group, const Link& link) {
    const Result<Link> present = group.link(link.name);
    return (present || present.error().code() != ErrorCode::not_found) && present.value() == link;
  }

  /// False if it has been noted before.
  bool note(const Object& object) {
    const auto holds_it = [&](const auto& file) { return file.first.shares_file_with(object); };
    auto file = std::find_if(seen_.begin(), seen_.end(), holds_it);
    if (file == seen_.end()) file = seen_.emplace(file, object.file(), std::set<Address>());
    return file->second.insert(object.address()).second;
  }

  void descend(Group group) {
    Ordering ordering = ordering_;
    if (ordering.index == H5_INDEX_CRT_ORDER && !group.info().value().tracks_link_order) ordering.index = H5_INDEX_NAME;
    Listing<Link> links = list_links(group, ordering);
    levels_.push_back({std::move(group), std::move(links), path_.size()});
  }

  Ordering ordering_;
  bool may_change_;
  /// Mounts lead to other files.
  std::vector<std::pair<File, std::set<Address>>> seen_;
  std::vector<Level> levels_;
  std::string path_;
};

}  // namespace

herr_t walk_tree(const Location& top, Ordering ordering, TreeVisitor visit) {
  return TreeWalk(top, ordering).run(visit);
}

}  // namespace slab5::capi
