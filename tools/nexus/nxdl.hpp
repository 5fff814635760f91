// Reads one NXDL file.
#pragma once

#include "nexus/definitions.hpp"

namespace slab5::tool {

struct NxdlFile {
  /// Without what it inherits.
  Definition definition;
  std::string extends;
};

/// ErrorCode::unsupported in a build without pugixml.
Result<NxdlFile> read_nxdl(const std::string& path);

}  // namespace slab5::tool
