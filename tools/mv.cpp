// slab5 mv: renames links, or moves them into a group.
#include <array>
#include <map>
#include <set>
#include <slab5/path_end.hpp>

#include "commands.hpp"
#include "frame/edit.hpp"
#include "frame/names.hpp"
#include "frame/walk.hpp"

namespace slab5::tool {
namespace {

/// The paths that soft links and virtual datasets name within their own file and that lead nowhere, each with
/// those that name it.
std::multimap<std::string, std::string> dangling_paths(const File& file) {
  std::multimap<std::string, std::string> dangling;
  const auto try_path = [&](const std::string& holder, const std::string& target, const std::string& path) {
    constexpr std::uint32_t kMostHops = Limits().link_hops;
    if (!file.follow_within_file(path, kMostHops)) dangling.emplace(target, holder);
  };
  const auto visit = [&](const WalkEntry& entry) {
    if (entry.link.kind == LinkKind::soft) try_path(entry.path, entry.link.target, entry.path);
    if (entry.object == nullptr || entry.is_repeat) return;
    const Result<Dataset> dataset = entry.object->as_dataset();
    if (!dataset || dataset->layout().value_or(Layout::contiguous) != Layout::virtual_dataset) return;
    for (const VirtualMapping& mapping : dataset->options().value_or(DatasetOptions()).virtual_mappings) {
      if (mapping.file == ".") try_path(entry.path, mapping.dataset, mapping.dataset);
    }
  };
  Walk().run(file, "/", visit, [](const Error&) {});
  return dangling;
}

Result<void> move_link(const File& file, const std::string& from, const std::string& to, bool replaces) {
  SLAB5_TRY(require_within(file, parent_path(from)));
  SLAB5_TRY(require_within(file, parent_path(to)));
  SLAB5_TRY_ASSIGN(const Group parent, file.group(parent_path(from)));
  SLAB5_TRY(file.link(from));
  if (file.contains(to).value_or(false)) {
    const Result<Group> new_parent = file.group(parent_path(to));
    const bool is_same = new_parent && *new_parent == parent && last_name(from) == last_name(to);
    if (is_same || !replaces) {
      const Error taken(ErrorCode::exists,
                        is_same ? "it has that name already" : "the name is taken; --replace frees it");
      return taken.within(to).within(file.name());
    }
    const auto leads_somewhere = [&] { return file.follow_within_file(from, Limits().link_hops).has_value(); };
    const bool led_somewhere = leads_somewhere();
    SLAB5_TRY(file.remove(to, {.keep_referenced = true}));
    if (led_somewhere && !leads_somewhere()) {
      return Error(ErrorCode::exists, "--replace would remove what the link leads to").within(to).within(file.name());
    }
  }
  return file.move(from, to);
}

Result<int> run_mv(const Arguments& arguments, Output& out) {
  const std::string& target = arguments.operands.back();
  const auto sources = std::span(arguments.operands).subspan(1, arguments.operands.size() - 2);
  std::multimap<std::string, std::string> broken;
  SLAB5_TRY(edit_file(arguments.operands[0], {}, [&](const File& file) -> Result<void> {
    const bool goes_into = target.ends_with('/') || file.group(target).has_value();
    if (sources.size() > 1 && !goes_into) {
      return Error(ErrorCode::invalid_argument, "several links can only move into a group, and " + target + " is none");
    }
    const auto before = dangling_paths(file);
    std::set<std::string> new_names;
    for (const std::string& from : sources) {
      const std::string to = goes_into ? join_path(target, last_name(from)) : target;
      if (!new_names.insert(to).second) return Error(ErrorCode::exists, "two links would get the name " + to);
      SLAB5_TRY(move_link(file, from, to, arguments.has("replace")));
    }
    broken = dangling_paths(file);
    for (const auto& [path, holder] : before) broken.erase(path);
    return {};
  }));
  for (const auto& [path, holder] : broken) {
    out.warn(std::string(holder).append(" names ").append(path).append(", which now leads nowhere"));
  }
  return 0;
}

constexpr std::array kMvOptions{Option{"replace", 0, "", "remove what has the new name, as rm would"}};

}  // namespace

const Command kMvCommand{
    .name = "mv",
    .summary = "rename datasets, groups and links, or move them into a group",
    .operands = "FILE PATH... TO",
    .min_operands = 3,
    .options = kMvOptions,
    .notes =
        "If TO is a group or ends in a slash, the links move into it. Missing groups are created. All move, or none.\n"
        "References and dimension scales stay good. A soft link or a virtual dataset of this file that has lost its\n"
        "target gives a warning.\n",
    .examples =
        "  slab5 mv run.h5 /entry/frmaes /entry/frames\n"
        "  slab5 mv run.h5 /dark /flat /entry/calibration/\n",
    .run = run_mv,
};

}  // namespace slab5::tool
