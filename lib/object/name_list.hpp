// Collects and sorts the names of a listing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/base/memory.hpp"

namespace slab5::internal {

/// Names that lie side by side are sorted several times as fast as strings or links are, which can then be made once,
/// in their final order.
class NameList {
 public:
  struct Key {
    /// Eight bytes of the name, from where it may differ from its neighbours.
    std::uint64_t bytes;
    /// How many names were added before it.
    std::size_t index;
  };

  /// A MemoryBlock may have no room for it.
  static bool is_available() { return kFavoursSpeed && !Memory::is_block(); }

  NameList() {
    constexpr std::size_t kUsualNames = 16;
    constexpr std::size_t kUsualLength = 16;
    text_.reserve(kUsualNames * kUsualLength);
    starts_.reserve(kUsualNames);
    starts_.push_back(0);
  }

  void add(std::string_view name) {
    text_.append(name);
    starts_.push_back(text_.size());
  }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  /// In the order of the names' bytes. No name may be added after this.
  std::vector<Key> sort();

 private:
  /// The names agree in their first `known` bytes.
  void sort(std::span<Key> keys, std::size_t known, unsigned level) const;
  [[nodiscard]] std::string_view rest_of(const Key& key, std::size_t known) const;

  std::string text_;
  std::vector<std::size_t> starts_;
};

}  // namespace slab5::internal
