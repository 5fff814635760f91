// Reading attributes.
#include "lib/object/attribute.hpp"

#include "format/base/memory.hpp"
#include "format/base/sort.hpp"
#include "format/index/message_storage.hpp"
#include "format/value/type_form.hpp"
#include "lib/object/name_list.hpp"

namespace slab5::internal {

const AttributeSnapshot& AttributeSnapshot::moved_from() {
  static const auto* const kSnapshot = new AttributeSnapshot(Handles::root_of(Handle::moved_from().file));
  return *kSnapshot;
}

Result<void> AttributeSnapshot::describe(const AttributeMessage& message) {
  SLAB5_TRY(Memory::require(message.name.size()));
  info = attribute_info(message);
  stored_type = message.type;
  SLAB5_TRY_ASSIGN(memory_type, memory_form(message.type));
  committed_type = message.committed_type;
  dataspace = message.dataspace;
  return {};
}

Result<void> AttributeSnapshot::keep_data(Bytes elements) {
  if (kFavoursSpeed && elements.size() <= small_data.size()) {
    copy_bytes(elements, small_data.data());
    data = {small_data.data(), elements.size()};
    return {};
  }
  SLAB5_TRY(large_data.append(elements));
  data = large_data.span();
  return {};
}

Result<void> AttributeSnapshot::check_same(const AttributeMessage& message) const {
  if (message.type == stored_type && message.dataspace == dataspace) return {};
  return fail(ErrorCode::wrong_type, {"it has been replaced by one of another type or shape"});
}

Error about_attribute(const Error& error, std::string_view name) { return within(error, {"attribute \"", name, "\""}); }

Result<void> with_attribute(const ObjectHeader& header, std::string_view name, AttributeVisitor use) {
  const Result<bool> found = find_attribute(header, name, use);
  if (!found) return about_attribute(found.error(), name);
  return *found ? Result<void>() : fail(ErrorCode::not_found, {"no attribute \"", name, "\""});
}

namespace {

Result<void> convert_attribute(const AttributeSnapshot& attribute, Bytes data, const Elements& target,
                               Overflow overflow) {
  SLAB5_TRY(check_buffer_size(target.bytes.size(), target.type, attribute.dataspace.element_count(), "the attribute"));
  SLAB5_TRY_BIND(const Converter& converter, Converter::for_reading(attribute.stored_type, target.type, overflow));
  if (data.empty()) return {};
  ConversionContext context(Handles::of(attribute.owner).file->datasets().heap(), target.arena);
  return converter.convert(data.data(), target.bytes.data(), data.size() / converter.source_size(), &context);
}

Result<void> check_attribute_order(const ObjectHeader& header, Order order) {
  if (order != Order::creation || header.attribute_policy().track_order) return {};
  return fail(ErrorCode::unsupported, {"the object does not track the order in which its attributes were created"});
}

Result<std::vector<std::string>> attribute_names_in_order(const ObjectHeader& header) {
  NameList list;
  SLAB5_TRY_BIND(const MessageStorage& storage, MessageStorage::open(header, StorageKind::attributes));
  SLAB5_TRY(storage.for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
    list.add(message.name);
    return Step::proceed;
  }));
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const NameList::Key& key : list.sort()) names.emplace_back(list[key.index]);
  return names;
}

Result<std::vector<AttributeInfo>> list_attributes(const ObjectHeader& header, Order order) {
  SLAB5_TRY(check_attribute_order(header, order));
  Buffer<AttributeInfo> list(header.space().budget());
  SLAB5_TRY(for_each_attribute_leniently(header, [&](const AttributeMessage& message) -> Result<void> {
    SLAB5_TRY(Memory::require(message.name.size()));
    return list.push_back(attribute_info(message));
  }));
  SLAB5_TRY(Memory::require(sizeof(AttributeInfo) * list.size()));
  const auto before = [order](const AttributeInfo& left, const AttributeInfo& right) {
    return order == Order::name ? left.name < right.name : left.creation_order < right.creation_order;
  };
  if (order != Order::stored) sort_items(list, before);
  return std::vector<AttributeInfo>(std::make_move_iterator(list.begin()), std::make_move_iterator(list.end()));
}

}  // namespace
}  // namespace slab5::internal

