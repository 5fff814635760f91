#include "remote/curl.hpp"

#include <dlfcn.h>

#include <string>

namespace slab5::internal {
namespace {

#ifdef __APPLE__
constexpr const char* kCurlLibrary = "libcurl.4.dylib";
#else
constexpr const char* kCurlLibrary = "libcurl.so.4";
#endif

Curl loaded_calls;

Result<void> find_curl_calls() {
  // In 7.85 libcurl has all the options that keep a request to HTTP.
  const Error lacking(ErrorCode::unsupported, std::string("a URL needs ") + kCurlLibrary + " of version 7.85 or later");
  void* const library = dlopen(kCurlLibrary, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return lacking;
#define SLAB5_FIND_CALL(name)                                                                \
  loaded_calls.name = reinterpret_cast<decltype(Curl::name)>(dlsym(library, "curl_" #name)); \
  if (loaded_calls.name == nullptr) return lacking;
  SLAB5_CURL_CALLS(SLAB5_FIND_CALL)
#undef SLAB5_FIND_CALL
  if (loaded_calls.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) return {};
  return Error(ErrorCode::io, "libcurl cannot be initialised");
}

}  // namespace

Result<void> load_curl() {
  static const Result<void> kLoaded = find_curl_calls();
  return kLoaded;
}

const Curl& curl() { return loaded_calls; }

}  // namespace slab5::internal
