#include "frame/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "frame/file_access.hpp"
#include "frame/progress.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::size_t kOutputBlockSize = std::size_t{64} << 10U;

/// What a shell reports for a program that SIGPIPE ended.
constexpr int kClosedPipeStatus = 141;

Error stream_error(const std::string& name) { return Error(ErrorCode::io, std::strerror(errno)).within(name); }

bool is_regular_file(std::FILE* stream) {
  struct stat facts {};
  return fstat(fileno(stream), &facts) == 0 && S_ISREG(facts.st_mode);
}

}  // namespace

Output::Output(Stream stream, std::string name)
    : stream_(std::move(stream)), name_(std::move(name)), buffer_(kOutputBlockSize) {
  if (stream_ == nullptr) return;
  is_terminal_ = isatty(fileno(stream_.get())) != 0;
  is_file_ = is_regular_file(stream_.get());
  std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
}

Result<Output> Output::create(const std::string& path) {
  Stream stream(std::fopen(path.c_str(), "wb"), std::fclose);
  if (stream == nullptr) return stream_error(path);
  return Output(std::move(stream), path);
}

Output& Output::operator<<(Spaces spaces) {
  constexpr std::string_view kBlanks = "                                                                ";
  for (; spaces.count > kBlanks.size(); spaces.count -= kBlanks.size()) *this << kBlanks;
  return *this << kBlanks.substr(0, spaces.count);
}

Output& Output::write_long(std::string_view text) {
  emit_buffer();
  if (text.size() < buffer_.size()) return *this << text;
  emit(text);
  return *this;
}

Output& Output::write_styled(std::string_view text) {
  if (!is_terminal_) return *this << text;
  emit_buffer();
  emit_unescaped(text);
  return *this;
}

void Output::emit(std::string_view text) {
  if (is_terminal_) return emit_unescaped(printable(text, "\n\t"));
  emit_unescaped(text);
}

void Output::emit_unescaped(std::string_view text) {
  if (!status_ || text.empty() || stream_ == nullptr) return;
  if (is_terminal_) Progress::erase();
  if (std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size()) return;
  if (errno == EPIPE) std::_Exit(kClosedPipeStatus);
  status_ = stream_error(name_);
}

void Output::emit_buffer() { emit({buffer_.data(), std::exchange(used_, 0)}); }

Result<void> Output::flush() {
  emit_buffer();
  return status_;
}

void Output::print_message(std::string_view kind, std::string_view message) {
  emit_buffer();
  Progress::erase();
  std::fprintf(stderr, "slab5: %s\n", std::string(kind).append(printable(with_shown_names(message))).c_str());
}

void Output::report(const Error& error) {
  has_reported_ = true;
  print_message("", error.message());
}

void Output::warn(std::string_view message) { print_message("warning: ", message); }

}  // namespace slab5::tool
