#include "lib/file/deleted_objects.hpp"

#include "format/base/sort.hpp"
#include "lib/file/file_walk.hpp"
#include "lib/io/range.hpp"

namespace slab5::internal {
namespace {

class DeletedObjectFinder final : public WalkListener {
 public:
  explicit DeletedObjectFinder(Storage& storage)
      : storage_(storage), taken_(storage.budget()), deleted_(storage.budget()) {}

  Result<void> on_structure(const Extent& extent, Address owner) override {
    const Range range{extent.address.value, extent.size};
    if (is_past_links_) return overlaps(range) ? mark(owner) : Result<void>();
    SLAB5_TRY(add(range));
    return for_each_free_section(storage_, extent, [this](Range section) { return add(section); });
  }

  Result<void> on_problem(const Error& problem, Address owner) override {
    if (problem.code() == ErrorCode::io || problem.code() == ErrorCode::limit) return problem;
    return is_past_links_ && problem.code() == ErrorCode::damaged ? mark(owner) : Result<void>();
  }

  Result<Step> on_unlinked_object(Address /*object*/) override {
    if (!std::exchange(is_past_links_, true)) merge();
    return Step::proceed;
  }

  AddressMap<bool> take_result() { return std::move(deleted_); }

 private:
  Result<void> mark(Address object) {
    SLAB5_TRY(deleted_.insert(object, true));
    return {};
  }

  /// It merges before the list grows, so that its size follows the gaps and not the structures.
  Result<void> add(Range range) {
    if (taken_.size() == taken_.capacity()) {
      merge();
      SLAB5_TRY(taken_.make_room(taken_.size()));
    }
    return taken_.push_back(range);
  }

  void merge() {
    sort_items(taken_, [](const Range& left, const Range& right) { return left.start < right.start; });
    std::size_t kept = 0;
    for (const Range range : taken_) {
      if (kept == 0 || range.start > taken_[kept - 1].end()) taken_[kept++] = range;
      Range& last = taken_[kept - 1];
      last = Range::between(last.start, std::max(last.end(), range.end()));
    }
    taken_.truncate(kept);
  }

  [[nodiscard]] bool overlaps(Range range) const {
    const auto ends_before = [&](const Range& each) { return each.end() <= range.start; };
    const Range* const next = std::partition_point(taken_.begin(), taken_.end(), ends_before);
    return next != taken_.end() && next->start < range.end();
  }

  Storage& storage_;
  /// What links lead to, and what is listed as free.
  Buffer<Range> taken_;
  AddressMap<bool> deleted_;
  bool is_past_links_ = false;
};

}  // namespace

Result<AddressMap<bool>> find_deleted_objects(Storage& storage) {
  DeletedObjectFinder finder(storage);
  SLAB5_TRY(walk_file(storage, finder));
  return finder.take_result();
}

}  // namespace slab5::internal
