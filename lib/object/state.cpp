// The library's part in writing and reading a nested value as a group.
#include <algorithm>
#include <set>
#include <slab5/detail/state.hpp>

#include "format/base/count.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/path_walk.hpp"
#if SLAB5_WRITE
#include "lib/object/new_link.hpp"
#endif

namespace slab5::detail {

using namespace internal;

Result<void> check_key(const Group& group, std::string_view key) {
  if (!key.empty() && key != "." && key.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos) return {};
  return locate(group, fail(ErrorCode::invalid_argument, {"the key \"", key, "\" cannot be the name of a link"}));
}

struct GroupReading::State {
  using Identity = std::pair<const OpenFile*, std::uint64_t>;

  std::vector<Identity> path;
  std::set<Identity> seen;
  /// Sharing a group is fine, but sharing at each of many levels would multiply the work without bound.
  static constexpr std::uint64_t kVisitsPerLink = 64;
  std::uint64_t visits_left = 16 * kVisitsPerLink;
};

GroupReading::GroupReading() : state_(new State) {}

GroupReading::~GroupReading() { delete state_; }

Result<Group> GroupReading::enter(const Group& parent, std::string_view path) {
  // Each level takes room on the caller's stack.
  constexpr std::size_t kDeepest = 256;
  SLAB5_TRY_ASSIGN(Group group, parent.group(path));
  const State::Identity identity(Handles::of(group).file.get(), group.address().value);
  const auto refusal = [&](ErrorCode code, Wording cause) { return locate(group, fail(code, cause)); };
  if (std::find(state_->path.begin(), state_->path.end(), identity) != state_->path.end()) {
    return refusal(ErrorCode::wrong_type, {"the group lies within itself, which no value can"});
  }
  if (state_->path.size() == kDeepest) return refusal(ErrorCode::limit, {"groups nest more than ", kDeepest, " deep"});
  if (state_->seen.insert(identity).second) {
    SLAB5_TRY_ASSIGN(const std::uint64_t links, group.link_count());
    state_->visits_left = checked_add(state_->visits_left, checked_multiply(links, State::kVisitsPerLink));
  }
  if (state_->visits_left-- == 0) return refusal(ErrorCode::limit, {"links lead to the same groups too many times"});
  state_->path.push_back(identity);
  return group;
}

void GroupReading::leave() noexcept { state_->path.pop_back(); }

Error GroupReading::length_mismatch(const Group& group, std::uint64_t links, std::size_t items) {
  return locate(group, fail(ErrorCode::invalid_argument,
                            {"the target has ", Count{items, "item"}, ", but the group has ", links}));
}

#if SLAB5_WRITE

namespace {

/// The first of the options that only suit a single dataset, or null.
const char* option_for_one_dataset(const DatasetOptions& options) {
  if (!options.shape.empty() || options.is_null) return "a shape";
  if (!options.max_shape.empty()) return "a maximum shape";
  if (!options.chunks.empty()) return "a chunk shape";
  if (options.fill.has_value()) return "a fill value";
  if (options.datatype || options.committed_type != nullptr) return "a datatype";
  if (options.layout || !options.external_files.empty() || !options.virtual_mappings.empty()) return "a layout";
  return nullptr;
}

}  // namespace

Result<File> file_of_new_name(const Group& group, std::string_view path) {
  if (split_path(path).name.empty()) return group.file();
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(group, path));
  return Handles::root_of(place.ancestor().file);
}

Result<Group> start_group(const Group& parent, std::string_view path, const DatasetOptions& options) {
  if (const char* const option = option_for_one_dataset(options)) {
    return locate(parent, fail(ErrorCode::invalid_argument, {"the value makes a group, which cannot have ", option}),
                  path);
  }
  if (split_path(path).name.empty()) return parent.group(path);
  if (options.replace) SLAB5_TRY(write_absent(parent, path, true));
  GroupOptions chosen{.object = options.object};
  if (options.track_order) chosen.track_order = true;
  return parent.create_group(path, chosen);
}

Result<Dataset> write_member(const Group& group, std::string_view name, const Shape& shape,
                             const ConstElements& elements, const DatasetOptions& options) {
  const bool takes_filters = !shape.empty() && !elements.bytes.empty() && !elements.type.has_variable_parts();
  if (takes_filters || options.filters.empty()) return write_new(group, name, shape, elements, options);
  DatasetOptions unfiltered = options;
  unfiltered.filters.clear();
  return write_new(group, name, shape, elements, unfiltered);
}

Result<void> write_absent(const Group& group, std::string_view path, bool replace) {
  SLAB5_TRY_ASSIGN(const bool exists, group.contains(path));
  if (!exists) return Handles::of(group).edit([] { return Result<void>(); }, path);
  if (replace) return group.remove(path);
  return locate(group, fail(ErrorCode::exists, {"the name is taken"}), path);
}

Result<void> remove_attribute_if_present(const Object& object, std::string_view name) {
  return Handles::of(object).edit([&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(const bool exists, object.has_attribute(name));
    return exists ? object.remove_attribute(name) : Result<void>();
  });
}

#endif

}  // namespace slab5::detail
