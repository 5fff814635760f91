#include "capi/mpi/mpi_file.hpp"

#include <hdf5.h>

#include <exception>

#include "capi/attribute/attribute_handle.hpp"
#include "capi/dataset/dataset_handle.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/datatype/transfer.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

/// `location` is any id in the file that the list is for.
void add_list_to(mpi::Call& call, hid_t location, const PropertyList& list) {
  const std::shared_ptr<Settings> copy = list.list_class()->clone(*list.snapshot());
  if (auto* const creation = dynamic_cast<DatasetCreation*>(copy.get())) {
    // Its bytes may differ between ranks that mean the same.
    const ConstElements fill = creation->fill.elements();
    if (!fill.bytes.empty()) call.add_type(fill.type).add_values(get_handle(location)->object(), fill).value();
    creation->fill = {};
  }
  Archive archive(Archive::Purpose::encode);
  copy->archive(archive);
  call.add_text(archive.output());
}

void add_argument(mpi::Call& call, hid_t location, hid_t id) {
  if (id == H5P_DEFAULT) return;
  if (const std::shared_ptr<ObjectHandle> handle = find_handle(id)) {
    call.add(handle->object().address().value);
    if (const auto attribute = find<AttributeHandle>(id)) call.describe(attribute->attribute().name());
  } else if (id_type(id) == H5I_DATATYPE) {
    call.add_type(get_datatype(id));
  } else if (id_type(id) == H5I_DATASPACE) {
    // Each rank may have selected its own part of it.
    const SpacePtr space = get_extent(id);
    call.add_shape(space->extent.shape).add_shape(space->extent.max_shape).add(space->extent.is_null ? 1 : 0);
  } else {
    add_list_to(call, location, *get<PropertyList>(id));
  }
}

void add_argument(mpi::Call& call, hid_t /*location*/, hsize_t number) { call.add(number); }
void add_argument(mpi::Call& call, hid_t /*location*/, const char* text) { call.describe(text != nullptr ? text : ""); }
void add_argument(mpi::Call& call, hid_t /*location*/, std::span<const std::byte> bytes) { call.add_bytes(bytes); }

void add_argument(mpi::Call& call, hid_t dataset, Coordinates coordinates) {
  call.add_bytes(bytes_at(coordinates.numbers, get<DatasetHandle>(dataset)->rank() * sizeof(hsize_t)));
}

void add_argument(mpi::Call& call, hid_t id, AttributeValues values) {
  const Attribute attribute = get<AttributeHandle>(id)->attribute();
  const TypePtr type = get_type(values.memory_type);
  write_transfer({.type = type, .count = attribute.dataspace().element_count(), .place = &attribute.owner()},
                 attribute.datatype(), values.buffer, [&](const ConstElements& source, const TransferOptions&) {
                   return call.add_type(source.type).add_values(attribute.owner(), source);
                 });
}

/// Leaves in the list what H5Pget_mpio_actual_io_mode() and its like tell.
void note_transfer(hid_t dxpl, const Dataset& dataset) {
  if (dxpl == H5P_DEFAULT || dxpl == H5P_DATASET_XFER_DEFAULT) return;
  using Last = DatasetTransfer::Mpi::Last;
  const DatasetTransfer::Mpi before = settings<DatasetTransfer>(dxpl)->mpi;
  const Last last = !before.is_collective                         ? Last::independent
                    : dataset.layout().value() == Layout::chunked ? Last::collective_chunks
                                                                  : Last::collective_array;
  if (last == before.last) return;
  changeable_list(dxpl)->edit([&](Settings& all) { dynamic_cast<DatasetTransfer&>(all).mpi.last = last; });
}

