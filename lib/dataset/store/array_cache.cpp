#include "lib/dataset/store/array_cache.hpp"

namespace slab5::internal {

std::uint64_t ArrayCache::width_for(const Region& region, std::size_t element_size) const {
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

Result<ChunkCache::Pin> ArrayCache::load(const ByteStore& bytes, const Datatype& stored, const Region& strip,
                                         ChunkPosition key) {
  ChunkCache& cache = context_.cache();
  was_used_ = true;
  cache.drop_clean(cached_);
  SLAB5_TRY_BIND(ChunkCache::Pin && chunk, cache.make(key, strip.size() * stored.size()));
  SLAB5_TRY_BIND(const Converter& copy, Converter::for_reading(stored, stored, Overflow::error));
  ConversionContext unused(nullptr);
  const Elements elements{stored, chunk->bytes()};
  const Placement packed(context_.budget());
  SLAB5_TRY(read_array(context_, bytes, strip, ReadTransfer({elements, packed, Overflow::error}, copy, unused)));
  cache.insert(cached_, *chunk);
  return chunk;
}

Result<bool> ArrayCache::read(const ByteStore& bytes, const Datatype& stored, const Region& region,
                              const ReadTransfer& transfer) {
  const Storage& storage = context_.storage();
  if (storage.mode() != Mode::read_only || !storage.costs().buffers_raw_data) return false;
  // No strip has this key.
  constexpr std::array<std::uint64_t, 1> kWhole{kOverflow};
  ChunkCache::Pin whole = was_used_ ? context_.cache().find(cached_, kWhole) : nullptr;
  if (!whole) {
    if (const std::uint64_t width = width_for(region, stored.size()))
      return read_strip(bytes, stored, region, width, transfer);
    if (!pays_to_keep_all(region, stored.size())) return false;
    // The call may still get its own part.
    Result<ChunkCache::Pin> loaded = load(bytes, stored, Region(region.extent()), kWhole);
    if (!loaded) return false;
    whole = *std::move(loaded);
  }
  SLAB5_TRY(transfer.deliver(whole->bytes().data(), 0, region));
  return true;
}

bool ArrayCache::pays_to_keep_all(const Region& region, std::size_t element_size) {
  std::uint64_t whole = element_size;
  for (const Axis& axis : region.axes()) whole *= axis.extent;
  if (whole > context_.budget().share(share::kCleanChunks) || !context_.storage().driver()->view().empty())
    return false;
  const Hull hull = region.hull();
  // The device reads ahead of runs that follow each other.
  const auto end = static_cast<std::size_t>(hull.offset + hull.length);
  const bool follows = last_end_.load(std::memory_order_relaxed) == hull.offset;
  last_end_.store(end, std::memory_order_relaxed);
  if (follows && hull.runs == 1) return false;
  return avoidable_.note(cost_of_reading(context_, region, hull, element_size) - region.size() * element_size,
                         static_cast<std::size_t>(whole) * AvoidableWork::kPriceInHugePages);
}

Result<bool> ArrayCache::read_strip(const ByteStore& bytes, const Datatype& stored, const Region& region,
                                    std::uint64_t width, const ReadTransfer& transfer) {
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
  ChunkCache::Pin chunk = context_.cache().find(cached_, key);
  if (repeats_.note(key) == 0 && !chunk) return false;
  if (!chunk) {
    SLAB5_TRY_ASSIGN(chunk, load(bytes, stored, strip, key));
  }

  for (std::size_t at = 0; at + 1 < rank; ++at) axes[at] = {axes[at].size, 0, axes[at].size, 0, 1, 0, axes[at].pitch};
  axes[rank - 1] = along;
  Region within({axes.data(), rank}, region.ordinal());
  within.move(rank - 1, first, 0, strip.axes().back().size);
  SLAB5_TRY(transfer.deliver(chunk->bytes().data(), 0, within));
  return true;
}

}  // namespace slab5::internal
