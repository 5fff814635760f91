#include "mpi/call.hpp"

#include <bit>
#include <slab5/encoding.hpp>

#include "format/base/checksum.hpp"

namespace slab5::mpi {

Call& Call::mention(std::string_view text) {
  if (!description_.empty()) description_ += ' ';
  description_ += text;
  return *this;
}

Call& Call::add_bytes(std::span<const std::byte> bytes) { return add(bytes.size()).add(internal::lookup3(bytes)); }

Call& Call::add(std::uint64_t number) {
  constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
  constexpr int kRotation = 29;
  digest_ = std::rotl((digest_ + number + 1) * kOddMultiplier, kRotation);
  return *this;
}

Call& Call::add_shape(const Shape& shape) {
  for (const std::uint64_t length : shape) add(length);
  return add(shape.rank());
}

Call& Call::add_type(const Datatype& type) {
  // A type that cannot be encoded cannot be stored either, and the call then fails on all ranks.
  const Result<std::vector<std::byte>> encoded = to_bytes(type);
  return encoded ? add_bytes(*encoded) : *this;
}

}  // namespace slab5::mpi

namespace slab5::internal {
namespace {

template <class... Values>
void add_numbers(mpi::Call& call, const Values&... values) {
  (call.add(static_cast<std::uint64_t>(values)), ...);
}

void add_policy(mpi::Call& call, const std::optional<StoragePolicy>& policy) {
  const StoragePolicy given = policy.value_or(StoragePolicy{});
  add_numbers(call, policy.has_value(), given.track_order, given.index_order, given.phase_change.max_compact,
              given.phase_change.min_dense);
}

void add_stored_type(mpi::Call& call, const std::optional<Datatype>& datatype, const CommittedType* committed) {
  if (datatype) call.add_type(*datatype);
  if (committed != nullptr) call.add(committed->address().value);
}

void add_selection(mpi::Call& call, const Selection& selection) {
  add_numbers(call, selection.kind());
  call.add_bytes(std::as_bytes(selection.coordinates()));
}

}  // namespace

// The time of an object is left out, since the ranks' clocks differ.
mpi::Call call_on(std::string_view name, const Object& object) {
  return mpi::Call(name).mention(object.path()).add(object.address().value);
}

void add_options(mpi::Call& call, const GroupOptions& options) {
  add_numbers(call, options.track_order.has_value(), options.track_order.value_or(false));
  add_policy(call, options.link_storage);
  add_policy(call, options.object.attribute_storage);
}

void add_options(mpi::Call& call, const DatasetOptions& options) {
  call.add_shape(options.shape).add_shape(options.max_shape).add_shape(options.chunks);
  for (const Filter& filter : options.filters) {
    add_numbers(call, filter.id, filter.optional);
    call.add_bytes(std::as_bytes(std::span(filter.parameters)));
  }
  add_stored_type(call, options.datatype, options.committed_type);
  add_numbers(call, options.layout.has_value(), options.layout.value_or(Layout{}), options.is_null, options.track_order,
              options.allocation_time.value_or(AllocationTime{}), options.fill_time, options.undefined_fill,
              options.unfiltered_edge_chunks, options.overflow, static_cast<bool>(options.replace));
  for (const ExternalFile& file : options.external_files) call.add_text(file.name).add(file.offset).add(file.size);
  for (const VirtualMapping& mapping : options.virtual_mappings) {
    add_selection(call.add_text(mapping.file), mapping.selection);
    add_selection(call.add_text(mapping.dataset), mapping.source_selection);
  }
  add_policy(call, options.object.attribute_storage);
}

void add_options(mpi::Call& call, const AttributeOptions& options) {
  add_stored_type(call, options.datatype, options.committed_type);
  add_numbers(call, options.overflow, options.charset.has_value(), options.charset.value_or(Charset::ascii));
}

}  // namespace slab5::internal