/// Whether it has no space at all, and could be written independently if it had.
bool awaits_allocation(const Dataset& dataset) {
  const Layout layout = dataset.layout().value();
  const Dataspace space = dataset.dataspace().value();
  if (space.element_count() == 0 || (layout != Layout::contiguous && layout != Layout::chunked)) return false;
  const bool has_first = layout == Layout::chunked ? dataset.chunk_info(Shape::filled(space.rank(), 0)).has_value()
                                                   : dataset.data_address().value().defined();
  if (has_first) return false;
  const DatasetOptions options = dataset.options().value();
  return options.filters.empty() && options.external_files.empty() && !options.datatype->has_variable_parts() &&
         !options.datatype->has_references() && dataset.stored_size().value() == 0;
}

}  // namespace

void add_arguments(mpi::Call& call, hid_t location, std::initializer_list<Change::Argument> arguments) {
  for (const Change::Argument& argument : arguments) {
    std::visit([&](const auto& value) { add_argument(call, location, value); }, argument);
  }
}

void MpiFile::miss(const char* call) {
  // Another thread may have no right to call MPI.
  if (std::this_thread::get_id() == opener_) file_.miss(mpi::Call(call));
}

void MpiFile::prepare(const char* name, FunctionRef<void()> work) const {
  try {
    work();
  } catch (...) {
    static_cast<void>(file_.agree(current_error(name), mpi::Call(name)));
    throw;
  }
}

std::optional<Object> MpiFile::change(const char* name, const Change& change, Work work) {
  if (is_changing_) return work();
  mpi::Call call(name);
  prepare(name, [&] {
    add_argument(call, change.location, change.location);
    add_arguments(call, change.location, change.arguments);
  });

  std::exception_ptr failure;
  const auto guarded = [&]() -> Result<std::optional<Object>> {
    try {
      return work();
    } catch (...) {
      failure = std::current_exception();
      return current_error(name);
    }
  };
  // As in libhdf5, a dataset gets its space when it is made or grows, since any rank may then write to it alone.
  const bool is_dataset_call = std::string_view(name).starts_with("H5D") && !std::string_view(name).starts_with("H5DS");
  const std::shared_ptr<DatasetHandle> dataset = is_dataset_call ? find<DatasetHandle>(change.location) : nullptr;
  const mpi::EditScope scope{.dataset = dataset != nullptr ? &dataset->dataset() : nullptr,
                             .allocates = is_dataset_call};
  is_changing_ = true;
  Result<std::optional<Object>> made = file_.run_edit(call, scope, guarded);
  is_changing_ = false;
  if (failure != nullptr) std::rethrow_exception(failure);
  return std::move(made).value();
}

void MpiFile::read(const Dataset& dataset, hid_t dxpl, FunctionRef<void()> body) {
  note_transfer(dxpl, dataset);
  if (!settings<DatasetTransfer>(dxpl)->mpi.is_collective) return body();
  prepare(kRead, body);
  file_.agree({}, mpi::Call(kRead).add(dataset.address().value)).value();
}

void MpiFile::write(const Dataset& dataset, hid_t dxpl, FunctionRef<void(DatasetWriter)> body) {
  const mpi::Dataset shared = file_.share(dataset).value();
  note_transfer(dxpl, dataset);
  // libhdf5 too needs every rank to write to a compact dataset, whatever the list says.
  if (!settings<DatasetTransfer>(dxpl)->mpi.is_collective && dataset.layout().value() != Layout::compact) {
    return body(
        [&](const Dataset&, const ConstElements& source, const Selection& selection, const TransferOptions& options) {
          return shared.write_elements_independently(source, selection, options);
        });
  }
  std::optional<Result<void>> written;
  prepare(kWrite, [&] {
    body([&](const Dataset&, const ConstElements& source, const Selection& selection, const TransferOptions& options) {
      written = shared.write_elements(source, selection, options);
      return Result<void>();
    });
  });
  if (!written) written = shared.write_elements({Datatype::of<std::uint8_t>(), {}}, Selection::none());
  written->value();
}

void MpiFile::prepare_for_writes(const Dataset& dataset) {
  if (takes_independent_writes_ && !is_changing_ && awaits_allocation(dataset))
    file_.share(dataset).value().allocate().value();
}

}  // namespace slab5::capi
