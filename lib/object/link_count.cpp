#include "lib/object/link_count.hpp"

#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/driver/system.hpp"
#include "lib/object/attribute.hpp"
#include "lib/object/deletion_mark.hpp"
#include "lib/object/reachable.hpp"
#include "lib/object/scale_list.hpp"
#include "lib/object/unnamed.hpp"
#include "lib/storage/undo_log.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint32_t kMostLinks = INT32_MAX;

/// Counts the links to each object, and notes the references in the census.
class LinkCounter final : public PointerListener {
 public:
  explicit LinkCounter(OpenFile& file) : file_(file), objects_(file.budget()) {}

  Result<bool> on_pointer(Address target, PointerKind kind) override {
    SLAB5_TRY(objects_.insert(target, {}));
    Counts& counts = *objects_.find(target);
    if (kind == PointerKind::scale_list) return false;
    if (kind == PointerKind::reference) file_.census().note_reference(target);
    if (kind == PointerKind::counted && counts.met < kMostLinks) ++counts.met;
    const bool is_new = counts.stated == kNotEntered && !refers_to_marked(file_, target, kind);
    if (is_new) counts.stated = kMostLinks;
    return is_new;
  }

  Result<void> on_header(const ObjectHeader& header) override {
    SLAB5_TRY_ASSIGN(const std::uint32_t stated, header.link_count());
    objects_.find(header.address())->stated = std::min(stated, kMostLinks);
    return {};
  }

  [[nodiscard]] std::size_t object_count() const { return objects_.size(); }

  /// False if the census has no memory for the results.
  bool store_results() {
    LinkCensus& census = file_.census();
    bool fits = true;
    objects_.for_each([&](Address object, Counts counts) {
      if (counts.met > counts.stated) fits = fits && census.uncounted.insert(object, counts.met - counts.stated);
      if (counts.stated == kNotEntered && file_.header(object)) fits = fits && census.stale.insert(object, true);
    });
    return fits;
  }

 private:
  static constexpr std::uint32_t kNotEntered = UINT32_MAX;
  struct Counts {
    std::uint32_t met = 0;
    std::uint32_t stated = kNotEntered;
  };

  OpenFile& file_;
  AddressMap<Counts> objects_;
};

/// The objects that the root leads to, by links, datatypes or references.
class LiveObjects final : public PointerListener {
 public:
  explicit LiveObjects(OpenFile& file) : file_(file), reached_(file.budget()) {}

  /// The first call walks the file.
  Result<bool> may_contain(Address object) {
    if (!coverage_) {
      SLAB5_TRY_ASSIGN(coverage_, walk_pointers(file_, {&file_.root()->address, 1}, *this));
    }
    return coverage_ != Coverage::everything || reached_.find(object) != nullptr;
  }

  /// It enters marked objects too, since one may have had a link until this very call.
  Result<bool> on_pointer(Address target, PointerKind kind) override {
    return kind != PointerKind::scale_list ? reached_.insert(target, true) : false;
  }

 private:
  OpenFile& file_;
  AddressMap<bool> reached_;
  std::optional<Coverage> coverage_;
};

/// Deletes what a group or a dataset has and a committed datatype lacks. It is an interface so that a program which
/// only replaces attributes does not link that code.
class ContentDeleter {
 public:
  /// Adds the targets of a group's hard links to `unlinked`.
  virtual Result<void> delete_content(OpenObject& object, const ObjectHeader& header, Buffer<Address>& unlinked) = 0;
  virtual Result<void> note_attribute(Address object, const AttributeMessage& attribute) = 0;
  /// For an object that has lost a link and stays.
  virtual Result<void> note_survivor(const ObjectHeader& header) = 0;

 protected:
  ~ContentDeleter() = default;
};

class GroupAndDatasetDeleter final : public ContentDeleter {
 public:
  GroupAndDatasetDeleter(OpenFile& file, const RemoveOptions& options)
      : file_(file), detaches_scales_(options.detach_scales), scales_(file) {}

  Result<void> delete_content(OpenObject& object, const ObjectHeader& header, Buffer<Address>& unlinked) override {
    if (object.kind == ObjectKind::dataset) return object.dataset->destroy();
    if (object.kind != ObjectKind::group) return {};
    SLAB5_TRY(for_each_link(header, std::nullopt, [&](const Link& link) -> Result<Step> {
      if (link.kind == LinkKind::hard) SLAB5_TRY(unlinked.push_back(link.address));
      return Step::proceed;
    }));
    return walk_links(header, file_.storage().releaser());
  }

  Result<void> note_attribute(Address object, const AttributeMessage& attribute) override {
    return detaches_scales_ && is_scale_list(attribute) ? scales_.add(object, attribute) : Result<void>();
  }

