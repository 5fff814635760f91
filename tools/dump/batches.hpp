// Reads values for a printer, and shows how far it has come.
#pragma once

#include <cstddef>
#include <span>

#include "dump/session.hpp"

namespace slab5::tool {

/// Passes the selected elements to `print` as `type`, until a write to `target` fails.
Result<void> print_batches(DumpSession& session, const Source& source, const Selection& selection, const Datatype& type,
                           const Output& target, FunctionRef<void(std::span<const std::byte>)> print);

}  // namespace slab5::tool
