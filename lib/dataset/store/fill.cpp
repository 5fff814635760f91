#include "lib/dataset/store/fill.hpp"

#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"

namespace slab5::internal {
namespace {

/// One element in memory form, from its stored bytes or from none for zeros.
Result<Value> load_element(DatasetContext& context, const Datatype& type, Bytes stored) {
  SLAB5_TRY_BIND(const Datatype& memory, memory_form(type));
  SLAB5_TRY_BIND(auto&& element, Buffer<>::make(context.budget(), memory.size()));
  repeat_element({}, element.span());
  Arena arena;
  if (!stored.empty()) {
    SLAB5_TRY_BIND(const Converter& converter, Converter::for_reading(type, memory, Overflow::clip));
    ConversionContext conversion(context.heap(), &arena);
    SLAB5_TRY(converter.convert(stored.data(), element.data(), 1, &conversion));
  }
  return Value(memory, element.span(), std::move(arena));
}

}  // namespace

Result<Value> read_fill_value(DatasetContext& context, const DatasetDescription& description) {
  if (description.fill_value.empty()) return Value();
  return load_element(context, description.type, description.fill_value.span());
}

#if SLAB5_WRITE

Result<void> fill_elements(DatasetContext& context, const DatasetDescription& description, MutableBytes elements) {
  repeat_element(description.fill(), elements);
  if (description.fill().empty() || !points_elsewhere(description.type)) return {};
  ConversionContext conversion(context.heap());
  return duplicate_stored_parts(description.type, elements, conversion);
}

Result<void> fill_new_space(DatasetContext& context, const DatasetDescription& description, const Extent& extent) {
  Storage& storage = context.storage();
  if (description.fill().empty()) return storage.write_zeros(extent.kind, extent.address, extent.size);
  const std::size_t size = description.type.size();
  const std::size_t step = std::max<std::size_t>(1, context.budget().share(share::kWriteWindow) / size) * size;
  Buffer<> window(context.budget());
  for (std::uint64_t offset = 0; offset < extent.size; offset += step) {
    SLAB5_TRY(window.resize(std::min<std::uint64_t>(step, extent.size - offset)));
    SLAB5_TRY(fill_elements(context, description, window.span()));
    SLAB5_TRY(storage.write(extent.kind, extent.address + offset, window.span()));
  }
  return {};
}

Result<void> allocate_at_once(DatasetContext& context, DatasetDescription& description) {
  LayoutMessage& layout = description.layout;
  Extent extent{Structure::raw_data, {}, layout.size};
  if (layout.layout == Layout::chunked) {
    Shape grid = description.dataspace.max_shape;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) grid[axis] = divide_up(grid[axis], layout.chunk_shape[axis]);
    extent = {Structure::chunk, {}, checked_multiply(grid.element_count(), layout.chunk_size())};
  }
  if (extent.size == 0) return {};
  SLAB5_TRY_ASSIGN(extent.address, context.storage().allocate(extent.kind, extent.size));
  layout.address = extent.address;
  return fill_new_space(context, description, extent);
}

Result<void> with_fill_transfer(DatasetContext& context, const DatasetDescription& description, bool deferred,
                                FunctionRef<Result<void>(const WriteTransfer&)> write) {
  SLAB5_TRY_ASSIGN(const Value value, load_element(context, description.type, description.fill()));
  const ConstElements element = value.elements();
  SLAB5_TRY_BIND(const Converter& converter, Converter::for_writing(element.type, description.type, Overflow::clip));
  const Placement everywhere = Placement::repeated(context.budget());
  const Source source{element, everywhere, Overflow::clip};
  ConversionContext conversion(context.heap());
  return write(WriteTransfer(
      source, converter, conversion,
      {.deferred = deferred || points_elsewhere(description.type), .frees = description.owns_heap_objects}));
}

#endif

}  // namespace slab5::internal
