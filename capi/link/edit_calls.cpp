// H5L: creating, moving and deleting links.
#include <hdf5.h>

#include <cstring>

#include "capi/file/collective.hpp"
#include "capi/link/external.hpp"
#include "capi/link/link_class.hpp"
#include "capi/link/listing.hpp"
#include "capi/link/temporary_id.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action creating_link() { return {H5E_LINK, H5E_CANTCREATE, "unable to synchronously create link"}; }
Action creating_other_link() { return {H5E_LINK, H5E_CANTINIT, "unable to create link"}; }
Action deleting_link() { return {H5E_LINK, H5E_CANTDELETE, "couldn't delete link"}; }

/// Replaces H5L_SAME_LOC by the other id.
void resolve_same_location(hid_t& first, hid_t& second) {
  require(first != H5L_SAME_LOC || second != H5L_SAME_LOC, "both locations are H5L_SAME_LOC");
  if (first == H5L_SAME_LOC) first = second;
  if (second == H5L_SAME_LOC) second = first;
}

/// The id in whose file a call with two of them makes its link.
hid_t destination_of(hid_t source, hid_t destination) { return destination != H5L_SAME_LOC ? destination : source; }

/// Without doubled slashes and one at its end, as libhdf5 stores the target of a link.
std::string normalized_target(const char* target) {
  std::string path;
  for (const char letter : required_name(target, "target")) {
    if (letter != '/' || !path.ends_with('/')) path += letter;
  }
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

struct ExternalValue {
  const char* file;
  const char* target;
};

ExternalValue unpack_external_value(const void* value, std::size_t size) {
  const auto* const text = static_cast<const char*>(required(value, "value"));
  require(size > 2 && text[0] == 0 && text[size - 1] == 0, "not a valid value of an external link");
  const char* const target = text + 1 + std::strlen(text + 1) + 1;
  require(target < text + size, "the value of the external link has no path");
  return {text + 1, target};
}

void create_external(const NewName& place, std::string_view file, std::string target) {
  place.create_link({.kind = LinkKind::external, .target = std::move(target), .file = std::string(file)});
  permit_external_file(place.parent(), file);
}

void create_user_link(const NewName& place, LinkKind kind, std::string_view value, hid_t lcpl) {
  const std::optional<H5L_class_t> definition = find_link_class(kind);
  if (!definition) fail(H5E_LINK, H5E_NOTREGISTERED, "link class has not been registered with library");
  place.create_link({.kind = kind, .target = std::string(value)});
  if (definition->create_func == nullptr) return;
  const TemporaryId group(add_object(place.parent(), place.parent().object));
  if (definition->create_func(std::string(place.name()).c_str(), group.get(), value.data(), value.size(), lcpl) < 0) {
    place.parent().group().remove(place.name()).value();
    fail(H5E_LINK, H5E_CALLBACK, "link creation callback failed");
  }
}

enum class Original : bool { stays, goes };

void copy_link(const OldName& source, const NewName& place, Original original) {
  const Group from = source.parent.group();
  const Group to = place.parent().group();
  const bool moves_within_file = original == Original::goes && from.shares_file_with(to);
  Link link = moves_within_file && !has_link_classes() ? Link() : source.link().value();
  if (!from.shares_file_with(to) && link.kind == LinkKind::hard) {
    fail(H5E_LINK, H5E_CANTINIT, "a hard link cannot leave its file");
  }
  if (moves_within_file) {
    from.move(source.name, to, place.name(), {.charset = place.charset()}).value();
  } else {
    place.create_link(link);
    if (original == Original::goes) from.remove(source.name).value();
  }
  link.name = place.name();
  notify_link_class(original == Original::goes ? &H5L_class_t::move_func : &H5L_class_t::copy_func, link,
                    [&] { return add_object(place.parent(), to); });
}

Result<void> delete_link(const Location& group, std::string_view name) {
  if (has_link_classes()) {
    SLAB5_TRY_ASSIGN(const Link& link, group.group().link(name));
    notify_link_class(&H5L_class_t::del_func, link, [&] { return group.opening->take_id(); });
  }
  return group.group().remove(name, {.detach_scales = false});
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Lcreate_hard(hid_t target, const char* target_name, hid_t location, const char* name, hid_t lcpl, hid_t lapl) {
  return entry(creating_link(), collective({destination_of(target, location), {target, target_name, name, lcpl}}, [&] {
                 resolve_same_location(target, location);
                 const Reached object = find_object(target, target_name, lapl);
                 NewName(location, name, lcpl, *settings<LinkAccess>(lapl)).link_to(object.object);
               }));
}

herr_t H5Lcreate_soft(const char* target, hid_t location, const char* name, hid_t lcpl, hid_t lapl) {
  return entry(creating_link(), collective({location, {name, target, lcpl}}, [&] {
                 const slab5::Link link{.kind = slab5::LinkKind::soft, .target = normalized_target(target)};
                 NewName(location, name, lcpl, *settings<LinkAccess>(lapl)).create_link(link);
               }));
}

herr_t H5Lcreate_external(const char* file, const char* target, hid_t location, const char* name, hid_t lcpl,
                          hid_t lapl) {
  return entry(creating_other_link(), collective({location, {name, file, target, lcpl}}, [&] {
                 required_name(file, "file");
                 std::string path = normalized_target(target);
                 create_external(NewName(location, name, lcpl, *settings<LinkAccess>(lapl)), file, std::move(path));
               }));
}

herr_t H5Lcreate_ud(hid_t location, const char* name, H5L_type_t type, const void* value, size_t size, hid_t lcpl,
                    hid_t lapl) {
  return entry(
      creating_other_link(),
      collective({location, {name, static_cast<hsize_t>(type), bytes_at(value, size), lcpl}}, [&] {
        require(is_within(type, H5L_TYPE_UD_MIN, H5L_TYPE_MAX), "invalid link class");
        if (size > 0) required(value, "value");
        const NewName place(location, name, lcpl, *settings<LinkAccess>(lapl));
        if (type == H5L_TYPE_EXTERNAL) {
          const auto [file, target] = unpack_external_value(value, size);
          return create_external(place, file, target);
        }
        create_user_link(place, static_cast<slab5::LinkKind>(type), {static_cast<const char*>(value), size}, lcpl);
      }));
}

herr_t H5Lunpack_elink_val(const void* value, size_t size, unsigned* flags, const char** file, const char** target) {
  return entry([&] {
    const ExternalValue unpacked = unpack_external_value(value, size);
    give(flags, 0);
    give(file, unpacked.file);
    give(target, unpacked.target);
  });
}

herr_t H5Lcopy(hid_t location, const char* name, hid_t new_location, const char* new_name, hid_t lcpl, hid_t lapl) {
  return entry({H5E_LINK, H5E_CANTMOVE, "unable to copy link"},
               collective({destination_of(location, new_location), {location, name, new_name, lcpl}}, [&] {
                 resolve_same_location(location, new_location);
                 const OldName source = OldName::find(location, name, lapl).value();
                 copy_link(source, NewName(new_location, new_name, lcpl, *settings<LinkAccess>(lapl)), Original::stays);
               }));
}

herr_t H5Lmove(hid_t location, const char* name, hid_t new_location, const char* new_name, hid_t lcpl, hid_t lapl) {
  return entry({H5E_LINK, H5E_CANTMOVE, "unable to move link"},
               collective({destination_of(location, new_location), {location, name, new_name, lcpl}}, [&] {
                 resolve_same_location(location, new_location);
                 const OldName source = OldName::find(location, name, lapl).value();
                 copy_link(source, NewName(new_location, new_name, lcpl, *settings<LinkAccess>(lapl)), Original::goes);
               }));
}

herr_t H5Ldelete(hid_t location, const char* name, hid_t lapl) {
  return entry(deleting_link(), collective({location, {name}}, [&] {
                 return then(OldName::find(location, name, lapl),
                             [](const OldName& old) { return delete_link(old.parent, old.name); });
               }));
}

herr_t H5Ldelete_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                        hid_t lapl) {
  return entry(
      deleting_link(),
      collective({location, {group, hsize_t{index == H5_INDEX_NAME}, hsize_t{order == H5_ITER_DEC}, position}}, [&] {
        const Reached parent = find_object(location, group, lapl);
        return delete_link(parent, list_links(parent.group(), {index, order}).at(position).name);
      }));
}

herr_t H5Olink(hid_t object, hid_t location, const char* name, hid_t lcpl, hid_t lapl) {
  return entry(
      {H5E_OHDR, H5E_CANTCREATE, "unable to create link"}, collective({location, {object, name, lcpl}}, [&] {
        const auto handle = get_handle(object);
        handle->take_first_name(NewName(location, name, lcpl, *settings<LinkAccess>(lapl)).link_to(handle->object()));
      }));
}
