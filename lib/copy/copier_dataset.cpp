// The datasets of a copy.
#include "format/header/message/fill_value.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/copy/copier.hpp"
#include "lib/copy/element_copy.hpp"
#include "lib/object/committed_type.hpp"
#include "lib/object/path_walk.hpp"

namespace slab5::internal {
namespace {

bool has_same_fill_value(const DatasetOptions& left, const DatasetOptions& right) {
  return left.fill.elements().bytes.data() == right.fill.elements().bytes.data();
}

bool has_enumerations(const Datatype& type) {
  if (type.type_class() == TypeClass::enumeration) return true;
  if (type.type_class() == TypeClass::array) return has_enumerations(type.base());
  return std::any_of(type.members().begin(), type.members().end(),
                     [](const Member& member) { return has_enumerations(member.type); });
}

/// About what the source's attributes, comment and times take in a header, so that the copy's needs only one chunk.
std::uint32_t room_for_annotations(const ObjectHeader& source, Format format) {
  constexpr std::uint64_t kMessagePrefix = 8;
  constexpr std::uint64_t kAttributeInfo = 30;
  const bool stays_version_1 = format == Format::earliest && !source.attribute_policy().track_order;
  std::uint64_t room = 0;
  for (const Message& message : source.messages()) {
    if (message.type != MessageType::attribute && message.type != MessageType::comment) continue;
    if (room == 0 && !stays_version_1) room = kAttributeInfo;
    room += kMessagePrefix + message.size;
  }
  room += room_for_times(source);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(room, ObjectHeader::kMaxMessageSize));
}

/// The options that make a dataset like this one. libhdf5 would take unfilled space for heap IDs, so variable-length
/// elements that are "never" filled get what they read as in the source: empty values.
Result<DatasetOptions> options_for_copy(const StoredDataset& source) {
  SLAB5_TRY_ASSIGN(DatasetOptions options, source.options());
  if (options.fill_time == FillTime::never && source.description().type.has_variable_parts()) {
    options.fill_time = FillTime::on_allocation;
    options.fill = {};
    options.undefined_fill = false;
  }
  return options;
}

/// The bytes of the source file that hold the elements.
Result<std::uint64_t> bytes_in_file(const StoredDataset& source) {
  const Layout layout = source.description().layout.layout;
  if (layout == Layout::virtual_dataset || source.store().is_external()) return 0U;
  SLAB5_TRY_ASSIGN(const std::uint64_t size, source.store().stored_size());
  // One piece that is larger than the file has its own error when it is read.
  return layout == Layout::chunked ? size : std::min(size, source.context().storage().size());
}

Result<void> store_fill_value(ObjectHeader& header, const DatasetDescription& dataset, Bytes value) {
  GrowingEncoder out(header.space().budget(), header.space().sizes());
  encode_fill_value(out, {dataset.allocation_time, dataset.fill_time, false, value}, header.space().format());
  SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
  return header.set({MessageType::fill_value, body, MessageFlags::constant});
}

/// What is left of `path` below `top`, or nothing if it does not lead through that. Both count from the root.
std::optional<std::string_view> path_below(std::string_view top, std::string_view path) {
  for (std::string_view name; !(name = take_name(top)).empty();) {
    if (take_name(path) != name) return std::nullopt;
  }
  return path.substr(std::min(path.find_first_not_of('/'), path.size()));
}

}  // namespace

Result<void> Copier::redirect_mappings(DatasetOptions& options) const {
  if (is_within_one_file() || options.layout != Layout::virtual_dataset) return {};
  // An object that was opened by its address has no path.
  const bool has_paths = top_path_.starts_with('/') && new_top_path_.starts_with('/');
  const std::string top = VirtualMapping::literal(top_path_);
  for (VirtualMapping& mapping : options.virtual_mappings) {
    if (mapping.file != ".") continue;
    const std::optional<std::string_view> below = has_paths ? path_below(top, mapping.dataset) : std::nullopt;
    if (!below && !options_.null_outside_references) {
      return fail(ErrorCode::unsupported, {"it maps \"", mapping.dataset,
                                           "\" of its own file, which is not copied; see null_outside_references"});
    }
    if (!below || top_path_ == new_top_path_) continue;
    std::string path = VirtualMapping::literal(new_top_path_);
    extend_path(path, *below);
    mapping.dataset = std::move(path);
  }
  return {};
}

