// Adds values to the digest of a call. Ranks that mean the same may hold other bytes in all that has no meaning.
#include "format/value/type_form.hpp"
#include "lib/object/handle.hpp"
#include "mpi/rank_values.hpp"

namespace slab5::internal {
namespace {

class ValueDigest {
 public:
  ValueDigest(mpi::Call& call, const ValueHeap& heap) : call_(call), heap_(heap) {}

  Result<void> add(const Datatype& type, Bytes elements) {
    switch (type.type_class()) {
      case TypeClass::array:
      case TypeClass::complex:
      case TypeClass::enumeration: return add(type.base(), elements);
      case TypeClass::reference: return add_references(type, elements);
      case TypeClass::compound:
      case TypeClass::sequence:
      case TypeClass::string: return add_each(type, elements);
      case TypeClass::opaque: break;
      default:
        if (significant_bytes(type.bits()).size != type.size()) return add_each(type, elements);
    }
    call_.add_bytes(elements);
    return {};
  }

 private:
  /// x87's long double has six others.
  static Range significant_bytes(const BitLayout& bits) {
    if (bits.precision == 0 || bits.order == ByteOrder::vax) return {0, bits.size};
    const Range low_first = Range::between(bits.offset / 8, divide_up(std::uint64_t{bits.offset} + bits.precision, 8));
    return bits.order == ByteOrder::little ? low_first : Range{bits.size - low_first.end(), low_first.size};
  }

  Result<void> add_each(const Datatype& type, Bytes elements) {
    for (; elements.size() >= type.size(); elements = elements.subspan(type.size())) {
      SLAB5_TRY(add_one(type, elements.first(type.size())));
    }
    return {};
  }

  Result<void> add_one(const Datatype& type, Bytes element) {
    if (type.type_class() == TypeClass::sequence || type.is_variable_string()) return add_variable(type, element);
    if (type.type_class() == TypeClass::compound) {
      for (const Member& member : type.members()) {
        SLAB5_TRY(add(member.type, element.subspan(member.offset, member.type.size())));
      }
    } else if (type.type_class() == TypeClass::string) {
      const std::string_view text = as_text(element);
      call_.add_text(type.padding() == StringPadding::null_terminated ? text.substr(0, text.find('\0')) : text);
    } else {
      call_.add_bytes(part_of(element, 0, significant_bytes(type.bits())));
    }
    return {};
  }

  Result<void> add_variable(const Datatype& type, Bytes element) {
    VariableValue value;
    copy_bytes(element, reinterpret_cast<std::byte*>(&value));
    call_.add(value.size);
    if (value.data == nullptr) return {};
    const auto* const first = static_cast<const std::byte*>(value.data);
    if (!type.is_variable_string()) return add(type.base(), {first, value.size * type.base().size()});
    call_.add_bytes({first, value.size});
    return {};
  }

  /// As they would be stored.
  Result<void> add_references(const Datatype& type, Bytes elements) {
    const std::size_t count = elements.size() / type.size();
    SLAB5_TRY_ASSIGN(const Datatype stored, stored_form(type, heap_.space().sizes()));
    SLAB5_TRY_ASSIGN(const Converter converter, Converter::for_writing(type, stored, Overflow::clip));
    SLAB5_TRY_ASSIGN(Buffer<> ids, Buffer<>::make(heap_.space().budget(), checked_multiply(count, stored.size())));
    const auto add_collection = [&](Address /*address*/, Bytes bytes) {
      call_.add_bytes(bytes);
      return Result<void>();
    };
    RankHeap scratch(heap_, RankHeap::kAnywhere, add_collection);
    ConversionContext context(scratch.heap());
    SLAB5_TRY(converter.convert(elements.data(), ids.data(), count, &context));
    SLAB5_TRY(scratch.finish());
    call_.add_bytes(ids.span());
    return {};
  }

  mpi::Call& call_;
  const ValueHeap& heap_;
};

}  // namespace
}  // namespace slab5::internal

slab5::Result<void> slab5::mpi::Call::add_values(const slab5::Object& place, const ConstElements& values) {
  if (values.bytes.empty()) return {};
  const internal::Handle& handle = internal::Handles::of(place);
  return handle.read(
      [&] { return internal::ValueDigest(*this, handle.file->datasets().heap()).add(values.type, values.bytes); });
}
