#include "lib/dataset/store/plain_array.hpp"

#include "lib/select/partition.hpp"
#include "lib/thread/busy_guard.hpp"

namespace slab5::internal {
namespace {

/// A part of an array that fits one window. Its offsets count from the array's element `base`.
using WindowVisitor = FunctionRef<Result<void>(std::uint64_t base, const Region& part, Buffer<>& window)>;

Result<void> for_each_window(DatasetContext& context, const Region& region, const Shape& shape, unsigned workers,
                             WindowVisitor visit) {
  return Partition::split(region, shape, context.budget(), [&](const Partition& partition) {
    return context.run(partition.size(), workers, [&](std::uint64_t index, Scratch& scratch) -> Result<void> {
      Shape position = shape;
      if (!partition.locate(index, position)) return {};
      std::uint64_t base = 0;
      for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        base = base * region.axes()[axis].extent + position[axis] * shape[axis];
      }
      return visit(base, partition.part(index, position), scratch.plain);
    });
  });
}

/// Whether a request for each run costs less than one for the whole hull.
bool goes_by_runs(const DatasetContext& context, const Hull& hull, std::size_t element_size) {
  return hull.runs == 1 || hull.length * element_size / hull.runs >= context.bytes_per_read();
}

/// The windows of a transfer, and about how many bytes they move in all, with their requests.
struct Windows {
  Shape shape;
  std::uint64_t cost;
};

/// Where a pattern has clusters of short runs with long gaps between them, each cluster gets a window of its own.
Windows plan_windows(const DatasetContext& context, const Region& region, const Hull& hull, std::size_t element_size,
                     std::size_t window_size) {
  Windows windows{window_shape(region, window_size / element_size),
                  cost_of_reading(context, region.size(), hull, element_size)};
  if (!kFavoursSpeed || !region.is_pattern()) return windows;
  std::uint64_t step = element_size;
  std::uint64_t cluster = element_size;
  std::uint64_t selected = 1;
  for (std::size_t at = region.rank(); at-- > 0;) {
    const Axis& axis = region.axes()[at];
    const std::uint64_t distance = (axis.block == 1 ? 1 + axis.gap : 1) * step;
    if (axis.size > 1 && cluster != selected * element_size && distance - cluster >= context.bytes_per_read()) {
      std::fill_n(windows.shape.begin(), at + 1, 1);
      windows.cost =
          std::min(windows.cost, checked_multiply(region.size() / selected, cluster + context.bytes_per_read()));
      break;
    }
    cluster += (axis.last() - axis.start) * step;
    selected *= axis.size;
    step *= axis.extent;
  }
  return windows;
}

Result<void> for_each_run(const Region& region, RunsVisitor visit) { return region.for_each(one_by_one(visit)); }

Result<void> read_window(const DatasetContext& context, const ByteStore& bytes, std::uint64_t base, const Region& part,
                         const Hull& hull, const ReadTransfer& transfer, Buffer<>& window) {
  const std::size_t size = transfer.stored_size();
  if (!goes_by_runs(context, hull, size)) {
    SLAB5_TRY_ASSIGN(const Bytes stored, bytes.fetch((base + hull.offset) * size, hull.length * size, window));
    return transfer.deliver(stored.data(), hull.offset, part);
  }
  return for_each_run(part, [&](const Runs& run) { return read_run(bytes, base, run, transfer, window); });
}

}  // namespace

Result<void> read_run(const ByteStore& bytes, std::uint64_t base, const Runs& run, const ReadTransfer& transfer,
                      Buffer<>& window) {
  const std::uint64_t offset = (base + run.offset) * transfer.stored_size();
  if (const MutableBytes target = transfer.direct(run); !target.empty()) return bytes.read(offset, target);
  if (const MutableBytes target = kFavoursSpeed ? transfer.nearly_direct(run) : MutableBytes(); !target.empty()) {
    Result<void> read = bytes.read(offset, target);
    SLAB5_TRY(transfer.deliver(target.data(), run.offset, run));
    return read;
  }
  SLAB5_TRY_ASSIGN(const Bytes stored, bytes.fetch(offset, run.length * transfer.stored_size(), window));
  return transfer.deliver(stored.data(), run.offset, run);
}

