#include "lib/object/postponed_deletion.hpp"

#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/object/link_count.hpp"
#include "lib/object/reachable.hpp"
#include "lib/object/scale_list.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// Ends a walk that has found its answer.
Error answer_is_known() { return {ErrorCode::cancelled, {}}; }

/// Whether a census would take longer than opening and committing the file do.
bool has_many_links(OpenFile& file) {
  constexpr std::uint64_t kManyLinks = 64;
  std::uint64_t links = 0;
  static_cast<void>(for_each_reachable(file, file.root()->address, [&](const ObjectHeader& header) -> Result<void> {
    if (!is_group(header)) return {};
    SLAB5_TRY_ASSIGN(const std::uint64_t count, count_links(header));
    links = checked_add(links, count);
    return links < kManyLinks ? Result<void>() : answer_is_known();
  }));
  return links >= kManyLinks;
}

/// Adds up the space of objects, and fails at one whose deletion would do more than leave holes.
class IdleSpace {
 public:
  IdleSpace(OpenFile& file, std::uint64_t most) : file_(file), most_(most) {}

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  Result<void> add_object(const ObjectHeader& header) {
    SLAB5_TRY_ASSIGN(const std::uint32_t links, header.link_count());
    SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(header));
    if (links > 1 || kind == ObjectKind::datatype || is_known_to_program(header.address())) return answer_is_known();
    const auto add = [this](const Extent& extent) { return add_extent(extent); };
    SLAB5_TRY(header.walk(add));
    SLAB5_TRY_BIND(const MessageStorage& attributes, MessageStorage::open(header, StorageKind::attributes));
    SLAB5_TRY(attributes.walk(add));
    SLAB5_TRY(for_each_attribute(header, [](const AttributeMessage& attribute) {
      return attribute.committed_type.defined() || is_scale_list(attribute) ? answer_is_known() : Result<void>();
    }));
    if (kind == ObjectKind::group) return walk_links(header, add);
    SLAB5_TRY_ASSIGN(const auto dataset, StoredDataset::open(file_.datasets(), header));
    const DatasetDescription& stored = dataset->description();
    const bool has_ties = stored.committed_type.defined() || stored.layout.layout == Layout::virtual_dataset;
    return has_ties ? answer_is_known() : dataset->walk(add);
  }

 private:
  /// A handle or a reference must fail from now on, and a mount must prevent the removal.
  bool is_known_to_program(Address object) {
    return file_.find_open(object) != nullptr || file_.census().has_noted_reference(object) ||
           file_.mounted_on(object) != nullptr;
  }

  Result<void> add_extent(const Extent& extent) {
    // The file would get shorter. libhdf5 may have left the rest of an aggregator of each sort behind the object.
    constexpr std::uint64_t kTail = 4 * kKiB;
    const bool is_at_end = !fits_within(extent.address.value, checked_add(extent.size, kTail), file_.storage().size());
    bytes_ = checked_add(bytes_, extent.size);
    return is_at_end || bytes_ > most_ ? answer_is_known() : Result<void>();
  }

  OpenFile& file_;
  std::uint64_t most_;
  std::uint64_t bytes_ = 0;
};

class PostponedList final : public PostponedDeletions {
 public:
  explicit PostponedList(OpenFile& file) : file_(file), objects_(file.budget()), keeps_referenced_(file.budget()) {}

  [[nodiscard]] std::span<const Address> objects() const override { return objects_.span(); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  Result<void> add(Address object, const RemoveOptions& options, std::uint64_t size) {
    SLAB5_TRY(file_.storage().editor().undo().on_roll_back([this, count = objects_.size(), before = bytes_] {
      objects_.truncate(count);
      keeps_referenced_.truncate(count);
      bytes_ = before;
    }));
    bytes_ += size;
    SLAB5_TRY(keeps_referenced_.push_back(options.keep_referenced));
    return objects_.push_back(object);
  }

  void carry_out() override {
    if (std::exchange(is_running_, true)) return;
    // After a failure the space only stays unused, which is no reason to fail another call.
    for (std::size_t at = 0; at < objects_.size(); ++at) {
      if (!delete_object(at) && !file_.census().coverage) break;
    }
    objects_.clear();
    keeps_referenced_.clear();
    bytes_ = 0;
    is_running_ = false;
  }

 private:
  Result<void> delete_object(std::size_t at) {
    Edit edit(file_);
    SLAB5_TRY(edit.begin(Change::removal));
    SLAB5_TRY(take_census(file_));
    SLAB5_TRY(lower_link_count(file_, objects_[at], {.keep_referenced = keeps_referenced_[at]}));
    return edit.finish();
  }

  OpenFile& file_;
  Buffer<Address> objects_;
  Buffer<bool> keeps_referenced_;
  std::uint64_t bytes_ = 0;
  bool is_running_ = false;
};

}  // namespace

Result<bool> postpone_deletion(OpenFile& file, Address object, const RemoveOptions& options) {
  // Removals of more than this have paid for a good part of the census.
  constexpr std::uint64_t kPartOfFile = 16;
  Storage& storage = file.storage();
  // A set of files has several ends, and deleting a user of a shared message lowers a count.
  if (file.census().coverage || storage.editor().in_savepoint() || storage.driver()->file_set() != nullptr ||
      storage.parameters().shared_message_table.defined()) {
    return false;
  }
  auto* list = static_cast<PostponedList*>(file.postponed());
  if (list == nullptr) {
    if (!has_many_links(file)) return false;
    auto made = std::make_unique<PostponedList>(file);
    list = made.get();
    file.set_postponed(std::move(made));
  }
  const std::uint64_t most = storage.size() / kPartOfFile;
  IdleSpace space(file, most - std::min(most, list->bytes()));
  // The deletion meets any damage again, and reports it.
  if (!for_each_reachable(file, object, [&](const ObjectHeader& header) { return space.add_object(header); }))
    return false;
  SLAB5_TRY(list->add(object, options, space.bytes()));
  return true;
}

}  // namespace slab5::internal
