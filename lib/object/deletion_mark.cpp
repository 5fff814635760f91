#include "lib/object/deletion_mark.hpp"

#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/object/reachable.hpp"
#include "lib/object/scale_list.hpp"

#if SLAB5_WRITE
#include "lib/storage/editor.hpp"
#endif

namespace slab5::internal {
namespace {

/// Lists the marked objects that links reach, from the root or from an object that a reference keeps.
class SurvivorFinder final : public PointerListener {
 public:
  SurvivorFinder(OpenFile& file, AddressMap<bool>& survivors)
      : file_(file), survivors_(survivors), entered_(file.budget()) {}

  Result<bool> on_pointer(Address target, PointerKind kind) override {
    if (kind == PointerKind::scale_list || entered_.find(target) != nullptr) return false;
    return refers_to_marked(file_, target, kind) ? false : entered_.insert(target, true);
  }

  Result<void> on_header(const ObjectHeader& header) override {
    if (has_deletion_mark(header)) SLAB5_TRY(survivors_.insert(header.address(), true));
    return {};
  }

 private:
  OpenFile& file_;
  AddressMap<bool>& survivors_;
  AddressMap<bool> entered_;
};

}  // namespace

Result<bool> is_deleted(OpenFile& file, Address object) {
  if (file.find_open(object) != nullptr) return false;
  SLAB5_TRY_ASSIGN(const bool is_marked, file.header(object).transform(has_deletion_mark));
  if (!is_marked) return false;
#if SLAB5_FAVOURS_SPEED
  MarkedSurvivors& survivors = file.marked_survivors();
#else
  MarkedSurvivors survivors(file.budget());
#endif
  const Guard lock(survivors.mutex);
  if (!survivors.coverage) {
    survivors.objects.clear();
    SurvivorFinder finder(file, survivors.objects);
    SLAB5_TRY_ASSIGN(survivors.coverage, walk_pointers(file, {&file.root()->address, 1}, finder));
  }
  // A census that could not count the links would have left the object in place too.
  return survivors.coverage != Coverage::partial && survivors.objects.find(object) == nullptr;
}

Result<void> check_not_deleted(OpenFile& file, Address object) {
  SLAB5_TRY_ASSIGN(const bool is_gone, is_deleted(file, object));
  return is_gone ? damaged(Structure::object_header, object, {"its object has been deleted"}) : Result<void>();
}

#if SLAB5_WRITE

namespace {

Result<void> set_deletion_mark(ObjectHeader& header, bool is_marked) {
  const Message message = *markable_message(header);
  Buffer<> body(header.space().budget());
  SLAB5_TRY(body.append(header.body(message)));
  const auto flags = static_cast<std::uint8_t>((message.flags & ~kDeletionMark) | (is_marked ? kDeletionMark : 0));
  return header.replace(message, {message.type, body.span(), flags, message.creation_order});
}

/// Visits `top`, and the members of each group for which `visit` returns true.
Result<void> descend(OpenFile& file, Address top, FunctionRef<Result<bool>(ObjectHeader&)> visit) {
  Buffer<Address> waiting(file.budget());
  for (Address next = top;; waiting.pop_back()) {
    SLAB5_TRY_ASSIGN(ObjectHeader header, file.header(next));
    SLAB5_TRY_ASSIGN(const bool enters, visit(header));
    const auto add = [&](const Link& link) -> Result<Step> {
      if (link.kind == LinkKind::hard) SLAB5_TRY(waiting.push_back(link.address));
      return Step::proceed;
    };
    if (enters && is_group(header)) SLAB5_TRY(for_each_link(header, std::nullopt, add));
    if (waiting.empty()) return {};
    next = waiting.back();
  }
}

/// An object can wait for the census if deleting it would do nothing but free space within the file. Each check gives
/// ErrorCode::cancelled for one that cannot.
class WaitCheck {
 public:
  explicit WaitCheck(OpenFile& file) : file_(file) {}

  Result<void> operator()(const ObjectHeader& header) const {
    SLAB5_TRY_ASSIGN(const std::uint32_t links, header.link_count());
    SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(header));
    SLAB5_TRY(require(links <= 1 && kind != ObjectKind::datatype && !has_deletion_mark(header)));
    SLAB5_TRY(require(!header.has_unknown_messages() && !is_in_use(header.address())));
    const auto check_extent = [this](const Extent& extent) { return require(!may_end_file(extent)); };
    SLAB5_TRY(header.walk(check_extent));
    SLAB5_TRY(check_attributes(header, check_extent));
    return kind == ObjectKind::group ? walk_links(header, check_extent) : check_dataset(header, check_extent);
  }

