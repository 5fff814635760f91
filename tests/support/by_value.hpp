// Lets a decoder that fills its target be called like one that returns it.
#pragma once

#include "format/base/cursor.hpp"

namespace slab5::internal {

template <class T>
auto by_value(Result<void> (*decode)(Cursor&, T&)) {
  return [decode](Cursor& in) -> Result<T> {
    T value;
    SLAB5_TRY(decode(in, value));
    return value;
  };
}

}  // namespace slab5::internal
