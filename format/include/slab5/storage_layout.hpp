// How a dataset's elements are stored.
#pragma once

#include <cstdint>
#include <slab5/selection.hpp>
#include <string>
#include <string_view>

namespace slab5 {

/// The values are the format's layout classes.
enum class Layout : std::uint8_t { compact = 0, contiguous = 1, chunked = 2, virtual_dataset = 3 };

/// When file space is set aside for the elements. The values are the format's.
enum class AllocationTime : std::uint8_t { early = 1, late = 2, incremental = 3 };

/// When new space gets the fill value. The values are the format's.
enum class FillTime : std::uint8_t { on_allocation = 0, never = 1, if_set = 2 };

/// The structure that finds a dataset's chunks. The values are the format's. Before Format::v110 there is only the
/// first.
enum class ChunkIndexKind : std::uint8_t {
  btree_v1 = 0,
  single_chunk = 1,
  implicit = 2,
  fixed_array = 3,
  extensible_array = 4,
  btree_v2 = 5,
};

/// A stretch of a plain file that holds part of a contiguous dataset.
struct ExternalFile {
  std::string name{};
  std::uint64_t offset = 0;
  std::uint64_t size = unlimited;

  bool operator==(const ExternalFile&) const = default;
};

/// Says that `selection` of a virtual dataset shows `source_selection` of another dataset.
struct VirtualMapping {
  Selection selection{};
  /// "." is the virtual dataset's own file. In both names "%b" stands for the block's number and "%%" for "%".
  std::string file{};
  std::string dataset{};
  Selection source_selection{};

  /// A name as `file` and `dataset` must spell it so that no part of it is a pattern.
  [[nodiscard]] static std::string literal(std::string_view name) {
    std::string spelled;
    for (const char letter : name) spelled.append(letter == '%' ? 2 : 1, letter);
    return spelled;
  }

  bool operator==(const VirtualMapping&) const = default;
};

/// How far a virtual dataset with unlimited mappings reaches.
struct VirtualView {
  /// It ends before the first element that lacks a source, and not after the last one that has one.
  bool ends_at_first_missing = false;
  /// Otherwise a series of sources goes on past this many missing ones in a row.
  std::uint64_t gap = 0;

  bool operator==(const VirtualView&) const = default;
};

}  // namespace slab5
