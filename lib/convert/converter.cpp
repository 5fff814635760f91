#include "lib/convert/converter.hpp"

#include "lib/convert/conversion.hpp"
#include "lib/convert/name_index.hpp"
#include "lib/convert/stored_parts.hpp"

namespace slab5::internal {
namespace {

bool opaque_types_agree(const Datatype& left, const Datatype& right) {
  return left.size() == right.size() && (left.tag().empty() || right.tag().empty() || left.tag() == right.tag());
}

}  // namespace

Error ConversionTask::refusal(const char* reason) const {
  return fail(ErrorCode::wrong_type, {"cannot convert ", source, " to ", target, reason});
}

Result<ConversionPlan> plan_conversion(const ConversionTask& task) {
  if (task.is_plain_copy()) return plan_copy(task.source.size());
  const TypeClass from = task.source.type_class();
  const TypeClass to = task.target.type_class();
  const auto either_is = [&](TypeClass type_class) { return from == type_class || to == type_class; };
  if (is_number(task.source) && is_number(task.target)) {
    SLAB5_NEEDS(conversions);
    return plan_numbers(task);
  }
  if (either_is(TypeClass::compound) || either_is(TypeClass::complex)) return plan_compounds(task);
  if (either_is(TypeClass::enumeration)) {
    SLAB5_NEEDS(conversions);
    return plan_enumerations(task);
  }
  if (from != to) return kHas<Feature::conversions> ? task.refusal() : missing(Feature::conversions);
#if SLAB5_WRITE
  if (kHas<Feature::variable_length> && is_stored_form(task.target)) return plan_storing(task);
#endif
  switch (from) {
    case TypeClass::string: return plan_strings(task);
    case TypeClass::sequence: SLAB5_NEEDS(variable_length); return plan_sequences(task);
    case TypeClass::array: return plan_arrays(task);
    case TypeClass::reference:
      SLAB5_NEEDS(references);
      return is_stored_form(task.source) ? plan_reference_loading(task.source) : plan_copy(task.source.size());
    default:
      if (!opaque_types_agree(task.source, task.target)) return task.refusal();
      return plan_copy(task.source.size());
  }
}

Result<Converter> Converter::make(const ConversionTask& task) {
  Converter converter;
  converter.source_size_ = task.source.size();
  converter.target_size_ = task.target.size();
  if (task.is_plain_copy()) return converter;
  SLAB5_TRY_ASSIGN(converter.plan_, plan_conversion(task));
  converter.traits_ = converter.plan_->traits();
  return converter;
}

Result<Converter> Converter::for_reading(const Datatype& stored, const Datatype& memory, Overflow overflow) {
  return make({stored, memory, overflow});
}

Result<Converter> Converter::in_memory(const Datatype& source, const Datatype& target, Overflow overflow) {
  return make({source, target, overflow});
}

Result<void> Converter::check(const std::byte* source, std::size_t count) const {
  return can_overflow() ? plan_->convert({source, source_size_, nullptr, 0, count}) : Result<void>();
}

Result<void> Converter::convert(const std::byte* source, std::byte* target, std::size_t count,
                                ConversionContext* context) const {
  if (count == 0) return {};
  if (!is_identity()) return plan_->convert({source, source_size_, target, target_size_, count, context});
  std::memcpy(target, source, count * source_size_);
  return {};
}

#if SLAB5_WRITE

namespace {

/// `stored` without the members that `memory` lacks.
Result<Datatype> overwritten_part(const Datatype& memory, const Datatype& stored) {
  if (stored.type_class() == TypeClass::array) {
    SLAB5_TRY_BIND(const Datatype& base, overwritten_part(memory.base(), stored.base()));
    return array_of(base, TypeNode::of(stored).parts->dimensions);
  }
  if (stored.type_class() != TypeClass::compound || !points_elsewhere(stored)) return stored;
  const NameIndex<Member> written(memory.members());
  TypeParts parts;
  for (const Member& member : stored.members()) {
    const Member* const given = written.find(member.name);
    if (given == nullptr) continue;
    SLAB5_TRY_BIND(Datatype && type, overwritten_part(given->type, member.type));
    parts.members.push_back({{}, std::move(type), member.offset});
  }
  return make_type(TypeClass::compound, stored.size(), std::move(parts));
}

}  // namespace

Result<Converter> Converter::for_writing(const Datatype& memory, const Datatype& stored, Overflow overflow) {
  Result<Converter> converter = make({memory, stored, overflow, true});
  if (kHas<Feature::variable_length> && converter && converter->needs_context()) {
    SLAB5_TRY_ASSIGN(converter->overwritten_, converter->is_partial() ? overwritten_part(memory, stored) : stored);
  }
  return converter;
}

Result<void> Converter::release_overwritten(const std::byte* target, std::size_t count,
                                            ConversionContext& context) const {
  if (!kHas<Feature::variable_length>) return {};
  return release_stored_parts(overwritten_, {target, count * target_size_}, context);
}

#endif

}  // namespace slab5::internal
