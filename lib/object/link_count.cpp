#include "lib/object/link_count.hpp"

#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/object/attribute.hpp"

namespace slab5::internal {
namespace {

/// Works through a list and does not recurse, since a file chooses how deep its groups go.
class Unlinker {
 public:
  explicit Unlinker(OpenFile& file) : file_(file), waiting_(file.budget()) {}

  Result<void> run(Address first) {
    SLAB5_TRY(waiting_.push_back(first));
    while (!waiting_.empty()) {
      const Address address = waiting_.back();
      waiting_.pop_back();
      SLAB5_TRY_ASSIGN(ObjectHeader header, file_.header(address));
      SLAB5_TRY_ASSIGN(const std::uint32_t count, header.link_count());
      SLAB5_TRY(count > 1 ? header.set_link_count(count - 1) : destroy(header));
    }
    return {};
  }

 private:
  Result<void> destroy(const ObjectHeader& header) {
    if (header.address() == file_.root()->address) {
      return damaged(Structure::object_header, header.address(), {"the root's link count is too low"});
    }
    SLAB5_TRY_ASSIGN(const auto object, file_.open_object(header.address()));
    SLAB5_TRY(file_.mark_deleted(object));
    if (object->kind == ObjectKind::dataset) SLAB5_TRY(object->dataset->destroy());
    if (object->kind == ObjectKind::group) SLAB5_TRY(destroy_links(header));
    SLAB5_TRY(for_each_attribute(header, [this](const AttributeMessage& each) { return release_values(file_, each); }));

    const auto unlink_later = [this](Address type) { return waiting_.push_back(type); };
    SLAB5_TRY(destroy_dense_attributes(header, unlink_later));
    for (const Message& message : header.messages()) SLAB5_TRY(release_shares(header, message, unlink_later));
    return header.walk(file_.storage().releaser());
  }

  Result<void> destroy_links(const ObjectHeader& group) {
    SLAB5_TRY(for_each_link(group, std::nullopt, [this](const Link& link) -> Result<Step> {
      if (link.kind == LinkKind::hard) SLAB5_TRY(waiting_.push_back(link.address));
      return Step::proceed;
    }));
    return walk_links(group, file_.storage().releaser());
  }

  OpenFile& file_;
  Buffer<Address> waiting_;
};

}  // namespace

Result<void> raise_link_count(OpenFile& file, Address object) {
  SLAB5_TRY_ASSIGN(ObjectHeader header, file.header(object));
  SLAB5_TRY(kind_of(header));
  SLAB5_TRY_ASSIGN(const std::uint32_t count, header.link_count());
  if (count >= INT32_MAX) return fail(ErrorCode::limit, {"the object has ", count, " links already"});
  return header.set_link_count(count + 1);
}

Result<void> lower_link_count(OpenFile& file, Address object) { return Unlinker(file).run(object); }

}  // namespace slab5::internal
