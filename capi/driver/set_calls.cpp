// H5P: the built-in drivers that keep a file in a set of members.
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <slab5/drivers.hpp>

#include "capi/driver/registry.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

constexpr std::string_view kNameField = "%s";

DriverChoice member_factory(const FileAccess& members) {
  if (driver_of(members).driver().foreign) refuse("the members of a set cannot use a driver of the program's");
  return driver_of(members).factory(members);
}

class FamilySettings final : public DriverSettings {
 public:
  FamilySettings(hsize_t size, hid_t member_list)
      : DriverSettings(H5FD_FAMILY), member_size(size), members(*settings<FileAccess>(member_list)) {}

  [[nodiscard]] DriverChoice factory(const FileAccess& /*access*/) const override {
    return family(
        {member_size != H5F_FAMILY_DEFAULT ? member_size : FamilyOptions().member_size, member_factory(members)});
  }
  [[nodiscard]] std::string member_name(const std::string& name, std::size_t index) const override {
    return family_member(name, index).value_or("");
  }
  void compare(Archive& archive) const override {
    DriverSettings::compare(archive);
    archive.number(member_size);
    driver_of(members).compare(archive);
  }

  const hsize_t member_size;
  const FileAccess members;
};

/// What H5Pset_fapl_multi() takes, by the use of space.
struct MultiLayout {
  template <class T>
  using ByUse = std::array<T, H5FD_MEM_NTYPES>;

  /// One member for each use.
  static MultiLayout usual() {
    constexpr std::string_view kLetters = "Xsbrglo";
    MultiLayout layout;
    for (std::size_t use = 0; use < H5FD_MEM_NTYPES; ++use) {
      layout.names[use] = std::string("%s-") + kLetters[use] + ".h5";
      layout.addresses[use] = use > 0 ? (use - 1) * (HADDR_MAX / (H5FD_MEM_NTYPES - 1)) : 0;
    }
    return layout;
  }

  static MultiLayout split(std::string metadata_name, std::string raw_name) {
    MultiLayout layout{.map = SLAB5_HDF5_FLMAP(H5FD_MEM_SUPER, H5FD_MEM_DRAW)};
    layout.names[H5FD_MEM_SUPER] = std::move(metadata_name);
    layout.names[H5FD_MEM_DRAW] = std::move(raw_name);
    layout.addresses.fill(HADDR_UNDEF);
    layout.addresses[H5FD_MEM_SUPER] = 0;
    layout.addresses[H5FD_MEM_DRAW] = HADDR_MAX / 2;
    return layout;
  }

  [[nodiscard]] std::size_t member_for(std::size_t use) const {
    return map[use] != H5FD_MEM_DEFAULT ? static_cast<std::size_t>(map[use]) : use;
  }
  /// Where the members' addresses start is not compared, since the file states that.
  [[nodiscard]] bool has_members_of(const MultiLayout& other) const {
    for (std::size_t use = H5FD_MEM_SUPER; use < H5FD_MEM_NTYPES; ++use) {
      const std::size_t member = member_for(use);
      if (member != other.member_for(use) || names[member] != other.names[member]) return false;
    }
    return true;
  }

  ByUse<H5FD_mem_t> map{};
  ByUse<std::string> names{};
  ByUse<haddr_t> addresses{};
  bool relax = true;
};

class MultiSettings final : public DriverSettings {
 public:
  /// `lists` are those of the members, by use.
  MultiSettings(MultiLayout chosen, const MultiLayout::ByUse<hid_t>& lists)
      : DriverSettings(H5FD_MULTI), layout(std::move(chosen)), members(*settings<FileAccess>(lists[H5FD_MEM_SUPER])) {
    const bool is_split =
        layout.has_members_of(MultiLayout::split(layout.names[H5FD_MEM_SUPER], layout.names[H5FD_MEM_DRAW]));
    if (!is_split && !is_usual())
      refuse("its multi driver has either the six usual members or the two of a split file");
    for (std::size_t use = H5FD_MEM_SUPER; use < H5FD_MEM_NTYPES; ++use) {
      if (layout.member_for(use) != use) continue;
      if (!layout.names[use].starts_with(kNameField)) refuse("a member's name must start with that of the file");
      if (&driver_of(*settings<FileAccess>(lists[use])).driver() != &driver_of(members).driver()) {
        refuse("all members must use one driver");
      }
    }
  }

