// The hard links that paths have lately led through.
#pragma once

#include <vector>

#include "format/base/checksum.hpp"
#include "format/base/memory.hpp"
#include "lib/file/open_file.hpp"

namespace slab5::internal {

/// Paths mostly start alike, and programs open the same objects again. An entry is good until the file's next edit.
/// These calls need the file's lock.
class RecentLinks final : public Memo {
 public:
  /// Undefined if the link is not among them.
  static Address find(OpenFile& file, Address group, std::string_view name) {
    Address target;
    with_entry(file, group, name, [&](const Entry& entry) {
      if (entry.group == group && entry.generation == file.generation() && entry.name() == name) target = entry.target;
    });
    return target;
  }

  static void add(OpenFile& file, Address group, std::string_view name, Address target) {
    with_entry(file, group, name, [&](Entry& entry) {
      entry.group = group;
      entry.generation = file.generation();
      entry.target = target;
      entry.size = static_cast<std::uint8_t>(name.copy(entry.letters.data(), name.size()));
    });
  }

 private:
  static constexpr unsigned kIndexBits = 8;
  static constexpr std::size_t kLongestName = 39;

  struct Entry {
    Address group;
    std::uint64_t generation = 0;
    Address target;
    std::uint8_t size = 0;
    std::array<char, kLongestName> letters{};
    [[nodiscard]] std::string_view name() const { return {letters.data(), size}; }
  };

  /// The generation says nothing of an edit that is running, or of another process's.
  static bool may_keep(OpenFile& file) {
#if SLAB5_WRITE
    if (file.is_in_edit()) return false;
#endif
    return !file.storage().is_swmr() && !Memory::is_block();
  }

  template <class Use>
  static void with_entry(OpenFile& file, Address group, std::string_view name, Use use) {
    // A file that is opened for a few objects does not pay for the table.
    constexpr std::size_t kFewUses = 64;
    if (name.size() > kLongestName || !may_keep(file)) return;
    Memos& memos = file.storage().memos();
    const Memos::Place place = memos.place_of(MemoSlot::recent_links);
    std::unique_ptr<RecentLinks> links = memos.take<RecentLinks>(place);
    std::vector<Entry>& entries = links->entries_;
    if (entries.empty() && ++links->uses_ > kFewUses) entries.resize(std::size_t{1} << kIndexBits);
    if (!entries.empty()) use(entries[static_cast<std::size_t>(quick_hash(name, group.value) >> (64 - kIndexBits))]);
    memos.keep(place, std::move(links), sizeof(Entry) << kIndexBits);
  }

  std::vector<Entry> entries_;
  std::size_t uses_ = 0;
};

}  // namespace slab5::internal