  Result<void> note_survivor(const ObjectHeader& header) override {
    return has_deletion_mark(header) ? unmark_tree(file_, header.address()) : Result<void>();
  }

  /// Once the headers are gone.
  Result<void> finish() { return scales_.finish(); }

 private:
  OpenFile& file_;
  bool detaches_scales_;
  ScaleDetacher scales_;
};

/// Works through a list and does not recurse, since a file chooses how deep its groups go.
class Unlinker {
 public:
  /// Without `content` it deletes only committed datatypes. `retry` is called later for an object that is still open.
  Unlinker(OpenFile& file, const RemoveOptions& options, ContentDeleter* content, LowerLinkCount retry)
      : file_(file), options_(options), content_(content), retry_(retry), waiting_(file.budget()), live_(file) {}

  Result<void> run(Address first) {
    SLAB5_TRY(waiting_.push_back(first));
    while (!waiting_.empty()) {
      const Address address = waiting_.back();
      waiting_.pop_back();
      SLAB5_TRY(unlink(address));
    }
    return {};
  }

 private:
  Result<void> unlink(Address object) {
    SLAB5_TRY_ASSIGN(ObjectHeader header, file_.header(object));
    SLAB5_TRY_ASSIGN(const std::uint32_t stated, header.link_count());
    if (stated <= 1) SLAB5_TRY(take_census(file_, object));
    SLAB5_TRY_ASSIGN(const std::uint32_t uncounted, take_uncounted(object));
    const std::uint64_t count = std::min<std::uint64_t>(std::uint64_t{stated} + uncounted, kMostLinks);
    if (count > 1) {
      SLAB5_TRY(header.set_link_count(static_cast<std::uint32_t>(count - 1)));
      return keep(header);
    }
    SLAB5_TRY_ASSIGN(const bool stays, must_stay(header));
    SLAB5_TRY_ASSIGN(const bool is_kept, stays ? true : keep_if_held(file_, object, options_, retry_));
    return is_kept ? keep(header) : destroy(header);
  }

  Result<void> keep(const ObjectHeader& header) {
    return content_ != nullptr ? content_->note_survivor(header) : Result<void>();
  }

  /// The links that the header does not count. The caller puts them in it.
  Result<std::uint32_t> take_uncounted(Address object) {
    std::uint32_t* const uncounted = file_.census().uncounted.find(object);
    if (uncounted == nullptr) return 0U;
    SLAB5_TRY(file_.storage().editor().undo().save_value(*uncounted));
    return std::exchange(*uncounted, 0U);
  }

  Result<bool> must_stay(const ObjectHeader& header) {
    SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(header));
    if (kind != ObjectKind::datatype && content_ == nullptr) return true;
    LinkCensus& census = file_.census();
    if (census.coverage < (kind == ObjectKind::datatype ? Coverage::everything : Coverage::all_links)) return true;
    if (!options_.keep_referenced || !census.may_be_referenced(header.address())) return false;
    return live_.may_contain(header.address());
  }

  Result<void> destroy(const ObjectHeader& header) {
    if (header.address() == file_.root()->address) {
      return damaged(Structure::object_header, header.address(), {"the root's link count is too low"});
    }
    SLAB5_TRY_ASSIGN(const auto object, file_.open_object(header));
    SLAB5_TRY(file_.mark_deleted(object));
    if (content_ != nullptr) SLAB5_TRY(content_->delete_content(*object, header, waiting_));
    SLAB5_TRY(for_each_attribute(header, [&](const AttributeMessage& attribute) -> Result<void> {
      if (content_ != nullptr) SLAB5_TRY(content_->note_attribute(header.address(), attribute));
      return release_values(file_, attribute);
    }));

    const auto unlink_later = [this](Address type) { return waiting_.push_back(type); };
    SLAB5_TRY(destroy_dense_attributes(header, unlink_later));
    for (const Message& message : header.messages()) SLAB5_TRY(release_shares(header, message, unlink_later));
    return release_header(header);
  }

  /// A reference would lead to any new object at the same address. So the first chunk of a header that may have one
  /// is only made invalid. A later opening's search for holes frees all of it but the byte that the reference names.
  Result<void> release_header(const ObjectHeader& header) {
    Storage& storage = file_.storage();
    if (!file_.census().may_be_referenced(header.address())) return header.walk(storage.releaser());
    return header.walk([&](const Extent& chunk) -> Result<void> {
      if (chunk.address != header.address()) return storage.release(chunk);
      SLAB5_TRY_BIND(const Block& block, storage.load(chunk));
      return storage.store_field(block, 0, 0, 1);
    });
  }

  OpenFile& file_;
  const RemoveOptions& options_;
  ContentDeleter* content_;
  LowerLinkCount retry_;
  Buffer<Address> waiting_;
  LiveObjects live_;
};

