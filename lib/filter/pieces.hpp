// How a built-in codec has several threads encode one large chunk. Its calls all come from a Pipeline.
#pragma once

#include <cstring>
#include <slab5/function_ref.hpp>

#include "lib/filter/built_in.hpp"

namespace slab5::internal {

/// Large enough that a compressor loses little by starting afresh.
inline constexpr std::size_t kPieceOfAChunk = kMiB;

#if SLAB5_FAVOURS_SPEED

/// Into how many pieces the call's input should be cut, whatever the number of threads.
std::size_t count_pieces(const CodecCall& call);

/// `piece` has the call's parameters, and scratch and state of its own.
using PieceTask = FunctionRef<Result<void>(std::size_t index, CodecCall& piece)>;
/// Runs `task` for each index below `count`, side by side. Only for a call with several pieces.
Result<void> share_out(CodecCall& call, std::size_t count, PieceTask task);

/// Has `encode(piece, is_last)` fill the start of each piece's output, and joins the results at the start of `room`.
/// Each piece has its share of that for its output, and the last also takes the rest of the input.
template <class Encode>
Codec::Output encode_in_pieces(CodecCall& call, MutableBytes room, Encode encode) {
  const std::size_t count = count_pieces(call);
  const auto share = static_cast<std::size_t>(std::uint64_t{room.size()} * kPieceOfAChunk / call.input.size());
  SLAB5_TRY_ASSIGN(const MutableBytes sizes, call.scratch(count * sizeof(std::uint64_t)));
  SLAB5_TRY(share_out(call, count, [&](std::size_t index, CodecCall& piece) -> Result<void> {
    const bool is_last = index + 1 == count;
    piece.input = call.input.subspan(index * kPieceOfAChunk, is_last ? std::dynamic_extent : kPieceOfAChunk);
    piece.output = room.subspan(index * share, is_last ? std::dynamic_extent : share);
    SLAB5_TRY_ASSIGN(const Bytes encoded, encode(piece, is_last));
    store<std::uint64_t>(&sizes[index * sizeof(std::uint64_t)], encoded.size());
    return {};
  }));
  std::size_t end = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const auto size = static_cast<std::size_t>(load<std::uint64_t>(&sizes[index * sizeof(std::uint64_t)]));
    std::memmove(room.data() + end, room.data() + index * share, size);
    end += size;
  }
  return room.first(end);
}

#endif

}  // namespace slab5::internal
