#include "capi/error/stack.hpp"

#if SLAB5_THREADS
#include <pthread.h>
#endif

#include <algorithm>

#include "capi/base/entry.hpp"

namespace slab5::capi {
namespace {

/// As many as libhdf5 keeps.
constexpr std::size_t kMostErrorEntries = 32;

thread_local bool thread_errors_used = false;

std::string text_of_code(hid_t code) {
  const auto message = find<ErrorMessage>(code);
  return message != nullptr ? message->text : "(closed)";
}

}  // namespace

ErrorStack::ErrorStack(Users users)
    : handler_{.version_1 = print_errors_1, .version_2 = print_errors_2}, users_(users) {}

std::unique_lock<Mutex> ErrorStack::guard() const {
  return users_ == Users::any_thread ? std::unique_lock(mutex_) : std::unique_lock<Mutex>();
}

void ErrorStack::push(ErrorEntry entry) {
  const auto shared = std::make_shared<const ErrorEntry>(std::move(entry));
  append({&shared, 1});
}

void ErrorStack::append(std::span<const Entries::value_type> entries) {
  const auto lock = guard();
  for (const auto& added : entries) {
    if (pauses_ == 0 && entries_.size() < kMostErrorEntries) entries_.push_back(added);
  }
}

void ErrorStack::pop(std::size_t count) {
  const auto lock = guard();
  entries_.resize(entries_.size() - std::min(count, entries_.size()));
}

ErrorStack::Entries ErrorStack::entries() const {
  const auto lock = guard();
  return entries_;
}

ErrorHandler ErrorStack::handler() const {
  const auto lock = guard();
  return handler_;
}

void ErrorStack::set_handler(const ErrorHandler& handler) {
  const auto lock = guard();
  handler_ = handler;
}

void ErrorStack::pause() {
  const auto lock = guard();
  ++pauses_;
}

void ErrorStack::resume() {
  const auto lock = guard();
  require(pauses_ > 0, "the error stack is not paused", H5E_BADRANGE);
  --pauses_;
}

bool ErrorStack::is_paused() const {
  const auto lock = guard();
  return pauses_ > 0;
}

ErrorStack& thread_errors() {
#if SLAB5_THREADS
  // A thread_local object would be destroyed before the program's exit handlers, which may still make calls.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* stack) { delete static_cast<ErrorStack*>(stack); });
    return made;
  }();
  auto* stack = static_cast<ErrorStack*>(pthread_getspecific(key));
  if (stack == nullptr) pthread_setspecific(key, stack = new ErrorStack(ErrorStack::Users::one_thread));
#else
  static auto* const stack = new ErrorStack(ErrorStack::Users::one_thread);
#endif
  thread_errors_used = true;
  return *stack;
}

void clear_thread_errors() {
  if (!thread_errors_used) return;
  thread_errors().pop(kMostErrorEntries);
  thread_errors_used = false;
}

void run_error_handler() {
  if (thread_errors().is_paused()) return;
  const ErrorHandler handler = thread_errors().handler();
  if (handler.is_version_2 && handler.version_2 != nullptr) handler.version_2(H5E_DEFAULT, handler.context);
  if (!handler.is_version_2 && handler.version_1 != nullptr) handler.version_1(handler.context);
}

void print_errors(const ErrorStack& stack, FILE* stream) {
  if (stream == nullptr) stream = stderr;
  const ErrorStack::Entries entries = stack.entries();
  hid_t last_class = H5I_INVALID_HID;
  for (std::size_t depth = 0; depth < entries.size(); ++depth) {
    const ErrorEntry& error = *entries[entries.size() - 1 - depth];
    const auto source = find<ErrorClass>(error.error_class);
    if (source != nullptr && error.error_class != last_class) {
      std::fprintf(stream, "%s-DIAG: Error detected in %s (%s):\n", source->name.c_str(), source->library.c_str(),
                   source->version.c_str());
    }
    last_class = error.error_class;
    std::fprintf(stream, "  #%03zu: %s line %u in %s(): %s\n    major: %s\n    minor: %s\n", depth, error.file.c_str(),
                 error.line, error.function.c_str(), error.text.c_str(), text_of_code(error.major).c_str(),
                 text_of_code(error.minor).c_str());
  }
}

herr_t print_errors_1(void* stream) { return print_errors_2(H5E_DEFAULT, stream); }

herr_t print_errors_2(hid_t stack, void* stream) {
  return entry(
      [&] {
        print_errors(stack == H5E_DEFAULT ? thread_errors() : *get<ErrorStack>(stack), static_cast<FILE*>(stream));
      },
      Errors::keep);
}

}  // namespace slab5::capi
