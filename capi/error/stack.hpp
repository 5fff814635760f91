// Error stacks, and the classes and codes that their entries name.
#pragma once

#include <H5Epublic.h>

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {

struct ErrorClass : IdObject {
  static constexpr H5I_type_t kIdType = H5I_ERROR_CLASS;
  std::string name;
  std::string library;
  std::string version;
};

/// A major or a minor code.
struct ErrorMessage : IdObject {
  static constexpr H5I_type_t kIdType = H5I_ERROR_MSG;
  hid_t error_class = H5I_INVALID_HID;
  H5E_type_t kind = H5E_MAJOR;
  std::string text;
};

struct ErrorEntry {
  hid_t error_class;
  hid_t major;
  hid_t minor;
  unsigned line;
  std::string function;
  std::string file;
  std::string text;
};

/// What a failing call runs last. The program has set one version of it or the other.
struct ErrorHandler {
  bool is_version_2 = true;
  H5E_auto1_t version_1 = nullptr;
  H5E_auto2_t version_2 = nullptr;
  void* context = nullptr;
};

/// Entries are shared, since programs keep the texts that a walk has shown them.
class ErrorStack : public IdObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_ERROR_STACK;
  using Entries = std::vector<std::shared_ptr<const ErrorEntry>>;

  /// A thread's own stack has no id, and needs no lock.
  enum class Users : bool { any_thread, one_thread };

  explicit ErrorStack(Users users = Users::any_thread);

  /// Does nothing while it is paused or full.
  void push(ErrorEntry entry);
  void append(std::span<const Entries::value_type> entries);
  /// Removes up to `count` entries from the top.
  void pop(std::size_t count);
  /// The cause comes first.
  [[nodiscard]] Entries entries() const;

  [[nodiscard]] ErrorHandler handler() const;
  void set_handler(const ErrorHandler& handler);

  /// Pauses nest.
  void pause();
  void resume();
  [[nodiscard]] bool is_paused() const;

 private:
  [[nodiscard]] std::unique_lock<Mutex> guard() const;

  mutable Mutex mutex_;
  Entries entries_;
  ErrorHandler handler_;
  unsigned pauses_ = 0;
  Users users_;
};

/// H5E_DEFAULT.
ErrorStack& thread_errors();
/// Costs next to nothing unless thread_errors() has been used since the last time.
void clear_thread_errors();
void run_error_handler();

void print_errors(const ErrorStack& stack, FILE* stream);
/// Both versions of the handler that a stack starts with. `stream` is a FILE, or null for stderr.
herr_t print_errors_1(void* stream);
herr_t print_errors_2(hid_t stack, void* stream);

/// Enters the predefined class and codes in the table of ids.
void open_errors();

}  // namespace slab5::capi