namespace slab5 {

using namespace internal;

Result<Attribute> Object::open_attribute(std::string_view name) const {
  return handle_->read([&]() -> Result<Attribute> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    auto snapshot = std::make_shared<AttributeSnapshot>(*this);
    SLAB5_TRY(with_attribute(header, name, [&](const AttributeMessage& message) -> Result<void> {
      SLAB5_TRY(snapshot->describe(message));
      snapshot->generation = handle_->file->generation();
      return snapshot->keep_data(message.data);
    }));
    return Handles::make_attribute(std::move(snapshot));
  });
}

Result<bool> Object::has_attribute(std::string_view name) const {
  return handle_->read([&]() -> Result<bool> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    return find_attribute(header, name, [](const AttributeMessage& /*message*/) { return Result<void>(); });
  });
}

Result<std::vector<std::string>> Object::attribute_names(Order order) const {
  return handle_->read([&]() -> Result<std::vector<std::string>> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    SLAB5_TRY(check_attribute_order(header, order));
    if (NameList::is_available() && order == Order::name) return attribute_names_in_order(header);
    Buffer<std::pair<std::uint32_t, std::string>> ranked(header.space().budget());
    SLAB5_TRY(
        for_each_attribute_name(header, [&](std::string_view name, std::optional<std::uint32_t> rank) -> Result<void> {
          SLAB5_TRY(Memory::require(name.size()));
          return ranked.push_back({order == Order::creation ? rank.value_or(0) : 0, std::string(name)});
        }));
    if (order != Order::stored) sort_items(ranked);
    SLAB5_TRY(Memory::require(sizeof(std::string) * ranked.size()));
    std::vector<std::string> names;
    names.reserve(ranked.size());
    for (auto& [rank, name] : ranked) names.push_back(std::move(name));
    return names;
  });
}

Result<SharedList<AttributeInfo>> Object::attribute_list(Order order) const {
  const auto make = [&] {
    return handle_->header().and_then([&](const ObjectHeader& header) { return list_attributes(header, order); });
  };
  return handle_->read([&] { return handle_->kept_list<AttributeInfo>(handle_->object->attributes, order, make); });
}

Result<Reference> Object::attribute_reference(std::string_view name) const {
  SLAB5_TRY(open_attribute(name));
  Reference named = reference();
  named.kind = Reference::Kind::attribute;
  named.attribute = name;
  return named;
}

const std::string& Attribute::name() const& noexcept { return snapshot_->info.name; }
const Datatype& Attribute::datatype() const& noexcept { return snapshot_->memory_type; }
const Dataspace& Attribute::dataspace() const& noexcept { return snapshot_->dataspace; }
Address Attribute::committed_type() const noexcept { return snapshot_->committed_type; }

const AttributeInfo& Attribute::info() const& noexcept { return snapshot_->info; }
const Object& Attribute::owner() const& noexcept { return snapshot_->owner; }

Result<void> Attribute::read_elements(const Elements& target, Overflow overflow) const {
  const AttributeSnapshot& snapshot = *snapshot_;
  const Handle& owner = Handles::of(snapshot.owner);
  return owner.read([&]() -> Result<void> {
    if (snapshot.generation == owner.file->generation()) {
      const Result<void> converted = convert_attribute(snapshot, snapshot.data, target, overflow);
      return converted ? converted : about_attribute(converted.error(), snapshot.info.name);
    }
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, owner.header());
    return with_attribute(header, snapshot.info.name, [&](const AttributeMessage& message) -> Result<void> {
      SLAB5_TRY(snapshot.check_same(message));
      return convert_attribute(snapshot, message.data, target, overflow);
    });
  });
}

}  // namespace slab5