#if SLAB5_FAVOURS_SPEED

/// Empties the list of waiting objects even if it fails: their space then only stays unused.
/// `unlinked` is as for take_census().
Result<void> delete_waiting(OpenFile& file, Address unlinked) {
  LinkCensus& census = file.census();
  if (census.waiting.empty()) return {};
  const Result<void> counted = take_census(file, unlinked);
  Buffer<Address> waiting(census.waiting.budget());
  waiting.swap(census.waiting);
  SLAB5_TRY(counted);
  for (const Address object : waiting) SLAB5_TRY(lower_link_count(file, object));
  return {};
}

void delete_waiting_alone(OpenFile& file) {
  if (file.census().waiting.empty()) return;
  Edit edit(file);
  // A failure is no reason to fail the call that has come next.
  if (edit.begin(Change::removal) && delete_waiting(file, {})) static_cast<void>(edit.finish());
  file.census().waiting.clear();
}

/// False if the object must be deleted now, which those that wait then are too.
Result<bool> try_put_off(OpenFile& file, Address object, const RemoveOptions& options) {
  LinkCensus& census = file.census();
  if (census.coverage) return false;
  SLAB5_TRY_ASSIGN(const std::uint32_t links,
                   file.header(object).and_then([](const ObjectHeader& header) { return header.link_count(); }));
  if (links > 1) return false;
  const bool may_wait = file.is_removing() && !options.keep_referenced && census.waiting.make_room(1);
  SLAB5_TRY_ASSIGN(const bool waits, may_wait ? try_mark_tree(file, object) : false);
  if (!waits) {
    SLAB5_TRY(delete_waiting(file, object));
    return false;
  }
  SLAB5_TRY(file.storage().editor().undo().on_roll_back(
      [&census, count = census.waiting.size()] { census.waiting.truncate(std::min(count, census.waiting.size())); }));
  census.waiting.emplace_in_room(object);
  census.delete_waiting = delete_waiting_alone;
  return true;
}

#endif

}  // namespace

Result<void> raise_link_count(OpenFile& file, Address object) {
  file.forget_marked_survivors();
  SLAB5_TRY_ASSIGN(const bool was_unnamed, claim_unnamed(file, object));
  if (was_unnamed) return {};
  SLAB5_TRY_ASSIGN(ObjectHeader header, file.header(object));
  SLAB5_TRY(kind_of(header));
  SLAB5_TRY_ASSIGN(const std::uint32_t count, header.link_count());
  if (count >= kMostLinks) return fail(ErrorCode::limit, {"the object has ", count, " links already"});
  return header.set_link_count(count + 1);
}

Result<void> lower_link_count(OpenFile& file, Address object, const RemoveOptions& options) {
  GroupAndDatasetDeleter content(file, options);
  SLAB5_TRY(Unlinker(file, options, &content, lower_link_count).run(object));
  return content.finish();
}

Result<void> lower_link_count_lazily(OpenFile& file, Address object, const RemoveOptions& options) {
#if SLAB5_FAVOURS_SPEED
  SLAB5_TRY_ASSIGN(const bool waits, try_put_off(file, object, options));
  if (waits) return {};
#endif
  return lower_link_count(file, object, options);
}

Result<void> lower_type_link_count(OpenFile& file, Address type, const RemoveOptions& options) {
  SLAB5_NEEDS(shared_messages);
  if (kHasFileSystem) return Unlinker(file, options, nullptr, lower_type_link_count).run(type);
  // Deleting takes a census, for which a device that only sets attributes has no flash. So the type is left unused.
  SLAB5_TRY_ASSIGN(ObjectHeader header, file.header(type));
  SLAB5_TRY_ASSIGN(const std::uint32_t count, header.link_count());
  return count > 1 ? header.set_link_count(count - 1) : Result<void>();
}

Result<void> take_census(OpenFile& file, Address unlinked) {
  if (file.census().coverage) return {};
  const std::array tops{unlinked, file.root()->address};
#if SLAB5_FAVOURS_SPEED
  Buffer<Address> all(file.budget());
  SLAB5_TRY(all.append(file.census().waiting.span()));
  SLAB5_TRY(all.append(tops));
  const std::span<const Address> starts = all.span();
#else
  const std::span<const Address> starts = tops;
#endif
  LinkCounter counter(file);
  SLAB5_TRY_ASSIGN(const Coverage coverage, walk_pointers(file, starts, counter));
  file.census().coverage = coverage != Coverage::partial && counter.store_results() ? coverage : Coverage::partial;
  file.note_walk(counter.object_count());
  return {};
}

}  // namespace slab5::internal
