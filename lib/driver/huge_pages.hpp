// Asks the system for large pages, which are several times as fast to touch for the first time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/config.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace slab5::internal {

/// For new memory that is about to be filled.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (!kFavoursSpeed || size < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  ::madvise(static_cast<std::byte*>(memory) + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace slab5::internal
