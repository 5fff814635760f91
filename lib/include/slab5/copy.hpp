// Deep copies of objects and of whole files.
#pragma once

#include <slab5/file.hpp>

namespace slab5 {

/// Steers and follows a copy. Its calls come while both files are locked: they may read the source, and must change
/// neither. An error that one returns ends the copy.
class SLAB5_API CopyHook {
 public:
  /// May change how a dataset's copy is stored: its layout, chunks, filters, datatype, fill value or maximum shape,
  /// but not its shape, nor the fill value of a type with references. `options` starts as Dataset::options().
  virtual Result<void> adjust(const Dataset& /*source*/, DatasetOptions& /*options*/) noexcept { return {}; }
  /// Comes for each object, and again for each part of a large one. `bytes` is about how much has been read so far.
  virtual Result<void> progress(std::string_view /*path*/, std::uint64_t /*bytes*/) noexcept { return {}; }
  /// Comes once for each object in which references have become null.
  virtual Result<void> lost_references(std::string_view /*path*/) noexcept { return {}; }
  /// Comes once for each dataset whose copy has lost a dimension scale, because the scale was not copied.
  virtual Result<void> detached_scales(std::string_view /*path*/) noexcept { return {}; }
  /// Comes once for each committed datatype that would be copied. It may give the address of an equal one in the
  /// destination's file, which is then used instead.
  virtual Result<Address> find_committed_type(const CommittedType& /*source*/) noexcept { return Address(); }

 protected:
  ~CopyHook() = default;
};

struct CopyOptions {
  /// It is borrowed for the call.
  CopyHook* hook = nullptr;
  /// Between files, a reference that cannot be kept is an error, or with this becomes null. That is one to a named
  /// group or dataset outside the copy, or to what is left of an object that libhdf5 has deleted. A virtual
  /// dataset that maps its own file outside the copy is an error too, or with this keeps the mapping as it stands.
  bool null_outside_references = false;
  /// A filter from the hook that does not suit a dataset's type or chunks is an error, or with this is left out. So is
  /// the source's own lossy filter if the hook changes the chunks, since it would change the values again.
  bool skip_unsuitable_filters = false;
  /// A name that is taken is an error, or with this its link is removed in the same step.
  bool replace = false;
  /// Only a group's own members are copied, and the groups among them are left empty.
  bool shallow = false;
  bool without_attributes = false;
  /// A soft link to an object of the source's file becomes a hard link to a copy of that object.
  bool follow_soft_links = false;
  /// Whatever a reference leads to is copied too, without a name if it lies outside the copy.
  bool follow_references = false;
};

/// Copies an object, and all that hard links lead to from it, to a new name in the same file or another. It is one
/// transaction, and streams within the memory budget.
///
/// The copy has the same sharing and cycles, attributes, comments, times, creation order and storage options.
/// References to what is copied name the copies, as do a file's mappings of itself between files, and a dangling one
/// stays so. Within a file other references and committed datatypes stay as they are, and the copy is attached to the
/// same dimension scales. Between files, committed datatypes and the objects that only references lead to are copied
/// without a name, and scales outside the copy are detached. A source whose objects share their storage many times over
/// is refused as damaged. Other links, mappings and the names of external storage are copied as they stand. Chunks
/// whose shape and filters do not change are not decoded, so no codec is needed for them, unless they hold
/// variable-length values or references.
SLAB5_API Result<Object> copy_object(const Object& source, const Group& destination, std::string_view path,
                                     const CopyOptions& options = {});

/// The same into a group that exists, which gets the links, the attributes and the comment of `source`, and stands
/// for it in the copy. Without `replace`, none of the names may be taken.
SLAB5_API Result<void> copy_members(const Group& source, const Group& destination, const CopyOptions& options = {});

/// Writes all of a file anew, without its unused space. The new file appears at `path` only when it is whole and
/// synced as `file_options.durability` says, and with `overwrite` it may replace a source that is open read-only. It
/// keeps the user block, and by default the format and the page size. References to what is left of objects that
/// libhdf5 has deleted become null. A file that is replaced keeps its owner, permissions and extended attributes, or
/// else stays as it is, and a symbolic link to it stays one. ErrorCode::exists if another file takes the name
/// meanwhile.
SLAB5_API Result<void> repack(const File& source, std::string_view path, const FileOptions& file_options = {},
                              const CopyOptions& options = {});

}  // namespace slab5
