// Holds an entry against its application definition.
#include <algorithm>
#include <array>

#include "frame/names.hpp"
#include "frame/text.hpp"
#include "nexus/members.hpp"
#include "nexus/values.hpp"

namespace slab5::tool {
namespace {

class ApplicationCheck {
 public:
  ApplicationCheck(std::string name, NexusFindings& findings) : name_(std::move(name)), findings_(findings) {}

  /// The recursion follows the definition, so the file cannot make it deep.
  Result<void> check_group(const Group& group, const Concept& rule, const std::string& path) {
    if (!seen_.emplace(&rule, group.file().name(), group.address()).second) return {};
    SLAB5_TRY_ASSIGN(const std::vector<NexusMember> members, nexus_members(group, path));
    SLAB5_TRY(check_attributes(group, rule, path));
    Symbols symbols;
    for (const Concept& wanted : rule.members) {
      if (wanted.kind == Concept::Kind::attribute) continue;
      std::uint64_t count = 0;
      for (const NexusMember& member : members) {
        SLAB5_TRY_ASSIGN(const bool belongs, is_instance(member, wanted, rule));
        if (!belongs) continue;
        ++count;
        SLAB5_TRY(check_member(member, wanted, symbols));
      }
      check_count(wanted, count,
                  wanted.name_type == Concept::NameType::specified ? join_path(path, wanted.name) : path);
    }
    symbols.check(path, findings_);
    return {};
  }

 private:
  static bool fits(const NexusMember& member, const Concept& rule) {
    if (!member.object || !rule.admits_name(member.link.name)) return false;
    if (rule.kind == Concept::Kind::group) return member.is(ObjectKind::group) && member.nx_class == rule.type;
    return rule.kind == Concept::Kind::link || member.is(ObjectKind::dataset);
  }

  /// Of the rules of one definition that fit a member, it belongs to the one that names it most exactly, and among
  /// those to the one that it breaks least. An inherited rule holds as well.
  Result<bool> is_instance(const NexusMember& member, const Concept& wanted, const Concept& parent) const {
    if (!fits(member, wanted)) return false;
    for (const Concept& rival : parent.members) {
      if (&rival == &wanted || rival.kind != wanted.kind || rival.generation != wanted.generation) continue;
      if (rival.name_type > wanted.name_type || !fits(member, rival)) continue;
      if (rival.name_type < wanted.name_type) return false;
      SLAB5_TRY_ASSIGN(const std::size_t own, count_errors(member, wanted));
      SLAB5_TRY_ASSIGN(const std::size_t other, count_errors(member, rival));
      if (other < own) return false;
    }
    return true;
  }

  Result<std::size_t> count_errors(const NexusMember& member, const Concept& rule) const {
    NexusFindings trial;
    Symbols symbols;
    SLAB5_TRY(ApplicationCheck(name_, trial).check_member(member, rule, symbols));
    std::erase_if(trial, [](const NexusFinding& finding) { return !finding.is_error; });
    return trial.size();
  }

  Result<void> check_member(const NexusMember& member, const Concept& wanted, Symbols& symbols) {
    const Object& object = *member.object;
    if (wanted.kind == Concept::Kind::group) return check_group(*object.as_group(), wanted, member.path);
    if (wanted.kind == Concept::Kind::link) {
      // NeXus marks the object of a hard link with its first path.
      if (member.link.kind == LinkKind::hard && !object.has_attribute("target").value_or(true)) {
        findings_.insert({member.path, true, name_ + " requires a link: a soft one, or a hard one with a \"target\""});
      }
      return {};
    }
    SLAB5_TRY_ASSIGN(const Source value, Source::of_dataset(object));
    check_value(value, wanted, "", member.path, findings_);
    symbols.note(wanted, value, member.link.name);
    return check_attributes(object, wanted, member.path);
  }

  Result<void> check_attributes(const Object& object, const Concept& rule, const std::string& path) {
    SLAB5_TRY_ASSIGN(const std::vector<std::string> names, object.attribute_names());
    for (const Concept& wanted : rule.members) {
      if (wanted.kind != Concept::Kind::attribute) continue;
      std::uint64_t count = 0;
      for (const std::string& name : names) {
        if (rule.find(wanted.kind, name) != &wanted) continue;
        ++count;
        SLAB5_TRY_ASSIGN(const Source value, Source::of_attribute(object, name));
        check_value(value, wanted, "", std::string(path).append("@").append(name), findings_);
      }
      check_count(wanted, count, path + '@' + wanted.name);
    }
    return {};
  }

  void check_count(const Concept& wanted, std::uint64_t count, const std::string& path) {
    constexpr std::array<const char*, 4> kKinds{" group", "field", "attribute", "link"};
    std::string what =
        (wanted.kind == Concept::Kind::group ? wanted.type : "") + kKinds[static_cast<std::size_t>(wanted.kind)];
    const bool is_named = wanted.name_type == Concept::NameType::specified;
    const std::string like = is_named || wanted.name.empty() ? "" : " like " + wanted.name;
    const std::string found = like + ", and it has " + std::to_string(count);
    if (count > wanted.max_occurs)
      findings_.insert({path, false, name_ + " allows " + counted(wanted.max_occurs, what) + found});
    if (wanted.need == Concept::Need::optional || count >= std::max<std::uint64_t>(wanted.min_occurs, 1)) return;
    const bool is_required = wanted.need == Concept::Need::required;
    what = is_named ? "this " + what + ", which is missing"
                    : counted(std::max<std::uint64_t>(wanted.min_occurs, 1), what) + found;
    findings_.insert({path, is_required, name_ + (is_required ? " requires " : " recommends ") + what});
  }

  std::string name_;
  NexusFindings& findings_;
  std::set<std::tuple<const Concept*, std::string, Address>> seen_;
};

}  // namespace

Result<void> check_application(const Group& entry, const std::string& path, const std::string& name,
                               Definitions& definitions, NexusFindings& findings) {
  SLAB5_TRY_ASSIGN(const Definition* const definition, definitions.find(name));
  if (definition == nullptr || !definition->is_application) {
    findings.insert(
        {join_path(path, "definition"), true, '"' + shortened(name, 60) + "\" is no application definition"});
    return {};
  }
  for (const Concept& rule : definition->root.members) {
    if (rule.type == "NXentry") return ApplicationCheck(name, findings).check_group(entry, rule, path);
  }
  return {};
}

}  // namespace slab5::tool
