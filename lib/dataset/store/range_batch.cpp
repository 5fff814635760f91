#include "lib/dataset/store/range_batch.hpp"

#include "format/base/sort.hpp"
#include "lib/io/merging.hpp"

namespace slab5::internal {

Result<void> RangeBatch::read(std::size_t memory, Buffer<>& buffer, Receiver receive) {
  // What lies in memory needs no request. Once one range does not, the rest are unlikely to.
  std::size_t unread = 0;
  for (; unread < ranges_.size(); ++unread) {
    const TaggedRange& range = ranges_[unread];
    const Result<Bytes> in_place = context_.storage().view(kind_, {range.start}, range.size);
    if (in_place && in_place->empty()) break;
    SLAB5_TRY(receive(range.tag, in_place));
  }
  if (unread != 0) std::move(ranges_.begin() + unread, ranges_.end(), ranges_.begin());
  ranges_.truncate(ranges_.size() - unread);

  if (context_.storage().prefetcher() != nullptr) SLAB5_TRY(read_prefetched(buffer, receive));
  const auto is_before = [](const TaggedRange& left, const TaggedRange& right) { return left.start < right.start; };
  if (!std::is_sorted(ranges_.begin(), ranges_.end(), is_before)) sort_items(ranges_, is_before);
  const Merging merging = choose_merging(memory);
  for (std::size_t first = 0; first < ranges_.size(); first = firsts_.back()) {
    if (const Result<void> planned = plan(first, merging, memory, buffer); !planned) {
      return receive(ranges_[first].tag, planned.error());
    }
    SLAB5_TRY(fetch(receive));
  }
  return {};
}

Result<void> RangeBatch::read_prefetched(Buffer<>& buffer, Receiver receive) {
  Storage& storage = context_.storage();
  std::size_t kept = 0;
  for (const TaggedRange& range : ranges_) {
    // A range by itself may be one of a stream, which the page cache reads ahead of.
    if (ranges_.size() > 1 && !storage.known_prefetcher().has({range.start}, range.size)) {
      ranges_[kept++] = range;
      continue;
    }
    Result<void> read = buffer.resize(range.size);
    if (read) read = storage.read(kind_, {range.start}, buffer.span());
    SLAB5_TRY(receive(range.tag, read ? Result<Bytes>(buffer.span()) : read.error()));
  }
  ranges_.truncate(kept);
  return {};
}

RangeBatch::Merging RangeBatch::choose_merging(std::size_t memory) const {
  std::uint64_t gap = context_.bytes_per_request();
  // Past twice the cost of a request, merging saves little and keeps the driver from fetching the parts side by side.
  std::uint64_t request = std::max<std::uint64_t>(context_.window_size(), checked_multiply(gap, 2));
  if (kFavoursSpeed && context_.storage().costs().requests_in_flight <= 1) request = memory;
  if (context_.storage().prefetcher() != nullptr) {
    // Bytes and requests both cost money here. The first requests should still arrive early enough to be decoded.
    constexpr std::uint64_t kLongestRequest = 4 * kMiB;
    std::uint64_t wanted = 0;
    for (const TaggedRange& range : ranges_) wanted += range.size;
    gap = affordable_gap(ranges_.span(), gap, checked_add(wanted / 4 * 3, checked_multiply(gap, 8)));
    request = std::max(request, std::min(wanted / context_.storage().costs().requests_in_flight, kLongestRequest));
  }
  return {gap, std::min<std::uint64_t>(request, memory)};
}

Result<void> RangeBatch::plan(std::size_t first, Merging merging, std::size_t memory, Buffer<>& buffer) {
  const std::uint64_t longest_gap = merging.longest_gap;
  const std::uint64_t longest_request = merging.longest_request;
  const auto end_of = [&](std::size_t index) { return ranges_[index].start + ranges_[index].size; };
  // Returns the size of the request that starts with the range `next`, and moves `next` past its ranges.
  const auto merge = [&](std::size_t& next) {
    const std::uint64_t start = ranges_[next].start;
    std::uint64_t end = end_of(next);
    for (++next; next < ranges_.size(); ++next) {
      if (ranges_[next].start > checked_add(end, longest_gap) || end_of(next) - start > longest_request) break;
      end = std::max(end, end_of(next));
    }
    return end - start;
  };

  firsts_.clear();
  std::uint64_t total = 0;
  for (std::size_t next = first; next < ranges_.size(); first = next) {
    const std::uint64_t size = merge(next);
    if (!firsts_.empty() && !fits_within(total, size, memory)) break;
    SLAB5_TRY(firsts_.push_back(first));
    total += size;
  }
  SLAB5_TRY(buffer.resize(total));
  requests_.clear();
  MutableBytes rest = buffer.span();
  for (std::size_t next : firsts_) {
    const std::uint64_t start = ranges_[next].start;
    const auto size = static_cast<std::size_t>(merge(next));
    SLAB5_TRY(requests_.push_back({start, rest.first(size)}));
    rest = rest.subspan(size);
  }
  return firsts_.push_back(first);
}

Result<void> RangeBatch::fetch(Receiver receive) {
  Result<void> received;
  const Result<void> fetched = context_.storage().read_batch(kind_, requests_.span(), [&](std::size_t index) {
    const ReadRequest& request = requests_[index];
    for (std::size_t at = firsts_[index]; at < firsts_[index + 1] && received; ++at) {
      TaggedRange& range = ranges_[at];
      const auto offset = static_cast<std::size_t>(range.start - request.offset);
      const Bytes bytes = request.target.subspan(offset, static_cast<std::size_t>(range.size));
      received = receive(std::exchange(range.tag, kReceived), bytes);
    }
    return received;
  });
  if (fetched || !received) return received;
  // The driver does not say which request failed, so the error goes to the first range that did not arrive.
  for (std::size_t at = firsts_[0]; at < firsts_.back(); ++at) {
    if (ranges_[at].tag != kReceived) return receive(ranges_[at].tag, fetched.error());
  }
  return fetched;
}

}  // namespace slab5::internal
