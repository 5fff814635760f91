#include "frame/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

#include "frame/output.hpp"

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

void Progress::update(std::string_view label, std::uint64_t done, std::uint64_t total) {
  if (!enabled_ || std::chrono::steady_clock::now() < next_) return;
  next_ = std::chrono::steady_clock::now() + kProgressInterval;
  std::string line = printable(label).substr(0, kProgressLabelWidth);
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
