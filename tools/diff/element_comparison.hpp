// Whether two elements differ.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <slab5/file.hpp>
#include <span>
#include <string>
#include <utility>

#include "values/reference_paths.hpp"

namespace slab5::tool {

/// Numbers differ only if they pass both bounds.
struct Tolerance {
  double absolute = 0;
  /// As a share of the first file's value.
  double relative = 0;
  /// Two floats that are less than their type's epsilon apart are equal.
  bool ignores_epsilon = false;
};

/// One of the two things being compared.
struct ComparedSide {
  const Object& holder;
  ReferencePaths& paths;
  /// What its elements are read as; see compared_type().
  Datatype type;
};

/// What two references that count as equal lead to, in the first file and in the second.
struct ReferencedPair {
  std::uint64_t left;
  std::uint64_t right;
  /// The name of an attribute of the two objects, or empty.
  std::string attribute;

  auto operator<=>(const ReferencedPair&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

class ElementComparison {
 public:
  /// References are equal if they name the same path, or both an object without one. What they lead to goes into
  /// `referenced`, for the caller to compare.
  ElementComparison(const ComparedSide& left, const ComparedSide& right, Tolerance tolerance,
                    std::set<ReferencedPair>& referenced)
      : left_(left), right_(right), tolerance_(tolerance), referenced_(referenced) {}

  /// How many of the elements differ. `stored` is the type of either side in its file.
  [[nodiscard]] std::uint64_t count(const Datatype& stored, std::span<const std::byte> left,
                                    std::span<const std::byte> right) const {
    return count({stored, left_.type, right_.type}, left, right);
  }

 private:
  struct Types {
    const Datatype& stored;
    const Datatype& left;
    const Datatype& right;
  };

  [[nodiscard]] std::uint64_t count(const Types& types, std::span<const std::byte> left,
                                    std::span<const std::byte> right) const;
  /// For all but C++ numbers.
  bool differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool members_differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool items_differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool references_differ(const Reference* left, const Reference* right) const;

  const ComparedSide& left_;
  const ComparedSide& right_;
  Tolerance tolerance_;
  std::set<ReferencedPair>& referenced_;
};

}  // namespace slab5::tool
