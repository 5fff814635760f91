// Asks the system for large pages, which are several times as fast to touch for the first time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/config.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace slab5::internal {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// For new memory that is about to be filled.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (!kFavoursSpeed || size < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  ::madvise(static_cast<std::byte*>(memory) + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

/// Has the system provide the pages now, without a change to what they hold. `memory` is at the start of one.
inline void provide_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_POPULATE_WRITE
  ::madvise(memory, size, MADV_POPULATE_WRITE);
#endif
}

}  // namespace slab5::internal
