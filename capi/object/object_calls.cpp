// H5O: opening and closing objects, their comments, link counts and tokens.
#include <hdf5.h>

#include <charconv>
#include <cstring>

#include "capi/file/collective.hpp"
#include "capi/link/token.hpp"
#include "capi/object/info.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action opening_object() { return {H5E_OHDR, H5E_CANTOPENOBJ, "unable to synchronously open object"}; }
Action setting_comment() { return {H5E_OHDR, H5E_CANTSET, "can't set comment for object"}; }
Action getting_comment() { return {H5E_OHDR, H5E_CANTGET, "can't get comment for object"}; }
Action counting_links() { return {H5E_OHDR, H5E_LINKCOUNT, "modifying object link count failed"}; }

void set_comment(const Location& target, const char* comment) {
  target.object.set_comment(comment != nullptr ? comment : "").value();
}

ssize_t give_comment(const Location& target, char* comment, std::size_t size) {
  const std::string text = target.object.comment().value();
  // Unlike other texts, a comment that fills the buffer gets no terminator. h5dump relies on that.
  if (comment != nullptr && text.copy(comment, size) < size) comment[text.size()] = '\0';
  return static_cast<ssize_t>(text.size());
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

const H5O_token_t H5O_TOKEN_UNDEF_g = {
    {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}};

hid_t H5Oopen(hid_t location, const char* name, hid_t lapl) {
  return entry(opening_object(), [&] {
    return then(reach(location, name, lapl),
                [&](Location& found) { return opened_with_ranks(add_opened(std::move(found), lapl)); });
  });
}

hid_t H5Oopen_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                     hid_t lapl) {
  return entry(opening_object(), [&] {
    return add_opened(find_by_index(location, group, {index, order}, position, lapl), lapl);
  });
}

hid_t H5Oopen_by_addr(hid_t location, haddr_t address) {
  return entry(opening_object(), [&] {
    const Location place = location_of(location);
    require(address != HADDR_UNDEF, "the address or token is undefined");
    return add_object(place, place.opening->file().object_at({address}).value());
  });
}

hid_t H5Oopen_by_token(hid_t location, H5O_token_t token) { return H5Oopen_by_addr(location, address_in(token).value); }

htri_t H5Oexists_by_name(hid_t location, const char* name, hid_t lapl) {
  return entry({H5E_OHDR, H5E_CANTGET, "unable to determine if the object exists"}, [&] {
    const auto access = settings<LinkAccess>(lapl);
    Reached start{location_of(location)};
    const PathParts parts(required_name(name));
    return then(reach(std::move(start), parts.parent, *access),
                [&](const Reached& parent) { return find_if_there(parent, parts.name, *access).has_value(); });
  });
}

herr_t H5Oflush(hid_t object) {
  return entry({H5E_OHDR, H5E_CANTFLUSH, "unable to synchronously flush object"}, [&] {
    start_flush_with_ranks(object);
    flush_object(object);
  });
}

herr_t H5Orefresh(hid_t object) {
  return entry({H5E_OHDR, H5E_CANTLOAD, "unable to synchronously refresh object"},
               [&] { location_of(object).object.refresh().value(); });
}

herr_t H5Oclose(hid_t object) {
  return entry({H5E_OHDR, H5E_CANTRELEASE, "unable to close object"}, [&] {
    const H5I_type_t type = id_type(object);
    require(type == H5I_GROUP || type == H5I_DATASET || type == H5I_DATATYPE, "not a group, a dataset or a datatype");
    close_id(object, type);
  });
}

herr_t H5Oincr_refcount(hid_t object) {
  return entry(counting_links(), collective({object}, [&] { location_of(object).object.count_link().value(); }));
}

herr_t H5Odecr_refcount(hid_t object) {
  return entry(counting_links(), collective({object}, [&] { location_of(object).object.uncount_link().value(); }));
}

herr_t H5Oset_comment(hid_t object, const char* comment) {
  return entry(setting_comment(), collective({object, {comment}}, [&] { set_comment(location_of(object), comment); }));
}

herr_t H5Oset_comment_by_name(hid_t location, const char* name, const char* comment, hid_t lapl) {
  return entry(setting_comment(), collective({location, {name, comment}},
                                             [&] { set_comment(find_object(location, name, lapl), comment); }));
}

ssize_t H5Oget_comment(hid_t object, char* comment, size_t size) {
  return entry(getting_comment(), [&] { return give_comment(location_of(object), comment, size); });
}

ssize_t H5Oget_comment_by_name(hid_t location, const char* name, char* comment, size_t size, hid_t lapl) {
  return entry(getting_comment(), [&] { return give_comment(find_object(location, name, lapl), comment, size); });
}

herr_t H5Oare_mdc_flushes_disabled(hid_t object, bool* answer) {
  return entry([&] {
    get_handle(object);
    *required(answer, "answer") = false;
  });
}

herr_t H5Otoken_cmp(hid_t location, const H5O_token_t* left, const H5O_token_t* right, int* order) {
  return entry([&] {
    get_handle(location);
    required(order, "order");
    // A null pointer sorts first.
    *order = left != nullptr && right != nullptr ? std::memcmp(left, right, sizeof *left)
                                                 : int{left != nullptr} - int{right != nullptr};
  });
}

herr_t H5Otoken_to_str(hid_t location, const H5O_token_t* token, char** text) {
  return entry([&] {
    get_handle(location);
    required(text, "text");
    *text = allocated_text(std::to_string(address_in(*required(token, "token")).value));
  });
}

herr_t H5Otoken_from_str(hid_t location, const char* text, H5O_token_t* token) {
  return entry([&] {
    get_handle(location);
    const std::string_view digits = required_name(text, "text");
    slab5::Address address;
    require(std::from_chars(text, text + digits.size(), address.value).ec == std::errc(), "the text is no token");
    *required(token, "token") = token_of(address);
  });
}
