#include "frame/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "frame/progress.hpp"

namespace slab5::tool {
namespace {

constexpr std::size_t kOutputBlockSize = std::size_t{64} << 10U;

/// What a shell reports for a program that SIGPIPE ended.
constexpr int kClosedPipeStatus = 141;

Error stream_error(const std::string& name) { return Error(ErrorCode::io, std::strerror(errno)).within(name); }

/// The bytes of the character that starts `text`, or 0 if that is a control character or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  // Below these lie the C1 controls and the overlong forms.
  constexpr std::array<std::uint32_t, 3> kLowest{0xA0, 0x800, 0x10000};
  return code >= kLowest[length - 2] ? length : 0;
}

}  // namespace

Output::Output(Stream stream, std::string name)
    : stream_(std::move(stream)),
      name_(std::move(name)),
      is_terminal_(isatty(fileno(stream_.get())) != 0),
      buffer_(kOutputBlockSize) {
  std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
}

Result<Output> Output::create(const std::string& path) {
  Stream stream(std::fopen(path.c_str(), "wb"), std::fclose);
  if (stream == nullptr) return stream_error(path);
  return Output(std::move(stream), path);
}

bool Output::is_file() const {
  struct stat facts {};
  return fstat(fileno(stream_.get()), &facts) == 0 && S_ISREG(facts.st_mode);
}

Output& Output::operator<<(Spaces spaces) {
  constexpr std::string_view kBlanks = "                                                                ";
  for (; spaces.count > kBlanks.size(); spaces.count -= kBlanks.size()) *this << kBlanks;
  return *this << kBlanks.substr(0, spaces.count);
}

Output& Output::write_long(std::string_view text) {
  emit({buffer_.data(), std::exchange(used_, 0)});
  if (text.size() < buffer_.size()) return *this << text;
  emit(text);
  return *this;
}

void Output::emit(std::string_view text) {
  if (!status_ || text.empty()) return;
  std::string escaped;
  if (is_terminal_) {
    Progress::erase();
    text = escaped = printable(text, "\n\t");
  }
  if (std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size()) return;
  if (errno == EPIPE) std::_Exit(kClosedPipeStatus);
  status_ = stream_error(name_);
}

Result<void> Output::flush() {
  emit({buffer_.data(), std::exchange(used_, 0)});
  return status_;
}

void Output::report(const Error& error) {
  emit({buffer_.data(), std::exchange(used_, 0)});
  Progress::erase();
  std::fprintf(stderr, "slab5: %s\n", printable(error.message()).c_str());
}

void Output::warn(std::string_view message) { report(Error(ErrorCode::invalid_argument, message).within("warning")); }

std::string printable(std::string_view text, std::string_view keep) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = keep.find(text[0]) != std::string_view::npos ? 1 : printable_length(text);
    if (length == 0) append_octal(static_cast<unsigned char>(text[0]), result);
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

void append_octal(unsigned code, std::string& text) {
  std::array<char, 11> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), code, 8).ptr;
  text += code < 010 ? "\\00" : code < 0100 ? "\\0" : "\\";
  text.append(digits.data(), end - digits.data());
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::string_view kPrefixes = "KMGTPE";
  std::size_t prefix = 0;
  double value = static_cast<double>(bytes) / 1024;
  while (value >= 1023.95) {
    value /= 1024;
    ++prefix;
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.1f %ciB", value, kPrefixes[prefix]);
  return text.data();
}

}  // namespace slab5::tool
