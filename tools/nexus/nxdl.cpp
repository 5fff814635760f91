#include "nexus/nxdl.hpp"

#ifdef SLAB5_HAS_PUGIXML
#include <pugixml.hpp>

#include "frame/command.hpp"

namespace slab5::tool {
namespace {

void read_occurrence(const pugi::xml_node& node, Concept& member) {
  member.min_occurs = parse_number(node.attribute("minOccurs").value()).value_or(1);
  member.max_occurs = parse_number(node.attribute("maxOccurs").value()).value_or(unlimited);
  // The schema makes such an attribute optional, and the manual prints it as required.
  const bool is_unmarked = member.kind == Concept::Kind::attribute && !node.attribute("optional");
  if (node.attribute("recommended").as_bool() || is_unmarked) {
    member.need = Concept::Need::recommended;
  } else if (node.attribute("optional").as_bool() || member.min_occurs == 0) {
    member.need = Concept::Need::optional;
  }
}

void read_constraints(const pugi::xml_node& node, Concept& member) {
  const pugi::xml_node enumeration = node.child("enumeration");
  member.is_open_enumeration = enumeration.attribute("open").as_bool();
  for (const pugi::xml_node item : enumeration.children("item")) {
    member.enumeration.emplace_back(item.attribute("value").value());
  }
  const pugi::xml_node dimensions = node.child("dimensions");
  if (const auto rank = parse_number(dimensions.attribute("rank").value()))
    member.rank = static_cast<std::size_t>(*rank);
  for (const pugi::xml_node dim : dimensions.children("dim")) {
    if (const unsigned index = dim.attribute("index").as_uint(); index != 0) {
      member.dimensions.push_back({index, dim.attribute("value").value(), dim.attribute("required").as_bool(true)});
    }
  }
}

std::optional<Concept::Kind> concept_kind(std::string_view element) {
  if (element == "group") return Concept::Kind::group;
  if (element == "field") return Concept::Kind::field;
  if (element == "attribute") return Concept::Kind::attribute;
  return element == "link" ? std::optional(Concept::Kind::link) : std::nullopt;
}

Result<void> read_members(const pugi::xml_node& parent, std::size_t depth, Concept& owner) {
  constexpr std::size_t kDeepest = 64;
  if (depth > kDeepest) return Error(ErrorCode::limit, "its elements are nested too deep");
  for (const pugi::xml_node node : parent.children()) {
    if (std::string_view(node.name()) == "choice") {
      // One name, for a group of any of several classes.
      Concept choice;
      SLAB5_TRY(read_members(node, depth + 1, choice));
      for (Concept& group : choice.members) {
        group.name = node.attribute("name").value();
        group.name_type = Concept::NameType::specified;
        group.need = Concept::Need::optional;
        owner.members.push_back(std::move(group));
      }
    }
    const std::optional<Concept::Kind> kind = concept_kind(node.name());
    if (!kind) continue;
    Concept member{.kind = *kind,
                   .name = node.attribute("name").value(),
                   .type = node.attribute("type").value(),
                   .deprecation = node.attribute("deprecated").value(),
                   .units = node.attribute("units").value()};
    const std::string_view name_type = node.attribute("nameType").value();
    if (name_type == "partial") member.name_type = Concept::NameType::partial;
    if (name_type == "any" || member.name.empty()) member.name_type = Concept::NameType::any;
    read_occurrence(node, member);
    read_constraints(node, member);
    SLAB5_TRY(read_members(node, depth + 1, member));
    owner.members.push_back(std::move(member));
  }
  return {};
}

}  // namespace

Result<NxdlFile> read_nxdl(const std::string& path) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_file(path.c_str());
  const pugi::xml_node root = document.child("definition");
  if (!parsed || !root)
    return Error(ErrorCode::io, parsed ? "it is no NXDL definition" : parsed.description()).within(path);
  Definition definition{.root = {.name = root.attribute("name").value()},
                        .is_application = std::string_view(root.attribute("category").value()) == "application",
                        .ignores_extra_groups = root.attribute("ignoreExtraGroups").as_bool(),
                        .ignores_extra_fields = root.attribute("ignoreExtraFields").as_bool(),
                        .ignores_extra_attributes = root.attribute("ignoreExtraAttributes").as_bool()};
  if (const Result<void> status = read_members(root, 0, definition.root); !status) return status.error().within(path);
  return NxdlFile{std::move(definition), root.attribute("extends").value()};
}

}  // namespace slab5::tool

#else

slab5::Result<slab5::tool::NxdlFile> slab5::tool::read_nxdl(const std::string& /*path*/) {
  return Error(ErrorCode::unsupported, "this build lacks pugixml, which --nexus needs");
}

#endif