Result<void> Copier::create_dataset_for(const ObjectHeader& header, Pair& pair) {
  SLAB5_TRY_ASSIGN(const auto object, from_->open_object(header));
  const StoredDataset& source = *object->dataset;
  const DatasetDescription& stored = source.description();
  SLAB5_TRY_ASSIGN(const DatasetOptions& original, options_for_copy(source));
  SLAB5_TRY(bytes_in_file(source).and_then([this](std::uint64_t size) { return count_stored(size); }));
  DatasetOptions options = original;
  if (options_.hook != nullptr) {
    SLAB5_TRY(options_.hook->adjust(Handles::make<Dataset>(from_, object, pair.path), options));
  }
  SLAB5_TRY(redirect_mappings(options));
  if (options.shape != original.shape || options.is_null != original.is_null) {
    return fail(ErrorCode::invalid_argument, {"a copy cannot have the shape ", options.shape, " for ", original.shape});
  }
  const bool is_deferred = stored.type.has_references();
  if (is_deferred && !has_same_fill_value(options, original)) {
    return fail(ErrorCode::unsupported, {"a copy cannot change a fill value that holds references"});
  }
  if (is_deferred) options.fill = {};

  const Datatype& type = *original.datatype;
  const bool keeps_type = options.datatype.value_or(type) == type && options.committed_type == nullptr;
  // Without a fill value gaps read as zeros, which another enumeration may give to another name.
  const bool keeps_zeros = keeps_type || !has_enumerations(type) || !stored.fill().empty();
  const bool keeps_fill =
      has_same_fill_value(options, original) && options.fill_time == original.fill_time && keeps_zeros;
  const CopyTraits traits{
      .keeps_chunks = keeps_type && (keeps_fill || is_deferred) && options.chunks == original.chunks &&
                      options.filters == original.filters && !options.chunks.empty() &&
                      (!points_elsewhere(type) || from_->storage().sizes().offset == to_.storage().sizes().offset),
      .keeps_filters = options.filters == original.filters,
      .skips_unsuitable_filters = options_.skip_unsuitable_filters,
      .writes_every_chunk = stored.allocation_time == AllocationTime::early,
      .header_room = room_for_annotations(header, to_.storage().format())};
  NewDataset dataset{.element_type = type, .options = options, .copy = &traits};
  SLAB5_TRY_ASSIGN(dataset.committed_type,
                   keeps_type ? acquire_type(stored.committed_type) : use_committed_type(to_, options.committed_type));
  SLAB5_TRY_ASSIGN(const auto target, StoredDataset::create(to_.datasets(), dataset));
  pair.to = target->address();
  if (!is_deferred) return copy_dataset_elements(pair, source, *target, keeps_fill);
  SLAB5_TRY(target->write_back());
  return deferred_elements_.push_back(pair);
}

Result<void> Copier::copy_deferred_elements(const Pair& pair) {
  SLAB5_TRY_ASSIGN(const auto object, from_->open_object(pair.from));
  const DatasetDescription& source = object->dataset->description();
  SLAB5_TRY_ASSIGN(ObjectHeader header, to_.header(pair.to));
  SLAB5_TRY_ASSIGN(auto target, StoredDataset::open(to_.datasets(), header));
  const bool is_unfilled = source.fill_time == FillTime::never && source.type.has_variable_parts();
  if (!source.fill_value.empty() && !is_unfilled) {
    SLAB5_TRY_ASSIGN(const LoadedElements& value, LoadedElements::load(*from_, source.type, source.fill_value.span()));
    SLAB5_TRY(redirect(value.arena));
    SLAB5_TRY_ASSIGN(const Buffer<>& fill, value.store(to_, target->description().type));
    SLAB5_TRY(store_fill_value(header, target->description(), fill.span()));
    SLAB5_TRY(target->refresh(header));
  }
  const bool keeps_fill = is_unfilled || source.fill_time == target->description().fill_time;
  return copy_dataset_elements(pair, *object->dataset, *target, keeps_fill);
}

Result<void> Copier::copy_dataset_elements(const Pair& pair, const StoredDataset& source, StoredDataset& target,
                                           bool keeps_fill) {
  // Values that come from a fill value or from other datasets are rightly more than the file holds.
  const DatasetDescription& from = source.description();
  const bool is_counted = from.layout.layout != Layout::virtual_dataset;
  std::uint64_t fill_bytes = 0;
  if (points_elsewhere(from.type) && !from.fill().empty()) {
    SLAB5_TRY_ASSIGN(const LoadedElements& fill, LoadedElements::load(*from_, from.type, from.fill()));
    fill_bytes = variable_bytes(fill.arena);
  }
  const auto prepare = [&](const Elements& batch) -> Result<void> {
    // Even an empty value may take a byte of the arena.
    const std::uint64_t bytes = variable_bytes(*batch.arena);
    const std::uint64_t count = batch.bytes.size() / batch.type.size();
    const std::uint64_t unstored = checked_add(batch.bytes.size(), checked_multiply(count, fill_bytes));
    if (is_counted && bytes > unstored) SLAB5_TRY(count_stored(bytes - unstored));
    return redirect(*batch.arena);
  };
  SLAB5_TRY(
      copy_elements({source, target, prepare, [&](std::uint64_t bytes) { return report(pair, bytes); }}, keeps_fill));
  return target.write_back();
}

}  // namespace slab5::internal
