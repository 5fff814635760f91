// Checks a C++ value's shape against its place in a dataset, as the typed writes do before they call the untyped ones.
#pragma once

#include <slab5/dataset.hpp>
#include <slab5/detail/pieces.hpp>

namespace slab5::internal {

/// Group::write_elements(), with pieces in place of the elements' bytes.
Result<Dataset> write_pieces(const Group& group, std::string_view path, const Shape& shape,
                             const ConstElements& elements, const detail::MadePieces& pieces,
                             const DatasetOptions& options);

/// Gets the options with the shape of the value in memory.
using FittedWrite = FunctionRef<Result<void>(const TransferOptions& fitted)>;

/// Both may change the type of `elements`, to take in the axes of an array type or to name a column.
Result<void> fit_selected(const Dataset& dataset, const Shape& shape, ConstElements& elements,
                          const Selection& selection, const TransferOptions& options, std::string_view column,
                          FittedWrite write);
Result<void> fit_appended(const Dataset& dataset, const Shape& shape, ConstElements& elements);
/// StoredDataset::write_in_memory(). It takes only the type that an earlier write had, so flat values need no fitting.
bool write_in_memory(const Dataset& dataset, const ConstElements& source, const Selection& selection,
                     const TransferOptions& options);

}  // namespace slab5::internal
