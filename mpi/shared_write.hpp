// Writes and appends of each rank's own elements.
#pragma once

#include "mpi/shared_file.hpp"

namespace slab5::internal {

/// One rank's arguments, which it borrows.
struct RankRequest {
  /// An error that the rank has met before it got here.
  const Result<void>& status;
  const ConstElements& source;
  const Selection& selection;
  const TransferOptions& options;
};

Result<void> write_collectively(SharedFile& file, const Dataset& dataset, const RankRequest& request);
Result<void> write_independently(SharedFile& file, const Dataset& dataset, const RankRequest& request);
/// It ignores the selection, and gives the position of this rank's first slice.
Result<std::uint64_t> append_collectively(SharedFile& file, const Dataset& dataset, const RankRequest& request);

}  // namespace slab5::internal
