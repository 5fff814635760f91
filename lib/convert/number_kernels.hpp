// Vectorised conversion of the numbers that are common. A build for size does without it.
#pragma once

#include "lib/convert/conversion.hpp"

namespace slab5::internal {

/// Takes a block of numbers through up to five plain loops: to the host's byte order, to a type of the host's,
/// to the one nearest the target, to the target's bits, and to its byte order.
class NumberKernels {
 public:
  /// For integers and floats of 1, 2, 4 or 8 bytes: any precision of the first, and the usual layouts of the second.
  static std::optional<NumberKernels> find(const TypeFacts& source, const TypeFacts& target);

  [[nodiscard]] std::size_t block_for(const ConversionRun& run) const;
  /// Converts at most block_for() numbers. False if one did not fit and was clipped.
  [[nodiscard]] bool convert(const ConversionRun& block) const;

  /// Returns whether all values fit.
  using Loop = bool (*)(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& bits);

 private:
  static constexpr std::size_t kBlock = 256;

  struct Stage {
    Loop loop = nullptr;
    BitLayout bits{};
  };

  void add(Loop loop, const BitLayout& bits);

  std::array<Stage, 5> stages_{};
  std::size_t stage_count_ = 0;
  std::size_t source_size_ = 0;
  std::size_t target_size_ = 0;
};

}  // namespace slab5::internal
