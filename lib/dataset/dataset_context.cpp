#include "lib/dataset/dataset_context.hpp"

namespace slab5::internal {

unsigned DatasetContext::workers_for(std::uint64_t work, std::uint64_t scratch) const {
  // Copying this much takes about as long as starting a thread.
  constexpr std::uint64_t kWorkPerThread = 1 * kMiB;
  if (!SLAB5_THREADS) return 1;
  const std::uint64_t useful = std::min<std::uint64_t>(work / kWorkPerThread, budget().limit() / 4 / scratch);
  return useful <= 1 ? 1 : static_cast<unsigned>(std::min<std::uint64_t>(useful, pool_.workers()));
}

Result<void> DatasetContext::run(std::uint64_t count, unsigned workers, Task task) {
  if (!SLAB5_THREADS || workers == 1 || count == 1) {
    Scratch scratch(budget());
    for (std::uint64_t index = 0; index < count; ++index) SLAB5_TRY(task(index, scratch));
    return {};
  }
  Buffer<Scratch> scratches(budget());
  SLAB5_TRY(scratches.reserve(workers));
  while (scratches.size() < workers) SLAB5_TRY(scratches.push_back(Scratch(budget())));
  return pool_.parallel_for(
      static_cast<std::size_t>(count),
      [&](std::size_t index, unsigned worker) { return task(index, scratches[worker]); }, workers);
}

#if SLAB5_WRITE

void DatasetContext::roll_back() {
  heap_.forget_room();
  end_edits(false);
}

[[gnu::noinline]] void DatasetContext::end_edits(bool finished) {
  while (StoredDataset* const dataset = edited_.first()) {
    edited_.remove(*dataset);
    dataset->end_edit(finished);
  }
}

Result<void> DatasetContext::settle(Settle which) {
  finished_bytes_ = 0;
  crowded_ = full_ = false;
  for (StoredDataset* dataset = pending_.first(); dataset != nullptr; dataset = decltype(pending_)::next(*dataset)) {
    // The call that made the changes is over, and with it the path that it knew.
    const Result<void> settled = dataset->settle(which);
    if (!settled) return within(settled.error(), {"the dataset at address ", dataset->address()});
  }
  return {};
}

#endif

}  // namespace slab5::internal
