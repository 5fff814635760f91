#include "nexus/definitions.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "nexus/nxdl.hpp"

namespace slab5::tool {
namespace {

/// Gives `heir` what `parent` states and it does not.
void inherit(Concept& heir, const Concept& parent) {
  if (heir.type.empty()) heir.type = parent.type;
  if (heir.units.empty()) heir.units = parent.units;
  if (heir.enumeration.empty()) {
    heir.enumeration = parent.enumeration;
    heir.is_open_enumeration = parent.is_open_enumeration;
  }
  if (!heir.rank && heir.dimensions.empty()) {
    heir.rank = parent.rank;
    heir.dimensions = parent.dimensions;
  }
  const auto own = static_cast<std::ptrdiff_t>(heir.members.size());
  for (const Concept& member : parent.members) {
    const auto is_same = [&](const Concept& other) {
      if (other.kind != member.kind) return false;
      if (member.kind != Concept::Kind::group) return other.name == member.name;
      // An application definition has one entry, whatever it calls it.
      return other.type == member.type && (other.name == member.name || member.type == "NXentry");
    };
    const auto end = heir.members.begin() + own;
    if (const auto same = std::find_if(heir.members.begin(), end, is_same); same != end) {
      inherit(*same, member);
    } else {
      ++heir.members.emplace_back(member).generation;
    }
  }
}

}  // namespace

bool is_nexus_name(std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  return !name.empty() && name.find_first_not_of(kAllowed) == std::string_view::npos && name.front() != '.' &&
         name.back() != '.';
}

bool Concept::admits_name(std::string_view candidate) const {
  if (name_type != NameType::partial) return name_type == NameType::any || name == candidate;
  std::string pattern = name;
  std::replace_if(
      pattern.begin(), pattern.end(), [](char letter) { return letter >= 'A' && letter <= 'Z'; }, '*');
  return fnmatch(pattern.c_str(), std::string(candidate).c_str(), 0) == 0;
}

const Concept* Concept::find(Kind wanted, std::string_view candidate, std::string_view nx_class) const {
  const Concept* best = nullptr;
  for (const Concept& member : members) {
    if (member.kind != wanted || (wanted == Kind::group && member.type != nx_class)) continue;
    if ((best == nullptr || member.name_type < best->name_type) && member.admits_name(candidate)) best = &member;
  }
  return best;
}

Result<Definitions> Definitions::open(const std::string& directory) {
  Definitions definitions;
  definitions.directory_ = directory;
  SLAB5_TRY_ASSIGN(const Definition* const root, definitions.find("NXroot"));
  if (root != nullptr) return definitions;
  return Error(ErrorCode::not_found, "it has no base_classes/NXroot.nxdl.xml, so it is not NeXus's definitions")
      .within(directory);
}

Result<const Definition*> Definitions::find(const std::string& name) {
  // The entry is empty while it loads, which ends a cycle of inheritance.
  const auto [entry, is_new] = loaded_.try_emplace(name);
  if (is_new) {
    SLAB5_TRY_ASSIGN(entry->second, load(name));
  }
  return entry->second ? &*entry->second : nullptr;
}

Result<std::optional<Definition>> Definitions::load(const std::string& name) {
  // The name comes from the file that is checked, and must not lead out of the directory.
  if (!is_nexus_name(name)) return std::nullopt;
  for (const char* const folder : {"/base_classes/", "/applications/", "/contributed_definitions/"}) {
    const std::string path = std::string(directory_).append(folder).append(name).append(".nxdl.xml");
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) continue;
    SLAB5_TRY_ASSIGN(NxdlFile file, read_nxdl(path));
    SLAB5_TRY_ASSIGN(const Definition* const parent, find(file.extends));
    if (parent != nullptr && parent->is_application == file.definition.is_application) {
      inherit(file.definition.root, parent->root);
    }
    return std::optional(std::move(file.definition));
  }
  return std::nullopt;
}

}  // namespace slab5::tool
