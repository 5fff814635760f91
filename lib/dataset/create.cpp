// Makes a new dataset: its description from the options, its header, and its first elements.
#include "format/base/format_bound.hpp"
#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/fill_value.hpp"
#include "format/header/shared_message.hpp"
#include "format/value/filter_pipeline.hpp"
#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunk_choice.hpp"
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/store/contiguous_store.hpp"
#include "lib/dataset/store/external_store.hpp"
#include "lib/dataset/store/fill.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/virtual/virtual_store.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {
namespace {

/// Room for two or three small attributes, with which the header is no larger than the smallest of libhdf5.
constexpr std::uint32_t room_for_attributes(Format format) { return format == Format::earliest ? 144 : 160; }
/// A layout message's version, class and size come before compact elements.
constexpr std::size_t kCompactPrefix = 4;

Error bad_options(const char* problem) { return fail(ErrorCode::invalid_argument, {problem}); }

Result<Datatype> choose_stored_type(AddressSpace& space, const NewDataset& dataset) {
  if (!kHas<Feature::shared_messages> || !dataset.committed_type.defined()) {
    return stored_form(dataset.options.datatype ? *dataset.options.datatype : dataset.element_type, space.sizes());
  }
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space, dataset.committed_type));
  return read_datatype(header);
}

Result<Layout> choose_layout(const DatasetOptions& options, const Dataspace& dataspace) {
  const bool is_external = !options.external_files.empty();
  const bool is_virtual = !options.virtual_mappings.empty();
  const bool can_grow = dataspace.max_shape != dataspace.shape;
  const bool wants_chunks = !options.chunks.empty() || !options.filters.empty();
  const bool lacks_other_layouts = !kHas<Feature::contiguous_layout> && !is_external && dataspace.rank() > 0;
  const Layout simplest = is_virtual                                                          ? Layout::virtual_dataset
                          : wants_chunks || lacks_other_layouts || (can_grow && !is_external) ? Layout::chunked
                                                                                              : Layout::contiguous;
  const Layout layout = options.layout.value_or(simplest);
  if (layout == Layout::virtual_dataset) SLAB5_NEEDS(other_files);
  if (layout != Layout::chunked && !is_external) SLAB5_NEEDS(contiguous_layout);
  if (layout == Layout::chunked && dataspace.rank() == 0) {
    return bad_options("a scalar or null dataset can have neither chunks nor filters");
  }
  if (wants_chunks && layout != Layout::chunked) return bad_options("chunks and filters need the chunked layout");
  if (is_virtual && layout != Layout::virtual_dataset) return bad_options("mappings need the virtual layout");
  if (is_external && layout != Layout::contiguous) return bad_options("external files need the contiguous layout");
  if (can_grow && !is_external && (layout == Layout::compact || layout == Layout::contiguous)) {
    return bad_options("a dataset that can grow needs the chunked layout");
  }
  return layout;
}

Result<void> describe_fill(DatasetContext& context, const DatasetOptions& options, DatasetDescription& description) {
  const Layout layout = description.layout.layout;
  // Early allocation tells readers that raw files are whole, so that they can tell when one has been cut.
  description.allocation_time = options.allocation_time.value_or(
      options.external_files.empty() ? default_allocation_time(layout) : AllocationTime::early);
  description.fill_time = options.fill_time;
  description.undefined_fill = options.undefined_fill;
  if (layout == Layout::compact && description.allocation_time != AllocationTime::early) {
    return bad_options("a compact dataset is allocated early");
  }
  if (layout == Layout::chunked && description.allocation_time != AllocationTime::incremental)
    SLAB5_NEEDS(preallocation);
  if (kHas<Feature::variable_length> && description.type.has_variable_parts()) {
    // Otherwise libhdf5 would leave new space as it finds it, and later take those bytes for heap ids.
    if (options.fill_time == FillTime::never) return bad_options("variable-length elements need a fill value");
    if (!options.fill.has_value() && !options.undefined_fill) description.fill_time = FillTime::on_allocation;
  }
  if (!options.fill.has_value()) return {};
  if (options.undefined_fill) return bad_options("a fill value cannot be both given and undefined");

  const ConstElements value = options.fill.elements();
  SLAB5_TRY(description.fill_value.assign(description.type.size(), std::byte{0}));
  ConversionContext conversion(context.heap());
  const Result<Converter> converter = Converter::for_writing(value.type, description.type, Overflow::error);
  const Result<void> converted =
      converter ? converter->convert(value.bytes.data(), description.fill_value.data(), 1, &conversion)
                : converter.error();
  return converted ? converted : within(converted.error(), {"the fill value"});
}

