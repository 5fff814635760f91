#include "lib/dataset/store/column_strips.hpp"

namespace slab5::internal {

std::uint64_t ColumnStrips::width_for(const Region& region, std::size_t element_size) const {
  constexpr std::uint64_t kWidestBytes = 256;
  constexpr std::uint64_t kFewestRows = 16;
  // A row has at least this many strips, and a strip as many reads.
  constexpr std::uint64_t kFewestParts = 4;
  if (!region.is_pattern() || region.rank() < 2) return 0;
  const Axis& along = region.axes().back();
  const std::uint64_t rows = region.size() / along.size;
  const std::uint64_t bytes = std::min(kWidestBytes, context_.budget().share(share::kChunksReadAhead) / rows);
  const std::uint64_t width = std::min(bytes / element_size, along.extent / kFewestParts);
  const bool pays = rows >= kFewestRows && width / kFewestParts >= along.size;
  return pays && along.start / width == along.last() / width ? width : 0;
}

Result<bool> ColumnStrips::read(const ByteStore& bytes, const Region& region, const ReadTransfer& transfer) {
  const Storage& storage = context_.storage();
  const std::uint64_t width = width_for(region, transfer.stored_size());
  if (width == 0 || storage.mode() != Mode::read_only || !storage.costs().buffers_raw_data ||
      !storage.driver()->view().empty())
    return false;
  const std::size_t rank = region.rank();
  const Axis& along = region.axes().back();
  const std::uint64_t first = along.start / width * width;
  std::array<Axis, max_rank> axes;
  std::copy_n(region.axes().begin(), rank, axes.begin());
  axes[rank - 1] = {along.extent, first, std::min(width, along.extent - first), 0, 1, 0, 0};
  Region strip({axes.data(), rank}, 0);
  strip.number_row_major();

  constexpr std::size_t kNumbersOfAnAxis = 5;
  std::array<std::uint64_t, kNumbersOfAnAxis * max_rank> numbers;
  auto* end = numbers.data();
  for (const Axis& axis : strip.axes()) {
    for (const std::uint64_t number : {axis.start, axis.size, axis.gap, axis.block, axis.phase}) *end++ = number;
  }
  const ChunkPosition key(numbers.data(), end);
  ChunkCache::Pin chunk = find(key);
  if (repeats_.note(key) == 0 && !chunk) return false;
  if (!chunk) {
    const auto read = [&](const Region& part, const ReadTransfer& copy) {
      return read_array(context_, bytes, part, copy);
    };
    SLAB5_TRY_ASSIGN(chunk, load(key, strip, read));
  }

  for (std::size_t at = 0; at + 1 < rank; ++at) axes[at] = {axes[at].size, 0, axes[at].size, 0, 1, 0, axes[at].pitch};
  axes[rank - 1] = along;
  Region within({axes.data(), rank}, region.ordinal());
  within.move(rank - 1, first, 0, strip.axes().back().size);
  SLAB5_TRY(transfer.deliver(chunk->bytes().data(), 0, within));
  return true;
}

}  // namespace slab5::internal
