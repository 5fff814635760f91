// Reads the next batches on another thread while the caller's takes one.
#include <condition_variable>
#include <mutex>
#include <thread>

#include "lib/dataset/batches.hpp"

namespace slab5::internal {

/// Batches are begun and received in order, in a ring. The caller's thread reads one too whenever the next is not
/// ready.
class Batches::Relay {
 public:
  static constexpr std::size_t kSlots = 4;

  Relay(Batches& batches, const Region& region, std::uint64_t done, Read read, Receive receive)
      : batches_(batches),
        region_(region),
        read_(read),
        receive_(receive),
        next_element_(done),
        count_(batches.count_) {
    for (std::optional<Slot>& slot : slots_) slot.emplace(batches.room_.bytes.budget(), region);
  }

  Result<void> run(ThreadPool& pool) {
    const auto task = [this, caller = std::this_thread::get_id()](std::size_t /*index*/, unsigned /*worker*/) {
      if (std::this_thread::get_id() == caller) return receive_all();
      read_ahead();
      return Result<void>();
    };
    SLAB5_TRY(pool.parallel_for(2, task));
    // The pool may have given both tasks to other threads.
    return receive_all();
  }

 private:
  struct Slot {
    Slot(Budget& budget, const Region& region) : room(budget), batch(region) {}

    Room room;
    Region batch;
    /// Set once it has been read.
    std::optional<Result<void>> outcome;
  };

  [[nodiscard]] bool has_more() const { return !has_ended_ && next_element_ < region_.size(); }
  [[nodiscard]] bool can_begin() const { return has_more() && begun_ - received_ < kSlots; }

  void read_next(std::unique_lock<std::mutex>& lock) {
    Slot& slot = *slots_[begun_++ % kSlots];
    slot.batch = batches_.next_batch(region_, next_element_, count_);
    next_element_ += slot.batch.size();
    lock.unlock();
    Result<void> outcome = batches_.fill(slot.room, slot.batch, slot.batch.ordinal(), read_);
    lock.lock();
    count_ = outcome ? batches_.count_after(slot.room, std::min(count_, region_.size())) : 1;
    slot.outcome = std::move(outcome);
    changed_.notify_all();
  }

  void read_ahead() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return can_begin() || !has_more() || !is_receiving_; });
      if (!can_begin()) return;
      read_next(lock);
    }
  }

  Result<void> receive(Slot& slot) {
    if (*slot.outcome) return receive_({batches_.type_, slot.room.bytes.span(), &slot.room.arena});
    if (slot.outcome->error().code() != ErrorCode::cancelled) return *slot.outcome;
    batches_.count_ = 1;
    return batches_.split(slot.batch, slot.batch.ordinal(), read_, receive_);
  }

  Result<void> receive_all() {
    std::unique_lock lock(mutex_);
    is_receiving_ = true;
    Result<void> result;
    while (result && !has_ended_ && (has_more() || received_ < begun_)) {
      Slot& slot = *slots_[received_ % kSlots];
      if (slot.outcome) {
        lock.unlock();
        result = receive(slot);
        lock.lock();
        slot.outcome.reset();
        ++received_;
        changed_.notify_all();
      } else if (can_begin()) {
        read_next(lock);
      } else {
        changed_.wait(lock);
      }
    }
    has_ended_ = true;
    changed_.notify_all();
    return result;
  }

  Batches& batches_;
  const Region& region_;
  Read read_;
  Receive receive_;

  /// It guards what follows, but for a slot that is being read or received.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::optional<Slot>, kSlots> slots_;
  std::uint64_t next_element_;
  std::uint64_t count_;
  /// These two count batches.
  std::size_t begun_ = 0;
  std::size_t received_ = 0;
  bool is_receiving_ = false;
  bool has_ended_ = false;
};

Result<void> Batches::run_ahead(DatasetContext& context, const Region& region, Read read, Receive receive) {
  if (region.empty() || !region.is_pattern()) return run(region, read, receive);
  start(region);
  for (std::uint64_t done = 0; done < region.size();) {
    const Region batch = next_batch(region, done, count_);
    SLAB5_TRY(pass(batch, done, read, receive));
    done += batch.size();
    // Larger batches have many chunks, which are decoded side by side as it is.
    const std::uint64_t rest = checked_multiply(region.size() - done, size_ / count_after(room_, size_));
    if (size_ <= share::kPlainBatch.ceiling && context.workers_for(rest, 2 * Relay::kSlots * size_) > 1) {
      return Relay(*this, region, done, read, receive).run(context.pool());
    }
  }
  return {};
}

}  // namespace slab5::internal
