// Runs a plain loop with the widest vectors that the processor has.
#pragma once

#include <slab5/config.hpp>

#if SLAB5_FAVOURS_SPEED && defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(_WIN32)
#define SLAB5_CHOOSES_VECTORS 1
#else
#define SLAB5_CHOOSES_VECTORS 0
#endif

namespace slab5::internal {

#if SLAB5_CHOOSES_VECTORS

template <class Loop>
[[gnu::target("avx2,bmi2"), gnu::flatten]] auto run_with_avx2(Loop loop) {
  return loop();
}

inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

/// Compiles `loop` with and without AVX2, and chooses at run time. It should capture by value: otherwise the compiler
/// must assume that its stores change the captured variables, and does not vectorise it.
template <class Loop>
auto vectorized(Loop loop) {
  return has_avx2() ? run_with_avx2(loop) : loop();
}

/// For a loop that would be slow without AVX2. Then it is left out, and the result is zero.
template <class Loop>
auto only_with_avx2(Loop loop) {
  return has_avx2() ? run_with_avx2(loop) : decltype(loop()){};
}

#else

template <class Loop>
auto vectorized(Loop loop) {
  return loop();
}

template <class Loop>
auto only_with_avx2(Loop loop) {
  return decltype(loop()){};
}

#endif

}  // namespace slab5::internal
