// NumPy's datetime64 and timedelta64, which h5py stores as opaque with NumPy's name in the tag.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <slab5/datatype.hpp>
#include <string>
#include <string_view>

namespace slab5::tool {

class NumpyTime {
 public:
  /// Nothing for any other type.
  static std::optional<NumpyTime> of(const Datatype& type);

  /// Such as "<M8[ns]".
  [[nodiscard]] const std::string& descriptor() const { return descriptor_; }
  /// How many of its steps an element holds.
  [[nodiscard]] std::int64_t count(const std::byte* element) const;
  /// As NumPy's str(): "2024-02-29T12:30:00", "90 seconds" or "NaT".
  [[nodiscard]] std::string text(const std::byte* element) const { return text_of(count(element)); }
  /// The reverse. False unless text() would give exactly this.
  bool parse(std::string_view text, std::byte* element) const;

  struct Unit;

 private:
  NumpyTime(std::string_view descriptor, const Unit& unit, std::int64_t step)
      : descriptor_(descriptor), unit_(&unit), step_(step) {}

  [[nodiscard]] bool is_date() const { return descriptor_[1] == 'M'; }
  /// Of the byte with this significance, within an element.
  [[nodiscard]] std::size_t place_of(std::size_t byte) const { return descriptor_[0] == '<' ? byte : 7 - byte; }
  [[nodiscard]] std::string text_of(std::int64_t count) const;

  std::string descriptor_;
  const Unit* unit_;
  /// In units, as the 10 of "<M8[10s]".
  std::int64_t step_;
};

}  // namespace slab5::tool
