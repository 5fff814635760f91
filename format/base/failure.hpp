// Builds errors. This is the one place that -Dshort_errors=true and -Dstatic_errors=true change.
#pragma once

#include <algorithm>
#include <slab5/result.hpp>
#include <slab5/shape.hpp>

#include "format/base/feature.hpp"
#include "format/base/pieces.hpp"
#include "format/base/try_bind.hpp"

namespace slab5::internal {

#if SLAB5_SHORT_ERRORS || SLAB5_STATIC_ERRORS

/// What stands in for the details.
inline const char* cause_of(ErrorCode code) {
  static constexpr std::array kCauses{"not found",     "exists",           "invalid argument", "wrong type",
                                      "out of range",  "not an HDF5 file", "damaged",          "unsupported",
                                      "limit reached", "I/O error",        "locked",           "read-only",
                                      "closed",        "denied",           "cancelled"};
  static_assert(kCauses.size() == static_cast<std::size_t>(ErrorCode::cancelled) + 1);
  return kCauses[std::min(static_cast<std::size_t>(code), kCauses.size() - 1)];
}

/// These two ignore their arguments, so the compiler drops the text of each error and the code that builds it.
struct Wording {
  template <class... Values>
  [[gnu::always_inline]] Wording(const Values&... /*values*/) {}
};

struct Label {
  [[gnu::always_inline]] constexpr Label(const char* /*text*/) {}
  constexpr operator const char*() const { return ""; }
};

#else

/// The details of an error.
using Wording = Pieces;
/// A literal that only errors and observers see, such as a field's name.
using Label = const char*;

#endif

#if SLAB5_STATIC_ERRORS

inline Error fail(ErrorCode code, Wording /*cause*/) { return {code, {}}; }
inline Error damaged(Structure /*kind*/, Address /*address*/, Wording /*problem*/) { return {ErrorCode::damaged, {}}; }
[[nodiscard]] inline Error within(const Error& error, Wording /*part*/) { return error; }

#else

/// fail(ErrorCode::not_found, {"no attribute \"", name, "\""})
[[gnu::cold]] Error fail(ErrorCode code, Wording cause);

/// "damaged local heap at address 680: ..."
[[gnu::cold]] Error damaged(Structure kind, Address address, Wording problem);

/// within(error, {"chunk ", position}) puts a part of an object before the message.
[[nodiscard, gnu::cold]] Error within(const Error& error, Wording part);

#endif

/// reworded(error, {"a chunk ", error.message()}) keeps the code. Where wordings are dropped it keeps the message too,
/// which may name an option.
[[nodiscard, gnu::cold]] inline Error reworded(const Error& error, Wording cause) {
  return SLAB5_SHORT_ERRORS || SLAB5_STATIC_ERRORS ? error : fail(error.code(), cause);
}

}  // namespace slab5::internal
