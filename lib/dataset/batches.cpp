#include "lib/dataset/batches.hpp"

#include "lib/convert/stored_parts.hpp"

namespace slab5::internal {

Batches::Batches(const DatasetDescription& description, Budget& budget, const Datatype& type, Overflow overflow,
                 BudgetShare plain_size)
    : type_(type),
      overflow_(overflow),
      plain_size_(plain_size),
      chunk_(description.layout.chunk_shape),
      decoded_size_(description.filters.empty() ? 0 : description.layout.chunk_size()),
      room_(budget) {}

/// Going through a region in order needs a whole band of chunks at a time. If the cache cannot keep that, each batch
/// decodes them again, so there should be few batches.
std::size_t Batches::size_for(const Region& region) const {
  std::uint64_t band = decoded_size_;
  bool within_band = false;
  for (std::size_t at = 0; region.is_pattern() && at < chunk_.rank(); ++at) {
    const Axis& axis = region.axes()[at];
    if (within_band) band = checked_multiply(band, axis.last() / chunk_[at] - axis.start / chunk_[at] + 1);
    within_band = within_band || (axis.size > 1 && chunk_[at] > 1);
  }
  const Budget& budget = room_.bytes.budget();
  if (band != decoded_size_ && band > budget.share(share::kMostCleanChunks) / 2) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(band, budget.share(share::kWideBatch)));
  }
  // A batch that stays in the processor's cache is fastest, unless threads could decode its chunks side by side.
  if (decoded_size_ == 0) return budget.share(plain_size_);
  return budget.share(points_elsewhere(type_) ? share::kDecodedVariableBatch : share::kDecodedBatch);
}

void Batches::end_at_chunk(Region& batch, const Region& region) const {
  for (std::size_t at = chunk_.rank(); at-- > 0;) {
    const Axis& axis = batch.axes()[at];
    if (axis.size == region.axes()[at].size) continue;
    const std::uint64_t edge = (axis.last() + 1) / chunk_[at] * chunk_[at];
    if (edge > axis.start && axis.last() != region.axes()[at].last()) batch.clip(at, 0, edge);
    return;
  }
}

void Batches::start(const Region& region) {
  size_ = size_for(region);
  count_ = std::max<std::size_t>(1, size_ / type_.size());
  // How large the variable parts are shows only once some have been read.
  if (points_elsewhere(type_)) count_ = std::min<std::uint64_t>(count_, 16);
}

Region Batches::next_batch(const Region& region, std::uint64_t done, std::uint64_t count) const {
  Region batch = region.slice(done, count);
  end_at_chunk(batch, region);
  return batch;
}

Result<void> Batches::run(const Region& region, Read read, Receive receive) {
  if (region.empty()) return {};
  start(region);
  return split(region, 0, read, receive);
}

Result<void> Batches::split(const Region& region, std::uint64_t first, Read read, Receive receive) {
  if (!region.is_pattern()) return run_list(region, read, receive);
  for (std::uint64_t done = 0; done < region.size();) {
    const Region batch = next_batch(region, done, count_);
    SLAB5_TRY(pass(batch, first + done, read, receive));
    done += batch.size();
  }
  return {};
}

Result<void> Batches::run_list(const Region& region, Read read, Receive receive) {
  const Shape extent = region.extent();
  Buffer<Run> runs(room_.bytes.budget());
  std::uint64_t gathered = 0;
  const auto pass_runs = [&]() -> Result<void> {
    SLAB5_TRY(pass(Region(extent, runs.span()), runs[0].ordinal, read, receive));
    runs.clear();
    gathered = 0;
    return {};
  };
  SLAB5_TRY(region.for_each([&](Runs rest) -> Result<void> {
    while (rest.length > 0) {
      const std::uint64_t length = std::min(rest.length, count_ - gathered);
      SLAB5_TRY(runs.push_back({rest.offset, rest.ordinal, length, 0}));
      rest = {rest.offset + length, rest.ordinal + length, rest.length - length};
      gathered += length;
      if (gathered == count_ || runs.size() * sizeof(Run) >= size_ / 2) SLAB5_TRY(pass_runs());
    }
    return {};
  }));
  return runs.empty() ? Result<void>() : pass_runs();
}

Result<void> Batches::fill(Room& room, const Region& batch, std::uint64_t first, Read read) const {
  SLAB5_TRY(room.bytes.resize(batch.size() * type_.size()));
  room.arena.clear();
  const std::uint64_t most = batch.size() == 1 ? kOverflow : std::uint64_t{16} * size_;
  return read(batch, {{type_, room.bytes.span(), &room.arena}, Placement(room.bytes.budget(), first), overflow_, most});
}

std::uint64_t Batches::count_after(const Room& room, std::uint64_t count) const {
  const std::uint64_t each = type_.size() + room.arena.size() / (room.bytes.size() / type_.size());
  return std::clamp<std::uint64_t>(size_ / each, 1, 4 * count);
}

Result<void> Batches::pass(const Region& batch, std::uint64_t first, Read read, Receive receive) {
  if (Result<void> done = fill(room_, batch, first, read); !done) {
    if (batch.size() == 1 || done.error().code() != ErrorCode::cancelled) return done;
    // Values far larger than those before them must not come by the thousand, so such a batch starts again in parts.
    count_ = 1;
    return split(batch, first, read, receive);
  }
  count_ = count_after(room_, count_);
  return receive({type_, room_.bytes.span(), &room_.arena});
}

}  // namespace slab5::internal
