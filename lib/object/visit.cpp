// Visits the objects below a group.
#include <slab5/prefetch.hpp>

#include "format/base/memory.hpp"
#include "format/index/group_links.hpp"
#include "lib/object/handle.hpp"

namespace slab5 {

using namespace internal;

namespace {

/// The visitor runs without the lock, so links may change after they were listed.
class ObjectVisit {
 public:
  using Visitor = FunctionRef<Result<Step>(std::string_view, const Object&)>;

  explicit ObjectVisit(const Group& top)
      : top_(Handles::of(top)), seen_(top_.file->budget()), levels_(top_.file->budget()) {}

  Result<void> run(const Group& top, Visitor visit) {
    SLAB5_TRY(seen_.insert(top.address()));
    SLAB5_TRY_ASSIGN(const bool is_distant, kFavoursSpeed ? prefetch_tree(top) : Result<bool>(false));
    SLAB5_TRY(descend(top));
    while (!levels_.empty()) {
      if (levels_.back().next == levels_.back().links.size()) {
        levels_.pop_back();
        continue;
      }
      if (kFavoursSpeed && is_distant)
        SLAB5_TRY(prefetch_links(top, std::span(levels_.back().links).subspan(levels_.back().next)));
      SLAB5_TRY_ASSIGN(std::optional<Object> object, open_next(levels_.back()));
      if (!object) continue;
      SLAB5_TRY_ASSIGN(const Step step, visit(path_, *object));
      if (step == Step::stop) break;
      if (object->kind() == ObjectKind::group) SLAB5_TRY(descend(Handles::cast<Group>(*std::move(object))));
    }
    return {};
  }

 private:
  /// A group that the visit is inside. A handle would hold its whole path.
  struct Level {
    std::shared_ptr<OpenObject> group;
    std::vector<Link> links;
    /// The file's, when they were listed.
    std::uint64_t generation = 0;
    std::size_t path_size = 0;
    /// Bytes of its links and of those of the levels above.
    std::uint64_t held = 0;
    std::size_t next = 0;
  };

  Result<void> descend(const Group& group) {
    return top_.read([&]() -> Result<void> {
      SLAB5_TRY_ASSIGN(const bool is_there, levels_.empty() ? true : has_last_link(levels_.back()));
      const Handle& handle = Handles::of(group);
      if (!is_there || handle.object->deleted) return {};
      SLAB5_TRY_BIND(auto&& links, group.links());
      std::uint64_t held = levels_.empty() ? 0 : levels_.back().held;
      for (const Link& link : links) held += link.memory_size();
      // Groups that share one index would make a visit hold as many copies of its links as it has links.
      if (!top_.file->storage().could_hold(held)) {
        return handle.locate({ErrorCode::limit, "it and the groups above it list more links than the file could hold"});
      }
      return levels_.push_back({handle.object, std::move(links), top_.file->generation(), path_.size(), held});
    });
  }

  /// Nothing if the link leads to no object that is new to the visit.
  Result<std::optional<Object>> open_next(Level& level) {
    const Link& link = level.links[level.next++];
    return top_.read([&]() -> Result<std::optional<Object>> {
      SLAB5_TRY_ASSIGN(const bool leads_on, link.kind == LinkKind::hard ? has_last_link(level) : false);
      SLAB5_TRY_ASSIGN(const bool is_new, leads_on ? seen_.insert(link.address) : false);
      if (!is_new) return std::nullopt;
      SLAB5_TRY(Memory::allow_path(top_.path.size() + level.path_size + link.name.size()));
      path_.resize(level.path_size);
      path_.append(path_.empty() ? "" : "/").append(link.name);
      std::string whole = top_.path;
      extend_path(whole, path_);
      SLAB5_TRY_ASSIGN(Object object, Handles::open(top_.file, link.address, std::move(whole)));
      return object;
    });
  }

  /// Whether the link that was taken last is still as it was listed. It needs the lock.
  Result<bool> has_last_link(const Level& level) const {
    if (top_.file->generation() == level.generation) return true;
    if (level.group->deleted) return false;
    const Link& link = level.links[level.next - 1];
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, top_.file->header(level.group->address));
    SLAB5_TRY_BIND(const std::optional<Link>& found, find_link(header, link.name));
    return found && found->kind == link.kind && found->address == link.address;
  }

  const Handle& top_;
  VisitedSet seen_;
  Buffer<Level> levels_;
  std::string path_;
};

}  // namespace

Result<void> Group::stream_objects(FunctionRef<Result<Step>(std::string_view, const Object&)> visit) const {
  return ObjectVisit(*this).run(*this, visit);
}

}  // namespace slab5
