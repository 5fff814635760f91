// Reads variable-length values and references of a distant file, whose heaps would each cost a round trip.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/description.hpp"
#include "lib/dataset/store/element_store.hpp"

namespace slab5::internal {

/// ElementStore::read(), in slices. It first reads each slice's heap ids, and fetches their collections together.
Result<void> read_distant_values(DatasetContext& context, const DatasetDescription& description,
                                 const ElementStore& store, const Region& region, const ReadTransfer& transfer);

}  // namespace slab5::internal
