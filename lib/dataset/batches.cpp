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
      bytes_(budget) {}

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
  const Budget& budget = bytes_.budget();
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

Result<void> Batches::run(const Region& region, Read read, Receive receive) {
  if (region.empty()) return {};
  size_ = size_for(region);
  count_ = std::max<std::size_t>(1, size_ / type_.size());
  // How large the variable parts are shows only once some have been read.
  if (points_elsewhere(type_)) count_ = std::min<std::uint64_t>(count_, 16);
  return split(region, 0, read, receive);
}

Result<void> Batches::split(const Region& region, std::uint64_t first, Read read, Receive receive) {
  if (!region.is_pattern()) return run_list(region, read, receive);
  for (std::uint64_t done = 0; done < region.size();) {
    Region batch = region.slice(done, count_);
    end_at_chunk(batch, region);
    SLAB5_TRY(pass(batch, first + done, read, receive));
    done += batch.size();
  }
  return {};
}

Result<void> Batches::run_list(const Region& region, Read read, Receive receive) {
  const Shape extent = region.extent();
  Buffer<Run> runs(bytes_.budget());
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

Result<void> Batches::pass(const Region& batch, std::uint64_t first, Read read, Receive receive) {
  SLAB5_TRY(bytes_.resize(batch.size() * type_.size()));
  arena_.clear();
  const Elements elements{type_, bytes_.span(), &arena_};
  // Values far larger than those before them must not come by the thousand, so such a batch starts again in parts.
  const std::uint64_t room = batch.size() == 1 ? kOverflow : std::uint64_t{16} * size_;
  if (Result<void> done = read(batch, {elements, Placement(bytes_.budget(), first), overflow_, room}); !done) {
    if (batch.size() == 1 || done.error().code() != ErrorCode::cancelled) return done;
    count_ = 1;
    return split(batch, first, read, receive);
  }
  const std::uint64_t each = type_.size() + arena_.size() / batch.size();
  count_ = std::clamp<std::uint64_t>(size_ / each, 1, 4 * count_);
  return receive(elements);
}

}  // namespace slab5::internal
