#include "format/value/type_form.hpp"

#include "format/base/feature.hpp"

namespace slab5::internal {
namespace {

struct Form {
  /// The file's Size of Offsets, or 0 for the memory form.
  std::uint8_t address_size = 0;
  bool is_in_sequence = false;
};

Result<Datatype> changed_form(const Datatype& type, Form form);

/// As in libhdf5, what follows a member moves by as much as that grows or shrinks, and the gaps stay.
Result<std::uint64_t> change_members(std::vector<Member>& members, std::uint64_t size, Form form) {
  std::uint64_t shift = 0;
  for (const Member* sorted : members_by_offset(members)) {
    Member& member = members[sorted - members.data()];
    member.offset = static_cast<std::uint32_t>(member.offset + shift);
    shift -= member.type.size();
    SLAB5_TRY_ASSIGN(member.type, changed_form(member.type, form));
    shift += member.type.size();
  }
  return size + shift;
}

Result<Datatype> changed_form(const Datatype& type, Form form) {
  const TypeNode& node = TypeNode::of(type);
  if (!node.has_variable_parts && !node.has_references) return type;
  if (node.has_references) SLAB5_NEEDS(references);
  SLAB5_NEEDS(variable_length);
  if (kFavoursSpeed && is_common_string(type) && (form.address_size == 0 || form.address_size == sizeof(std::uint64_t)))
    return common_string(node.facts.charset, form.address_size != 0);
  if (type.type_class() == TypeClass::string || type.type_class() == TypeClass::reference) {
    TypeFacts facts = in_form(node.facts, form.address_size);
    // In a sequence libhdf5 steps over the older references as if addresses had 8 bytes, whatever the file's have.
    const bool is_old =
        type.type_class() == TypeClass::reference && type.reference_format() != ReferenceFormat::revised;
    if (is_old && form.is_in_sequence && form.address_size != 0)
      facts.bits.size = in_form(facts, sizeof(std::uint64_t)).bits.size;
    return make_type(facts);
  }
  TypeParts parts = *node.parts;
  if (type.type_class() == TypeClass::compound) {
    SLAB5_TRY_ASSIGN(const std::uint64_t size, change_members(parts.members, type.size(), form));
    return make_type(TypeClass::compound, size, std::move(parts));
  }
  form.is_in_sequence = form.is_in_sequence || type.type_class() == TypeClass::sequence;
  SLAB5_TRY_ASSIGN(parts.base, changed_form(parts.base, form));
  if (type.type_class() == TypeClass::array) return array_of(parts.base, std::move(parts.dimensions));
  return make_type(in_form(node.facts, form.address_size), std::move(parts));
}

}  // namespace

Result<Datatype> memory_form(const Datatype& stored) { return changed_form(stored, {}); }

Result<Datatype> stored_form(const Datatype& memory, Sizes sizes) { return changed_form(memory, {sizes.offset}); }

}  // namespace slab5::internal
