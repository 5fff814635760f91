// H5T: the members of compounds and enumerations.
#include <algorithm>
#include <cstring>
#include <string>

#include "capi/base/entry.hpp"
#include "capi/datatype/type_handle.hpp"

namespace slab5::capi {
namespace {

void require_compound(const Type& type) {
  require(type.type_class == H5T_COMPOUND, "not a compound datatype", H5E_BADTYPE);
}

void require_enumeration(const Type& type) {
  require(type.type_class == H5T_ENUM, "not an enumeration datatype", H5E_BADTYPE);
}

/// Calls `use` with the list of a compound's or an enumeration's members.
template <class Use>
auto with_members(hid_t id, Use use) {
  const TypePtr type = get_type(id);
  if (type->type_class == H5T_ENUM) return use(type->enumerators);
  require(type->type_class == H5T_COMPOUND, "operation not supported for this datatype class", H5E_BADTYPE);
  return use(type->members);
}

template <class Named>
const Named& member_at(const std::vector<Named>& members, unsigned index) {
  require(index < members.size(), "invalid member number");
  return members[index];
}

template <class Named>
const Named* member_named(const std::vector<Named>& members, std::string_view name) {
  const auto found = std::find_if(members.begin(), members.end(), [&](const Named& at) { return at.name == name; });
  return found != members.end() ? &*found : nullptr;
}

template <class Named>
const Named& existing_member(const std::vector<Named>& members, std::string_view name) {
  const Named* const member = member_named(members, name);
  if (member == nullptr) fail(H5E_DATATYPE, H5E_NOTFOUND, "no member has the name \"" + std::string(name) + "\"");
  return *member;
}

const TypeMember& compound_member(const Type& type, unsigned index) {
  require_compound(type);
  return member_at(type.members, index);
}

std::string_view enumeration_element(const Type& type, const void* value) {
  require_enumeration(type);
  return {static_cast<const char*>(required(value, "value")), type.size};
}

const EnumMember* member_with_value(const Type& type, std::string_view value) {
  const auto found = std::find_if(type.enumerators.begin(), type.enumerators.end(),
                                  [&](const EnumMember& member) { return member.value == value; });
  return found != type.enumerators.end() ? &*found : nullptr;
}

[[noreturn]] void fail_insertion(std::string_view name, const char* problem) {
  fail(H5E_DATATYPE, H5E_CANTINSERT, "member \"" + std::string(name) + "\" " + problem);
}

void insert_member(Type& compound, TypeMember member) {
  require_compound(compound);
  const std::size_t size = member.type->size;
  if (member_named(compound.members, member.name) != nullptr) fail_insertion(member.name, "is not unique in its name");
  if (size > compound.size || member.offset > compound.size - size) {
    fail_insertion(member.name, "extends past the end of the compound");
  }
  for (const TypeMember& other : compound.members) {
    if (member.offset < other.offset + other.type->size && other.offset < member.offset + size) {
      fail_insertion(member.name, "overlaps with another member");
    }
  }
  compound.nest(*member.type);
  compound.members.push_back(std::move(member));
}

bool is_packed(const Type& type) {
  return !any_part(type, [](const Type& part) {
    std::size_t covered = 0;
    for (const TypeMember& member : part.members) covered += member.type->size;
    return part.type_class == H5T_COMPOUND && covered != part.size;
  });
}

void pack_type(Type& type) {
  const auto pack_inner = [](TypePtr& inner) {
    if (is_packed(*inner)) return;
    auto copy = std::make_shared<Type>(*inner);
    pack_type(*copy);
    inner = std::move(copy);
  };
  if (type.base != nullptr) {
    pack_inner(type.base);
    return type.fit_to_base();
  }
  std::sort(type.members.begin(), type.members.end(),
            [](const TypeMember& a, const TypeMember& b) { return a.offset < b.offset; });
  std::size_t end = 0;
  for (TypeMember& member : type.members) {
    pack_inner(member.type);
    member.offset = std::exchange(end, end + member.type->size);
  }
  type.size = std::max<std::size_t>(end, 1);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

int H5Tget_nmembers(hid_t type) {
  return entry(
      [&] { return with_members(type, [](const auto& members) { return static_cast<int>(members.size()); }); });
}

char* H5Tget_member_name(hid_t type, unsigned index) {
  return entry([&] {
    return with_members(type, [&](const auto& members) { return allocated_text(member_at(members, index).name); });
  });
}

int H5Tget_member_index(hid_t type, const char* name) {
  return entry([&] {
    // A name that no member has gives -1 without an error, since programs ask this way whether there is one.
    return with_members(type, [&](const auto& members) {
      const auto* const member = member_named(members, required(name, "name"));
      return member != nullptr ? static_cast<int>(member - members.data()) : -1;
    });
  });
}

herr_t H5Tinsert(hid_t compound, const char* name, size_t offset, hid_t member) {
  return entry({H5E_DATATYPE, H5E_CANTINSERT, "unable to insert member"}, [&] {
    require(compound != member, "a compound cannot be inserted into itself");
    TypeMember inserted{std::string(required_name(name)), offset, get_type(member)};
    get<TypeHandle>(compound)->edit([&](Type& type) { insert_member(type, std::move(inserted)); });
  });
}

herr_t H5Tpack(hid_t type) {
  return entry([&] {
    const auto is_compound = [](const Type& part) { return part.type_class == H5T_COMPOUND; };
    require(any_part(*get_type(type), is_compound), "not a compound datatype", H5E_BADTYPE);
    if (!is_packed(*get_type(type))) get<TypeHandle>(type)->edit([](Type& edited) { pack_type(edited); });
  });
}

size_t H5Tget_member_offset(hid_t compound, unsigned index) {
  return entry([&] { return compound_member(*get_type(compound), index).offset; });
}

H5T_class_t H5Tget_member_class(hid_t compound, unsigned index) {
  return entry([&] { return compound_member(*get_type(compound), index).type->type_class; });
}

hid_t H5Tget_member_type(hid_t compound, unsigned index) {
  return entry([&] { return add_type(compound_member(*get_type(compound), index).type); });
}

herr_t H5Tenum_insert(hid_t enumeration, const char* name, const void* value) {
  return entry({H5E_DATATYPE, H5E_CANTINIT, "unable to insert new enumeration member"}, [&] {
    get<TypeHandle>(enumeration)->edit([&](Type& type) {
      const std::string_view element = enumeration_element(type, value);
      if (member_named(type.enumerators, required_name(name)) != nullptr)
        fail_insertion(name, "is not unique in its name");
      if (member_with_value(type, element) != nullptr) fail_insertion(name, "is not unique in its value");
      type.enumerators.push_back({name, std::string(element)});
    });
  });
}

herr_t H5Tenum_nameof(hid_t enumeration, const void* value, char* name, size_t size) {
  return entry({H5E_DATATYPE, H5E_CANTINIT, "nameof query failed"}, [&] {
    const TypePtr type = get_type(enumeration);
    const EnumMember* const member = member_with_value(*type, enumeration_element(*type, value));
    give_text(member != nullptr ? std::string_view(member->name) : "", required(name, "name"), size);
    if (member == nullptr) fail(H5E_DATATYPE, H5E_NOTFOUND, "no member has this value");
    if (member->name.size() >= size) fail(H5E_DATATYPE, H5E_NOSPACE, "the name has been truncated");
  });
}

herr_t H5Tenum_valueof(hid_t enumeration, const char* name, void* value) {
  return entry({H5E_DATATYPE, H5E_CANTINIT, "valueof query failed"}, [&] {
    const TypePtr type = get_type(enumeration);
    require_enumeration(*type);
    std::memcpy(required(value, "value"), existing_member(type->enumerators, required_name(name)).value.data(),
                type->size);
  });
}

herr_t H5Tget_member_value(hid_t enumeration, unsigned index, void* value) {
  return entry([&] {
    const TypePtr type = get_type(enumeration);
    require_enumeration(*type);
    std::memcpy(required(value, "value"), member_at(type->enumerators, index).value.data(), type->size);
  });
}
