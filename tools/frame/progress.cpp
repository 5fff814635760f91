#include "frame/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::chrono::milliseconds kProgressDelay{500};
constexpr std::chrono::milliseconds kProgressInterval{100};

/// A longer line would wrap on a narrow terminal, and could then not be erased.
constexpr std::size_t kProgressLabelWidth = 70;
constexpr const char* kEraseLine = "\r\033[K";

bool progress_is_shown = false;

}  // namespace

Progress::Progress()
    : enabled_(isatty(fileno(stderr)) != 0), next_(std::chrono::steady_clock::now() + kProgressDelay) {}

bool Progress::is_due() const { return enabled_ && std::chrono::steady_clock::now() >= next_; }

void Progress::update(std::string_view label, std::uint64_t done, std::uint64_t total) {
  if (!is_due()) return;
  next_ = std::chrono::steady_clock::now() + kProgressInterval;
  std::string line = shortened(printable(label), kProgressLabelWidth);
  if (total != 0) {
    const double share = static_cast<double>(done) / static_cast<double>(total);
    line.append(" ").append(std::to_string(static_cast<std::uint64_t>(100 * share))).append("%");
  }
  std::fprintf(stderr, "%s%s", kEraseLine, line.c_str());
  progress_is_shown = true;
}

void Progress::erase() {
  if (std::exchange(progress_is_shown, false)) std::fputs(kEraseLine, stderr);
}

}  // namespace slab5::tool