 private:
  static Result<void> require(bool holds) { return holds ? Result<void>() : Error(ErrorCode::cancelled, {}); }

  [[nodiscard]] bool is_in_use(Address object) const {
    return file_.find_open(object) != nullptr || file_.mounted_on(object) != nullptr;
  }

  /// The file's tail is given back, so that creating and deleting by turns does not make it grow.
  [[nodiscard]] bool may_end_file(const Extent& extent) const {
    const std::uint64_t padding = space_type(extent.kind) == SpaceType::raw_data ? RawDataZones::kShortest : 0;
    return extent.size > 0 && checked_add(extent.address.value, checked_add(extent.size, padding)) >= last_byte_;
  }

  static Result<void> check_attributes(const ObjectHeader& header, ExtentVisitor check_extent) {
    if (!may_have_attributes(header)) return {};
    SLAB5_TRY_BIND(const MessageStorage& attributes, MessageStorage::open(header, StorageKind::attributes));
    SLAB5_TRY(attributes.walk(check_extent));
    return attributes.for_each(std::nullopt, [](const PinnedMessage& message) -> Result<Step> {
      Cursor in = message.bytes.cursor();
      const AttributePrefix prefix = decode_attribute_prefix(in);
      SLAB5_TRY(in.status());
      SLAB5_TRY(
          require(!prefix.shares_type && prefix.name != kScaleUsersAttribute && prefix.name != kAxisScalesAttribute));
      return Step::proceed;
    });
  }

  Result<void> check_dataset(const ObjectHeader& header, ExtentVisitor check_extent) const {
    SLAB5_TRY_BIND(const auto& dataset, StoredDataset::open(file_.datasets(), header));
    // Elements that point into heap collections keep space that the walk of a dataset does not show.
    const DatasetDescription& description = dataset->description();
    SLAB5_TRY(require(!description.committed_type.defined() && !description.type.has_variable_parts()));
    return dataset->walk(check_extent);
  }

  OpenFile& file_;
  const Allocator& allocator_ = file_.storage().editor().allocator();
  /// A paged file ends with a whole page.
  std::uint64_t last_byte_ = allocator_.committed_end(0) - (allocator_.alignment() - 1);
};

bool suits_marks(OpenFile& file) {
  // Counting the links of such a file takes no longer than opening and closing it.
  constexpr std::uint64_t kSmallFile = 16 * kKiB;
  Storage& storage = file.storage();
  // A shared message has a count of its users, and other processes may have handles.
  return storage.mode() == Mode::read_write && !storage.editor().in_savepoint() && !storage.is_shared() &&
         !storage.parameters().shared_message_table.defined() && storage.driver()->file_set() == nullptr &&
         storage.editor().allocator().committed_end(0) > kSmallFile;
}

}  // namespace

Result<bool> try_mark_tree(OpenFile& file, Address top) {
  if (!suits_marks(file)) return false;
  file.forget_marked_survivors();
  const WaitCheck check(file);
  Result<void> marked;
  const Result<void> walked = descend(file, top, [&](ObjectHeader& header) -> Result<bool> {
    SLAB5_TRY(check(header));
    SLAB5_TRY(marked = set_deletion_mark(header, true));
    return true;
  });
  SLAB5_TRY(marked);
  // It is for the deletion to say what damage means.
  if (!walked && walked.error().code() == ErrorCode::io) return walked.error();
  // The journal needs more room for a marked header than for a freed one.
  return walked && file.storage().editor().has_room_for_commit();
}

Result<void> unmark_tree(OpenFile& file, Address top) {
  const Result<void> walked = descend(file, top, [](ObjectHeader& header) -> Result<bool> {
    if (!has_deletion_mark(header)) return false;
    SLAB5_TRY(set_deletion_mark(header, false));
    return true;
  });
  // Damage among its members is no reason to fail the removal of a name.
  return walked || walked.error().code() == ErrorCode::damaged ? Result<void>() : walked;
}

#endif

}  // namespace slab5::internal
