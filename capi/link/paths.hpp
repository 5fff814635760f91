// Follows a program's paths. slab5 follows hard and soft links, and this the links that leave a file.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "capi/file/location.hpp"
#include "capi/properties/settings.hpp"

namespace slab5::capi {

/// Where a path has led. If that is another file, it stays open while this lives.
struct Reached : Location {
  std::shared_ptr<ObjectHandle> other_file{};

  /// Another object, which this one has led to.
  [[nodiscard]] Reached with(Object other) const { return {{opening, std::move(other)}, other_file}; }
};

/// The object at `path`. "." is the start, of whatever kind.
Result<Reached> reach(Reached start, std::string_view path, const LinkAccess& access);
/// The same from a call's arguments.
Result<Reached> reach(hid_t location, const char* path, hid_t lapl);
/// These two are for calls that programs do not expect to fail.
inline Reached find_object(Reached start, std::string_view path, const LinkAccess& access) {
  return reach(std::move(start), path, access).value();
}
inline Reached find_object(hid_t location, const char* path, hid_t lapl) { return reach(location, path, lapl).value(); }
/// Nothing if a name on the way is missing or a link dangles.
std::optional<Reached> find_if_there(const Reached& start, std::string_view path, const LinkAccess& access);

/// A path's last name, and what is before it. The name is empty if the path has none but ".".
struct PathParts {
  explicit PathParts(std::string_view path);

  std::string_view parent;
  std::string_view name;
};

/// The place of a link that should exist. It borrows the path.
struct OldName {
  static Result<OldName> find(hid_t location, const char* path, hid_t lapl);

  Result<Link> link() const { return parent.group().link(name); }

  Reached parent;
  std::string_view name;
};

/// Where a new link goes. The groups above it are made if the list asks for that. It borrows the path.
class NewName {
 public:
  NewName(hid_t location, const char* path, hid_t lcpl, const LinkAccess& access);

  [[nodiscard]] const Reached& parent() const { return parent_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] Charset charset() const { return charset_; }
  /// Whether slab5 marks the name with the right character set by itself.
  [[nodiscard]] bool is_plain() const;

  void create_link(Link link) const;
  /// Returns a handle of the object that has the new path.
  Object link_to(const Object& target) const;
  /// Makes an object through `named(group, name)`, or else through `unnamed(group)` and a link.
  template <class Named, class Unnamed>
  Result<Location> create(Named named, Unnamed unnamed) const {
    const Group group = parent_.group();
    if (!is_plain()) return Location{parent_.opening, link_to(unnamed(group).value())};
    SLAB5_TRY_ASSIGN(Object made, named(group, name_));
    return Location{parent_.opening, std::move(made)};
  }

 private:
  Reached parent_;
  std::string_view name_;
  Charset charset_;
};

inline Charset charset_from(H5T_cset_t encoding) { return encoding == H5T_CSET_UTF8 ? Charset::utf8 : Charset::ascii; }
inline H5T_cset_t encoding_from(Charset charset) { return charset == Charset::utf8 ? H5T_CSET_UTF8 : H5T_CSET_ASCII; }

}  // namespace slab5::capi
