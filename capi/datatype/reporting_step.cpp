// Converts numbers, and tells the program's function of each that does not fit.
#include <cmath>
#include <optional>
#include <slab5/slab5.hpp>

#include "capi/base/entry.hpp"
#include "capi/datatype/steps.hpp"
#include "capi/datatype/type_handle.hpp"

namespace slab5::capi {
namespace {

long double widest_value(const ConstElements& number) {
  long double value = 0;
  convert_elements(number, {Datatype::of<long double>(), std::as_writable_bytes(std::span(&value, 1))}, Overflow::clip)
      .value();
  return value;
}

/// What goes wrong when one number is converted. `target` is scratch space.
std::optional<H5T_conv_except_t> conversion_problem(const ConstElements& source, const Elements& target) {
  const bool to_float = target.type.type_class() == TypeClass::floating_point;
  if (convert_elements(source, target)) {
    const bool can_round = to_float && source.type.type_class() == TypeClass::integer;
    if (can_round && widest_value(source) != widest_value({target.type, target.bytes}))
      return H5T_CONV_EXCEPT_PRECISION;
    return std::nullopt;
  }
  const long double value = widest_value(source);
  if (std::isnan(value)) return H5T_CONV_EXCEPT_NAN;
  if (std::isinf(value)) return value > 0 ? H5T_CONV_EXCEPT_PINF : H5T_CONV_EXCEPT_NINF;
  // Not ceil() and floor(), which libstdc++ and picolibc both define for this type.
  const long double whole = std::trunc(value);
  const long double away_from_zero = whole == value ? value : whole + (value > 0 ? 1 : -1);
  if (convert_elements({Datatype::of<long double>(), std::as_bytes(std::span(&away_from_zero, 1))}, target)) {
    return H5T_CONV_EXCEPT_TRUNCATE;
  }
  return value > 0 ? H5T_CONV_EXCEPT_RANGE_HI : H5T_CONV_EXCEPT_RANGE_LOW;
}

}  // namespace

ElementStep reporting_step(const TypePtr& source, const TypePtr& target) {
  return [source, target, clip = converting_step(to_datatype(*source), to_datatype(*target))](const ElementRun& run,
                                                                                              StepContext& context) {
    clip(run, context);
    const TemporaryTypeId source_id(source);
    const TemporaryTypeId target_id(target);
    // The function gets aligned copies.
    std::vector<std::byte> number(source->size);
    std::vector<std::byte> result(target->size);
    for (std::size_t i = 0; i < run.count; ++i) {
      std::copy_n(run.from(i), number.size(), number.data());
      const auto problem = conversion_problem({to_datatype(*source), number}, {to_datatype(*target), result});
      if (!problem) continue;
      const H5T_conv_ret_t answer = context.settings.on_exception(
          *problem, source_id.get(), target_id.get(), number.data(), result.data(), context.settings.exception_context);
      if (answer == H5T_CONV_ABORT) fail(H5E_DATATYPE, H5E_CANTCONVERT, "the exception callback ended the conversion");
      if (answer == H5T_CONV_HANDLED) std::copy(result.begin(), result.end(), run.to(i));
    }
  };
}

}  // namespace slab5::capi
