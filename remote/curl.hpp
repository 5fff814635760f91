// The calls of libcurl. It is loaded on first use: with the thirty libraries that it needs, loading takes several
// times as long as a small command, and it must not displace the libcurl of a program that loads the C API.
#pragma once

#include <curl/curl.h>

#include <slab5/result.hpp>

// clang-format off
#define SLAB5_CURL_CALLS(CALL)                                                                                     \
  CALL(global_init) CALL(free) CALL(slist_append) CALL(slist_free_all)                                             \
  CALL(easy_init) CALL(easy_cleanup) CALL(easy_setopt) CALL(easy_getinfo) CALL(easy_header) CALL(easy_strerror)    \
  CALL(multi_init) CALL(multi_cleanup) CALL(multi_setopt) CALL(multi_add_handle) CALL(multi_remove_handle)         \
  CALL(multi_perform) CALL(multi_poll) CALL(multi_wakeup) CALL(multi_info_read)                                    \
  CALL(url) CALL(url_cleanup) CALL(url_set) CALL(url_get)
// clang-format on

namespace slab5::internal {

struct Curl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define SLAB5_DECLARE_CALL(name) decltype(&::curl_##name) name = nullptr;
  SLAB5_CURL_CALLS(SLAB5_DECLARE_CALL)
#undef SLAB5_DECLARE_CALL
};

/// It is thread-safe.
Result<void> load_curl();
/// Once load_curl() has succeeded.
const Curl& curl();

}  // namespace slab5::internal
