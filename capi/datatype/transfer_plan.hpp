// Divides the work of a transfer between slab5 and the C API.
#pragma once

#include <cstdint>
#include <memory>

#include "capi/datatype/steps.hpp"

namespace slab5::capi {

enum class TransferDirection : std::uint8_t { read, write };

struct TransferPlan {
  /// What slab5 reads the stored elements as, or writes them from.
  Datatype type;
  /// Between that and the program's layout. Empty if they are the same.
  ElementStep step{};
};

/// Whether the program's elements are those of the stored type, and so need no plan.
bool is_as_stored(const Type& memory, const Datatype& stored);
/// Null if the types are compounds without a member in common.
std::shared_ptr<const TransferPlan> plan_transfer(const TypePtr& memory, const Datatype& stored,
                                                  TransferDirection direction, const TransferSettings& settings);

}  // namespace slab5::capi
