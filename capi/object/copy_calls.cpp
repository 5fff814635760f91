// H5Ocopy.
#include <hdf5.h>

#include <deque>
#include <optional>
#include <slab5/copy.hpp>
#include <vector>

#include "capi/file/collective.hpp"
#include "capi/link/paths.hpp"
#include "capi/link/tree_walk.hpp"
#include "capi/object/type_merger.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

CopyOptions copy_options(unsigned flags) {
  return {.null_outside_references = true,
          .shallow = (flags & H5O_COPY_SHALLOW_HIERARCHY_FLAG) != 0,
          .without_attributes = (flags & H5O_COPY_WITHOUT_ATTR_FLAG) != 0,
          .follow_soft_links = (flags & H5O_COPY_EXPAND_SOFT_LINK_FLAG) != 0,
          .follow_references = (flags & H5O_COPY_EXPAND_REFERENCE_FLAG) != 0};
}

/// Replaces the external links in a copy by copies of what they lead to, and so on within those.
class ExternalExpansion {
 public:
  explicit ExternalExpansion(CopyOptions options) : options_(options) { options_.replace = true; }

  void run(const Reached& source, const Location& copy) {
    copies_.push_back({source, copy});
    // The list grows meanwhile.
    for (std::size_t next = 0; next < copies_.size(); ++next) {  // NOLINT(modernize-loop-convert)
      if (copies_[next].copy.object.kind() == ObjectKind::group) expand_below(copies_[next]);
    }
  }

 private:
  struct Copied {
    Reached source;
    Location copy;
  };

  void expand_below(const Copied& top) {
    std::vector<std::string> paths;
    walk_tree(top.copy, {H5_INDEX_NAME, H5_ITER_INC}, [&](const std::string& path, const Link& link, const Object*) {
      if (link.kind == LinkKind::external) paths.push_back(path);
      return 0;
    });
    for (const std::string& path : paths) {
      if (const auto target = find_if_there(top.source, path, LinkAccess())) expand(*target, top.copy, path);
    }
  }

  void expand(const Reached& target, const Location& top, const std::string& path) {
    for (const Copied& known : copies_) {
      if (known.source.object != target.object) continue;
      return top.group().create_hard_link(path, known.copy.object, {.replace = true}).value();
    }
    copies_.push_back({target, {top.opening, copy_object(target.object, top.group(), path, options_).value()}});
  }

  CopyOptions options_;
  std::deque<Copied> copies_;
};

void copy_to(const Reached& source, const NewName& place, const ObjectCopy& list) {
  const Group group = place.parent().group();
  CopyOptions options = copy_options(list.flags);
  std::optional<TypeMerger> merger;
  if ((list.flags & H5O_COPY_MERGE_COMMITTED_DTYPE_FLAG) != 0) options.hook = &merger.emplace(group.file(), list);
  const Object copy = copy_object(source.object, group, place.name(), options).value();
  if (!place.is_plain()) group.move(place.name(), place.name(), {.charset = place.charset()}).value();
  if ((list.flags & H5O_COPY_EXPAND_EXT_LINK_FLAG) != 0) {
    ExternalExpansion(options).run(source, {place.parent().opening, copy});
  }
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Ocopy(hid_t source, const char* source_name, hid_t target, const char* target_name, hid_t ocpypl, hid_t lcpl) {
  return entry({H5E_OHDR, H5E_CANTCOPY, "unable to synchronously copy object"},
               collective({target, {source, source_name, target_name, ocpypl, lcpl}}, [&] {
                 const auto list = settings<ObjectCopy>(ocpypl);
                 const Reached original = find_object(source, source_name, H5P_DEFAULT);
                 copy_to(original, NewName(target, target_name, lcpl, LinkAccess()), *list);
               }));
}