Result<void> configure_filters(DatasetContext& context, const Shape& chunk, const CopyTraits& copy,
                               DatasetDescription& description) {
  SLAB5_TRY_BIND(const Datatype& memory, memory_form(description.type));
  const ChunkDescription chunks{memory,
                                description.type.size(),
                                chunk,
                                description.fill_value.span(),
                                description.undefined_fill,
                                copy.keeps_filters};
  if (copy.skips_unsuitable_filters) {
    std::erase_if(description.filters, [&](Filter trial) {
      const Result<void> configured = context.codecs().configure({&trial, 1}, chunks);
      return !configured && configured.error().code() == ErrorCode::wrong_type;
    });
  }
  return context.codecs().configure(description.filters, chunks);
}

Result<void> describe_chunks(DatasetContext& context, const NewDataset& dataset, DatasetDescription& description) {
  const DatasetOptions& options = dataset.options;
  Storage& storage = context.storage();
  const Dataspace& dataspace = description.dataspace;
  const std::uint32_t element_size = description.type.size();
  const Shape chunk =
      options.chunks.empty() ? choose_chunk_shape(dataspace, element_size, context.budget()) : options.chunks;
  if (!options.filters.empty()) {
    SLAB5_NEEDS(filters);
    description.filters = options.filters;
  }
  const CopyTraits copy = dataset.copy != nullptr ? *dataset.copy : CopyTraits{};
  if (!copy.keeps_chunks) {
    SLAB5_TRY(check_chunk_shape(chunk, dataspace));
    if (kHas<Feature::filters>) SLAB5_TRY(configure_filters(context, chunk, copy, description));
  }

  const Format format = options.unfiltered_edge_chunks ? std::max(storage.format(), Format::v110) : storage.format();
  // An implicit index has chunks beyond the extent, where nothing would keep track of heap objects.
  const AllocationTime allocation =
      points_elsewhere(description.type) ? AllocationTime::incremental : description.allocation_time;
  SLAB5_TRY_ASSIGN(description.layout, choose_chunked_layout(format, storage.sizes(), dataspace, chunk, element_size,
                                                             !description.filters.empty(), allocation));
  description.layout.unfiltered_edge_chunks = options.unfiltered_edge_chunks;
  return check_chunk_size(description.layout, storage.limits());
}

Result<void> describe_dataset(DatasetContext& context, const NewDataset& dataset, DatasetDescription& description) {
  const DatasetOptions& options = dataset.options;
  SLAB5_TRY(options.shape.check("shape"));
  SLAB5_TRY(options.chunks.check("chunk shape"));
  description.dataspace.shape = options.shape.empty() && dataset.shape != nullptr ? *dataset.shape : options.shape;
  description.dataspace.max_shape = options.max_shape;
  description.dataspace.is_null = options.is_null;
  SLAB5_TRY(complete_dataspace(description.dataspace));
  SLAB5_TRY_ASSIGN(description.type, choose_stored_type(context.storage(), dataset));
  description.committed_type = dataset.committed_type;

  LayoutMessage& layout = description.layout;
  SLAB5_TRY_ASSIGN(layout.layout, choose_layout(options, description.dataspace));
  SLAB5_TRY(describe_fill(context, options, description));
  if (layout.layout == Layout::chunked) return describe_chunks(context, dataset, description);
  if (layout.layout == Layout::virtual_dataset) {
    SLAB5_NEEDS(other_files);
    return kHasFileSystem ? VirtualStore::store_mappings(context, description, options.virtual_mappings)
                          : no_file_system();
  }
  layout.version = context.storage().format() >= Format::v110 ? 4 : 3;
  layout.size = description.byte_size();
  layout.compact_offset = layout.layout == Layout::compact ? kCompactPrefix : 0;
  const std::uint64_t limit =
      layout.layout == Layout::compact ? ObjectHeader::kMaxMessageSize - kCompactPrefix : kOverflow - 1;
  if (layout.size <= limit) return {};
  return fail(ErrorCode::limit, {description.dataspace.element_count(), " elements of ", description.type.size(),
                                 " bytes are more than the ", limit, " bytes that this layout holds"});
}

