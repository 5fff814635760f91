// A group's members, as NeXus sees them.
#pragma once

#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <vector>

#include "nexus/findings.hpp"

namespace slab5::tool {

struct NexusMember {
  Link link;
  std::string path;
  /// An error if the link leads nowhere.
  Result<Object> object;
  /// A group's NX_class.
  std::string nx_class;

  [[nodiscard]] bool is(ObjectKind kind) const { return object && object->kind() == kind; }
};

/// With soft and external links followed.
Result<std::vector<NexusMember>> nexus_members(const Group& group, const std::string& path);

/// Holds an NXentry or NXsubentry against the application definition `name`.
Result<void> check_application(const Group& entry, const std::string& path, const std::string& name,
                               Definitions& definitions, NexusFindings& findings);

}  // namespace slab5::tool
