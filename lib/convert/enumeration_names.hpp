// Enumerations to strings: each value reads as its name.
#pragma once

#include "lib/convert/conversion.hpp"

namespace slab5::internal {

/// To strings in memory. `load` converts the source's values to those of an Enumerator.
ConversionPlan plan_enumeration_names(const ConversionTask& task, ConversionPlan load);
[[gnu::cold]] Error nameless_value(std::int64_t value, const Datatype& enumeration);

}  // namespace slab5::internal
