// Inlining for a build for speed.
#pragma once

#include <slab5/config.hpp>

/// SLAB5_SHORT_CUT is for a function that is smaller than a call. GCC stops inlining even those once a large unit has
/// grown enough. SLAB5_FLAT is for one that each small call passes: it takes in all that it calls, up to the next
/// such function or a `noinline`, which marks what few calls need.
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define SLAB5_SHORT_CUT [[gnu::always_inline]]
#define SLAB5_FLAT [[gnu::flatten, gnu::noinline]]
#else
#define SLAB5_SHORT_CUT
#define SLAB5_FLAT
#endif
