// Compares the values of two datasets or attributes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "diff/element_comparison.hpp"
#include "frame/progress.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// It keeps its buffers from one pair to the next.
class ValueComparer {
 public:
  /// Gets the position and the two values as text.
  using Reporter = FunctionRef<void(const Shape& position, const std::string& left, const std::string& right)>;

  /// It stops at `most` differences in each pair.
  ValueComparer(Tolerance tolerance, std::uint64_t most) : tolerance_(tolerance), most_(most) {}

  /// The number of elements that differ. The shapes must be equal and the types comparable. `report` may be null.
  Result<std::uint64_t> compare(const Source& left, const Source& right, const Reporter* report);

  /// The objects that equal references have led to, and the path of one in the first file.
  [[nodiscard]] const std::set<AddressPair>& referenced() const { return referenced_; }
  std::string referenced_path(const File& left, Address address) { return left_.paths.of(left, {.address = address}); }

 private:
  struct Side {
    ReferencePaths paths;
    std::vector<std::byte> bytes;
    Arena arena;

    Result<std::span<const std::byte>> read(const Source& source, const Datatype& type, const Hyperslab& box);
  };

  Tolerance tolerance_;
  std::uint64_t most_;
  Side left_;
  Side right_;
  std::set<AddressPair> referenced_;
  Progress progress_;
};

}  // namespace slab5::tool
