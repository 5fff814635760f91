// The predefined datatypes.
#include <cstdint>
#include <slab5/slab5.hpp>
#include <type_traits>

#include "capi/datatype/type_handle.hpp"
#include "capi/library/library.hpp"

#define SLAB5_PREDEFINED_TYPE(variable, description) hid_t variable = H5I_INVALID_HID;
#include "capi/datatype/predefined.inc"
#undef SLAB5_PREDEFINED_TYPE

namespace slab5::capi {
namespace {

constexpr ByteOrder kLittle = ByteOrder::little;
constexpr ByteOrder kBig = ByteOrder::big;

Result<Datatype> signed_type(std::uint32_t size, ByteOrder order) { return Datatype::signed_integer({size, order}); }
Result<Datatype> unsigned_type(std::uint32_t size, ByteOrder order) {
  return Datatype::unsigned_integer({size, order});
}
Result<Datatype> bitfield_type(std::uint32_t size, ByteOrder order) { return Datatype::bitfield({size, order}); }
Result<Datatype> character_type(StringPadding padding) { return Datatype::fixed_string(1, padding, Charset::ascii); }

template <class Integer>
Result<Datatype> host_integer() {
  return (std::is_signed_v<Integer> ? signed_type : unsigned_type)(sizeof(Integer), native_order);
}

/// The sign, the exponent and the mantissa from the top down, in as few bytes as hold them.
Result<Datatype> packed_float_type(std::uint32_t exponent, std::uint32_t mantissa, std::uint32_t bias,
                                   ByteOrder order) {
  const std::uint32_t sign = exponent + mantissa;
  return Datatype::floating_point({sign / 8 + 1, order, sign + 1}, {sign, mantissa, exponent, 0, mantissa, bias});
}

Result<Datatype> small_float_type(std::uint32_t exponent, std::uint32_t mantissa) {
  return packed_float_type(exponent, mantissa, (1U << (exponent - 1)) - 1, kLittle);
}

Result<Datatype> vax_type(std::uint32_t exponent, std::uint32_t mantissa) {
  return packed_float_type(exponent, mantissa, (1U << (exponent - 1)) + 1, ByteOrder::vax);
}

void predefine_type(hid_t& variable, const Result<Datatype>& description) {
  // As in conda-forge's builds, whose programs test for it.
  if (&variable == &H5T_NATIVE_FLOAT16_g && !kAbi.is_1_14()) return;
  variable = add_predefined_type(to_type(description.value()));
}

}  // namespace

void open_datatypes() {
#define SLAB5_PREDEFINED_TYPE(variable, description) predefine_type(variable, description);
#include "capi/datatype/predefined.inc"
#undef SLAB5_PREDEFINED_TYPE
}

}  // namespace slab5::capi
