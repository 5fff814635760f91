#include "lib/io/page_cache.hpp"

#include <algorithm>
#include <utility>

namespace slab5::internal {
namespace {

/// The task of a try_together() that a thread is running.
struct Trial {
  const PageCache* cache = nullptr;
  bool has_missed = false;
};

#if SLAB5_THREADS
thread_local
#endif
    Trial current_trial;

/// False if it has to run again.
bool try_task(const PageCache& cache, Prefetcher::Task task, std::size_t index) {
  const Trial outer = std::exchange(current_trial, {&cache});
  static_cast<void>(task(index));
  return !std::exchange(current_trial, outer).has_missed;
}

}  // namespace

PageCache::PageCache(Device& device, Budget& budget)
    : device_(device),
      budget_(budget),
      capacity_(budget.share(share::kPageCache)),
      file_{0, device.members()[0].stored},
      expected_(capacity_ / 4, device.costs().bytes_per_request) {
  budget.add(*this);
}

Result<void> PageCache::read(std::uint64_t address, MutableBytes target, Locality locality) {
  const Range range{address, target.size()};
  const bool is_trial = current_trial.cache == this;
  const bool is_metadata = locality == Locality::clustered;
  const std::uint64_t ahead = is_metadata || is_trial ? 0 : follow_stream(range);
  if (copy(address, target, !is_trial)) return {};

  // A large read fills the connections by itself, and would only displace what is cached.
  const bool is_large = range.size > capacity_ / 16 || (ahead == 0 && range.size >= kMiB);
  if (is_trial || !is_large) {
    const Guard guard(mutex_);
    expected_.add({address, range.size + ahead}, is_metadata ? Content::metadata : Content::exact);
  }
  if (is_trial) {
    current_trial.has_missed = true;
    return Error(ErrorCode::cancelled, "not fetched yet");
  }
  if (std::uint64_t spare = 0; !is_large) {
    SLAB5_TRY(fetch(address, spare));
    if (copy(address, target, true)) return {};
  }
  return device_.read_at_offset(checked_add(device_.base(), address), target);
}

void PageCache::expect(Address address, std::uint64_t size, Content content) {
  if (address.value >= file_.size || size == 0) return;
  const Range range{address.value, std::min({size, file_.size - address.value, std::uint64_t{room()}})};
  const Guard guard(mutex_);
  if (!expected_.is_full() && !covers(range)) expected_.add(range, content);
}

bool PageCache::has(Address address, std::uint64_t size) {
  const Guard guard(mutex_);
  return fits_within(address.value, size, file_.size) && covers({address.value, size});
}

Result<void> PageCache::try_together(const std::size_t& count, Task task, std::uint64_t spare) {
  // Far more than a sound file needs. What is left is read when it is wanted.
  constexpr int kMostRounds = 64;
  const std::uint64_t most_waiting = std::max<std::uint64_t>(room() / (8 * ExpectedRanges::kPageSize), 1);
  std::vector<std::size_t> waiting;
  std::size_t next = 0;
  std::uint64_t fetched = 0;
  for (int round = 0; round < kMostRounds && fetched < room() / 2; ++round) {
    std::erase_if(waiting, [&](std::size_t index) { return try_task(*this, task, index); });
    for (; next < count && waiting.size() < most_waiting; ++next) {
      if (!try_task(*this, task, next)) waiting.push_back(next);
    }
    SLAB5_TRY_ASSIGN(const std::uint64_t bytes, fetch(0, spare));
    if (waiting.empty()) break;
    if (bytes == 0) wait_for_other_threads();
    fetched += bytes;
  }
  return {};
}

void PageCache::reclaim(std::size_t bytes) {
  const Guard guard(mutex_);
  evict_down_to(size_ - std::min<std::uint64_t>(size_, bytes));
}

bool PageCache::copy(std::uint64_t address, MutableBytes target, bool waits) {
  for (std::uint64_t at = address; at < address + target.size();) {
    mutex_.lock();
    const std::shared_ptr<PageRun> run = run_at(at);
    const Arrival arrival = run != nullptr ? run->arrival : nullptr;
    mutex_.unlock();
    if (run == nullptr || (arrival != nullptr && !waits)) return false;
    if (arrival != nullptr) {
      const Guard wait(*arrival);
      continue;
    }
    copy_overlap(run->range.start, run->bytes.span(), address, target);
    at = run->range.end();
  }
  return true;
}

// It reads as far ahead as the stream has come, so at most half of what it fetches goes unused.
std::uint64_t PageCache::follow_stream(Range range) {
  const Guard guard(mutex_);
  // Threads that share a stream out among them take turns, and writers leave metadata between the chunks.
  const std::uint64_t distance = std::max(range.start, stream_end_) - std::min(range.start, stream_end_);
  const bool goes_on = distance <= std::max(2 * range.size, device_.costs().bytes_per_request);
  const std::uint64_t ahead = goes_on ? std::min<std::uint64_t>(streamed_, capacity_ / 8) : 0;
  streamed_ = ahead + range.size;
  stream_end_ = range.end();
  return ahead;
}

Result<std::uint64_t> PageCache::fetch(std::uint64_t address, std::uint64_t& spare) {
  const auto arrival = std::make_shared<Mutex>();
  const Guard awaited(*arrival);
  PageRuns claimed;
  {
    const Guard guard(mutex_);
    for (const Range& range : expected_.take(address, spare)) claim(range.overlap(file_), arrival, claimed);
    if (claimed.empty()) return 0U;
    awaited_.push_back(arrival);
    evict_down_to(capacity_);
  }

  std::vector<ReadRequest> requests;
  std::uint64_t bytes = 0;
  for (const auto& run : claimed) {
    if (run->bytes.resize(run->range.size)) requests.push_back({run->range.start, run->bytes.span()});
    bytes += run->range.size;
  }
  const Result<void> result = device_.read_batch(requests, [](std::size_t /*index*/) { return Result<void>(); });

  const Guard guard(mutex_);
  std::erase(awaited_, arrival);
  for (const auto& run : claimed) {
    run->arrival = nullptr;
    if (result && !run->bytes.empty()) {
      arrived_.push_back(run->range.start);
    } else {
      runs_.erase(run->range.start);
      size_ -= run->range.size;
    }
  }
  if (!result && result.error().code() != ErrorCode::limit) return result.error();
  return bytes;
}

void PageCache::wait_for_other_threads() {
  mutex_.lock();
  const std::vector<Arrival> awaited = awaited_;
  mutex_.unlock();
  for (const Arrival& arrival : awaited) const Guard wait(*arrival);
}

std::shared_ptr<PageCache::PageRun> PageCache::run_at(std::uint64_t address) const {
  const auto after = runs_.upper_bound(address);
  if (after == runs_.begin() || std::prev(after)->second->range.end() <= address) return nullptr;
  return std::prev(after)->second;
}

bool PageCache::covers(Range range) const {
  for (std::uint64_t at = range.start; at < range.end();) {
    const std::shared_ptr<PageRun> run = run_at(at);
    if (run == nullptr) return false;
    at = run->range.end();
  }
  return true;
}

void PageCache::claim(Range range, const Arrival& arrival, PageRuns& claimed) {
  // Runs are evicted whole.
  const std::uint64_t longest = std::max<std::uint64_t>(capacity_ / 32, ExpectedRanges::kPageSize);
  for (std::uint64_t at = range.start; at < range.end();) {
    std::shared_ptr<PageRun> run = run_at(at);
    if (run == nullptr) {
      const auto after = runs_.upper_bound(at);
      const std::uint64_t end = std::min({range.end(), at + longest, after != runs_.end() ? after->first : kOverflow});
      run = std::make_shared<PageRun>(PageRun{Range::between(at, end), Buffer<>(budget_), arrival});
      runs_.emplace_hint(after, at, run);
      claimed.push_back(run);
      size_ += run->range.size;
    }
    at = run->range.end();
  }
}

void PageCache::evict_down_to(std::uint64_t size) {
  for (; size_ > size && !arrived_.empty(); arrived_.pop_front()) {
    size_ -= runs_.extract(arrived_.front()).mapped()->range.size;
  }
}

}  // namespace slab5::internal
