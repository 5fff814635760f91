// The bytes of a distant, read-only file that have been fetched ahead of their use.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "lib/io/device.hpp"
#include "lib/io/expected_ranges.hpp"

namespace slab5::internal {

/// It holds runs of whole pages within its share of the budget, and evicts the oldest first. It is thread-safe, and
/// no byte is fetched by two threads at once.
class PageCache final : public Prefetcher, private Reclaimer {
 public:
  /// Whether its driver waits for many requests at once.
  static bool suits(const Device& device) {
    return device.costs().requests_in_flight > 1 && device.driver()->reads_concurrently() &&
           device.driver()->file_set() == nullptr;
  }

  PageCache(Device& device, Budget& budget);
  PageCache(const PageCache&) = delete;
  PageCache& operator=(const PageCache&) = delete;
  ~PageCache() { budget_.remove(*this); }

  Result<void> read(std::uint64_t address, MutableBytes target, Locality locality);

  void expect(Address address, std::uint64_t size, Content content) override;
  [[nodiscard]] bool has(Address address, std::uint64_t size) override;
  [[nodiscard]] std::size_t room() const override { return capacity_ / 2; }
  Result<void> try_together(const std::size_t& count, Task task, std::uint64_t spare) override;

 private:
  /// The thread that fetches some runs holds this until they have arrived.
  using Arrival = std::shared_ptr<Mutex>;
  struct PageRun {
    Range range;
    Buffer<> bytes;
    /// Null once the bytes are there.
    Arrival arrival;
  };
  using PageRuns = std::vector<std::shared_ptr<PageRun>>;

  void reclaim(std::size_t bytes) override;

  /// False unless all of it is in memory. With `waits`, runs that are on their way count.
  bool copy(std::uint64_t address, MutableBytes target, bool waits);
  /// Notes a read of elements, and returns how many bytes to read behind it.
  std::uint64_t follow_stream(Range range);
  /// Fetches expected ranges, from `address` on, and returns their size. Lack of memory is no error.
  Result<std::uint64_t> fetch(std::uint64_t address, std::uint64_t& spare);
  void wait_for_other_threads();

  // These need `mutex_`.
  [[nodiscard]] std::shared_ptr<PageRun> run_at(std::uint64_t address) const;
  [[nodiscard]] bool covers(Range range) const;
  /// Adds empty runs for the parts of `range` that have none.
  void claim(Range range, const Arrival& arrival, PageRuns& claimed);
  void evict_down_to(std::uint64_t size);

  Device& device_;
  Budget& budget_;
  const std::size_t capacity_;
  const Range file_;

  /// Nothing is allocated from the budget under it.
  Mutex mutex_;
  ExpectedRanges expected_;
  /// By their start. They do not overlap.
  std::map<std::uint64_t, std::shared_ptr<PageRun>> runs_;
  /// The starts of those that have arrived, oldest first.
  std::deque<std::uint64_t> arrived_;
  std::vector<Arrival> awaited_;
  std::uint64_t size_ = 0;
  /// The reads of elements that have followed each other last: where they ended, and their bytes.
  std::uint64_t stream_end_ = 0;
  std::uint64_t streamed_ = 0;
};

}  // namespace slab5::internal
