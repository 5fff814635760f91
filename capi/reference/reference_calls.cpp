// H5R: the references of H5R_ref_t, and those of before HDF5 1.12.
#include <hdf5.h>

#include "capi/attribute/attribute_handle.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/datatype/reference_layout.hpp"
#include "capi/link/external.hpp"
#include "capi/object/info.hpp"
#include "capi/properties/list.hpp"
#include "capi/reference/held_reference.hpp"

namespace slab5::capi {
namespace {

Action creating_reference() { return {H5E_REFERENCE, H5E_CANTCREATE, "unable to create reference"}; }
Action following_reference() { return {H5E_REFERENCE, H5E_CANTOPENOBJ, "unable to open object by token"}; }
Action describing_target() { return {H5E_REFERENCE, H5E_CANTGET, "can't retrieve the reference's object"}; }

Reference region_reference(const Object& dataset, hid_t space) {
  Reference reference = dataset.as_dataset().value().reference();
  reference.kind = Reference::Kind::region;
  reference.selection = get_placed_space(space)->selection;
  return reference;
}

void give_reference(const Location& target, Reference reference, H5R_ref_t* element) {
  // An opening that a mount has led to exists only while it has a user.
  const ObjectHandle user(target);
  store_held_reference(
      std::make_shared<HeldReference>(HeldReference{std::move(reference), hold_file_of(target.object)}), element);
}

std::shared_ptr<const HeldReference> required_reference(const H5R_ref_t* element) {
  auto held = held_reference_in(element);
  require(held != nullptr, "the reference is null");
  return held;
}

/// `home` is any object of the reference's file.
Reached target_in(Reached home, const Reference& reference) {
  home.object = home.object.follow({.kind = reference.kind, .address = reference.address}).value();
  home.opening->shared().keep_recent(home.object);
  return home;
}

Reached target_of(const HeldReference& held, hid_t rapl) {
  require(held.file != nullptr, "the reference belongs to no file");
  LinkAccess access;
  if (rapl != H5P_DEFAULT) access.external_access = settings<FileAccess>(rapl);
  const Location& home = held.file->location();
  if (held.reference.file.empty()) return target_in({home, held.file}, held.reference);
  return target_in(open_external_file(home, held.reference.file, access).value(), held.reference);
}

hid_t add_region(const Reached& target, Reference reference) {
  require(reference.kind == Reference::Kind::region, "not a reference to a region");
  return add_space(target.object.as_dataset().value().dataspace().value(), std::move(reference.selection));
}

ReferenceFormat old_format(H5R_type_t type) {
  require(type == H5R_OBJECT1 || type == H5R_DATASET_REGION1, "invalid reference type");
  return type == H5R_OBJECT1 ? ReferenceFormat::object : ReferenceFormat::region;
}

Reference old_reference(H5R_type_t type, const void* element) {
  Reference reference =
      reference_in_element(static_cast<const std::byte*>(required(element, "reference")), old_format(type), nullptr);
  require(!reference.is_null(), "the reference is null");
  return reference;
}

Reached old_target(hid_t location, H5R_type_t type, const void* element) {
  const Reference reference = old_reference(type, element);
  return target_in({location_of(location)}, reference);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Rcreate_object(hid_t location, const char* name, hid_t oapl, H5R_ref_t* reference) {
  return entry(creating_reference(), [&] {
    const Reached target = find_object(location, name, oapl);
    give_reference(target, target.object.reference(), reference);
  });
}

herr_t H5Rcreate_region(hid_t location, const char* name, hid_t space, hid_t oapl, H5R_ref_t* reference) {
  return entry(creating_reference(), [&] {
    const Reached target = find_object(location, name, oapl);
    give_reference(target, region_reference(target.object, space), reference);
  });
}

herr_t H5Rcreate_attr(hid_t location, const char* name, const char* attribute, hid_t oapl, H5R_ref_t* reference) {
  return entry(creating_reference(), [&] {
    const Reached target = find_object(location, name, oapl);
    slab5::Reference named = target.object.reference();
    named.kind = slab5::Reference::Kind::attribute;
    named.attribute = required_name(attribute, "attribute");
    give_reference(target, std::move(named), reference);
  });
}

herr_t H5Rcopy(const H5R_ref_t* source, H5R_ref_t* target) {
  return entry([&] { store_held_reference(held_reference_in(source), target); });
}

herr_t H5Rdestroy(H5R_ref_t* reference) {
  return entry([&] { destroy_held_reference(reference); });
}

hid_t H5Ropen_object(H5R_ref_t* reference, hid_t rapl, hid_t oapl) {
  return entry(following_reference(), [&] {
    const Reached target = target_of(*required_reference(reference), rapl);
    return add_opened(target, oapl);
  });
}

hid_t H5Ropen_region(H5R_ref_t* reference, hid_t rapl, hid_t /*oapl*/) {
  return entry(following_reference(), [&] {
    const auto held = required_reference(reference);
    return add_region(target_of(*held, rapl), held->reference);
  });
}

hid_t H5Ropen_attr(H5R_ref_t* reference, hid_t rapl, hid_t aapl) {
  return entry(following_reference(), [&] {
    const auto held = required_reference(reference);
    require(held->reference.kind == slab5::Reference::Kind::attribute, "not a reference to an attribute");
    settings<LinkAccess>(aapl);
    const Reached target = target_of(*held, rapl);
    return add_attribute(target, held->reference.attribute);
  });
}

htri_t H5Requal(const H5R_ref_t* left, const H5R_ref_t* right) {
  return entry([&] {
    const auto first = held_reference_in(left);
    const auto second = held_reference_in(right);
    if (first == nullptr || second == nullptr) return first == second;
    if (first->reference != second->reference) return false;
    if (!first->reference.file.empty() || first->file == nullptr || second->file == nullptr) return true;
    return first->file->object() == second->file->object();
  });
}

H5R_type_t H5Rget_type(const H5R_ref_t* reference) {
  return entry([&] {
    using Kind = slab5::Reference::Kind;
    const auto held = held_reference_in(reference);
    if (held == nullptr) return H5R_OBJECT1;
    if (held->reference.kind == Kind::object) return H5R_OBJECT2;
    return held->reference.kind == Kind::region ? H5R_DATASET_REGION2 : H5R_ATTR;
  });
}

herr_t H5Rget_obj_type3(H5R_ref_t* reference, hid_t rapl, H5O_type_t* kind) {
  return entry(describing_target(),
               [&] { give(kind, object_type(target_of(*required_reference(reference), rapl).object.kind())); });
}

ssize_t H5Rget_file_name(const H5R_ref_t* reference, char* name, size_t size) {
  return entry([&] {
    const auto held = required_reference(reference);
    if (!held->reference.file.empty()) return give_text(held->reference.file, name, size);
    require(held->file != nullptr, "the reference belongs to no file");
    return give_text(held->file->location().opening->name(), name, size);
  });
}

ssize_t H5Rget_obj_name(H5R_ref_t* reference, hid_t rapl, char* name, size_t size) {
  return entry(describing_target(),
               [&] { return give_text(target_of(*required_reference(reference), rapl).path(), name, size); });
}

ssize_t H5Rget_attr_name(const H5R_ref_t* reference, char* name, size_t size) {
  return entry([&] {
    const auto held = required_reference(reference);
    require(held->reference.kind == slab5::Reference::Kind::attribute, "not a reference to an attribute");
    return give_text(held->reference.attribute, name, size);
  });
}

herr_t H5Rcreate(void* reference, hid_t location, const char* name, H5R_type_t type, hid_t space) {
  return entry(creating_reference(), [&] {
    auto* const element = static_cast<std::byte*>(required(reference, "reference"));
    const slab5::ReferenceFormat format = old_format(type);
    const Reached target = find_object(location, name, H5P_DEFAULT);
    reference_to_element(type == H5R_OBJECT1 ? target.object.reference() : region_reference(target.object, space),
                         format, nullptr, element);
  });
}

hid_t H5Rdereference2(hid_t location, hid_t oapl, H5R_type_t type, const void* reference) {
  return entry(following_reference(), [&] {
    const Reached target = old_target(location, type, reference);
    return add_opened(target, oapl);
  });
}

hid_t H5Rdereference1(hid_t location, H5R_type_t type, const void* reference) {
  return H5Rdereference2(location, H5P_DEFAULT, type, reference);
}

hid_t H5Rget_region(hid_t location, H5R_type_t type, const void* reference) {
  return entry(describing_target(), [&] {
    slab5::Reference region = old_reference(type, reference);
    const Reached target = target_in({location_of(location)}, region);
    return add_region(target, std::move(region));
  });
}

herr_t H5Rget_obj_type2(hid_t location, H5R_type_t type, const void* reference, H5O_type_t* kind) {
  return entry(describing_target(),
               [&] { give(kind, object_type(old_target(location, type, reference).object.kind())); });
}

H5G_obj_t H5Rget_obj_type1(hid_t location, H5R_type_t type, const void* reference) {
  H5O_type_t kind = H5O_TYPE_UNKNOWN;
  H5Rget_obj_type2(location, type, reference, &kind);
  return static_cast<H5G_obj_t>(kind);
}

ssize_t H5Rget_name(hid_t location, H5R_type_t type, const void* reference, char* name, size_t size) {
  return entry(describing_target(),
               [&] { return give_text(old_target(location, type, reference).path(), name, size); });
}
