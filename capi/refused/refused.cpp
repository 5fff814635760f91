// Defines each call of table.inc as one that fails with an error that names it.
//
// None reads its arguments, and in every ABI that ELF has the caller removes them, so one signature serves for all.
#include <cstdint>

#include "capi/base/entry.hpp"

namespace slab5::capi {

/// Half of these bits are still -1 or 0 to a caller that expects an int or a pointer.
static std::int64_t refused_call(const char* name, std::int64_t failure, const char* reason) {
  run_call(name, {}, Errors::clear, [&]() -> Result<void> { refuse(reason); });
  return failure;
}

}  // namespace slab5::capi

// The label gives the symbol its name, since a header may have declared that with other types.
#define SLAB5_REFUSED(name, failure, reason)                                 \
  H5_DLL __attribute__((weak)) std::int64_t refused_##name() __asm__(#name); \
  std::int64_t refused_##name() { return slab5::capi::refused_call(#name, failure, reason); }
#define SLAB5_IGNORED(name)
#include "capi/refused/table.inc"
