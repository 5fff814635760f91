// The converters that the program has registered. They are not expected to be thread-safe, so one lock covers their
// table and every call of one. A pair of classes that none is registered for never takes that lock.
#pragma once

#include <H5Tdevelop.h>

#include <memory>
#include <string>
#include <string_view>

#include "capi/datatype/type.hpp"

namespace slab5::capi {

struct Registration {
  H5T_pers_t kind;
  std::string name;
  TypePtr source;
  TypePtr target;
  H5T_conv_t function;
};

/// The arguments of a converter that say where the elements are.
struct InPlaceRun {
  std::size_t count;
  std::size_t stride;
  std::size_t background_stride;
  std::byte* buffer;
  std::byte* background;
};

/// A converter that has accepted a pair of types, with the state that it keeps for them.
struct ConverterPath {
  Registration registration;
  H5T_cdata_t state{};

  /// The types are equal to its own, but may differ in what H5Tequal() ignores.
  void convert(const TypePtr& source, const TypePtr& target, const InPlaceRun& run, hid_t transfer_list);
};

void register_converter(Registration registration);
/// A null member of `pattern`, an empty name and H5T_PERS_DONTCARE match any.
void unregister_converters(const Registration& pattern);
/// Null if the library converts these types itself, or nobody does.
std::shared_ptr<ConverterPath> find_converter(const TypePtr& source, const TypePtr& target);
/// It changes before what find_converter() gives does.
unsigned converters_revision();

/// Whether C itself converts between the two. No soft converter takes its place.
bool are_native_numbers(const TypePtr& source, const TypePtr& target);

}  // namespace slab5::capi
