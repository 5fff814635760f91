// Holds each group of a file against the base class that it names.
#include <algorithm>

#include "frame/names.hpp"
#include "nexus/members.hpp"
#include "nexus/plottable.hpp"
#include "nexus/values.hpp"
#include "values/attributes.hpp"

namespace slab5::tool {
namespace {

class BaseClassCheck {
 public:
  explicit BaseClassCheck(Definitions& definitions) : definitions_(definitions) {}

  Result<NexusFindings> run(const File& file) {
    SLAB5_TRY_ASSIGN(const Definition* const root, definitions_.find("NXroot"));
    enqueue({file.root(), "/", root, false});
    while (!waiting_.empty()) {
      const Visit visit = std::move(waiting_.back());
      waiting_.pop_back();
      SLAB5_TRY(check_group(visit));
    }
    if (!has_entry_) findings_.insert({"/", true, "it has no NXentry, so this is no NeXus file"});
    return std::move(findings_);
  }

 private:
  struct Visit {
    Group group;
    std::string path;
    const Definition* base;
    /// NeXus leaves what an NXcollection holds unvalidated, so nothing there is an error.
    bool is_in_collection;
  };

  void enqueue(Visit visit) {
    if (seen_.emplace(visit.group.file().name(), visit.group.address()).second) waiting_.push_back(std::move(visit));
  }

  Result<void> check_group(const Visit& visit) {
    const std::string& nx_class = visit.base->root.name;
    SLAB5_TRY_ASSIGN(const std::vector<NexusMember> members, nexus_members(visit.group, visit.path));
    SLAB5_TRY(check_group_attributes(visit));
    Symbols symbols;
    for (const NexusMember& member : members) {
      if (!is_nexus_name(member.link.name)) {
        findings_.insert(
            {member.path, !visit.is_in_collection, "its name may have only letters, digits, \"_\" and \".\""});
      }
      if (!member.object)
        findings_.insert({member.path, false, "it cannot be opened: " + std::string(member.object.error().message())});
      if (member.is(ObjectKind::group)) SLAB5_TRY(check_subgroup(visit, member));
      if (member.is(ObjectKind::dataset)) SLAB5_TRY(check_field(visit, member, symbols));
    }
    symbols.check(visit.path, findings_);
    if (visit.is_in_collection) return {};
    if (nx_class == "NXdata") check_plottable(visit);
    if (nx_class != "NXentry" && nx_class != "NXsubentry") return {};
    has_entry_ = true;
    const Result<Source> field = visit.group.object("definition").and_then(Source::of_dataset);
    const std::vector<std::string> names = field ? texts_of(*field) : std::vector<std::string>();
    return names.empty() ? Result<void>()
                         : check_application(visit.group, visit.path, names[0], definitions_, findings_);
  }

  Result<void> check_group_attributes(const Visit& visit) {
    SLAB5_TRY_ASSIGN(const std::vector<std::string> names, visit.group.attribute_names());
    for (const std::string& name : names) {
      if (name == "NX_class" || name == "target") continue;
      const std::string path = visit.path + '@' + name;
      if (const Concept* const rule = visit.base->root.find(Concept::Kind::attribute, name)) {
        SLAB5_TRY_ASSIGN(const Source value, Source::of_attribute(visit.group, name));
        check_value(value, *rule, "", path, findings_);
      } else if (!visit.base->ignores_extra_attributes) {
        findings_.insert({path, false, visit.base->root.name + " defines no such attribute"});
      }
    }
    return {};
  }

  Result<void> check_subgroup(const Visit& visit, const NexusMember& member) {
    const Concept& parent = visit.base->root;
    const auto report = [&](const std::string& message) {
      findings_.insert({member.path, !visit.is_in_collection, message});
    };
    if (member.nx_class.empty()) {
      // Beside its entries a file may hold what other conventions need.
      if (visit.path != "/") report("the group has no NX_class");
      return {};
    }
    SLAB5_TRY_ASSIGN(const Definition* const base, definitions_.find(member.nx_class));
    if (base == nullptr || base->is_application) {
      report(member.nx_class + " is no base class");
      return {};
    }
    const Concept* const rule = parent.find(Concept::Kind::group, member.link.name, member.nx_class);
    const auto claims_name = [&](const Concept& other) {
      return other.kind == Concept::Kind::group && other.name_type == Concept::NameType::specified &&
             other.name == member.link.name;
    };
    const auto claim = std::find_if(parent.members.begin(), parent.members.end(), claims_name);
    if (claim != parent.members.end() && (rule == nullptr || !claims_name(*rule))) {
      report("its class should be " + claim->type + ", not " + member.nx_class);
    } else if (rule == nullptr && !visit.base->ignores_extra_groups) {
      report(parent.name + " has no place for an " + member.nx_class);
    } else if (rule != nullptr && !rule->deprecation.empty()) {
      findings_.insert({member.path, false, "it is deprecated: " + rule->deprecation});
    }
    enqueue(
        {*member.object->as_group(), member.path, base, visit.is_in_collection || member.nx_class == "NXcollection"});
    return {};
  }

