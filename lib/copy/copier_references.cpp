// The references of a copy, and its dimension scales.
#include <slab5/dimension_scales.hpp>

#include "lib/copy/copier.hpp"
#include "lib/file/deleted_objects.hpp"
#include "lib/file/file_walk.hpp"
#include "lib/object/deletion_mark.hpp"
#include "lib/object/reachable.hpp"

namespace slab5::internal {
namespace {

/// It lies within the superblock, so a reference that dangles goes on dangling whatever is added to the file.
constexpr Address kNeverAnObject{1};

Result<Dataset> open_dataset_at(OpenFile& file, Address address) {
  return Handles::narrow<Dataset>(Handles::open(file.shared_from_this(), address, unnamed_path(address)),
                                  ObjectKind::dataset);
}

}  // namespace

Result<void> Copier::redirect(const Arena& arena, bool notes) {
  for (Reference* const reference : arena.references()) {
    if (reference->is_null() || !reference->file.empty()) continue;
    reference->origin.reset();
    SLAB5_TRY_ASSIGN(reference->address, new_target(reference->address));
    if (notes) to_.census().note_reference(reference->address);
    if (!reference->address.defined()) *reference = {};
  }
  return {};
}

Result<Address> Copier::new_target(Address object) {
  if (!object.defined()) return kNeverAnObject;
  if (const Copy* const copy = copies_.find(object)) {
    return copy->is_kept ? copy->address : acquire(object, unnamed_path(object));
  }
  if (is_within_one_file() && !options_.follow_references) return object;
  SLAB5_TRY_ASSIGN(const std::optional<ObjectKind> kind, kind_at(from_->storage(), object));
  if (!kind) return kNeverAnObject;
  SLAB5_TRY_ASSIGN(const bool dangles, is_deleted(*from_, object));
  if (dangles) return kNeverAnObject;
  SLAB5_TRY_ASSIGN(const bool is_named, has_name(object));
  // A committed datatype is copied for a reference as it is for a user.
  if (is_named && kind != ObjectKind::datatype && !options_.follow_references)
    return lose_reference(object, "is not part of the copy");
  SLAB5_TRY_ASSIGN(const bool is_gone, is_named ? false : was_deleted(object));
  if (is_gone) return lose_reference(object, "has been deleted or is damaged");
  return acquire(object, unnamed_path(object));
}

Result<Address> Copier::lose_reference(Address object, const char* reason) {
  losses_.references = true;
  if (options_.null_outside_references) return Address();
  return fail(ErrorCode::not_found,
              {"it refers to the object at address ", object, ", which ", reason, "; see null_outside_references"});
}

Result<bool> Copier::has_name(Address object) {
  // A copy of the root has every named object by now.
  if (copies_.find(from_->root()->address) != nullptr && open_groups_.empty() && !named_ && !options_.shallow)
    return false;
  if (!named_) {
    SLAB5_TRY(add_reachable(*from_, from_->root()->address, named_.emplace(to_.budget())));
  }
  return named_->find(object) != nullptr;
}

Result<bool> Copier::was_deleted(Address object) {
  if (!deleted_) {
    SLAB5_TRY_ASSIGN(deleted_, find_deleted_objects(from_->storage()));
  }
  return deleted_->find(object) != nullptr;
}

Result<ListChange> Copier::trim_scale_list(const Pair& pair, AttributeMessage& attribute, LoadedElements& list) {
  const auto keeps_user = [&](Address dataset, std::size_t /*axis*/) {
    return Result<bool>(dataset.defined() && copies_.find(dataset) != nullptr);
  };
  const auto keeps_scale = [&](Address scale, std::size_t axis) -> Result<bool> {
    if (!scale.defined()) return false;
    if (copies_.find(scale) == nullptr) {
      SLAB5_TRY_ASSIGN(const bool is_attached, scale_has_user(*from_, scale, pair.from, axis));
      if (is_attached && !is_within_one_file()) losses_.scales = true;
      if (!is_attached || !is_within_one_file()) return false;
    }
    SLAB5_TRY(attachments_.push_back({pair.from, scale, axis}));
    return true;
  };
  if (attribute.name == kAxisScalesAttribute) return filter_scale_list(list, attribute.dataspace, keeps_scale);
  SLAB5_TRY_ASSIGN(const ListChange change, filter_scale_list(list, attribute.dataspace, keeps_user));
  if (change != ListChange::none) SLAB5_TRY(trimmed_scales_.insert(pair.from, true));
  return change;
}

/// A scale may not list a copied dataset yet: if it is an original that the copy shares, or if its entry was trimmed.
Result<void> Copier::complete_attachments() {
  for (const auto& [dataset, scale, axis] : attachments_) {
    const Copy* const copied = copies_.find(scale);
    if (copied != nullptr && trimmed_scales_.find(scale) == nullptr) continue;
    const Address new_scale = copied != nullptr ? copied->address : scale;
    const Address new_dataset = copies_.find(dataset)->address;
    SLAB5_TRY_ASSIGN(const bool was_attached, scale_has_user(*from_, scale, dataset, axis));
    SLAB5_TRY_ASSIGN(const bool is_attached,
                     copied != nullptr ? scale_has_user(to_, new_scale, new_dataset, axis) : false);
    if (!was_attached || is_attached) continue;
    SLAB5_TRY_ASSIGN(const Dataset user, open_dataset_at(to_, new_dataset));
    SLAB5_TRY_ASSIGN(const Dataset axis_scale, open_dataset_at(to_, new_scale));
    SLAB5_TRY(attach_scale(user, axis, axis_scale));
  }
  return {};
}

}  // namespace slab5::internal
