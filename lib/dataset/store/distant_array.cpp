#include "lib/dataset/store/distant_array.hpp"

#include "lib/dataset/store/range_batch.hpp"

namespace slab5::internal {

Result<void> for_each_array_piece(const Region& region, std::size_t element_size, const Budget& budget,
                                  ArrayPieceVisitor visit) {
  // Runs that lie closer than a request's headers are long share a range.
  constexpr std::uint64_t kFreeGap = kKiB;
  const std::uint64_t most = std::max<std::uint64_t>(budget.share(share::kTransferWindow) / element_size, 1);
  return region.for_each([&](const Runs& runs) -> Result<void> {
    const bool is_dense = runs.stride >= runs.length && (runs.stride - runs.length) * element_size <= kFreeGap;
    const std::uint64_t together = is_dense && runs.count > 1 ? std::max<std::uint64_t>(most / runs.stride, 1) : 1;
    for (std::uint64_t index = 0; index < runs.count; index += together) {
      const Runs first = runs.at(index);
      const std::uint64_t count = std::min(together, runs.count - index);
      for (std::uint64_t done = 0; done < runs.length; done += most) {
        const std::uint64_t length = std::min(most, runs.length - done);
        const Runs piece{first.offset + done, first.ordinal + done, length, count, runs.stride, runs.pitch};
        SLAB5_TRY(visit(piece, (count - 1) * runs.stride + length));
      }
    }
    return {};
  });
}

Result<void> read_distant_array(DatasetContext& context, Address address, const Region& region,
                                const ReadTransfer& transfer) {
  // What the lists below take for one piece, with their room to grow.
  constexpr std::size_t kPieceCost = 256;
  const std::size_t size = transfer.stored_size();
  if (const std::optional<Runs> run = region.single_run(); run && !transfer.direct(*run).empty()) {
    return context.storage().read(Structure::raw_data, address + run->offset * size, transfer.direct(*run));
  }
  const std::size_t memory = context.budget().share(share::kRangesInFlight);
  Buffer<Runs> pieces(context.budget());
  Buffer<> stored(context.budget());
  std::optional<RangeBatch> ranges;
  const auto read_pieces = [&] {
    return ranges->read(memory, stored, [&](std::size_t tag, const Result<Bytes>& bytes) -> Result<void> {
      return bytes ? transfer.deliver(bytes->data(), pieces[tag].offset, pieces[tag]) : bytes.error();
    });
  };
  SLAB5_TRY(for_each_array_piece(
      region, size, context.budget(), [&](const Runs& piece, std::uint64_t length) -> Result<void> {
        if (pieces.size() * kPieceCost > memory / 2) {
          SLAB5_TRY(read_pieces());
          pieces.clear();
        }
        if (pieces.empty()) ranges.emplace(context, Structure::raw_data);
        const Extent extent{Structure::raw_data, address + piece.offset * size, length * size};
        SLAB5_TRY(context.storage().check_bounds(extent));
        SLAB5_TRY(ranges->add(extent.address, extent.size, pieces.size()));
        return pieces.push_back(piece);
      }));
  return pieces.empty() ? Result<void>() : read_pieces();
}

}  // namespace slab5::internal
