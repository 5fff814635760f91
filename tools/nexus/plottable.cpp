#include "nexus/plottable.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "frame/names.hpp"
#include "values/attributes.hpp"

namespace slab5::tool {
namespace {

/// The members that open, by name.
std::vector<Object> members_of(const Group& group) {
  std::vector<Object> members;
  for (const Link& link : group.links().value_or(std::vector<Link>())) {
    if (const Result<Object> member = group.object(link)) members.push_back(*member);
  }
  return members;
}

class SignalSearch {
 public:
  /// A link that is named as the signal and leads nowhere is an error, since another plot would mislead.
  Result<std::optional<Plottable>> search(const Group& group) {
    constexpr std::size_t kMostGroups = 1000;
    if (!seen_.emplace(group.file().name(), group.address()).second || seen_.size() > kMostGroups) return std::nullopt;
    if (const std::string signal = attribute_text(group, "signal"); !signal.empty()) {
      SLAB5_TRY_ASSIGN(const Dataset dataset, group.dataset(signal));
      return Plottable{group, dataset};
    }
    const std::string preferred = attribute_text(group, "default");
    if (const Result<Group> next = group.group(preferred); next && !preferred.empty()) {
      if (auto found = search(*next); !found || *found) return found;
    }
    for (const Object& member : members_of(group)) {
      const std::string kind = attribute_text(member, "NX_class");
      if (member.kind() == ObjectKind::dataset && attribute_text(member, "signal") == "1") {
        return Plottable{group, *member.as_dataset()};
      }
      if (member.kind() != ObjectKind::group || (kind != "NXentry" && kind != "NXsubentry" && kind != "NXdata"))
        continue;
      if (auto found = search(*member.as_group()); !found || *found) return found;
    }
    return std::nullopt;
  }

 private:
  std::set<std::pair<std::string, Address>> seen_;
};

}  // namespace

Result<Plottable> default_plot(const Group& group) {
  SLAB5_TRY_ASSIGN(const std::optional<Plottable> found, SignalSearch().search(group));
  if (found) return *found;
  return error_at(group, ErrorCode::not_found, "it has no NeXus default plot; name a dataset, which 'slab5 ls' lists");
}

std::vector<std::string> axis_names(const Object& holder) {
  std::vector<std::string> names = attribute_texts(holder, "axes");
  if (names.size() != 1) return names;
  const std::string list = std::exchange(names, {})[0];
  constexpr std::string_view kSeparators = ":, []";
  for (std::size_t at = list.find_first_not_of(kSeparators); at != std::string::npos;) {
    const std::size_t end = list.find_first_of(kSeparators, at);
    names.push_back(list.substr(at, end - at));
    at = list.find_first_not_of(kSeparators, end);
  }
  return names;
}

std::optional<Dataset> nexus_axis(const Plottable& plot, std::size_t axis) {
  std::vector<std::string> names = axis_names(plot.signal);
  const Result<Dataset> named = plot.group.dataset(attribute_text(plot.group, "signal"));
  if (named && *named == plot.signal && plot.group.has_attribute("axes").value_or(false))
    names = axis_names(plot.group);
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::string index = attribute_text(plot.group, names[place] + "_indices");
    if (index.empty() ? place != axis : index != std::to_string(axis)) continue;
    if (const Result<Dataset> coordinates = plot.group.dataset(names[place])) return *coordinates;
  }
  return std::nullopt;
}

}  // namespace slab5::tool
