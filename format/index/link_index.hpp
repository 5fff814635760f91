// What the three ways to store a group's links have in common: symbol table, compact and dense.
#pragma once

#include <optional>
#include <slab5/link.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

using LinkVisitor = FunctionRef<Result<Step>(const Link&)>;

/// Lives for one call, on the stack.
class LinkIndex {
 public:
  virtual Result<std::optional<Link>> find(std::string_view name) = 0;
  /// Visits in an order of the index's own. With `after`, which need not exist any more, it starts behind that name
  /// in O(log n). The visitor must not edit the group.
  virtual Result<void> for_each(std::optional<std::string_view> after, LinkVisitor visit) = 0;
  virtual Result<std::uint64_t> count() = 0;
  /// The structures outside the group's header.
  virtual Result<void> walk(ExtentVisitor visit) = 0;

#if SLAB5_WRITE
  /// ErrorCode::exists if the name is taken.
  virtual Result<void> insert(const Link& link) = 0;
  /// The link that was removed, if there was one. Link counts are the caller's.
  virtual Result<std::optional<Link>> remove(std::string_view name) = 0;
#endif

 protected:
  ~LinkIndex() = default;
};

}  // namespace slab5::internal
