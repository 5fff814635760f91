// Keeps a caller's exceptions out of the library, which is built without them.
#pragma once

#include <exception>
#include <slab5/result.hpp>

namespace slab5::detail {

// One program may have files that are compiled with exceptions and files that are not.
#ifdef __cpp_exceptions
inline namespace with_exceptions {
#else
inline namespace without_exceptions {
#endif

/// Carries an exception of the caller's past the library's frames.
class ExceptionGuard {
 public:
  /// `work` returns a Result. An exception becomes an error, which ends the library's call.
  template <class Work>
  auto run(Work&& work) noexcept -> decltype(work()) {
#ifdef __cpp_exceptions
    try {
      return work();
    } catch (...) {
      caught_ = std::current_exception();
      return Error(ErrorCode::cancelled, "an exception ended the call");
    }
#else
    return work();
#endif
  }

  /// Throws what was caught, or else passes on the result of the library's call.
  Result<void> finish(Result<void> result) const {
#ifdef __cpp_exceptions
    if (caught_) std::rethrow_exception(caught_);
#endif
    return result;
  }

 private:
#ifdef __cpp_exceptions
  std::exception_ptr caught_;
#endif
};

}  // inline namespace

}  // namespace slab5::detail
