// Whether two types can be compared, and whether two elements differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <slab5/file.hpp>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "frame/walk.hpp"

namespace slab5::tool {

/// Numbers differ only if they pass both bounds.
struct Tolerance {
  double absolute = 0;
  /// As a share of the first file's value.
  double relative = 0;
  /// Two numbers that are both nearer to 0 than this are equal.
  double negligible = 0;
  /// Two floats that are less than their type's epsilon apart are equal.
  bool ignores_epsilon = false;
};

/// In rising order of distance.
enum class TypeMatch : std::uint8_t {
  comparable,      ///< Built alike, with members paired by position. Widths and byte orders may differ.
  different,       ///< Arrays of other shapes, or opaque types of other sizes: no two values are equal.
  not_comparable,  ///< As h5diff calls all other pairs.
};

TypeMatch match_types(const Datatype& left, const Datatype& right);

/// Names what the references of one file lead to, since addresses mean nothing in another.
class ReferencePaths {
 public:
  /// The path, or the address if no link leads there.
  std::string of(const Object& holder, const Reference& reference);

 private:
  /// By the files' names.
  std::unordered_map<std::string, Walk> walks_;
};

/// One of the two things being compared.
struct ComparedSide {
  const Object& holder;
  ReferencePaths& paths;
  /// What its elements are read as; see shared_native_type().
  Datatype type;
};

/// The addresses of an object in each file.
using AddressPair = std::pair<Address, Address>;

class ElementComparison {
 public:
  /// References are equal if they name the same path. The objects that such references lead to go into `referenced`.
  ElementComparison(const ComparedSide& left, const ComparedSide& right, Tolerance tolerance,
                    std::set<AddressPair>& referenced)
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
  /// For all but numbers.
  bool differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool members_differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool items_differ(const Types& types, const std::byte* left, const std::byte* right) const;
  bool references_differ(const Reference* left, const Reference* right) const;

  const ComparedSide& left_;
  const ComparedSide& right_;
  Tolerance tolerance_;
  std::set<AddressPair>& referenced_;
};

}  // namespace slab5::tool
