// A name in a group.
#pragma once

#include <cstdint>
#include <optional>
#include <slab5/datatype.hpp>
#include <slab5/structure.hpp>
#include <string>

namespace slab5 {

/// The format's link types. Values from 65 up are user-defined.
enum class LinkKind : std::uint8_t { hard = 0, soft = 1, external = 64 };

struct Link {
  std::string name{};
  LinkKind kind = LinkKind::hard;
  /// A hard link's object.
  Address address{};
  /// The path that a soft or an external link names, or the bytes of a user-defined one.
  std::string target{};
  /// An external link's file.
  std::string file{};
  /// Present if the group tracks it.
  std::optional<std::int64_t> creation_order{};
  /// How the name is marked. By default as UTF-8 unless it is ASCII. A symbol table has no marks. Comparisons ignore
  /// it.
  std::optional<Charset> charset{};

  /// What it counts toward Limits::result_size in a list.
  [[nodiscard]] std::uint64_t memory_size() const noexcept {
    return sizeof(Link) + name.size() + target.size() + file.size();
  }
  SLAB5_API bool operator==(const Link& other) const;
};

}  // namespace slab5
