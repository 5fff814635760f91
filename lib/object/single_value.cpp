// Reads one number or one string without planning a transfer. The general path reports all errors.
#include <slab5/detail/typed_calls.hpp>

#include "format/base/memory.hpp"
#include "format/base/result_limit.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/convert/stored_values.hpp"
#include "lib/object/attribute.hpp"

namespace slab5::detail {

using namespace internal;

namespace {

bool load_single(OpenFile& /*file*/, const Datatype& stored, Bytes element, const Elements& target) {
  if (points_elsewhere(stored)) return false;
  if (stored == target.type) {
    copy_bytes(element, target.bytes.data());
    return true;
  }
  const Result<Converter> converter = Converter::for_reading(stored, target.type, Overflow::error);
  return converter && converter->convert(element.data(), target.bytes.data(), 1);
}

bool load_single(OpenFile& file, const Datatype& stored, Bytes element, std::string& target) {
  // The library cannot report that a string has found no memory, so it makes only short ones.
  const std::uint64_t longest = std::min(4 * kKiB, largest_result(file.options().limits) / 2);
  const TypeFacts& facts = facts_of(stored);
  if (facts.type_class != TypeClass::string || element.size() > longest || Memory::is_block()) return false;
  if (!facts.is_variable) {
    target.append(without_padding(facts, element.data()));
    return true;
  }
  if (!kHas<Feature::variable_length>) return false;
  const StoredVariable value = load_variable(element.data(), facts.address_size);
  if (value.id.is_null() || value.length == 0) return true;
  if (value.length > longest) return false;
  GlobalHeapReader reader(file.storage());
  const Result<GlobalHeapObject> object = reader.find(value.id);
  if (!object || object->size < value.length) return false;
  target.append(value.length, '\0');
  if (!reader.read(*object, std::as_writable_bytes(std::span(target)))) return false;
  target.erase(before_nul(target).size());
  return true;
}

template <class Target>
bool read_single(const Object& object, std::string_view name, Target& target) {
  const Handle& handle = Handles::of(object);
  bool is_done = false;
  const Result<bool> found = handle.read([&]() -> Result<bool> {
    SLAB5_TRY_ASSIGN(const ObjectHeader header, handle.header());
    return find_attribute(header, name, [&](const AttributeMessage& message) {
      is_done = message.dataspace.element_count() == 1 && load_single(*handle.file, message.type, message.data, target);
      return Result<void>();
    });
  });
  return found && is_done;
}

template <class Target>
bool read_single(const Attribute& attribute, Target& target) {
  const AttributeSnapshot& snapshot = Handles::of(attribute);
  const Handle& owner = Handles::of(snapshot.owner);
  const Result<bool> is_done = owner.read([&]() -> Result<bool> {
    return snapshot.generation == owner.file->generation() && snapshot.dataspace.element_count() == 1 &&
           load_single(*owner.file, snapshot.stored_type, snapshot.data, target);
  });
  return is_done.value_or(false);
}

}  // namespace

bool read_one_number(const Object& object, std::string_view name, const Elements& target) {
  return read_single(object, name, target);
}

bool read_one_number(const Attribute& attribute, const Elements& target) { return read_single(attribute, target); }

bool read_one_string(const Object& object, std::string_view name, std::string& target) {
  return read_single(object, name, target);
}

bool read_one_string(const Attribute& attribute, std::string& target) { return read_single(attribute, target); }

bool read_one_string(const Dataset& dataset, const Selection& selection, std::string& target) {
  constexpr std::size_t kLongest = 512;
  const Handle& handle = Handles::of(dataset);
  const FileLock lock(*handle.file, FileLock::Kind::shared);
  if (!handle.check(lock.status()) || Memory::is_block()) return false;
  const StoredDataset& stored = handle.dataset();
  const Datatype& type = stored.description().type;
  const TypeFacts& facts = facts_of(type);
  // The heap ids of a virtual dataset are those of other files.
  if (facts.type_class != TypeClass::string || facts.bits.size > kLongest || stored.virtual_store() != nullptr)
    return false;
  std::array<std::byte, kLongest> bytes;
  const MutableBytes element(bytes.data(), facts.bits.size);
  return stored.read({type, element}, selection, {}) && load_single(*handle.file, type, element, target);
}

}  // namespace slab5::detail