Shape window_shape(const Region& region, std::uint64_t elements) {
  Shape shape = region.extent();
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    shape[axis] = std::clamp<std::uint64_t>(elements, 1, shape[axis]);
    elements /= region.axes()[axis].extent;
  }
  return shape;
}

std::uint64_t cost_of_reading(const DatasetContext& context, std::uint64_t count, const Hull& hull,
                              std::size_t element_size) {
  const std::uint64_t request = context.bytes_per_read();
  return std::min(checked_add(hull.length * element_size, request),
                  checked_add(count * element_size, checked_multiply(hull.runs, request)));
}

Result<Bytes> ByteStore::fetch(std::uint64_t offset, std::uint64_t size, Buffer<>& spare) const {
  SLAB5_TRY(spare.resize(size));
  SLAB5_TRY(read(offset, spare.span()));
  return Bytes(spare.span());
}

Result<Bytes> FileBytes::fetch(std::uint64_t offset, std::uint64_t size, Buffer<>& spare) const {
  if (!kFavoursSpeed) {
    SLAB5_TRY(storage_.check_bounds({kind_, address_ + offset, size}));
    return ByteStore::fetch(offset, size, spare);
  }
  SLAB5_TRY_ASSIGN(const Bytes in_place, storage_.view(kind_, address_ + offset, size));
  if (!in_place.empty()) return in_place;
  return ByteStore::fetch(offset, size, spare);
}

Result<void> read_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                        const ReadTransfer& transfer, Buffer<>& window) {
  const std::size_t size = transfer.stored_size();
  const Hull hull = region.hull();
  if (hull.length * size <= context.window_size())
    return read_window(context, bytes, 0, region, hull, transfer, window);

  const std::size_t window_size =
      kFavoursSpeed && transfer.is_striped() ? context.budget().share(share::kStripedWindow) : context.window_size();
  const Windows windows = plan_windows(context, region, hull, size, window_size);
  // Threads would only wait for a driver that takes one read at a time.
  const bool only_waits = SLAB5_THREADS && transfer.is_copy() && !context.storage().driver()->reads_concurrently();
  const unsigned workers =
      transfer.is_parallel() && !only_waits ? context.workers_for(transfer.work_for(windows.cost), window_size) : 1;
  if (const std::optional<Runs> run = region.single_run();
      kFavoursSpeed && run && workers == 1 && !transfer.direct(*run).empty()) {
    return read_window(context, bytes, 0, region, hull, transfer, window);
  }
  return for_each_window(
      context, region, windows.shape, workers, [&](std::uint64_t base, const Region& part, Buffer<>& own) {
        return read_window(context, bytes, base, part, part.hull(), transfer, workers == 1 ? window : own);
      });
}

Result<void> stream_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                          const ReadTransfer& transfer) {
  const Windows windows = plan_windows(context, region, region.hull(), transfer.stored_size(),
                                       context.budget().share(share::kStreamWindow));
  return for_each_window(context, region, windows.shape, 1,
                         [&](std::uint64_t base, const Region& part, Buffer<>& window) {
                           return read_window(context, bytes, base, part, part.hull(), transfer, window);
                         });
}

Result<void> scan_array(DatasetContext& context, const ByteStore& bytes, std::uint64_t size, std::size_t element_size,
                        ElementVisitor visit) {
  const std::size_t step = std::max<std::size_t>(1, context.window_size() / element_size) * element_size;
  Buffer<> window(context.budget());
  for (std::uint64_t offset = 0; offset < size; offset += step) {
    // A copy, since the visitor may write to the file.
    SLAB5_TRY_ASSIGN(const Bytes elements,
                     bytes.ByteStore::fetch(offset, std::min<std::uint64_t>(step, size - offset), window));
    SLAB5_TRY(visit(elements));
  }
  return {};
}