Result<void> check_dataset_bound(FormatBound bound, const DatasetDescription& description) {
  const std::uint8_t version = description.layout.version;
  SLAB5_TRY(check_datatype_bound(bound, description.type));
  if (version < LayoutMessage::kVersionWithIndexes) return {};
  return check_bound(bound, version == LayoutMessage::kVersionWithIndexes ? FormatBound::v110 : FormatBound::none,
                     "the dataset's layout");
}

/// Encodes messages one after another, and makes a header of them.
class HeaderDraft {
 public:
  explicit HeaderDraft(AddressSpace& space) : space_(space), out_(space.budget(), space.sizes()) {}

  /// The message is what is encoded from now to the next call.
  Encoder& add(MessageType type, std::uint8_t flags = 0) {
    starts_[count_] = out_.size();
    messages_[count_++] = {.type = type, .flags = flags};
    return out_;
  }

  Result<ObjectHeader> create(const HeaderOptions& options) {
    SLAB5_TRY_ASSIGN(Bytes rest, out_.finish());
    for (std::size_t at = count_; at-- > 0; rest = rest.first(starts_[at]))
      messages_[at].body = rest.subspan(starts_[at]);
    return ObjectHeader::create(space_, std::span(messages_).first(count_), options);
  }

 private:
  static constexpr std::size_t kMostMessages = 7;

  AddressSpace& space_;
  GrowingEncoder out_;
  std::array<NewMessage, kMostMessages> messages_;
  std::array<std::size_t, kMostMessages> starts_;
  std::size_t count_ = 0;
};

Result<ObjectHeader> create_dataset_header(DatasetContext& context, const NewDataset& dataset,
                                           const DatasetDescription& description) {
  const DatasetOptions& options = dataset.options;
  constexpr std::uint8_t kConstant = MessageFlags::constant;
  const Format format = context.storage().format();
  HeaderDraft draft(context.storage());
  const auto encode_space =
      description.layout.layout == Layout::chunked ? encode_resizable_dataspace : encode_dataspace;
  encode_space(draft.add(MessageType::dataspace), description.dataspace, format);
  if (kHas<Feature::shared_messages> && description.committed_type.defined()) {
    encode_committed_pointer(draft.add(MessageType::datatype, kConstant | MessageFlags::shared),
                             description.committed_type);
  } else {
    encode_datatype(draft.add(MessageType::datatype, kConstant), description.type, format);
  }
  const Bytes fill = description.fill_value.span();
  encode_fill_value(draft.add(MessageType::fill_value, kConstant),
                    {description.allocation_time, description.fill_time, description.undefined_fill, fill}, format);
  if (format == Format::earliest && !fill.empty()) {
    encode_old_fill_value(draft.add(MessageType::old_fill_value, kConstant), fill);
  }
  if (kHas<Feature::filters> && !description.filters.empty()) {
    encode_filter_pipeline(draft.add(MessageType::filter_pipeline, kConstant), description.filters, format);
  }
  if (!options.external_files.empty()) {
    const RawFileChoice& chosen = context.options().external.raw_files;
    if (!chosen) SLAB5_NEEDS(other_files);
    if (!kHasFileSystem && !chosen) return no_file_system();
    const auto encode = kHasLinkedFiles ? encode_external_storage : chosen->encode;
    SLAB5_TRY(encode(draft.add(MessageType::external_files, kConstant), context.storage(), description,
                     options.external_files));
  }
  Buffer<> compact(context.budget());
  if (kHas<Feature::contiguous_layout> && description.layout.layout == Layout::compact) {
    SLAB5_TRY(compact.resize(description.layout.size));
    SLAB5_TRY(fill_elements(context, description, compact.span()));
  }
  encode_layout(draft.add(MessageType::layout), description.layout, compact.span());
  const StoragePolicy tracked{options.track_order, options.track_order};
  Result<ObjectHeader> header =
      draft.create({.attributes = options.object.attribute_storage.value_or(tracked),
                    .needs_version_2 = needs_checksummed_header(description.type),
                    .spare = dataset.copy != nullptr ? dataset.copy->header_room : room_for_attributes(format),
                    .time = options.object.time});
  if (header && options.object.time && header->version() == 1)
    SLAB5_TRY(header->set_times({.change = *options.object.time}));
  return header;
}

}  // namespace

