// H5L: asking about links, and iterating over them. Version 1 of a call differs only in its structure.
#include <hdf5.h>

#include "capi/link/link_class.hpp"
#include "capi/link/temporary_id.hpp"
#include "capi/link/token.hpp"
#include "capi/link/tree_walk.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action getting_link_info() { return {H5E_LINK, H5E_CANTGET, "unable to get link info"}; }
Action getting_link_value() { return {H5E_LINK, H5E_CANTGET, "unable to get link value"}; }
Action iterating_links() { return {H5E_LINK, H5E_BADITER, "link iteration failed"}; }
Action visiting_links() { return {H5E_LINK, H5E_BADITER, "link visitation failed"}; }

void set_link_target(H5L_info1_t& info, Address address) { info.u.address = address.value; }
void set_link_target(H5L_info2_t& info, Address address) { info.u.token = token_of(address); }

template <class Info>
Info link_info(const Link& link) {
  Info info{};
  info.type = static_cast<H5L_type_t>(link.kind);
  info.corder_valid = link.creation_order.has_value();
  info.corder = link.creation_order.value_or(0);
  info.cset = encoding_from(link.charset.value_or(Charset::ascii));
  if (link.kind == LinkKind::hard) {
    set_link_target(info, link.address);
  } else {
    info.u.val_size = give_link_value(link, nullptr, 0);
  }
  return info;
}

template <class Info>
void give_link_info(const Link& link, Info* info) {
  give(info, link_info<Info>(link));
}

void give_symbolic_value(const Link& link, void* value, std::size_t size) {
  if (link.kind == LinkKind::hard) fail(H5E_LINK, H5E_BADTYPE, "a hard link has no value");
  give_link_value(link, value, size);
}

Result<Link> link_by_name(hid_t location, const char* path, hid_t lapl) {
  return then(OldName::find(location, path, lapl), [](const OldName& old) { return old.link(); });
}

Link link_by_index(hid_t location, const char* group, Ordering ordering, hsize_t position, hid_t lapl) {
  return list_links(find_object(location, group, lapl).group(), ordering).at(position);
}

template <class Info>
using LinkCallback = herr_t (*)(hid_t, const char*, const Info*, void*);

template <class Info>
herr_t iterate_links(const Location& group, Ordering ordering, hsize_t* position, LinkCallback<Info> visit,
                     void* context) {
  required(visit, "the callback");
  const Listing<Link> links = list_links(group.group(), ordering);
  const TemporaryId id(add_object(group, group.object));
  return links.iterate(position, [&](const Link& link) {
    const Info info = link_info<Info>(link);
    return visit(id.get(), link.name.c_str(), &info, context);
  });
}

template <class Info>
herr_t visit_links(const Location& top, Ordering ordering, LinkCallback<Info> visit, void* context) {
  required(visit, "the callback");
  const TemporaryId id(add_object(top, top.group()));
  return walk_tree(top, ordering, [&](const std::string& path, const Link& link, const Object* /*first*/) {
    const Info info = link_info<Info>(link);
    return visit(id.get(), path.c_str(), &info, context);
  });
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

htri_t H5Lexists(hid_t location, const char* name, hid_t lapl) {
  return entry({H5E_LINK, H5E_CANTGET, "unable to synchronously check link existence"}, [&]() -> slab5::Result<bool> {
    Reached start{location_of(location)};
    const PathParts parts(required_name(name));
    if (parts.name.empty()) return parts.parent == "/";
    return then(reach(std::move(start), parts.parent, *settings<LinkAccess>(lapl)),
                [&](const Reached& parent) { return parent.group().contains(parts.name); });
  });
}

ssize_t H5Lget_name_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           char* name, size_t size, hid_t lapl) {
  return entry({H5E_LINK, H5E_CANTGET, "unable to get link name"}, [&] {
    return give_text(link_by_index(location, group, {index, order}, position, lapl).name, name, size);
  });
}

herr_t H5Lget_val(hid_t location, const char* name, void* value, size_t size, hid_t lapl) {
  return entry(getting_link_value(), [&] {
    return then(link_by_name(location, name, lapl), [&](const auto& link) { give_symbolic_value(link, value, size); });
  });
}

herr_t H5Lget_val_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                         void* value, size_t size, hid_t lapl) {
  return entry(getting_link_value(), [&] {
    give_symbolic_value(link_by_index(location, group, {index, order}, position, lapl), value, size);
  });
}

herr_t H5Lget_info1(hid_t location, const char* name, H5L_info1_t* info, hid_t lapl) {
  return entry(getting_link_info(), [&] {
    return then(link_by_name(location, name, lapl), [&](const auto& link) { give_link_info(link, info); });
  });
}

herr_t H5Lget_info_by_idx1(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           H5L_info1_t* info, hid_t lapl) {
  return entry(getting_link_info(), [&] {
    give_link_info(link_by_index(location, group, {index, order}, position, lapl), info);
  });
}

herr_t H5Literate1(hid_t group, H5_index_t index, H5_iter_order_t order, hsize_t* position, H5L_iterate1_t visit,
                   void* context) {
  return iterating_entry(iterating_links(), [&] {
    return iterate_links(location_of(group), {index, order}, position, visit, context);
  });
}

herr_t H5Literate_by_name1(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order,
                           hsize_t* position, H5L_iterate1_t visit, void* context, hid_t lapl) {
  return iterating_entry(iterating_links(), [&] {
    return iterate_links(find_object(location, group, lapl), {index, order}, position, visit, context);
  });
}

herr_t H5Lvisit1(hid_t group, H5_index_t index, H5_iter_order_t order, H5L_iterate1_t visit, void* context) {
  return iterating_entry(visiting_links(), [&] {
    return visit_links(location_of(group), {index, order}, visit, context);
  });
}

herr_t H5Lvisit_by_name1(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order,
                         H5L_iterate1_t visit, void* context, hid_t lapl) {
  return iterating_entry(visiting_links(), [&] {
    return visit_links(find_object(location, group, lapl), {index, order}, visit, context);
  });
}

herr_t H5Lget_info2(hid_t location, const char* name, H5L_info2_t* info, hid_t lapl) {
  return entry(getting_link_info(), [&] {
    return then(link_by_name(location, name, lapl), [&](const auto& link) { give_link_info(link, info); });
  });
}

herr_t H5Lget_info_by_idx2(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           H5L_info2_t* info, hid_t lapl) {
  return entry(getting_link_info(), [&] {
    give_link_info(link_by_index(location, group, {index, order}, position, lapl), info);
  });
}

herr_t H5Literate2(hid_t group, H5_index_t index, H5_iter_order_t order, hsize_t* position, H5L_iterate2_t visit,
                   void* context) {
  return iterating_entry(iterating_links(), [&] {
    return iterate_links(location_of(group), {index, order}, position, visit, context);
  });
}

herr_t H5Literate_by_name2(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order,
                           hsize_t* position, H5L_iterate2_t visit, void* context, hid_t lapl) {
  return iterating_entry(iterating_links(), [&] {
    return iterate_links(find_object(location, group, lapl), {index, order}, position, visit, context);
  });
}

herr_t H5Lvisit2(hid_t group, H5_index_t index, H5_iter_order_t order, H5L_iterate2_t visit, void* context) {
  return iterating_entry(visiting_links(), [&] {
    return visit_links(location_of(group), {index, order}, visit, context);
  });
}

herr_t H5Lvisit_by_name2(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order,
                         H5L_iterate2_t visit, void* context, hid_t lapl) {
  return iterating_entry(visiting_links(), [&] {
    return visit_links(find_object(location, group, lapl), {index, order}, visit, context);
  });
}
