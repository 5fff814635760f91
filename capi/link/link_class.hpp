// The types of link that the program has registered, and their callbacks.
#pragma once

#include <H5Ldevelop.h>

#include <cstdint>
#include <optional>

#include "capi/link/paths.hpp"

namespace slab5::capi {

/// Nothing for a built-in kind, and for one that is not registered.
std::optional<H5L_class_t> find_link_class(LinkKind kind);
/// Without any, a link need not be looked up to find who must be told of its change.
bool has_link_classes();

/// The object that the class's callback gives. It may follow `hops_left` more links.
Reached traverse_user_link(const Location& group, const Link& link, LinkAccess access, std::uint32_t hops_left);

/// Runs one of the class's callbacks that take a name, an id and the value, if it has that.
void notify_link_class(H5L_move_func_t H5L_class_t::*callback, const Link& link, FunctionRef<hid_t()> make_id);

/// Stores as much of the value of a link that is not hard as fits, as H5Lget_val() does. Returns its whole size.
std::size_t give_link_value(const Link& link, void* value, std::size_t size);

}  // namespace slab5::capi