Result<std::unique_ptr<StoredDataset>> StoredDataset::create(DatasetContext& context, const NewDataset& dataset) {
  std::unique_ptr<StoredDataset> stored(new StoredDataset(context));
  SLAB5_TRY(describe_dataset(context, dataset, stored->description_));
  SLAB5_TRY(check_dataset_bound(context.storage().parameters().format_bound, stored->description_));
  SLAB5_TRY(stored->lay_out(dataset));
  return stored;
}

inline Result<void> StoredDataset::write_first_elements(const NewDataset& dataset) {
  const TransferOptions options{.overflow = dataset.options.overflow};
  if (kFavoursSpeed && dataset.pieces != nullptr) return write(dataset.element_type, *dataset.pieces, {}, options);
  return write(*dataset.elements, {}, options);
}

Result<void> StoredDataset::write_before_header(const NewDataset& dataset) {
  SLAB5_NEEDS(contiguous_layout);
  const ConstElements& source = *dataset.elements;
  SLAB5_TRY_ASSIGN(store_, open_contiguous_store(context_, description_));
  if (!is_one_piece_of(source.bytes.size()) || !is_written_as_it_is(source.type, description_.type)) {
    return write_first_elements(dataset);
  }
  SLAB5_TRY(description_.allocate_contiguous(context_.storage()));
  return context_.storage().write(Structure::raw_data, description_.layout.address, source.bytes);
}

Result<void> StoredDataset::lay_out(const NewDataset& dataset) {
  const LayoutMessage& layout = description_.layout;
  const bool is_in_file =
      kHas<Feature::contiguous_layout> && layout.layout == Layout::contiguous && dataset.options.external_files.empty();
  const bool is_early = description_.allocation_time == AllocationTime::early;
  // Contiguous elements come before the header, which then has their address from the start.
  const bool writes_before = is_in_file && dataset.elements != nullptr;
  if (writes_before) {
    SLAB5_TRY(write_before_header(dataset));
  } else if ((is_in_file && is_early) || (kHas<Feature::v110_format> && layout.index == ChunkIndexKind::implicit)) {
    SLAB5_TRY(allocate_at_once(context_, description_));
  }
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, create_dataset_header(context_, dataset, description_));
  description_.header = header.address();
  if (kHas<Feature::references> && description_.type.has_references())
    SLAB5_TRY(context_.filled_references().insert(header.address()));
  description_.owns_heap_objects = points_elsewhere(description_.type);
  if (writes_before) return {};

  SLAB5_TRY(open_store(header, dataset.copy == nullptr));
  if (dataset.elements != nullptr) return write_first_elements(dataset);
  if (dataset.copy != nullptr && dataset.copy->writes_every_chunk) return {};
  if (!kHas<Feature::preallocation> || chunks_ == nullptr || !is_early || layout.address.defined() ||
      dataspace().element_count() == 0)
    return {};
  return with_fill_transfer(context_, description_, false,
                            [&](const WriteTransfer& fill) { return store_->write(Region(dataspace().shape), fill); });
}

}  // namespace slab5::internal
