// Visits the objects below a group.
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
    SLAB5_TRY_ASSIGN(generation_, top_.read([&] { return Result<std::uint64_t>(top_.file->generation()); }));
    SLAB5_TRY(seen_.insert(top.address()));
    SLAB5_TRY(descend(top));
    while (!levels_.empty()) {
      Level& level = levels_.back();
      if (level.next == level.links.size()) {
        levels_.pop_back();
        continue;
      }
      SLAB5_TRY_ASSIGN(const Step step, follow(level, level.links[level.next++], visit));
      if (step == Step::stop) break;
    }
    return {};
  }

 private:
  /// A group that the visit is inside.
  struct Level {
    Group group;
    std::vector<Link> links;
    std::size_t path_size = 0;
    /// Bytes of its links and of those of the levels above.
    std::uint64_t held = 0;
    std::size_t next = 0;
  };

  Result<void> descend(const Group& group) {
    SLAB5_TRY_ASSIGN(auto&& links, group.links());
    std::uint64_t held = levels_.empty() ? 0 : levels_.back().held;
    for (const Link& link : links) held += link.memory_size();
    // Groups that share one index would make a visit hold as many copies of its links as it has links.
    SLAB5_TRY(Handles::of(group).read([&]() -> Result<void> {
      if (top_.file->storage().could_hold(held)) return {};
      return Error(ErrorCode::limit, "it and the groups above it list more links than the file could hold");
    }));
    return levels_.push_back({group, std::move(links), path_.size(), held});
  }

  Result<Step> follow(const Level& level, const Link& link, Visitor visit) {
    SLAB5_TRY_ASSIGN(const bool leads_on, link.kind == LinkKind::hard ? is_unchanged(level, link) : false);
    SLAB5_TRY_ASSIGN(const bool is_new, leads_on ? seen_.insert(link.address) : false);
    if (!is_new) return Step::proceed;
    path_.resize(level.path_size);
    path_.append(path_.empty() ? "" : "/").append(link.name);
    std::string whole = top_.path;
    extend_path(whole, path_);
    SLAB5_TRY_ASSIGN(Object object, Handles::open(top_.file, link.address, std::move(whole)));
    SLAB5_TRY_ASSIGN(const Step step, visit(path_, object));
    if (step == Step::stop || object.kind() != ObjectKind::group) return step;
    SLAB5_TRY_ASSIGN(const bool is_still_there, is_unchanged(level, link));
    if (is_still_there) SLAB5_TRY(descend(Handles::cast<Group>(std::move(object))));
    return step;
  }

  Result<bool> is_unchanged(const Level& level, const Link& link) const {
    return top_.read([&]() -> Result<bool> {
      if (top_.file->generation() == generation_) return true;
      const Handle& group = Handles::of(level.group);
      if (group.object->deleted) return false;
      SLAB5_TRY_ASSIGN(const ObjectHeader& header, group.header());
      SLAB5_TRY_ASSIGN(const std::optional<Link>& found, find_link(header, link.name));
      return found && found->kind == link.kind && found->address == link.address;
    });
  }

  const Handle& top_;
  VisitedSet seen_;
  Buffer<Level> levels_;
  std::string path_;
  /// The file's, when the visit started.
  std::uint64_t generation_ = 0;
};

}  // namespace

Result<void> Group::stream_objects(FunctionRef<Result<Step>(std::string_view, const Object&)> visit) const {
  return ObjectVisit(*this).run(*this, visit);
}

}  // namespace slab5
