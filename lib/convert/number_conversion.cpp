// Integers, floats, times and bitfields to one another.
#include "format/value/number_bits.hpp"
#include "lib/convert/exact_number.hpp"
#include "lib/convert/extended_floats.hpp"
#include "lib/convert/number_kernels.hpp"

namespace slab5::internal {
namespace {

bool is_float(const TypeFacts& type) { return type.type_class == TypeClass::floating_point; }

/// The power of two that the magnitudes of a type's finite values stay below.
std::int64_t magnitude_bound(const TypeFacts& type) {
  const FloatFields& fields = type.float_fields;
  if (is_float(type)) return static_cast<std::int64_t>(low_bits(fields.exponent_size)) - fields.exponent_bias;
  return type.bits.precision - (is_twos_complement(type) ? 1 : 0);
}

bool may_not_fit(const TypeFacts& source, const TypeFacts& target) {
  const std::int64_t spare = magnitude_bound(target) - magnitude_bound(source);
  // Rounding can carry a value up to the bound.
  if (is_float(target)) return spare < (source.float_fields == target.float_fields && is_float(source) ? 0 : 1);
  return is_float(source) || spare < 0 || (is_twos_complement(source) && !is_twos_complement(target));
}

class NumberConversion final : public Conversion {
 public:
  explicit NumberConversion(const ConversionTask& task)
      : source_(task.source), target_(task.target), clips_(task.overflow == Overflow::clip) {
    const TypeFacts& from = facts_of(source_);
    const TypeFacts& to = facts_of(target_);
    traits_.can_overflow = !clips_ && may_not_fit(from, to);
    drops_high_bits_ = clips_ && from.type_class == TypeClass::bitfield && to.type_class == TypeClass::bitfield &&
                       to.bits.precision < from.bits.precision;
    // The kernels are a hundred loops, which a build for size leaves out.
    if (kFavoursSpeed && !drops_high_bits_) kernels_ = NumberKernels::find(from, to);
    if (kFavoursSpeed) extended_ = ExtendedFloats::loop_for(from, to);
  }

  Result<void> convert(const ConversionRun& run) const override {
    if (run.only_checks() && !traits_.can_overflow) return {};
    if (kFavoursSpeed && extended_ != nullptr && !run.only_checks()) return convert_extended(run);
    if (!kFavoursSpeed || !kernels_) return convert_exactly(run);
    const std::size_t step = kernels_->block_for(run);
    for (std::size_t first = 0; first < run.count; first += step) {
      const ConversionRun block = run.slice(first, step);
      // The general path finds the value that did not fit.
      if (!kernels_->convert(block) && !clips_) SLAB5_TRY(convert_exactly(block));
    }
    return {};
  }

 private:
  Result<void> convert_extended(const ConversionRun& run) const {
    for (std::size_t next = 0; next < run.count; ++next) {
      next += extended_(run.slice(next, run.count), target_.size());
      SLAB5_TRY(convert_exactly(run.slice(next, 1)));
    }
    return {};
  }

  Result<void> convert_exactly(const ConversionRun& run) const {
    TypeFacts from = facts_of(source_);
    const TypeFacts& to = facts_of(target_);
    if (drops_high_bits_) from.bits.precision = to.bits.precision;
    for (std::size_t i = 0; i < run.count; ++i) {
      const ExactNumber number = load_number(run.from(i), from);
      const bool fits = store_number(run.to(i), to, number);
      if (fits || clips_) continue;
      // A bool comes here as an integer of one bit, a type that would mean nothing to the caller.
      if (to.bits.precision == 1 && !is_twos_complement(to)) {
        return fail(ErrorCode::out_of_range, {"the value ", number, " is neither 0 nor 1"});
      }
      return fail(ErrorCode::out_of_range, {"the value ", number, " does not fit ", target_});
    }
    return {};
  }

  Datatype source_;
  Datatype target_;
  bool clips_;
  bool drops_high_bits_ = false;
  std::optional<NumberKernels> kernels_;
  ExtendedFloats::Loop extended_ = nullptr;
};

}  // namespace

Result<ConversionPlan> plan_numbers(const ConversionTask& task) {
  if (std::max(task.source.float_fields().exponent_size, task.target.float_fields().exponent_size) > kWidestExponent) {
    return task.refusal(": an exponent has more than 32 bits");
  }
  // The same x87 type comes here when it is written, since the host leaves its unused bytes undefined.
  if (task.source == task.target) return plan_copy(kX87Size, task.source.size());
  return make_plan<NumberConversion>(task);
}

}  // namespace slab5::internal
