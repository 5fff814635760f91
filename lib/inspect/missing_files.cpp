#include "lib/inspect/missing_files.hpp"

#include <slab5/slab5.hpp>

#include "format/base/arithmetic.hpp"

namespace slab5::internal {
namespace {

using MissingFileVisitor = FunctionRef<void(const Error&)>;

Result<void> find_missing_link_targets(const Group& group, MissingFileVisitor missing) {
  SLAB5_TRY_ASSIGN(const std::vector<Link> links, group.links());
  for (const Link& link : links) {
    if (link.kind != LinkKind::external) continue;
    if (const Result<Object> target = group.object(link); !target) missing(target.error());
  }
  return {};
}

/// Reads the first element that reaches into each file.
Result<void> find_missing_raw_files(const Dataset& dataset, MissingFileVisitor missing) {
  SLAB5_TRY_ASSIGN(const DatasetOptions& options, dataset.options());
  SLAB5_TRY_ASSIGN(const Datatype& type, dataset.datatype());
  const auto ignore = [](const Elements& /*batch*/) { return Result<void>(); };
  const std::uint64_t count = options.is_null ? 0 : options.shape.element_count();
  std::uint64_t offset = 0;
  for (const ExternalFile& file : options.external_files) {
    std::uint64_t element = offset / type.size();
    if (element >= count) break;
    Shape start = options.shape;
    for (std::size_t axis = start.rank(); axis-- > 0; element /= options.shape[axis]) {
      start[axis] = element % options.shape[axis];
    }
    if (const Result<void> read = dataset.read_batches(type, ignore, Hyperslab{start}); !read) missing(read.error());
    offset = checked_add(offset, file.size);
  }
  return {};
}

}  // namespace

Result<void> find_missing_files(const File& file, Address object, MissingFileVisitor missing) {
  SLAB5_TRY_ASSIGN(const Object opened, file.follow({.kind = Reference::Kind::object, .address = object}));
  if (opened.kind() == ObjectKind::group) return find_missing_link_targets(*opened.as_group(), missing);
  SLAB5_TRY_ASSIGN(const Dataset& dataset, opened.as_dataset());
  SLAB5_TRY_ASSIGN(const std::vector<Error> sources, dataset.missing_sources());
  for (const Error& source : sources) missing(source);
  return find_missing_raw_files(dataset, missing);
}

}  // namespace slab5::internal
