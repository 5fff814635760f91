// Replaces all members of a family, split or multi file as if in one step.
//
// The new members first get temporary names that outlast a crash. Then the old first member goes, which decides the
// matter: until then the old set is whole, and from then on no reader can open a mix. The new first member gets its
// name last. So where the first member has only its temporary name, the new set is complete, each member under either
// name.
#pragma once

#include <optional>
#include <slab5/driver.hpp>

namespace slab5::internal {

/// The path of a member, or nothing past the last. The first member has the superblock.
using MemberPaths = FunctionRef<std::optional<std::string>(std::size_t index)>;

/// The factory with which to open a set's members. If a crash has interrupted an overwrite of the set, a writer
/// finishes that first, and a reader gets a factory that prefers the temporary names.
Result<DriverChoice> after_interrupted_overwrite(const DriverChoice& factory, MemberPaths paths, Access access);

#if SLAB5_WRITE
/// Publishes staged members. `remove_spare` removes the old members that have no successor.
Result<void> publish_together(std::span<Driver* const> members, FunctionRef<Result<void>()> remove_spare);
#endif

}  // namespace slab5::internal
