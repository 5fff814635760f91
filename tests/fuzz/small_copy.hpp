// Keeps a fuzzer's copy to a fixed amount of work.
#pragma once

#include <algorithm>
#include <slab5/copy.hpp>

namespace slab5::fuzz {

/// Whether a write of any part of the dataset is cheap. A few bytes can validly ask for terabytes to be allocated.
inline bool is_cheap_to_write(const DatasetOptions& options) {
  constexpr std::uint64_t kLargestElement = 4096;
  constexpr std::uint64_t kMostBytes = 32768;
  constexpr std::uint64_t kMostElements = 1024;
  const std::uint64_t size = options.datatype->size();
  const std::uint64_t chunk = options.chunks.element_count();
  if (size > kLargestElement || chunk > kMostElements) return false;
  if (options.layout == Layout::chunked && options.allocation_time == AllocationTime::incremental) return true;
  const bool may_allocate_maximum = options.layout == Layout::chunked && options.filters.empty() &&
                                    std::count(options.max_shape.begin(), options.max_shape.end(), unlimited) == 0;
  const std::uint64_t count = (may_allocate_maximum ? options.max_shape : options.shape).element_count();
  return count <= kMostElements && count * chunk * size <= kMostBytes;
}

class SmallCopy final : public CopyHook {
 public:
  Result<void> adjust(const Dataset& /*source*/, DatasetOptions& options) noexcept override {
    return is_cheap_to_write(options) ? Result<void>() : too_large();
  }
  Result<void> progress(std::string_view /*path*/, std::uint64_t /*bytes*/) noexcept override {
    constexpr unsigned kMostSteps = 24;
    return ++steps_ <= kMostSteps ? Result<void>() : too_large();
  }

 private:
  static Result<void> too_large() { return Error(ErrorCode::limit, "the copy is too large"); }

  unsigned steps_ = 0;
};

}  // namespace slab5::fuzz
