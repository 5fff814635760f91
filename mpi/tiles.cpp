#include "mpi/tiles.hpp"

#include <numeric>
#include <tuple>

#include "lib/dataset/chunked/chunk_grid.hpp"

namespace slab5::internal {
namespace {

/// The fractional part of `number` times the golden ratio. Any arithmetic sequence of numbers spreads evenly by it.
double spread(std::uint64_t number) {
  constexpr std::uint64_t kGoldenFraction = 0x9E3779B97F4A7C15;
  constexpr unsigned kDroppedBits = 11;
  return static_cast<double>((number * kGoldenFraction) >> kDroppedBits) * 0x1p-53;
}

/// The rank that hears all claims to a tile. Neighbours share one, so that a rank has few to talk to.
int arbiter_of(std::uint64_t tile, int ranks) {
  constexpr std::uint64_t kNeighbours = 16;
  return std::min(ranks - 1, static_cast<int>(spread(tile / kNeighbours) * ranks));
}

struct HeardClaim {
  TileClaim claim;
  int rank = 0;
};

/// Each claim wins with the chance of its share. Were it the largest that wins, one rank would own all tiles of an
/// array whose columns do not divide evenly.
int choose_owner(std::span<const HeardClaim> claims) {
  const auto add = [](double sum, const HeardClaim& heard) { return sum + static_cast<double>(heard.claim.elements); };
  double rest = std::accumulate(claims.begin(), claims.end(), 0.0, add) * spread(claims[0].claim.tile);
  for (const HeardClaim& heard : claims) {
    rest -= static_cast<double>(heard.claim.elements);
    if (rest < 0) return heard.rank;
  }
  return claims.back().rank;
}

/// Tells each owner its tiles and their writers.
PacketsByRank arbitrate(const PacketsByRank& claims) {
  std::vector<HeardClaim> heard;
  for (const auto& [rank, packet] : claims) {
    for (PacketReader in(packet.bytes()); !in.at_end();) heard.push_back({in.get<TileClaim>(), rank});
  }
  std::sort(heard.begin(), heard.end(), [](const HeardClaim& a, const HeardClaim& b) {
    return std::tie(a.claim.tile, a.rank) < std::tie(b.claim.tile, b.rank);
  });
  PacketsByRank rulings;
  std::vector<int> writers;
  for (auto first = heard.begin(), end = first; first != heard.end(); first = end) {
    for (writers.clear(); end != heard.end() && end->claim.tile == first->claim.tile; ++end)
      writers.push_back(end->rank);
    Packet& ruling = rulings[choose_owner({first, end})];
    ruling.put(first->claim.tile);
    ruling.put_all(writers);
  }
  return rulings;
}

}  // namespace

TiledRegion::TiledRegion(const Region& region, const Shape& tile_shape, Budget& budget)
    : region_(region),
      tile_shape_(tile_shape),
      grid_(ChunkGrid(tile_shape).size(region.extent())),
      claims_(budget),
      runs_(budget) {}

Result<void> TiledRegion::split() {
  SLAB5_TRY(Partition::split(region_, tile_shape_, claims_.budget(),
                             [&](const Partition& partition) { return add_parts(partition); }));
  std::sort(runs_.begin(), runs_.end(),
            [](const Run& a, const Run& b) { return std::tie(a.tile, a.ordinal) < std::tie(b.tile, b.ordinal); });
  for (const Run& run : runs_) SLAB5_TRY(claim(run.tile, run.length));
  return {};
}

Result<void> TiledRegion::add_parts(const Partition& partition) {
  Shape position = grid_;
  for (std::uint64_t index = 0; index < partition.size(); ++index) {
    if (!partition.locate(index, position)) continue;
    std::uint64_t tile = 0;
    for (std::size_t axis = 0; axis < grid_.rank(); ++axis) tile = tile * grid_[axis] + position[axis];
    const Region part = partition.part(index, position);
    const auto keep = [&](const Runs& run) { return runs_.push_back({run.offset, run.ordinal, run.length, tile}); };
    SLAB5_TRY(region_.is_pattern() ? claim(tile, part.size()) : part.for_each(one_by_one(keep)));
  }
  return {};
}

Result<void> TiledRegion::claim(std::uint64_t tile, std::uint64_t elements) {
  // The claims must fit one message.
  constexpr std::size_t kMostClaims = 32 * kMiB;
  if (!claims_.empty() && claims_.back().tile == tile) {
    claims_.back().elements += elements;
    return {};
  }
  if (claims_.size() < kMostClaims) return claims_.push_back({tile, elements});
  return fail(ErrorCode::limit, {"one rank can write to at most ", kMostClaims, " chunks in a call"});
}

Shape TiledRegion::position_of(std::uint64_t tile) const {
  Shape position = grid_;
  for (std::size_t axis = grid_.rank(); axis-- > 0; tile /= grid_[axis]) position[axis] = tile % grid_[axis];
  return position;
}

Region TiledRegion::part(std::uint64_t tile) const {
  if (region_.is_pattern()) return Partition::part_of_pattern(region_, tile_shape_, position_of(tile));
  const auto [first, end] = std::equal_range(runs_.begin(), runs_.end(), Run{0, 0, 0, tile},
                                             [](const Run& a, const Run& b) { return a.tile < b.tile; });
  return {tile_shape_, std::span(first, end)};
}

std::vector<OwnedTile> choose_owners(Team& team, std::span<const TileClaim> claims) {
  PacketsByRank by_arbiter;
  for (const TileClaim& claim : claims) by_arbiter[arbiter_of(claim.tile, team.size())].put(claim);
  std::vector<OwnedTile> owned;
  for (const auto& [arbiter, packet] : team.exchange(arbitrate(team.exchange(by_arbiter)))) {
    for (PacketReader in(packet.bytes()); !in.at_end();) owned.push_back({in.get<std::uint64_t>(), in.get_all<int>()});
  }
  std::sort(owned.begin(), owned.end(), [](const OwnedTile& a, const OwnedTile& b) { return a.tile < b.tile; });
  return owned;
}

}  // namespace slab5::internal
