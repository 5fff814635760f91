// Setting, renaming and removing attributes.
#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/name.hpp"
#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/object/attribute.hpp"
#include "lib/object/committed_type.hpp"
#include "lib/object/expected_growth.hpp"
#include "lib/object/link_count.hpp"
#include "lib/object/touch.hpp"

namespace slab5::internal {

Result<void> release_values(OpenFile& file, const AttributeMessage& attribute) {
  if (!points_elsewhere(attribute.type)) return {};
  ConversionContext context(file.datasets().heap());
  return release_stored_parts(attribute.type, attribute.data, context);
}

}  // namespace slab5::internal

namespace slab5 {

using namespace internal;

namespace {

Result<void> check_attribute_name(std::string_view name) {
  if (!name.empty() && name.find('\0') == std::string_view::npos) return {};
  return fail(ErrorCode::invalid_argument, {"the name is empty or holds a NUL"});
}

/// Takes attributes off one object. The committed datatypes that they used lose their link at the end, since such a
/// type may be the very object whose header is being edited.
class AttributeRemover {
 public:
  AttributeRemover(OpenFile& file, ObjectHeader& header) : file_(file), header_(header) {}

  /// False if there is none.
  Result<bool> remove(std::string_view name) {
    SLAB5_TRY_ASSIGN(const bool found, find_attribute(header_, name, [&](const AttributeMessage& old) -> Result<void> {
                       creation_order_ = old.creation_order;
                       return release_values(file_, old);
                     }));
    return found ? remove_keeping_values(name) : false;
  }

  Result<bool> remove_keeping_values(std::string_view name) {
    return internal::remove_attribute(header_, name, [&](Address type) {
      committed_type_ = type;
      return Result<void>();
    });
  }

  /// That of the attribute which remove() found.
  [[nodiscard]] std::optional<std::uint32_t> creation_order() const { return creation_order_; }

  /// The header must not be used after this.
  Result<void> finish() {
    return committed_type_.defined() ? lower_type_link_count(file_, committed_type_) : Result<void>();
  }

