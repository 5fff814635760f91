// The base classes and application definitions of NeXus, from their NXDL files.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <slab5/shape.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::tool {

/// What NXDL says of a group, a field, an attribute or a link. A whole definition is that of a group.
struct Concept {
  enum class Kind : std::uint8_t { group, field, attribute, link };
  /// In the order in which they are preferred.
  enum class NameType : std::uint8_t {
    specified,
    partial,  ///< Its capital letters stand for any text.
    any,
  };
  enum class Need : std::uint8_t { optional, recommended, required };

  struct Dimension {
    /// Counted from 1.
    std::size_t index;
    /// A number, a symbol or an expression.
    std::string length;
    bool is_required;
  };

  Kind kind = Kind::group;
  NameType name_type = NameType::specified;
  /// What an application definition asks for. In a base class all is optional.
  Need need = Need::required;
  bool is_open_enumeration = false;
  std::string name{};
  /// A group's class, or a type such as "NX_FLOAT". It is empty if none is stated.
  std::string type{};
  std::uint64_t min_occurs = 1;
  std::uint64_t max_occurs = unlimited;
  std::string deprecation{};
  std::string units{};
  std::vector<std::string> enumeration{};
  /// If it is stated as a number.
  std::optional<std::size_t> rank{};
  std::vector<Dimension> dimensions{};
  std::vector<Concept> members{};
  /// 0 if its owner states it, 1 if the owner has it from its parent, and so on.
  unsigned generation = 0;

  [[nodiscard]] bool admits_name(std::string_view candidate) const;
  /// The member of that kind which fits a name best, or null. A group must have the class too.
  [[nodiscard]] const Concept* find(Kind wanted, std::string_view candidate, std::string_view nx_class = {}) const;
};

struct Definition {
  /// With all that it inherits.
  Concept root{};
  bool is_application = false;
  bool ignores_extra_groups = false;
  bool ignores_extra_fields = false;
  bool ignores_extra_attributes = false;
};

/// NXDL's validItemName: letters, digits and "_", and "." within.
bool is_nexus_name(std::string_view name);

class Definitions {
 public:
  /// `directory` has base_classes, and may have applications and contributed_definitions.
  /// ErrorCode::unsupported in a build without pugixml.
  static Result<Definitions> open(const std::string& directory);

  /// Null if there is none of that name. Each is read once, and lives as long as this object.
  Result<const Definition*> find(const std::string& name);

 private:
  Result<std::optional<Definition>> load(const std::string& name);

  std::string directory_;
  std::map<std::string, std::optional<Definition>> loaded_;
};

}  // namespace slab5::tool