#if SLAB5_WRITE

namespace {

/// Rewrites the `length` elements from `offset` with what `collect` puts among them.
Result<void> rewrite_range(const ByteStore& bytes, std::uint64_t offset, std::uint64_t length, bool keeps_old,
                           const WriteTransfer& transfer, Buffer<>& window,
                           FunctionRef<Result<void>(std::byte*)> collect) {
  const std::size_t size = transfer.stored_size();
  SLAB5_TRY(window.resize(length * size));
  if (keeps_old) SLAB5_TRY(bytes.read(offset * size, window.span()));
  SLAB5_TRY(collect(window.data()));
  return bytes.write(offset * size, window.span(), transfer.is_deferred());
}

Result<void> write_runs(const ByteStore& bytes, std::uint64_t base, const Region& part, const WriteTransfer& transfer,
                        Buffer<>& window) {
  return for_each_run(part, [&](const Runs& run) {
    if (const Bytes source = transfer.direct(run); !source.empty()) {
      return bytes.write((base + run.offset) * transfer.stored_size(), source, transfer.is_deferred());
    }
    return rewrite_range(bytes, base + run.offset, run.length, transfer.needs_old_elements(), transfer, window,
                         [&](std::byte* array) { return transfer.collect(array, run.offset, run); });
  });
}

Result<void> write_window(const DatasetContext& context, const ByteStore& bytes, std::uint64_t base, const Region& part,
                          const WriteTransfer& transfer, Buffer<>& window) {
  const Hull hull = part.hull();
  if (goes_by_runs(context, hull, transfer.stored_size())) return write_runs(bytes, base, part, transfer, window);
  const bool replaces_all =
      kFavoursSpeed && part.is_pattern() && part.size() == hull.length && !transfer.needs_old_elements();
  return rewrite_range(bytes, base + hull.offset, hull.length, !replaces_all, transfer, window,
                       [&](std::byte* array) { return transfer.collect(array, hull.offset, part); });
}

#if SLAB5_FAVOURS_SPEED
/// Whether the runs of a pattern should wait in memory, as those of a column should: the next calls are likely to write
/// beside them, and the bytes between them are then read and written only once.
bool waits_for_neighbours(const DatasetContext& context, const ByteStore& bytes, const Region& region, const Hull& hull,
                          const WriteTransfer& transfer) {
  // Keeping a run takes as long as reading and writing this many bytes.
  constexpr std::uint64_t kCostOfARun = 512;
  constexpr std::uint64_t kFewestCalls = 4;
  if (!region.is_pattern() || transfer.is_deferred() || transfer.needs_old_elements()) return false;
  const std::size_t size = transfer.stored_size();
  const std::uint64_t run_size = region.size() * size / hull.runs;
  const std::uint64_t room = context.budget().share(share::kScatteredWrites) / kFewestCalls;
  return run_size <= ScatteredWrites::kLongestWrite && hull.runs <= room / (run_size + ScatteredWrites::kOverhead) &&
         hull.length * size / hull.runs >= kCostOfARun + 2 * run_size &&
         bytes.start_gathering(hull.offset * size, hull.length * size);
}
#endif

/// For a pattern without gaps, from the array's element `first` on. Each thread collects a window while another writes
/// its own. The windows are aligned in the file, where the system takes them fastest, so two may share an element.
Result<void> write_aligned_windows(DatasetContext& context, const FileBytes& bytes, const Region& region,
                                   std::uint64_t first, const WriteTransfer& transfer) {
  // A file takes one write at a time, so more threads would only wait.
  constexpr unsigned kMostWorkers = 4;
  const std::size_t size = transfer.stored_size();
  const std::size_t window = context.budget().share(share::kWriteWindow);
  const std::uint64_t total = region.size() * size;
  const std::uint64_t lead = (bytes.address().value + first * size) % window;
  const unsigned workers = std::min(context.workers_for(total, window + 2 * size), kMostWorkers);
  Mutex writing;
  return context.run(divide_up(lead + total, window), workers,
                     [&](std::uint64_t index, Scratch& scratch) -> Result<void> {
                       const std::uint64_t start = std::max(index * window, lead) - lead;
                       const std::uint64_t end = std::min((index + 1) * window - lead, total);
                       const std::uint64_t low = start / size;
                       const std::uint64_t high = divide_up(end, size);
                       SLAB5_TRY(scratch.plain.resize((high - low) * size));
                       for (std::uint64_t next = low; next < high;) {
                         const Region part = region.slice(next, high - next);
                         SLAB5_TRY(transfer.collect(scratch.plain.data(), first + low, part));
                         next += part.size();
                       }
                       const BusyGuard guard(writing);
                       return bytes.write(first * size + start,
                                          part_of(scratch.plain.span(), low * size, Range::between(start, end)), false);
                     });
}

}  // namespace

