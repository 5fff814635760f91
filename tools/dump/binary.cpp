#include "dump/binary.hpp"

#include "dump/batches.hpp"
#include "frame/names.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

Result<Datatype> binary_type(const Datatype& type, BinaryForm form) {
  if (form == BinaryForm::file) return type;
  if (form == BinaryForm::native) return native_type(type);
  const ByteOrder order = form == BinaryForm::little_endian ? ByteOrder::little : ByteOrder::big;
  return native_type(type, {.order = order, .keeps_half_floats = true});
}

void write_binary_elements(const Datatype& type, std::span<const std::byte> bytes, Output& target) {
  const TypeClass type_class = type.type_class();
  const bool has_items = type_class == TypeClass::array || type_class == TypeClass::sequence;
  if (!has_items && type_class != TypeClass::string && type_class != TypeClass::compound) {
    target << std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return;
  }
  for (; !bytes.empty(); bytes = bytes.subspan(type.size())) {
    if (type_class == TypeClass::string) target << load_string(type, bytes.data());
    if (has_items) write_binary_elements(type.base(), load_items(type, bytes.data()), target);
    for (const Member& member : type.members()) {
      write_binary_elements(member.type, bytes.subspan(member.offset, member.type.size()), target);
    }
  }
}

}  // namespace

Result<void> write_binary(DumpSession& session, const Source& source, const Selection& selection) {
  if (source.type().has_references()) {
    return error_at(source.object(), ErrorCode::wrong_type, "references have no binary form");
  }
  SLAB5_TRY_ASSIGN(const Datatype type, binary_type(source.type(), *session.settings.binary));
  const auto write = [&](std::span<const std::byte> bytes) { write_binary_elements(type, bytes, session.values); };
  return print_batches(session, source, selection, type, session.values, write);
}

}  // namespace slab5::tool
