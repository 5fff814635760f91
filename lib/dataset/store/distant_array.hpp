// Reads contiguous elements of a distant file with many requests in flight.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/transfer.hpp"

namespace slab5::internal {

/// Cuts a region into pieces that are each worth one range of about a window's size at most. `length` is the number
/// of elements from the piece's first to its last.
using ArrayPieceVisitor = FunctionRef<Result<void>(const Runs& piece, std::uint64_t length)>;
Result<void> for_each_array_piece(const Region& region, std::size_t element_size, const Budget& budget,
                                  ArrayPieceVisitor visit);

/// As read_array(), for the array at `address`.
Result<void> read_distant_array(DatasetContext& context, Address address, const Region& region,
                                const ReadTransfer& transfer);

}  // namespace slab5::internal
