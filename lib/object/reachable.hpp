// Walks from object to object, without reading the structures that hold plain elements.
#pragma once

#include "lib/file/open_file.hpp"

namespace slab5::internal {

/// Visits `top` and each object that hard links lead to from it, once. It needs the lock.
Result<void> for_each_reachable(OpenFile& file, Address top, FunctionRef<Result<void>(const ObjectHeader&)> visit);
/// The same objects, as a set.
Result<void> add_reachable(OpenFile& file, Address top, AddressMap<bool>& objects);

enum class PointerKind : std::uint8_t {
  counted,     ///< A hard link or the use of a committed datatype, which a link count should include.
  reference,   ///< It may dangle.
  scale_list,  ///< A reference between a dimension scale and a dataset, which keeps neither alive.
};

class PointerListener {
 public:
  /// Returns whether the walk should go on to `target`, which must be true at most once for each.
  virtual Result<bool> on_pointer(Address target, PointerKind kind) = 0;
  virtual Result<void> on_header(const ObjectHeader& /*header*/) { return {}; }

 protected:
  ~PointerListener() = default;
};

/// Whether it is a reference to an object with a deletion mark. Unless a link reaches it too, it is deleted, and
/// what its own pointers led to may have been reused.
bool refers_to_marked(OpenFile& file, Address target, PointerKind kind);

/// Follows the pointers of every kind from `starts`, each of which is reported as a counted pointer. Only an I/O error
/// fails it; other problems lower the coverage. It needs the lock.
Result<Coverage> walk_pointers(OpenFile& file, std::span<const Address> starts, PointerListener& listener);

/// The objects of this file that stored elements refer to.
Result<void> for_each_reference(OpenFile& file, const Datatype& stored, Bytes elements,
                                FunctionRef<Result<void>(Address)> visit);

}  // namespace slab5::internal
