// What a dataspace id stands for.
#pragma once

#include <H5Spublic.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <slab5/selection.hpp>
#include <span>
#include <vector>

#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataspace/large_union.hpp"

namespace slab5::capi {

struct Space {
  /// It has its maximum shape in full.
  Dataspace extent{};
  /// All, none, or of the extent's rank. It may reach past the extent, and a hyperslab is never empty.
  Selection selection{};
  /// What H5Soffset_simple() adds to the selection. Empty, or a number for each axis.
  std::vector<std::int64_t> offset{};
  /// H5Screate(H5S_SIMPLE) made it, and it has no dimensions yet. The extent is null meanwhile.
  bool awaits_shape = false;
};

using SpacePtr = std::shared_ptr<const Space>;

/// A new id.
hid_t add_space(const Dataspace& extent, Selection selection = {});
/// The dataspace as it is now; later calls on the id do not change it. These reject a wrong id.
SpacePtr get_space(hid_t id);
/// The same with its offset added to its selection, as a transfer needs it.
SpacePtr get_placed_space(hid_t id);
/// For a caller that needs only the extent. The selection may be out of date.
SpacePtr get_extent(hid_t id);

/// Programs build a selection by thousands of calls, so those are collected, and applied together once it is needed.
class SpaceHandle final : public IdObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_DATASPACE;

  explicit SpaceHandle(std::shared_ptr<Space> space) : space_(std::move(space)) {}

  SpacePtr snapshot();
  SpacePtr placed_snapshot();
  SpacePtr extent_snapshot();
  /// The selection, if it is one that snapshot() would need much memory for. The commonest calls take it as it is.
  std::optional<LargeUnion> large_union();
  std::shared_ptr<SpaceHandle> copy();
  /// All or none.
  void select(Selection selection);
  void edit(FunctionRef<void(Space&)> change);
  /// Each of the arrays is null or has a number for each axis.
  void select_hyperslab(H5S_seloper_t operation, const hsize_t* start, const hsize_t* stride, const hsize_t* count,
                        const hsize_t* block);
  void select_points(H5S_seloper_t operation, std::size_t count, const hsize_t* coordinates);

 private:
  struct Pending {
    /// H5S_SELECT_OR or H5S_SELECT_NOTB for the union of `operands`, or H5S_SELECT_SET for `points`.
    H5S_seloper_t operation;
    std::vector<Selection> operands{};
    std::deque<std::uint64_t> points{};
  };

  /// These need the lock.
  Space& unshared();
  void apply_pending();
  [[nodiscard]] std::size_t rank_for_selecting() const;

  BriefMutex mutex_;
  std::shared_ptr<Space> space_;
  std::unique_ptr<Pending> pending_;
};

}  // namespace slab5::capi
