// Buffered text output, and messages on standard error.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <memory>
#include <slab5/result.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::tool {

struct Spaces {
  std::size_t count;
};

/// Writes to a stream in large blocks. Into a pipe or a file the bytes pass unchanged. A terminal gets each control
/// character other than a newline or a tab as an octal escape, so no text from a file can steer it.
/// A closed pipe ends the program quietly; any other failure is kept for status().
class Output {
 public:
  /// Standard output.
  Output() : Output(Stream(stdout, std::fflush), "standard output") {}
  /// Creates the file, or replaces it.
  static Result<Output> create(const std::string& path);
  /// Drops all that it is given.
  static Output nowhere() { return {Stream(nullptr, std::fclose), ""}; }

  Output& operator<<(std::string_view text) {
    if (text.size() > buffer_.size() - used_) return write_long(text);
    if (!text.empty()) std::memcpy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  Output& operator<<(char character) {
    if (used_ == buffer_.size()) return write_long({&character, 1});
    buffer_[used_++] = character;
    return *this;
  }
  Output& operator<<(Spaces spaces);
  template <std::integral Integer>
  Output& operator<<(Integer number) {
    std::array<char, 24> digits{};
    const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), +number).ptr;
    return *this << std::string_view(digits.data(), end);
  }

  /// Writes text whose escape sequences are the tool's own, and whose other parts have been through printable().
  Output& write_styled(std::string_view text);

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }
  /// A regular file, as opposed to a terminal or a pipe, which may end in a pager.
  [[nodiscard]] bool is_file() const { return is_file_; }
  /// The first write that failed, if any did.
  Result<void> status() const { return status_; }
  /// Call it at the end: the destructor does not write what is buffered.
  Result<void> flush();

  /// Prints "slab5: MESSAGE" on standard error, after the output so far. The command goes on, but will exit with its
  /// failure status.
  void report(const Error& error);
  /// Reports the result if it is a failure, and says whether it was not.
  template <class T>
  bool check(const Result<T>& result) {
    if (!result) report(result.error());
    return result.has_value();
  }
  [[nodiscard]] bool has_reported() const { return has_reported_; }
  /// Leaves the exit status as it is.
  void warn(std::string_view message);

 private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Output(Stream stream, std::string name);
  Output& write_long(std::string_view text);
  void emit(std::string_view text);
  void emit_unescaped(std::string_view text);
  void emit_buffer();
  void print_message(std::string_view kind, std::string_view message);

  Stream stream_;
  std::string name_;
  bool is_terminal_ = false;
  bool is_file_ = false;
  bool has_reported_ = false;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  Result<void> status_;
};

}  // namespace slab5::tool
