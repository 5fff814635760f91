#include "capi/base/entry.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "capi/error/stack.hpp"
#include "capi/library/library.hpp"

namespace slab5::capi {
namespace {

struct Failure {
  hid_t major;
  hid_t minor;
  std::string text;
};

struct Refusal {
  std::string reason;
};

/// The major code of the interface that a call such as "H5Dread" belongs to.
hid_t major_of(std::string_view call) {
  if (call.starts_with("H5FD")) return H5E_VFL;
  if (call.starts_with("H5PL")) return H5E_PLUGIN;
  if (call.starts_with("H5ES")) return H5E_EVENTSET;
  switch (call.size() > 2 ? call[2] : 0) {
    case 'A': return H5E_ATTR;
    case 'D': return H5E_DATASET;
    case 'E': return H5E_ERROR;
    case 'F': return H5E_FILE;
    case 'G': return H5E_SYM;
    case 'I': return H5E_ID;
    case 'L': return H5E_LINK;
    case 'O': return H5E_OHDR;
    case 'P': return H5E_PLIST;
    case 'R': return H5E_REFERENCE;
    case 'S': return H5E_DATASPACE;
    case 'T': return H5E_DATATYPE;
    case 'V': return H5E_VOL;
    case 'Z': return H5E_PLINE;
    default: return H5E_LIB;
  }
}

hid_t minor_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::not_found: return H5E_NOTFOUND;
    case ErrorCode::exists: return H5E_EXISTS;
    case ErrorCode::wrong_type: return H5E_BADTYPE;
    case ErrorCode::out_of_range: return H5E_BADRANGE;
    case ErrorCode::not_hdf5: return H5E_NOTHDF5;
    case ErrorCode::damaged: return H5E_READERROR;
    case ErrorCode::unsupported: return H5E_UNSUPPORTED;
    case ErrorCode::limit: return H5E_NOSPACE;
    case ErrorCode::io: return H5E_READERROR;
    case ErrorCode::locked: return H5E_CANTLOCKFILE;
    case ErrorCode::read_only: return H5E_WRITEERROR;
    case ErrorCode::closed: return H5E_BADID;
    case ErrorCode::denied: return H5E_CANTOPENFILE;
    case ErrorCode::cancelled: return H5E_CALLBACK;
    default: return H5E_BADVALUE;
  }
}

/// Programs tell these causes apart by libhdf5's words for them.
std::string_view usual_words(std::string_view call, const Error& error) {
  const bool is_of_attribute = call.starts_with("H5A");
  if (error.system_code() != 0) return error.code() == ErrorCode::locked ? "unable to lock file: " : "";
  switch (error.code()) {
    case ErrorCode::exists: return is_of_attribute ? "attribute already exists: " : "name already exists: ";
    case ErrorCode::not_hdf5: return "file signature not found: ";
    case ErrorCode::read_only: return "no write intent on file: ";
    case ErrorCode::not_found:
      if (call.find("open") == std::string_view::npos) return "";
      return is_of_attribute ? "can't locate attribute: " : "object doesn't exist: ";
    case ErrorCode::damaged:
      return error.message().find("it is truncated") != std::string_view::npos ? "truncated file: " : "";
    default: return "";
  }
}

std::string cause_text(std::string_view call, const Error& error) {
  std::string text = std::string(usual_words(call, error)).append(error.message());
  if (error.system_code() == 0) return text;
  // h5py looks for the number in this form.
  text += ", errno = " + std::to_string(error.system_code());
  return error.code() == ErrorCode::locked ? text + ", " + std::strerror(error.system_code()) : text;
}

Failure failure_of(const char* call, const Error& error) {
  return {major_of(call), minor_of(error.code()), cause_text(call, error)};
}

/// The exception that is being handled, as a cause.
Failure current_failure(const char* call) {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Refusal& refusal) {
    return {H5E_ARGS, H5E_UNSUPPORTED, std::string("slab5 does not support ") + call + ": " + refusal.reason};
  } catch (const Exception& exception) {
    return failure_of(call, exception.error());
  } catch (const std::bad_alloc&) {
    return {H5E_RESOURCE, H5E_NOSPACE, "out of memory"};
  } catch (const std::exception& exception) {
    return {major_of(call), H5E_CALLBACK, std::string("exception: ") + exception.what()};
  } catch (...) {
    return {major_of(call), H5E_CALLBACK, "a callback threw an exception"};
  }
}

void record_failure(const char* call, const Action& action, FunctionRef<Failure()> find_cause) noexcept {
  try {
    Failure cause = find_cause();
    ErrorStack& stack = thread_errors();
    stack.push({H5E_ERR_CLS, cause.major, cause.minor, 0, call, "slab5", std::move(cause.text)});
    if (action.text != nullptr && cause.major != H5E_ARGS) {
      stack.push({H5E_ERR_CLS, action.major, action.minor, 0, call, "slab5", action.text});
    }
  } catch (const std::bad_alloc&) {
    // The call's result still says that it failed.
  }
}

}  // namespace

void fail(hid_t major, hid_t minor, std::string text) { throw Failure{major, minor, std::move(text)}; }

void reject(std::string text, hid_t minor) { fail(H5E_ARGS, minor, std::move(text)); }

void refuse(std::string_view reason) { throw Refusal{std::string(reason)}; }

Error current_error(const char* call) {
  try {
    throw;
  } catch (const Exception& exception) {
    return exception.error();
  } catch (...) {
    return {ErrorCode::invalid_argument, current_failure(call).text};
  }
}

std::string_view required_name(const char* name, const char* what) {
  if (*required(name, what) == '\0') reject(std::string(what) + " is an empty string");
  return name;
}

ssize_t give_text(std::string_view text, char* buffer, std::size_t size) {
  if (buffer != nullptr && size > 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return static_cast<ssize_t>(text.size());
}

char* allocated_text(std::string_view text) {
  auto* copy = static_cast<char*>(std::malloc(text.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  give_text(text, copy, text.size() + 1);
  return copy;
}

bool run_call(const char* name, const Action& action, Errors errors, FunctionRef<Result<void>()> body) {
  try {
    open_library();
    if (errors == Errors::clear) clear_thread_errors();
    const Result<void> outcome = body();
    if (outcome) return true;
    record_failure(name, action, [&] { return failure_of(name, outcome.error()); });
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being ended, as Python does to its daemon threads.
#endif
  } catch (const Exception& exception) {
    // The common causes are not thrown a second time.
    record_failure(name, action, [&] { return failure_of(name, exception.error()); });
  } catch (const Failure& failure) {
    record_failure(name, action, [&] { return failure; });
  } catch (...) {
    record_failure(name, action, [&] { return current_failure(name); });
  }
  run_error_handler();
  return false;
}

}  // namespace slab5::capi
