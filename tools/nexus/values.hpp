// Holds a field or an attribute against what NXDL says of it.
#pragma once

#include <map>

#include "nexus/findings.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// The lengths that one group's fields give to symbols such as "nP".
class Symbols {
 public:
  void note(const Concept& rule, const Source& field, const std::string& name);
  /// They may differ by one, as bins and their edges do.
  void check(const std::string& path, NexusFindings& findings) const;

 private:
  /// For each symbol, a field of each length.
  std::map<std::string, std::map<std::uint64_t, std::string>> lengths_;
};

/// Checks its type, its rank and fixed lengths, its enumeration and its units. Without a type, `default_type` holds.
void check_value(const Source& value, const Concept& rule, std::string_view default_type, const std::string& path,
                 NexusFindings& findings);

}  // namespace slab5::tool
