// Serves small reads from a few larger ones.
#include "lib/io/read_windows.hpp"

namespace slab5::internal {

ReadWindows::ReadWindows(Budget& budget)
    : page_(std::max<std::size_t>(1, budget.share(share::kReadPage))),
      largest_(budget.share(share::kReadAhead)),
      windows_{{{Buffer<>(budget)}, {Buffer<>(budget)}, {Buffer<>(budget)}, {Buffer<>(budget)}}} {}

bool ReadWindows::goes_through_window(Range wanted) {
  constexpr std::size_t kFewestReadsInAWindow = 4;
  if (wanted.size <= page_) return true;
  if (!kFavoursSpeed || wanted.size > largest_ / kFewestReadsInAWindow) return false;
  const std::size_t last_end = last_long_end_.load(std::memory_order_relaxed);
  last_long_end_.store(static_cast<std::size_t>(wanted.end()), std::memory_order_relaxed);
  return last_end == static_cast<std::size_t>(wanted.start);
}

Result<void> ReadWindows::read(std::uint64_t address, MutableBytes target, Locality locality, Range file, Fetch fetch) {
  const Range wanted{address, target.size()};
  // A thread that would have to wait is served sooner by a read of its own.
  if (!goes_through_window(wanted) || !file.contains(wanted) || !mutex_.try_lock()) return fetch(address, target);
  const Bytes found = find(wanted, locality, file, fetch);
  copy_bytes(found, target.data());
  mutex_.unlock();
  return found.size() == target.size() ? Result<void>() : fetch(address, target);
}

Bytes ReadWindows::find(Range wanted, Locality locality, Range file, Fetch fetch) {
  Window* window = windows_.data();
  while (window != windows_.data() + windows_.size() && !window->range().contains(wanted)) ++window;
  if (window == windows_.data() + windows_.size()) {
#if SLAB5_FAVOURS_SPEED
    Bytes kept = revisited_.find(wanted);
    // Elements alone do not start the table: a large array has better caches.
    const auto is_continued = [&](const Window& each) { return continues(each, wanted); };
    if (kept.empty() && (locality == Locality::clustered || revisited_.is_started()) &&
        std::none_of(windows_.begin(), windows_.end(), is_continued))
      kept = revisited_.miss(wanted, file, fetch);
    if (!kept.empty()) return kept;
#endif
    window = fill(wanted, locality, file, fetch);
  }
  if (window == nullptr) return {};
  window->last_use = ++clock_;
  return part_of(window->bytes.span(), window->start, wanted);
}

ReadWindows::Window* ReadWindows::fill(Range wanted, Locality locality, Range file, Fetch fetch) {
  const auto [window, planned] = plan(wanted, locality);
  const Range range = planned.overlap(file);
  window->start = range.start;
  if (window->bytes.resize(range.size) && fetch(range.start, window->bytes.span())) return window;
  window->bytes.clear();
  return nullptr;
}

std::pair<ReadWindows::Window*, Range> ReadWindows::plan(Range wanted, Locality locality) {
  const auto reaching = [&](std::uint64_t start, std::uint64_t size) {
    return Range::between(start, std::max(wanted.end(), checked_add(start, std::min<std::uint64_t>(size, largest_))));
  };
  Window* oldest = windows_.data();
  for (Window& window : windows_) {
    if (continues(window, wanted)) return {&window, reaching(wanted.start, std::max(page_, 2 * window.bytes.size()))};
    if (window.last_use < oldest->last_use) oldest = &window;
  }
  if (locality == Locality::scattered) return {oldest, wanted};
  // The first read of a small file gets all of it.
  return {oldest, reaching(wanted.start - wanted.start % page_, clock_ == 0 ? 2 * page_ : page_)};
}

void ReadWindows::update(std::uint64_t address, Bytes bytes) {
  if (!kFavoursSpeed) return;
  for (Window& window : windows_) copy_overlap(address, bytes, window.start, window.bytes.span());
#if SLAB5_FAVOURS_SPEED
  revisited_.update(address, bytes);
#endif
}

void ReadWindows::clear() {
  if (!kFavoursSpeed) return;
  for (Window& window : windows_) window.bytes.clear();
#if SLAB5_FAVOURS_SPEED
  revisited_.clear();
#endif
}

}  // namespace slab5::internal