 private:
  OpenFile& file_;
  ObjectHeader& header_;
  Address committed_type_;
  std::optional<std::uint32_t> creation_order_;
};

/// The elements in stored form: the caller's own bytes if they are that already, or else `converted`.
Result<Bytes> stored_elements(OpenFile& file, const ConstElements& elements, const Datatype& stored,
                              const Converter& converter, Buffer<>& converted) {
  if (converter.is_identity() || elements.bytes.empty()) return elements.bytes;
  const std::size_t count = elements.bytes.size() / elements.type.size();
  SLAB5_TRY(converted.assign(checked_multiply(count, stored.size()), std::byte{0}));
  ConversionContext context(file.datasets().heap());
  SLAB5_TRY(converter.convert(elements.bytes.data(), converted.data(), count, &context));
  return Bytes(converted.span());
}

Result<Datatype> choose_attribute_type(OpenFile& file, const Datatype& given, const AttributeOptions& options) {
  if (!kHas<Feature::shared_messages> || options.committed_type == nullptr)
    return stored_form(options.datatype ? *options.datatype : given, file.storage().sizes());
  SLAB5_TRY_ASSIGN(const Datatype committed, options.committed_type->datatype());
  return stored_form(committed, file.storage().sizes());
}

/// `message` has all but the data and the creation order.
Result<void> replace_attribute(OpenFile& file, ObjectHeader& header, AttributeMessage& message,
                               const ConstElements& elements, Overflow overflow) {
  SLAB5_TRY(check_datatype_bound(file.storage().parameters().format_bound, message.type));
  // Before the old values are released: after a roll-back the heap no longer knows that it may free them.
  SLAB5_TRY_BIND(const Converter& converter, Converter::for_writing(elements.type, message.type, overflow));
  if (converter.can_overflow()) {
    SLAB5_TRY(converter.check(elements.bytes.data(), elements.bytes.size() / elements.type.size()));
  }
  AttributeRemover remover(file, header);
  SLAB5_TRY(remover.remove(message.name));
  message.creation_order = remover.creation_order();
  Buffer<> converted(file.budget());
  SLAB5_TRY_ASSIGN(message.data, stored_elements(file, elements, message.type, converter, converted));
  SLAB5_TRY(insert_attribute(header, message));
  return remover.finish();
}

/// Fills in all but the data and the creation order.
Result<void> describe_new_attribute(OpenFile& file, std::string_view name, const Datatype& type,
                                    const Dataspace& dataspace, const AttributeOptions& options,
                                    AttributeMessage& message) {
  SLAB5_TRY(check_attribute_name(name));
  message.name = name;
  message.charset = options.charset;
  message.dataspace = dataspace;
  SLAB5_TRY(complete_dataspace(message.dataspace));
  SLAB5_TRY_ASSIGN(message.committed_type, use_committed_type(file, options.committed_type));
  SLAB5_TRY_ASSIGN(message.type, choose_attribute_type(file, type, options));
  return {};
}

Result<void> put_attribute(const Handle& owner, std::string_view name, const Dataspace& dataspace,
                           const ConstElements& elements, const AttributeOptions& options) {
  OpenFile& file = *owner.file;
  AttributeMessage message;
  SLAB5_TRY(describe_new_attribute(file, name, elements.type, dataspace, options, message));
  SLAB5_TRY(check_buffer_size(elements.bytes.size(), elements.type, dataspace.element_count(), "the attribute"));
  file.expect_growth(expected_growth(elements));
  SLAB5_TRY_ASSIGN(ObjectHeader && header, owner.header());
  // Most names are new, so one search will do. Replacing takes two, but lets the new attribute reuse the old one's heap
  // objects and creation order.
  if (kFavoursSpeed && is_written_as_it_is(elements.type, message.type) && !header.attribute_policy().track_order) {
    message.data = elements.bytes;
    SLAB5_TRY_ASSIGN(const bool is_new, try_insert_attribute(header, message));
    if (is_new) return {};
  }
  return replace_attribute(file, header, message, elements, options.overflow);
}

/// Removes an attribute and inserts it again as `change` leaves it.
Result<void> reinsert_attribute(OpenFile& file, ObjectHeader& header, std::string_view name,
                                FunctionRef<void(AttributeMessage&)> change) {
  AttributeMessage message;
  Buffer<> data(file.budget());
  SLAB5_TRY(with_attribute(header, name, [&](const AttributeMessage& old) {
    message = old;
    return data.append(old.data);
  }));
  message.name = name;
  message.data = data.span();
  change(message);
  // The committed type, if any, passes to the new attribute with its count, so the remover is not finished.
  SLAB5_TRY(AttributeRemover(file, header).remove_keeping_values(name));
  return insert_attribute(header, message);
}

/// Makes the stored elements that replace `old`, and releases the heap objects of those.
Result<Bytes> convert_over(OpenFile& file, const ConstElements& source, const Converter& converter, Bytes old,
                           Buffer<>& converted) {
  if (converter.is_identity()) return source.bytes;
  const std::size_t count = source.bytes.size() / source.type.size();
  if (converter.can_overflow()) SLAB5_TRY(converter.check(source.bytes.data(), count));
  SLAB5_TRY(converted.append(old));
  ConversionContext context(file.datasets().heap());
  if (converter.needs_context()) SLAB5_TRY(converter.release_overwritten(converted.data(), count, context));
  SLAB5_TRY(converter.convert(source.bytes.data(), converted.data(), count, &context));
  return Bytes(converted.span());
}

Result<void> write_attribute(const AttributeSnapshot& attribute, const ConstElements& source, Overflow overflow) {
  const Handle& owner = Handles::of(attribute.owner);
  const std::string_view name = attribute.info.name;
  SLAB5_TRY(check_buffer_size(source.bytes.size(), source.type, attribute.dataspace.element_count(), "the attribute"));
  SLAB5_TRY_BIND(const Converter& converter, Converter::for_writing(source.type, attribute.stored_type, overflow));
  SLAB5_TRY_ASSIGN(ObjectHeader && header, owner.header());
  SLAB5_TRY(touch(*owner.file, header));
  Buffer<> converted(owner.file->budget());
  Bytes data;
  const auto convert = [&](Bytes old) -> Result<void> {
    SLAB5_TRY_ASSIGN(data, old.empty() ? Bytes() : convert_over(*owner.file, source, converter, old, converted));
    return {};
  };
  const auto convert_stored = [&](const AttributeMessage& old) -> Result<void> {
    SLAB5_TRY(attribute.check_same(old));
    return convert(old.data);
  };
  const bool is_current = attribute.generation == owner.file->generation();
  SLAB5_TRY(is_current ? convert(attribute.data) : with_attribute(header, name, convert_stored));
  SLAB5_TRY_ASSIGN(const bool is_done, data.empty() ? true : overwrite_attribute(header, name, data));
  if (is_done) return {};
  return reinsert_attribute(*owner.file, header, name, [&](AttributeMessage& message) { message.data = data; });
}

/// An edit that may change what Object::attribute_list() gives.
template <class Work>
auto edit_attributes(const Handle& owner, Work&& work) {
  return owner.edit([&]() -> decltype(work()) {
    owner.object->attributes = {};
    if (kHas<Feature::timestamps> && owner.file->options().clock != nullptr) {
      SLAB5_TRY_ASSIGN(ObjectHeader && header, owner.header());
      SLAB5_TRY(touch(*owner.file, header));
    }
    return work();
  });
}

}  // namespace

Result<Attribute> Object::create_attribute(std::string_view name, const Datatype& type, const Dataspace& dataspace,
                                           const AttributeOptions& options) const {
  return edit_attributes(*handle_, [&]() -> Result<Attribute> {
    AttributeMessage message;
    SLAB5_TRY(describe_new_attribute(*handle_->file, name, type, dataspace, options, message));
    if (!message.charset) message.charset = charset_of(name);
    auto snapshot = std::make_shared<AttributeSnapshot>(*this);
    Buffer<>& zeros = snapshot->large_data;
    SLAB5_TRY(zeros.assign(checked_multiply(dataspace.element_count(), message.type.size()), std::byte{0}));
    message.data = snapshot->data = zeros.span();
    SLAB5_TRY_ASSIGN(ObjectHeader && header, handle_->header());
    SLAB5_TRY_ASSIGN(message.creation_order, next_attribute_order(header));
    SLAB5_TRY(insert_attribute(header, message));
    SLAB5_TRY(snapshot->describe(message));
    // The end of this edit raises the generation by one.
    snapshot->generation = handle_->file->generation() + 1;
    return Handles::make_attribute(std::move(snapshot));
  });
}

Result<void> Attribute::write_elements(const ConstElements& source, Overflow overflow) const {
  return Handles::of(owner()).edit([&] { return write_attribute(*snapshot_, source, overflow); });
}

Result<void> Object::set_attribute_elements(std::string_view name, const Dataspace& dataspace,
                                            const ConstElements& elements, const AttributeOptions& options) const {
  return edit_attributes(*handle_, [&]() -> Result<void> {
    const Result<void> put = put_attribute(*handle_, name, dataspace, elements, options);
    return put ? put : about_attribute(put.error(), name);
  });
}

Result<void> Object::remove_attribute(std::string_view name) const {
  return edit_attributes(*handle_, [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(ObjectHeader header, handle_->header());
    AttributeRemover remover(*handle_->file, header);
    SLAB5_TRY_ASSIGN(const bool found, remover.remove(name));
    return found ? remover.finish() : fail(ErrorCode::not_found, {"no attribute \"", name, "\""});
  });
}

Result<void> Object::rename_attribute(std::string_view from, std::string_view to) const {
  return edit_attributes(*handle_, [&]() -> Result<void> {
    SLAB5_TRY(check_attribute_name(to));
    SLAB5_TRY_ASSIGN(ObjectHeader header, handle_->header());
    return reinsert_attribute(*handle_->file, header, from, [&](AttributeMessage& message) {
      message.name = to;
      if (message.charset == Charset::ascii) message.charset.reset();
    });
  });
}

}  // namespace slab5
