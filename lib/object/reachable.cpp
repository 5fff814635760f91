#include "lib/object/reachable.hpp"

#include "format/index/group_links.hpp"

namespace slab5::internal {

Result<void> for_each_reachable(OpenFile& file, Address top, FunctionRef<Result<void>(Address)> visit) {
  VisitedSet seen(file.budget());
  Buffer<Address> waiting(file.budget());
  const auto reach = [&](Address object) -> Result<Step> {
    SLAB5_TRY_ASSIGN(const bool is_new, seen.insert(object));
    if (is_new) SLAB5_TRY(waiting.push_back(object));
    return Step::proceed;
  };
  SLAB5_TRY(reach(top));
  while (!waiting.empty()) {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, file.header(waiting.back()));
    waiting.pop_back();
    SLAB5_TRY(visit(header.address()));
    if (!is_group(header)) continue;
    SLAB5_TRY(for_each_link(header, std::nullopt, [&](const Link& link) {
      return link.kind == LinkKind::hard ? reach(link.address) : Step::proceed;
    }));
  }
  return {};
}

}  // namespace slab5::internal
