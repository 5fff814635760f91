#include "lib/object/committed_type.hpp"

#include "format/header/message/datatype.hpp"
#include "format/value/type_form.hpp"
#include "lib/object/link_count.hpp"

namespace slab5::internal {

Result<Address> create_committed_type(AddressSpace& space, const Datatype& type, const ObjectOptions& options,
                                      std::uint32_t spare) {
  SLAB5_NEEDS(shared_messages);
  SLAB5_TRY_BIND(const Datatype& stored, stored_form(type, space.sizes()));
  GrowingEncoder out(space.budget(), space.sizes());
  SLAB5_TRY(check_datatype_bound(space.parameters().format_bound, stored));
  encode_datatype(out, stored, space.format());
  SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
  const NewMessage message{MessageType::datatype, body, MessageFlags::constant | MessageFlags::never_share};
  const StoragePolicy policy = options.attribute_storage.value_or(StoragePolicy());
  SLAB5_TRY_BIND(
      const ObjectHeader& header,
      ObjectHeader::create(space, {&message, 1}, {policy, needs_checksummed_header(stored), spare, options.time}));
  return header.address();
}

Result<Address> use_committed_type(OpenFile& file, const CommittedType* type) {
  if (type == nullptr) return Address{};
  SLAB5_NEEDS(shared_messages);
  const Handle& handle = Handles::of(*type);
  if (handle.file.get() != &file)
    return fail(ErrorCode::invalid_argument, {"the committed datatype is of another file"});
  if (handle.object->deleted) return fail(ErrorCode::not_found, {"the committed datatype has been deleted"});
  SLAB5_TRY(raise_link_count(file, handle.address()));
  return handle.address();
}

}  // namespace slab5::internal