  Result<void> check_field(const Visit& visit, const NexusMember& member, Symbols& symbols) {
    const Concept* const rule = visit.base->root.find(Concept::Kind::field, member.link.name);
    if (rule == nullptr && !visit.base->ignores_extra_fields) {
      findings_.insert({member.path, false, visit.base->root.name + " defines no such field"});
    }
    if (member.object->has_attribute("signal").value_or(false)) {
      findings_.insert({member.path + "@signal", false, "it is deprecated: the group's \"signal\" names the field"});
    }
    // A class may have several fields of any name, and nothing tells which of them this is.
    if (rule == nullptr || rule->name_type == Concept::NameType::any || visit.is_in_collection) return {};
    SLAB5_TRY_ASSIGN(const Source value, Source::of_dataset(*member.object));
    check_value(value, *rule, rule->enumeration.empty() ? "NX_CHAR" : "", member.path, findings_);
    symbols.note(*rule, value, member.link.name);
    for (const Concept& attribute : rule->members) {
      if (const Result<Source> found = Source::of_attribute(*member.object, attribute.name)) {
        check_value(*found, attribute, "", member.path + '@' + attribute.name, findings_);
      }
    }
    return {};
  }

  void check_plottable(const Visit& visit) {
    const Group& group = visit.group;
    const auto report = [&](bool is_error, const std::string& message) {
      findings_.insert({visit.path, is_error, message});
    };
    const std::string name = attribute_text(group, "signal");
    const Result<Shape> shape = group.dataset(name).and_then([](const Dataset& signal) { return signal.shape(); });
    if (name.empty()) report(true, "the attribute \"signal\" is missing");
    if (!name.empty() && !shape) report(false, "its signal \"" + name + "\" is missing");
    const std::vector<std::string> axes = axis_names(group);
    if (axes.empty()) return report(false, "the attribute \"axes\" is missing");
    if (shape && shape->rank() != axes.size()) {
      report(true, "\"axes\" names " + std::to_string(axes.size()) + ", but the signal's rank is " +
                       std::to_string(shape->rank()));
    }
    for (std::size_t place = 0; place < axes.size(); ++place) {
      if (axes[place] == ".") continue;
      const Result<Shape> own = group.dataset(axes[place]).and_then([](const Dataset& axis) { return axis.shape(); });
      if (!own) report(true, "its axis \"" + axes[place] + "\" is missing");
      if (!own || !shape || own->rank() != 1 || place >= shape->rank()) continue;
      // One more makes them the edges of bins.
      if ((*own)[0] != (*shape)[place] && (*own)[0] != (*shape)[place] + 1) {
        report(true, "its axis \"" + axes[place] + "\" has the shape " + to_string(*own) + ", and the signal " +
                         to_string(*shape));
      }
    }
  }

  Definitions& definitions_;
  std::vector<Visit> waiting_;
  std::set<std::pair<std::string, Address>> seen_;
  bool has_entry_ = false;
  NexusFindings findings_;
};

}  // namespace

Result<std::vector<NexusMember>> nexus_members(const Group& group, const std::string& path) {
  SLAB5_TRY_ASSIGN(const std::vector<Link> links, group.links());
  std::vector<NexusMember> members;
  for (const Link& link : links) {
    NexusMember& member = members.emplace_back(NexusMember{link, join_path(path, link.name), group.object(link), ""});
    if (member.is(ObjectKind::group)) member.nx_class = attribute_text(*member.object, "NX_class");
  }
  return members;
}

Result<NexusFindings> check_nexus(const File& file, Definitions& definitions) {
  return BaseClassCheck(definitions).run(file);
}

}  // namespace slab5::tool
