#include "format/value/type_form.hpp"

namespace slab5::internal {
namespace {

Result<Datatype> changed_form(const Datatype& type, std::uint8_t address_size);

/// As in libhdf5, what follows a member moves by as much as that grows or shrinks, and the gaps stay.
Result<std::uint64_t> change_members(std::vector<Member>& members, std::uint64_t size, std::uint8_t address_size) {
  std::uint64_t shift = 0;
  for (const Member* sorted : members_by_offset(members)) {
    Member& member = members[sorted - members.data()];
    member.offset = static_cast<std::uint32_t>(member.offset + shift);
    shift -= member.type.size();
    SLAB5_TRY_ASSIGN(member.type, changed_form(member.type, address_size));
    shift += member.type.size();
  }
  return size + shift;
}

Result<Datatype> changed_form(const Datatype& type, std::uint8_t address_size) {
  const TypeNode& node = TypeNode::of(type);
  if (!node.has_variable_parts && !node.has_references) return type;
  if (type.type_class() == TypeClass::string || type.type_class() == TypeClass::reference) {
    return make_type(in_form(node.facts, address_size));
  }
  TypeParts parts = *node.parts;
  if (type.type_class() == TypeClass::compound) {
    SLAB5_TRY_ASSIGN(const std::uint64_t size, change_members(parts.members, type.size(), address_size));
    return make_type(TypeClass::compound, size, std::move(parts));
  }
  SLAB5_TRY_ASSIGN(parts.base, changed_form(parts.base, address_size));
  if (type.type_class() == TypeClass::array) return array_of(parts.base, std::move(parts.dimensions));
  return make_type(in_form(node.facts, address_size), std::move(parts));
}

}  // namespace

Result<Datatype> memory_form(const Datatype& stored) { return changed_form(stored, 0); }

Result<Datatype> stored_form(const Datatype& memory, Sizes sizes) { return changed_form(memory, sizes.offset); }

}  // namespace slab5::internal