Result<void> write_in_parallel(DatasetContext& context, const FileBytes& bytes, const Region& region,
                               const WriteTransfer& transfer) {
  const std::size_t size = transfer.stored_size();
  const std::size_t window = context.budget().share(share::kWriteWindow);
  if (kFavoursSpeed && transfer.is_parallel() && region.is_pattern() && region.size() * size > window &&
      size < window) {
    const Hull hull = region.hull();
    const std::optional<Runs> run = region.single_run();
    if (hull.length == region.size() && (!run || transfer.direct(*run).empty())) {
      return write_aligned_windows(context, bytes, region, hull.offset, transfer);
    }
  }
  return write_array(context, bytes, region, transfer);
}

bool write_run_in_memory(DatasetContext& context, Address array, const Runs& run, const WriteTransfer& transfer) {
  if (run.count != 1) return false;
  std::array<std::byte, kKiB> converted;
  Bytes stored = transfer.direct(run);
  if (stored.empty()) {
    const std::uint64_t size = run.length * transfer.stored_size();
    if (size > converted.size() || !transfer.collect(converted.data(), run.offset, run)) return false;
    stored = {converted.data(), static_cast<std::size_t>(size)};
  }
  return context.storage().editor().write_in_memory(array.value + run.offset * transfer.stored_size(), stored);
}

Result<void> FileBytes::write(std::uint64_t offset, Bytes bytes, bool deferred) const {
  if (deferred && !storage_.editor().allocator().is_new({address_.value, 1}))
    return storage_.write_deferred(kind_, address_ + offset, bytes);
  return storage_.write(kind_, address_ + offset, bytes);
}

Result<void> write_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                         const WriteTransfer& transfer) {
  const std::size_t size = transfer.stored_size();
  if (const std::optional<Runs> run = region.single_run()) {
    if (const Bytes source = transfer.direct(*run); !source.empty()) {
      return bytes.write(run->offset * size, source, transfer.is_deferred());
    }
  }
  const Hull hull = region.hull();
  Buffer<> small(context.budget());
#if SLAB5_FAVOURS_SPEED
  if (waits_for_neighbours(context, bytes, region, hull, transfer))
    return write_runs(bytes, 0, region, transfer, small);
#endif
  if (hull.length * size <= context.window_size()) return write_window(context, bytes, 0, region, transfer, small);
  const Windows windows = plan_windows(context, region, hull, size, context.budget().share(share::kWriteWindow));
  return for_each_window(context, region, windows.shape, 1,
                         [&](std::uint64_t base, const Region& part, Buffer<>& window) {
                           return write_window(context, bytes, base, part, transfer, window);
                         });
}

#endif

}  // namespace slab5::internal
