// Listing links and attributes in a chosen order, and a walk over a tree of groups that damage does not stop.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace slab5::tool {

struct Sorting {
  enum class Key : std::uint8_t {
    name,
    creation,  ///< By name where the object does not track it.
    stored,    ///< As the file holds them. Attributes go by name.
  };
  Key key = Key::name;
  bool descending = false;
};

Result<std::vector<Link>> sorted_links(const Group& group, Sorting sorting = {});
Result<std::vector<std::string>> sorted_attributes(const Object& object, Sorting sorting = {});

/// A link that a Walk has come to.
struct WalkEntry {
  const std::string& path;
  const Link& link;
  /// A hard link's object, or null for other links and for an object that does not open.
  const Object* object;
  /// 1 for the links of the group where the walk began.
  std::size_t depth;
  bool is_last_in_group;
  /// The walk has met the object before; Walk::path_of() says where.
  bool is_repeat;
};

/// Goes depth first along hard links, and enters each group once. Once `max_depth` has kept it out of a group, it
/// enters any group again that it meets less deep than before, since more of that may then be within reach.
class Walk {
 public:
  using Visitor = FunctionRef<void(const WalkEntry&)>;
  using Reporter = FunctionRef<void(const Error&)>;

  explicit Walk(Sorting sorting = {}, std::uint64_t max_depth = unlimited) : sorting_(sorting), max_depth_(max_depth) {}

  /// Visits every link below `top`, whose path is `path`. What cannot be read goes to `report`.
  void run(const Group& top, std::string path, Visitor visit, Reporter report);
  /// Walks a whole file only to record the paths for path_of(). It reports no damage.
  void run(const File& file);

  /// The path by which the walk first came to the object.
  [[nodiscard]] std::optional<std::string> path_of(Address address) const;

 private:
  /// An object's name and parent. Storing whole paths would take memory in the square of the depth.
  struct Place {
    const Place* parent;
    std::string name;
    /// The least depth at which the object has been met.
    std::size_t depth = 0;
  };
  /// A group that the walk is inside.
  struct Level {
    Group group;
    const Place* place;
    std::size_t path_size;
    std::vector<Link> links;
    /// An estimate of the bytes that its links, and those of the levels above, take in the file.
    std::uint64_t held;
    std::size_t next = 0;
  };

  void enter(const Group& group, const Place& place, Reporter report);
  Result<void> prefetch_rest(const Level& level) const;
  void step(Visitor visit, Reporter report);

  Sorting sorting_;
  std::uint64_t max_depth_;
  std::unordered_map<std::uint64_t, Place> places_;
  /// The second and later paths by which groups were entered.
  std::deque<Place> later_places_;
  bool has_met_max_depth_ = false;
  std::vector<Level> levels_;
  std::string path_;
};

}  // namespace slab5::tool
