#include "capi/datatype/transfer_plan.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/base/memo.hpp"
#include "capi/datatype/conversion.hpp"

namespace slab5::capi {
namespace {

class TransferPlanner {
 public:
  TransferPlanner(TransferDirection direction, const TransferSettings& settings)
      : reads_(direction == TransferDirection::read), settings_(settings) {}

  [[nodiscard]] std::optional<TransferPlan> plan(const TypePtr& memory, const TypePtr& stored) const {
    const auto [source, target] = in_order(stored, memory);
    if (ElementStep step = program_step(source, target, settings_)) return around_program(std::move(step), stored);
    switch (conversion_kind(*source, *target)) {
      case ConversionKind::copy: return TransferPlan{to_datatype(*stored)};
      case ConversionKind::by_slab5: return TransferPlan{to_datatype(*memory)};
      case ConversionKind::string: return TransferPlan{to_datatype(*stored), string_step(layouts())};
      case ConversionKind::reference:
        return TransferPlan{to_datatype(*stored), reference_step(layouts(), memory->reference_format)};
      case ConversionKind::compound: return plan_compound(*memory, *stored);
      default: return plan_repeated(*memory, *stored);
    }
  }

 private:
  /// The source's and then the target's.
  template <class T>
  [[nodiscard]] std::pair<T, T> in_order(T of_slab5, T of_program) const {
    return reads_ ? std::pair(of_slab5, of_program) : std::pair(of_program, of_slab5);
  }

  [[nodiscard]] Layouts layouts() const {
    const auto [source, target] = in_order(PartLayout::slab5, PartLayout::c);
    return {source, target};
  }

  /// The program's step takes or gives the stored type in C's layout.
  [[nodiscard]] TransferPlan around_program(ElementStep step, const TypePtr& stored) const {
    TransferPlan plain = *plan(stored, stored);
    if (!plain.step) return {plain.type, std::move(step)};
    // A converter owns the parts that it gets, and the library those that it gives.
    if (reads_) return {plain.type, chained_step(std::move(plain.step), stored->size, std::move(step))};
    return {plain.type, chained_step(std::move(step), stored->size, std::move(plain.step), reclaiming_step(*stored))};
  }

  [[nodiscard]] std::optional<TransferPlan> plan_repeated(const Type& memory, const Type& stored) const {
    std::optional<TransferPlan> base = plan(memory.base, stored.base);
    if (!base) return std::nullopt;
    const auto [source_size, target_size] = in_order<std::size_t>(base->type.size(), memory.base->size);
    if (memory.type_class == H5T_VLEN) {
      return TransferPlan{Datatype::sequence(base->type).value(),
                          sequence_step(layouts(), std::move(base->step), source_size, target_size)};
    }
    return TransferPlan{Datatype::array(base->type, memory.dimensions).value(),
                        array_step(memory.repeats(), std::move(base->step), source_size, target_size)};
  }

  [[nodiscard]] std::optional<TransferPlan> plan_compound(const Type& memory, const Type& stored) const {
    const std::vector<const TypeMember*> matches = namesakes(memory.members, stored.members);
    std::vector<Member> members;
    std::vector<MemberStep> steps;
    std::size_t packed_size = 0;
    bool needs_steps = false;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const TypeMember& member = memory.members[i];
      std::optional<TransferPlan> part = matches[i] != nullptr ? plan(member.type, matches[i]->type) : std::nullopt;
      if (!part) continue;
      needs_steps = needs_steps || part->step;
      members.push_back({member.name, part->type, static_cast<std::uint32_t>(member.offset)});
      const auto [source_offset, target_offset] = in_order(packed_size, member.offset);
      steps.push_back({source_offset, target_offset, or_copy(std::move(part->step), member.type->size)});
      packed_size += part->type.size();
    }
    if (members.empty()) return std::nullopt;
    // slab5 zeroes the gaps of what it reads into, where a program may keep other members of its struct.
    if (!needs_steps && (!reads_ || packed_size == memory.size) && memory.size < Member::packed) {
      return TransferPlan{Datatype::compound(std::move(members), static_cast<std::uint32_t>(memory.size)).value()};
    }
    for (Member& member : members) member.offset = Member::packed;
    return TransferPlan{Datatype::compound(std::move(members)).value(), members_step(std::move(steps))};
  }

  bool reads_;
  const TransferSettings& settings_;
};

/// A plan, with all that it follows from.
struct KeptPlan {
  struct Circumstances {
    TransferDirection direction;
    bool reports_exceptions;
    unsigned converters;
    bool operator==(const Circumstances&) const = default;
  };

  TypePtr memory;
  Datatype stored;
  Circumstances circumstances;
  std::optional<TransferPlan> plan;
};

/// are_equal() overlooks the order of members and some character sets, and a Datatype what only the C API has.
bool are_interchangeable(const Type& left, const Type& right) {
  return to_datatype(left) == to_datatype(right) && are_equal(left, right);
}

}  // namespace

bool is_as_stored(const Type& memory, const Datatype& stored) {
  return to_datatype(memory) == stored && !stored.has_variable_parts() && !stored.has_references();
}

std::shared_ptr<const TransferPlan> plan_transfer(const TypePtr& memory, const Datatype& stored,
                                                  TransferDirection direction, const TransferSettings& settings) {
  const KeptPlan::Circumstances circumstances{direction, settings.on_exception != nullptr, converters_revision()};
  const auto fits = [&](const KeptPlan& kept) {
    return kept.circumstances == circumstances && kept.stored == stored && are_interchangeable(*kept.memory, *memory);
  };
  const auto make = [&] {
    const TypePtr stored_type = to_datatype(*memory) == stored ? memory : to_type(stored);
    return std::make_shared<KeptPlan>(
        KeptPlan{memory, stored, circumstances, TransferPlanner(direction, settings).plan(memory, stored_type)});
  };
  const std::size_t hash =
      2 * (rough_hash(to_datatype(*memory)) + 2 * rough_hash(stored)) + static_cast<std::size_t>(direction);
  std::shared_ptr<const KeptPlan> kept = Memo<KeptPlan>::find_or_make(hash, fits, make);
  const TransferPlan* const plan = kept->plan ? &*kept->plan : nullptr;
  return {std::move(kept), plan};
}

}  // namespace slab5::capi
