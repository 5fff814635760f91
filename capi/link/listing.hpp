// Links and attributes by position, and iteration over them.
#pragma once

#include <H5public.h>

#include <slab5/group.hpp>

#include "capi/base/entry.hpp"

namespace slab5::capi {

/// The order that a call asks for.
struct Ordering {
  Ordering(H5_index_t by, H5_iter_order_t towards) : index(by), direction(towards) {
    require(index == H5_INDEX_NAME || index == H5_INDEX_CRT_ORDER, "invalid index type specified");
    require(is_within(direction, H5_ITER_INC, H5_ITER_NATIVE), "invalid iteration order specified");
  }

  H5_index_t index;
  H5_iter_order_t direction;
};

/// The items as they were when it was made, so a callback may change the file meanwhile.
template <class Item>
class Listing {
 public:
  Listing(SharedList<Item> items, Ordering ordering)
      : items_(std::move(items)), is_reversed_(ordering.direction == H5_ITER_DEC) {}

  [[nodiscard]] hsize_t size() const { return items_->size(); }
  [[nodiscard]] const Item& at(hsize_t position) const {
    if (position >= size()) fail(H5E_SYM, H5E_BADRANGE, "index out of bound");
    return (*items_)[static_cast<std::size_t>(is_reversed_ ? size() - 1 - position : position)];
  }

  /// Calls `visit(item)` until that returns other than 0, and returns that. It starts at `*position` if there is one,
  /// and leaves there the position to resume at.
  template <class Visitor>
  herr_t iterate(hsize_t* position, Visitor visit) const {
    hsize_t next = position != nullptr ? *position : 0;
    if (next > 0) static_cast<void>(at(next));
    herr_t status = 0;
    while (status == 0 && next < size()) status = visit(at(next++));
    if (status >= 0) give(position, next);
    return status;
  }

 private:
  SharedList<Item> items_;
  bool is_reversed_;
};

/// Fails for the order of creation if the group does not track it.
inline Listing<Link> list_links(const Group& group, Ordering ordering) {
  return {group.link_list(ordering.index == H5_INDEX_NAME ? Order::name : Order::creation).value(), ordering};
}

/// The order in which they are stored stands in for that of creation if the object does not track it.
inline Listing<AttributeInfo> list_attributes(const Object& object, Ordering ordering) {
  Order order = ordering.direction == H5_ITER_NATIVE ? Order::stored : Order::name;
  if (ordering.index == H5_INDEX_CRT_ORDER) {
    order = object.info().value().tracks_attribute_order ? Order::creation : Order::stored;
  }
  return {object.attribute_list(order).value(), ordering};
}

/// entry() for a body that returns what a callback has. A negative value is a failure, and is the call's result too.
template <class Body>
herr_t iterating_entry(const Action& action, Body body, const char* name = __builtin_FUNCTION()) {
  herr_t status = -1;
  const auto run = [&]() -> Result<void> {
    status = body();
    if (status < 0) fail(action.major, H5E_CALLBACK, "iteration operator failed");
    return {};
  };
  run_call(name, action, Errors::clear, run);
  return status;
}

}  // namespace slab5::capi
