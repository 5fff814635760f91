// The one walk over every structure of a file, which serves the map, the check, the mutator and the search for holes.
#pragma once

#include <optional>
#include <slab5/link.hpp>
#include <slab5/object_kind.hpp>

#include "format/index/named_message.hpp"
#include "lib/dataset/store/description.hpp"
#include "lib/io/range.hpp"
#include "lib/storage/storage.hpp"

namespace slab5::internal {

class StoredDataset;

/// One way from an object to another.
struct ObjectPointer {
  enum class Kind : std::uint8_t { link, committed_type, reference };

  Kind kind = Kind::link;
  /// Undefined for the superblock's way to the root.
  Address from{};
  Address to{};
  /// A link's.
  std::string_view name{};
};

/// An `owner` is the header of the object that is being walked, or undefined for the file's own structures.
class WalkListener {
 public:
  /// Within the file's bounds. A global heap collection comes once, with the first object that uses it.
  virtual Result<void> on_structure(const Extent& extent, Address owner) = 0;
  /// Hears of each step that fails, the listener's own included. The walk goes on unless this returns an error.
  virtual Result<void> on_problem(const Error& problem, Address owner) = 0;

  virtual Result<void> on_pointer(const ObjectPointer& /*pointer*/) { return {}; }
  virtual Result<void> on_shared_record(const SharedRecord& /*record*/) { return {}; }
  /// A shared attribute comes for each object that has it, and is new only once.
  virtual Result<void> on_attribute(const PinnedMessage& /*attribute*/, bool /*is_new*/) { return {}; }
  /// These four come only for what has been walked without a problem.
  virtual Result<void> on_header(const ObjectHeader& /*header*/) { return {}; }
  virtual Result<void> on_link(const ObjectHeader& /*group*/, const Link& /*link*/) { return {}; }
  /// After all of an object's links, or all of its attributes.
  virtual Result<void> on_index(const ObjectHeader& /*header*/, StorageKind /*kind*/) { return {}; }
  /// `stored` is null for a virtual dataset, whose sources the walk does not open.
  virtual Result<void> on_dataset(const DatasetDescription& /*description*/, const StoredDataset* /*stored*/) {
    return {};
  }
  /// Comes for each header that only a reference leads to, after all that links lead to from the root. It may be the
  /// remains of a deleted object, and overlap others. Step::stop leaves that object out.
  virtual Result<Step> on_unlinked_object(Address /*object*/) { return Step::proceed; }
  /// Comes in its place for a header with a deletion mark, whose object is left out.
  virtual Result<void> on_marked_header(const ObjectHeader& /*header*/) { return {}; }
  /// If so, objects that are equally far from the root come in the file's order, which needs far fewer reads.
  [[nodiscard]] virtual bool takes_any_order() const { return false; }

 protected:
  ~WalkListener() = default;
};

/// The kind of the object that a reference to this address leads to, or none if it dangles.
Result<std::optional<ObjectKind>> kind_at(AddressSpace& space, Address address);

/// If `structure` is the header of one of the file's own free-space managers, the space that it lists.
Result<void> for_each_free_section(AddressSpace& space, const Extent& structure,
                                   FunctionRef<Result<void>(Range)> visit);

/// Takes time in proportion to the file's size and to its decoded elements, and memory to its number of objects.
/// The storage must have no changes pending in datasets.
Result<void> walk_file(Storage& storage, WalkListener& listener);

#if SLAB5_WRITE
/// All that is in use, or an error if anything might be missing: at damage, an unknown message or the memory limit.
Result<void> walk_used_space(Storage& storage, ExtentVisitor visit);
#endif

}  // namespace slab5::internal
