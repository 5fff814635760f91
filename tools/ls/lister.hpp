// Goes through a file's objects for ls. Its subclasses print them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frame/terminal.hpp"
#include "frame/walk.hpp"
#include "values/reference_paths.hpp"
#include "values/source.hpp"

namespace slab5::tool {

struct ListOptions {
  std::uint64_t depth = unlimited;
  bool with_attributes = false;
  bool with_values = true;
  /// A path is listed if it matches any, or if there are none.
  std::vector<std::string> patterns{};
  /// Only the datasets are listed, the largest first.
  bool sorts_by_size = false;

  /// What is left of the tree is then a list of whole paths.
  [[nodiscard]] bool is_flat() const { return sorts_by_size || !patterns.empty(); }
};

/// One line of the listing.
struct ListedItem {
  const std::string& path;
  /// Null for the object where the listing starts, and in a sorted one.
  const WalkEntry* entry;
  const Object* object;
  /// Where the object has been met already, if it has.
  std::optional<std::string> same_as{};
};

struct DatasetSummary {
  Source source;
  DatasetOptions options;
  std::uint64_t stored_size;
  /// It has a few values that are cheap to read, and they are asked for.
  bool shows_values = false;
  /// The paths of each axis's dimension scales. Empty if no axis has one.
  std::vector<std::vector<std::string>> scales{};

  /// "compact", "contiguous", "chunked", "virtual" or "external".
  [[nodiscard]] std::string_view layout_name() const;
};

std::string filter_label(const Filter& filter);

class Lister {
 public:
  Lister(ListOptions options, Output& out) : options_(std::move(options)), out_(out) {}
  virtual ~Lister() = default;

  void list(const Object& top, const std::string& path);

 protected:
  virtual void print(const ListedItem& item) = 0;

  Result<DatasetSummary> summarize(const Object& object);
  /// Does nothing unless attributes are asked for.
  void for_each_attribute(const ListedItem& item, FunctionRef<Result<void>(const Source&)> visit);

  ListOptions options_;
  Output& out_;
  ReferencePaths paths_;

 private:
  [[nodiscard]] bool matches(const std::string& path) const;
  void walk(const Object& top, const std::string& path, FunctionRef<void(const ListedItem&)> visit);
};

std::unique_ptr<Lister> tree_lister(ListOptions options, const Terminal& terminal, Output& out);
/// Its array ends when it is destroyed.
std::unique_ptr<Lister> json_lister(ListOptions options, Output& out);

}  // namespace slab5::tool
