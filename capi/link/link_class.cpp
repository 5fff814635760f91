#include "capi/link/link_class.hpp"

#include <hdf5.h>

#include <map>
#include <mutex>
#include <string>

#include "capi/base/threads.hpp"
#include "capi/link/temporary_id.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

struct LinkClasses {
  BriefMutex mutex;
  std::map<int, H5L_class_t> by_type;
};

LinkClasses& link_classes() {
  static auto& classes = *new LinkClasses;
  return classes;
}

void check_replaceable(H5L_type_t type) {
  require(is_within(type, H5L_TYPE_UD_MIN, H5L_TYPE_MAX), "invalid link type");
  if (type == H5L_TYPE_EXTERNAL) refuse("the class of external links is built in");
}

}  // namespace

std::optional<H5L_class_t> find_link_class(LinkKind kind) {
  if (kind <= LinkKind::external) return {};
  const std::lock_guard lock(link_classes().mutex);
  const auto found = link_classes().by_type.find(static_cast<int>(kind));
  return found != link_classes().by_type.end() ? std::optional(found->second) : std::nullopt;
}

bool has_link_classes() {
  const std::lock_guard lock(link_classes().mutex);
  return !link_classes().by_type.empty();
}

Reached traverse_user_link(const Location& group, const Link& link, LinkAccess access, std::uint32_t hops_left) {
  const std::optional<H5L_class_t> definition = find_link_class(link.kind);
  if (!definition) fail(H5E_LINK, H5E_NOTREGISTERED, "the class of the link \"" + link.name + "\" is not registered");
  access.most_links = hops_left;
  const TemporaryId group_id(add_object(group, group.object));
  const TemporaryId list(add_list(H5P_LINK_ACCESS, std::move(access)));
  const TemporaryId target(definition->trav_func(link.name.c_str(), group_id.get(), link.target.data(),
                                                 link.target.size(), list.get(), H5P_DATASET_XFER_DEFAULT));
  const auto handle = find_handle(target.get());
  if (handle == nullptr) fail(H5E_LINK, H5E_CALLBACK, "the link \"" + link.name + "\" has led to no object");
  return {handle->location(), std::make_shared<ObjectHandle>(handle->location())};
}

void notify_link_class(H5L_move_func_t H5L_class_t::*callback, const Link& link, FunctionRef<hid_t()> make_id) {
  const std::optional<H5L_class_t> definition = find_link_class(link.kind);
  if (!definition || (*definition).*callback == nullptr) return;
  const TemporaryId id(make_id());
  if (((*definition).*callback)(link.name.c_str(), id.get(), link.target.data(), link.target.size()) < 0) {
    fail(H5E_LINK, H5E_CALLBACK, "a callback of the class of the link \"" + link.name + "\" has failed");
  }
}

std::size_t give_link_value(const Link& link, void* value, std::size_t size) {
  char* const text = static_cast<char*>(value);
  if (link.kind == LinkKind::soft) return static_cast<std::size_t>(give_text(link.target, text, size)) + 1;
  if (link.kind == LinkKind::external) {
    const std::string packed = '\0' + link.file + '\0' + link.target + '\0';
    if (text != nullptr) packed.copy(text, size);
    return packed.size();
  }
  const std::optional<H5L_class_t> definition = find_link_class(link.kind);
  if (!definition || definition->query_func == nullptr) return static_cast<std::size_t>(give_text("", text, size));
  const ssize_t whole = definition->query_func(link.name.c_str(), link.target.data(), link.target.size(), value, size);
  if (whole < 0) fail(H5E_LINK, H5E_CALLBACK, "the query of the link \"" + link.name + "\" has failed");
  return static_cast<std::size_t>(whole);
}

}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Lregister(const H5L_class_t* definition) {
  return entry([&] {
    check_replaceable(of_version_1(definition)->id);
    require(definition->trav_func != nullptr, "the class has no callback for traversal");
    const std::lock_guard lock(link_classes().mutex);
    link_classes().by_type[definition->id] = *definition;
  });
}

herr_t H5Lunregister(H5L_type_t type) {
  return entry([&] {
    check_replaceable(type);
    const std::lock_guard lock(link_classes().mutex);
    if (link_classes().by_type.erase(type) == 0) fail(H5E_LINK, H5E_NOTREGISTERED, "link class is not registered");
  });
}

htri_t H5Lis_registered(H5L_type_t type) {
  return entry([&] {
    require(is_within(type, H5L_TYPE_HARD, H5L_TYPE_MAX), "invalid link type");
    return type == H5L_TYPE_EXTERNAL || find_link_class(static_cast<slab5::LinkKind>(type)).has_value();
  });
}
