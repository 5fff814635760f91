// The sorted lists of an object's links and attributes, kept for a program that goes through them by position.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "lib/file/open_object.hpp"

namespace slab5::internal {

/// Lets the readers of one file share the KeptList members of its objects. It keeps the object that was listed last
/// open, since a program may open it anew for each position.
class KeptLists {
 public:
  /// Null unless the list is there, in that order.
  template <class Item>
  std::shared_ptr<const std::vector<Item>> find(KeptList& list, Order order) {
    const Guard lock(mutex_);
    list.is_in_use = true;
    return list.order == order ? std::static_pointer_cast<const std::vector<Item>>(list.items) : nullptr;
  }
  /// `list` is a member of `object`.
  void keep(std::shared_ptr<OpenObject> object, KeptList& list, KeptList content) {
    const Guard lock(mutex_);
    std::swap(list, content);
    last_.swap(object);
  }
  /// These two only under the file's exclusive lock. The first is false if no list was kept since its last call.
  bool forget_last() { return std::exchange(last_, nullptr) != nullptr; }
  [[nodiscard]] bool holds(const OpenObject& object) const { return last_.get() == &object; }

 private:
  Mutex mutex_;
  std::shared_ptr<OpenObject> last_;
};

}  // namespace slab5::internal
