// Copies objects from one file to another, or within one, and remembers where each has gone.
#pragma once

#include <slab5/copy.hpp>

#include "format/index/object_attributes.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/loaded_elements.hpp"
#include "lib/object/scale_list.hpp"

namespace slab5::internal {

/// It lives within a transaction of the target file, under the lock of the source file, which must have no buffered
/// changes. It works through lists and does not recurse, since a file chooses how deep its groups and its chains of
/// references go.
///
/// Objects are created first, as links lead to them. Attributes and elements that hold references are copied after
/// that, when the new addresses are known. A reference to an object without a name adds that object to the copy.
class Copier {
 public:
  Copier(std::shared_ptr<OpenFile> from, OpenFile& to, const CopyOptions& options);

  /// The copy's header, with a link count that includes the link which the caller adds.
  Result<Address> copy_object(const Handle& source, std::string new_path);
  Result<void> copy_members(const Handle& source, const Group& destination);

 private:
  /// An object and its copy.
  struct Pair {
    Address from{};
    Address to{};
    std::string path{};
  };
  struct Copy {
    Address address{};
    /// Whether its link count includes a link, or the references to it. Otherwise it is a committed datatype that
    /// would be deleted with its last user.
    bool is_kept = false;
  };
  /// An entry of a copied dataset's list of scales, by the source's addresses.
  struct Attachment {
    Address dataset{};
    Address scale{};
    std::size_t axis = 0;
  };
  /// What the hook is to hear about the object that is being copied.
  struct Losses {
    bool references = false;
    bool scales = false;
  };

  // copier.cpp
  void start(const Handle& top, std::string new_path);
  /// Whether the target file has the object, and it will be copied. The first call walks those objects.
  Result<bool> is_original(Address object);
  Result<void> finish();
  Result<void> drain(Buffer<Pair>& list, Result<void> (Copier::*step)(const Pair&));
  /// Runs a step on one object, and puts its path in an error.
  Result<void> in_source(const Pair& pair, FunctionRef<Result<void>()> work);
  Result<void> report(const Pair& pair, std::uint64_t bytes);
  /// Fails once the copy has read several times as many stored bytes as the source has.
  Result<void> count_stored(std::uint64_t bytes);

  /// The object's copy, which is made if there is none yet, with one more link counted.
  Result<Address> acquire(Address object, std::string path, bool keeps = true);
  Result<Address> acquire_type(Address type);
  /// Asks the hook for a committed datatype that stands in for the object, and notes it as the copy.
  Result<void> find_stand_in(Address object, const std::string& path);
  Result<void> create(Pair& pair);
  Result<ObjectKind> create_without_annotations(Pair& pair);
  /// It stays decoded in a memo of its own, while the copy's header takes the usual one.
  [[nodiscard]] Result<ObjectHeader> source_header(const Pair& pair) const;
  Result<void> create_group_for(const ObjectHeader& source, Pair& pair);
  Result<void> create_type_for(const ObjectHeader& source, Pair& pair);
  Result<void> copy_times(const ObjectHeader& source, Address target);
  Result<void> copy_links(const Pair& group);
  /// Empties the list. The links are added in its order.
  Result<void> copy_batch(const Pair& group, Buffer<Link>& links);
  /// Makes a link of the source into that of the copy.
  Result<void> copy_target(const Pair& group, Link& link);
  Result<void> add_link(const Pair& group, const Link& link);
  /// Makes a soft link a hard one, if it leads to an object of the source's file.
  Result<void> harden(const Pair& group, Link& link);

  /// The attributes and the comment. The first defers them if they hold references.
  Result<void> copy_or_defer_annotations(const Pair& pair);
  Result<void> copy_annotations(const ObjectHeader& source, const Pair& pair);
  Result<void> copy_deferred_annotations(const Pair& pair);
  Result<void> copy_attribute(const Pair& pair, AttributeMessage attribute);

  // copier_references.cpp
  /// Makes the references among elements of the source name the copies. With `notes` it tells the target's census.
  Result<void> redirect(const Arena& arena, bool notes = true);
  /// Undefined if the reference becomes null.
  Result<Address> new_target(Address object);
  Result<Address> lose_reference(Address object, const char* reason);
  Result<bool> has_name(Address object);
  Result<bool> was_deleted(Address object);
  Result<ListChange> trim_scale_list(const Pair& pair, AttributeMessage& attribute, LoadedElements& list);
  Result<void> complete_attachments();

  // copier_dataset.cpp
  Result<void> create_dataset_for(const ObjectHeader& header, Pair& pair);
  /// Between files, makes the mappings from a virtual dataset's own file name the copies of their sources.
  Result<void> redirect_mappings(DatasetOptions& options) const;
  Result<void> copy_deferred_elements(const Pair& pair);
  Result<void> copy_dataset_elements(const Pair& pair, const StoredDataset& source, StoredDataset& target,
                                     bool keeps_fill);

  // copier_clone.cpp
  /// Copies a small dataset with all its attributes, if nothing in it needs translating. Else false, and no change.
  Result<bool> try_clone(Pair& pair);
  /// Gives the layout the address of the copied elements.
  Result<void> clone_elements(LayoutMessage& layout);
  /// A header with `cloned_messages_`, and with `layout` unless that is null.
  Result<Address> create_clone(const ObjectHeader& source, const LayoutMessage* layout);

  [[nodiscard]] bool is_within_one_file() const { return from_.get() == &to_; }

  std::shared_ptr<OpenFile> from_;
  OpenFile& to_;
  const CopyOptions& options_;
  /// The object that the caller has named, its path, and that of its copy.
  Address top_;
  std::string top_path_;
  std::string new_top_path_;
  AddressMap<Copy> copies_;
  /// Within one file: the objects that will be copied.
  AddressMap<bool> originals_;
  /// Between files, once a reference has left the copy: the source's objects that links lead to, and its deleted ones.
  std::optional<AddressMap<bool>> named_;
  std::optional<AddressMap<bool>> deleted_;
  Buffer<Pair> open_groups_;
  Buffer<Pair> deferred_annotations_;
  Buffer<Pair> deferred_elements_;
  Buffer<Attachment> attachments_;
  /// The scales whose copies list fewer datasets than they do.
  AddressMap<bool> trimmed_scales_;
  /// The group of copy_members() if its names are replaced, and the objects that have lost a name to that.
  const Group* replacing_in_ = nullptr;
  Buffer<Address> replaced_;
  /// Room that one clone leaves to the next.
  Buffer<NewMessage> cloned_messages_{to_.budget()};
  Buffer<> cloned_elements_{to_.budget()};
  std::uint64_t source_size_;
  std::uint64_t stored_bytes_ = 0;
  std::uint64_t bytes_ = 0;
  Losses losses_;
};

/// The path of an object that no link has led to.
inline std::string unnamed_path(Address object) { return join({"#", object}); }

/// The bytes that an object's header needs for the source's times.
inline std::uint32_t room_for_times(const ObjectHeader& source) {
  const bool has_times =
      source.times() || source.has(MessageType::modification_time) || source.has(MessageType::old_modification_time);
  return has_times ? sizeof(HeaderTimes) : 0;
}

/// The bytes of the variable-length values that an arena holds. It leaves out references, since libhdf5 itself shares
/// the selection of a region reference that is written many times.
inline std::uint64_t variable_bytes(const Arena& arena) {
  std::uint64_t bytes = arena.size();
  for (const Reference* const each : arena.references()) {
    bytes -=
        sizeof(Reference) + each->file.size() + each->attribute.size() + each->selection.coordinates().size_bytes();
  }
  return bytes;
}

}  // namespace slab5::internal