  [[nodiscard]] DriverChoice factory(const FileAccess& /*access*/) const override {
    if (is_usual()) return multi({member_factory(members)});
    return split({suffix(H5FD_MEM_SUPER), suffix(H5FD_MEM_DRAW), member_factory(members)});
  }
  [[nodiscard]] std::string member_name(const std::string& name, std::size_t index) const override {
    for (std::size_t use = H5FD_MEM_SUPER; use < H5FD_MEM_NTYPES; ++use) {
      if (layout.member_for(use) == use && index-- == 0) return name + suffix(use);
    }
    return "";
  }
  void compare(Archive& archive) const override {
    DriverSettings::compare(archive);
    MultiLayout copy = layout;
    for (std::size_t use = 0; use < H5FD_MEM_NTYPES; ++use)
      archive(copy.map[use], copy.names[use], copy.addresses[use]);
    driver_of(members).compare(archive);
  }

  const MultiLayout layout;
  const FileAccess members;

 private:
  [[nodiscard]] bool is_usual() const { return layout.has_members_of(MultiLayout::usual()); }
  [[nodiscard]] std::string suffix(std::size_t use) const { return layout.names[use].substr(kNameField.size()); }
};

std::string split_name(const char* given, const char* usual) {
  const std::string name = given != nullptr ? given : usual;
  return name.find(kNameField) != std::string::npos ? name : std::string(kNameField) + name;
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Pset_fapl_family(hid_t id, hsize_t member_size, hid_t member_fapl) {
  return entry([&] {
    auto driver = std::make_shared<FamilySettings>(member_size, member_fapl);
    use_driver(id, std::move(driver));
  });
}

herr_t H5Pget_fapl_family(hid_t id, hsize_t* member_size, hid_t* member_fapl) {
  return get_from<FileAccess>(id, [&](auto& list) {
    const auto& family = driver_settings<FamilySettings>(list);
    give(member_size, family.member_size);
    if (member_fapl != nullptr) *member_fapl = add_list(H5P_FILE_ACCESS, family.members);
  });
}

herr_t H5Pset_fapl_split(hid_t id, const char* metadata_suffix, hid_t metadata_fapl, const char* raw_suffix,
                         hid_t raw_fapl) {
  return entry([&] {
    MultiLayout::ByUse<hid_t> lists{};
    lists[H5FD_MEM_SUPER] = metadata_fapl;
    lists[H5FD_MEM_DRAW] = raw_fapl;
    const MultiLayout layout = MultiLayout::split(split_name(metadata_suffix, ".meta"), split_name(raw_suffix, ".raw"));
    use_driver(id, std::make_shared<MultiSettings>(layout, lists));
  });
}

herr_t H5Pset_fapl_multi(hid_t id, const H5FD_mem_t* map, const hid_t* fapls, const char* const* names,
                         const haddr_t* addresses, bool relax) {
  return entry([&] {
    MultiLayout layout = MultiLayout::usual();
    MultiLayout::ByUse<hid_t> lists{};
    layout.relax = relax;
    for (std::size_t use = 0; map != nullptr && use < H5FD_MEM_NTYPES; ++use) {
      require(is_within(map[use], H5FD_MEM_DEFAULT, H5FD_MEM_OHDR), "no such use of space", H5E_BADRANGE);
      layout.map[use] = map[use];
    }
    // The program need not have set the entries of uses that have no member of their own.
    for (std::size_t use = H5FD_MEM_SUPER; use < H5FD_MEM_NTYPES; ++use) {
      if (layout.member_for(use) != use) continue;
      if (fapls != nullptr) lists[use] = fapls[use];
      if (names != nullptr) layout.names[use] = required_name(names[use], "a member's name");
      if (addresses != nullptr) layout.addresses[use] = addresses[use];
    }
    use_driver(id, std::make_shared<MultiSettings>(std::as_const(layout), lists));
  });
}

herr_t H5Pget_fapl_multi(hid_t id, H5FD_mem_t* map, hid_t* fapls, char** names, haddr_t* addresses, bool* relax) {
  return get_from<FileAccess>(id, [&](auto& list) {
    const auto& multi = driver_settings<MultiSettings>(list);
    for (std::size_t use = 0; use < H5FD_MEM_NTYPES; ++use) {
      const std::string& name = multi.layout.names[use];
      if (map != nullptr) map[use] = multi.layout.map[use];
      if (fapls != nullptr) fapls[use] = name.empty() ? H5P_DEFAULT : add_list(H5P_FILE_ACCESS, multi.members);
      if (names != nullptr) names[use] = name.empty() ? nullptr : allocated_text(name);
      if (addresses != nullptr) addresses[use] = multi.layout.addresses[use];
    }
    give(relax, multi.layout.relax);
  });
}
