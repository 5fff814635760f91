// What deleting an object must know beyond its header: uncounted links to it, and references to it.
#pragma once

#include <optional>

#include "format/base/address_map.hpp"
#include "format/base/buffer.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// How much of a file a walk over its objects could read.
enum class Coverage : std::uint8_t {
  partial,    ///< It may have missed links.
  all_links,  ///< It may have missed references, and users of committed datatypes.
  everything,
};

/// The objects with a deletion mark that links still reach. Only a new mark, a new hard link or a roll-back can add
/// to them, so other edits need no new walk.
struct MarkedSurvivors {
  explicit MarkedSurvivors(Budget& budget) : objects(budget) {}

  Mutex mutex;
  /// Empty until a walk has found them.
  std::optional<Coverage> coverage;
  AddressMap<bool> objects;
};

class OpenFile;

/// Some writers store link counts that are too low. So before an existing file destroys an object, it counts the links
/// to all, and keeps here what differs from the headers. Later edits change a header's count and the true count
/// alike, so the differences hold for as long as the file is open.
///
/// It has a budget of its own, because references are made without the file's lock.
class LinkCensus {
 public:
  explicit LinkCensus(std::uint64_t memory) : budget_(memory) {}

  /// Thread-safe. Without memory for the address, every object counts as referenced from then on.
  void note_reference(Address target) {
    const Guard lock(mutex_);
    if (!lost_references_ && target.defined() && !referenced_.insert(target, true)) lost_references_ = true;
  }
  [[nodiscard]] bool may_be_referenced(Address object) {
    const Guard lock(mutex_);
    return lost_references_ || coverage != Coverage::everything || referenced_.find(object) != nullptr;
  }
  /// For a transaction that is rolled back. The next deletion counts again.
  void forget_counts() {
    coverage.reset();
    uncounted.clear();
    stale.clear();
  }

 private:
  Budget budget_;
  Mutex mutex_;
  AddressMap<bool> referenced_{budget_};
  bool lost_references_ = false;

 public:
  // These belong to the file's exclusive lock.
  /// Empty until the count has been made. A new file needs none.
  std::optional<Coverage> coverage;
  /// For each object whose header counts too few links, how many it lacks.
  AddressMap<std::uint32_t> uncounted{budget_};
  /// Headers that only a list of dimension scales leads to. libhdf5 has deleted them, so they must not be edited.
  AddressMap<bool> stale{budget_};
#if SLAB5_FAVOURS_SPEED
  /// The marked objects that have lost a link and wait for the count.
  Buffer<Address> waiting{budget_};
  /// Deletes them, in an edit of its own. That follows links, so the object layer provides it.
  void (*delete_waiting)(OpenFile&) = nullptr;
#endif
};

}  // namespace slab5::internal
