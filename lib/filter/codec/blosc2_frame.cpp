#include "lib/filter/codec/blosc2_frame.hpp"

#include <blosc2.h>

#include <algorithm>

namespace slab5::internal {
namespace {

using namespace std::string_view_literals;

/// A MessagePack string, after the marker of the header's array.
constexpr std::string_view kBlosc2Magic = "\250b2frame\0"sv;

/// Reads the MessagePack values of a frame's header, which always have the same widths. Past the end it gives zeros.
class MessagePackReader {
 public:
  MessagePackReader(Bytes bytes, std::size_t position) : rest_(bytes) { take(position); }

  [[nodiscard]] bool ok() const { return ok_; }
  Bytes take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    return ok_ ? std::exchange(rest_, rest_.subspan(size)).first(size) : Bytes();
  }
  std::uint8_t byte() { return untagged<std::uint8_t>(); }
  /// An integer that follows a byte with its type.
  template <class Integer>
  Integer tagged() {
    take(1);
    return untagged<Integer>();
  }

 private:
  template <class Integer>
  Integer untagged() {
    const Bytes bytes = take(sizeof(Integer));
    return ok_ ? load<Integer, std::endian::big>(bytes.data()) : 0;
  }

  Bytes rest_;
  bool ok_ = true;
};

template <class Integer>
bool read_b2nd_lengths(MessagePackReader& in, std::size_t rank, B2ndLayout::Lengths& lengths) {
  in.take(1);
  std::generate_n(lengths.begin(), rank, [&] { return in.tagged<Integer>(); });
  return std::count(lengths.begin(), lengths.begin() + rank, 0) == 0;
}

Result<void> read_b2nd_metalayer(MessagePackReader in, B2ndLayout& layout) {
  // The metalayer's size, the marker of its array, and a version.
  in.tagged<std::uint32_t>();
  in.take(2);
  layout.rank = in.byte();
  const bool is_sound = in.ok() && layout.rank <= B2ndLayout::kMaxRank &&
                        read_b2nd_lengths<std::uint64_t>(in, layout.rank, layout.shape) &&
                        read_b2nd_lengths<std::uint32_t>(in, layout.rank, layout.chunk) &&
                        read_b2nd_lengths<std::uint32_t>(in, layout.rank, layout.block);
  return is_sound ? Result<void>() : damaged_stream();
}

/// The header ends with a map from the names of metalayers to their offsets. "caterva" is the older name of "b2nd".
Result<void> find_b2nd_metalayer(Bytes header, B2ndLayout& layout) {
  constexpr std::size_t kMetalayerMapOffset = 0x5b;
  constexpr std::uint8_t kNameLengthMask = 0x1f;
  MessagePackReader in(header, kMetalayerMapOffset);
  for (auto count = in.tagged<std::uint16_t>(); count > 0 && in.ok(); --count) {
    const std::string_view name = as_text(in.take(in.byte() & kNameLengthMask));
    const auto offset = in.tagged<std::uint32_t>();
    if (name == "b2nd" || name == "caterva") return read_b2nd_metalayer({header, offset}, layout);
  }
  return in.ok() ? Result<void>() : damaged_stream();
}

/// Steps a position to the next in row-major order over the first `rank` of `counts`. False after the last.
bool next_b2nd_position(B2ndLayout::Lengths& position, const B2ndLayout::Lengths& counts, std::size_t rank) {
  while (rank-- > 0) {
    if (++position[rank] < counts[rank]) return true;
    position[rank] = 0;
  }
  return false;
}

/// Copies the part of a block that starts at `corner` in the array and lies before `end`.
void scatter_b2nd_block(const B2ndLayout& layout, const B2ndLayout::Lengths& corner, const B2ndLayout::Lengths& end,
                        const std::byte* items, std::byte* array) {
  B2ndLayout::Lengths counts{};
  for (std::size_t axis = 0; axis < layout.rank; ++axis) {
    if (corner[axis] >= end[axis]) return;
    counts[axis] = std::min(layout.block[axis], end[axis] - corner[axis]);
  }
  const auto row_size = static_cast<std::size_t>(counts[layout.rank - 1] * layout.item_size);
  B2ndLayout::Lengths row{};
  do {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    for (std::size_t axis = 0; axis < layout.rank; ++axis) {
      from = from * layout.block[axis] + row[axis];
      to = to * layout.shape[axis] + corner[axis] + row[axis];
    }
    std::memcpy(array + to * layout.item_size, items + from * layout.item_size, row_size);
  } while (next_b2nd_position(row, counts, layout.rank - 1));
}

}  // namespace

std::uint64_t B2ndLayout::array_size() const {
  std::uint64_t size = item_size;
  for (std::size_t axis = 0; axis < rank; ++axis) size = checked_multiply(size, shape[axis]);
  return size;
}

std::uint64_t B2ndLayout::chunk_size() const {
  std::uint64_t size = item_size;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    size = checked_multiply(size, divide_up(chunk[axis], block[axis]) * block[axis]);
  }
  return size;
}

std::uint64_t B2ndLayout::block_size() const {
  std::uint64_t size = item_size;
  for (std::size_t axis = 0; axis < rank; ++axis) size = checked_multiply(size, block[axis]);
  return size;
}

std::uint64_t B2ndLayout::chunk_count() const {
  std::uint64_t count = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) count = checked_multiply(count, divide_up(shape[axis], chunk[axis]));
  return count;
}

bool B2ndLayout::is_in_order() const {
  // After the first axis along which a block is longer than one item, it must span the array.
  bool must_span = false;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (chunk[axis] != shape[axis] || shape[axis] % block[axis] != 0 || (must_span && block[axis] != shape[axis]))
      return false;
    must_span = must_span || block[axis] > 1;
  }
  return true;
}

void B2ndLayout::scatter(std::uint64_t index, const std::byte* items, std::byte* array) const {
  Lengths start{};
  Lengths end{};
  Lengths blocks{};
  for (std::size_t axis = rank; axis-- > 0;) {
    const std::uint64_t chunks = divide_up(shape[axis], chunk[axis]);
    start[axis] = index % chunks * chunk[axis];
    index /= chunks;
    end[axis] = std::min(start[axis] + chunk[axis], shape[axis]);
    blocks[axis] = divide_up(chunk[axis], block[axis]);
  }
  Lengths position{};
  do {
    Lengths corner{};
    for (std::size_t axis = 0; axis < rank; ++axis) corner[axis] = start[axis] + position[axis] * block[axis];
    scatter_b2nd_block(*this, corner, end, items, array);
    items += block_size();
  } while (next_b2nd_position(position, blocks, rank));
}

Result<Blosc2Frame> Blosc2Frame::parse(Bytes frame) {
  constexpr std::size_t kFlagsSize = 5;
  MessagePackReader in(frame, 1);
  if (as_text(in.take(kBlosc2Magic.size())) != kBlosc2Magic) return damaged_stream();
  Blosc2Frame parsed;
  const auto header_size = in.tagged<std::uint32_t>();
  const auto frame_size = in.tagged<std::uint64_t>();
  in.take(kFlagsSize);
  parsed.plain_size = in.tagged<std::uint64_t>();
  const auto stored_size = in.tagged<std::uint64_t>();
  parsed.type_size = in.tagged<std::uint32_t>();
  // The size of a block, which each chunk repeats.
  in.tagged<std::uint32_t>();
  parsed.chunk_size = in.tagged<std::uint32_t>();
  if (!in.ok() || frame_size > frame.size() || !fits_within(header_size, stored_size, frame_size) ||
      parsed.chunk_size == 0) {
    return damaged_stream();
  }
  parsed.chunks = frame.subspan(header_size, static_cast<std::size_t>(stored_size));
  parsed.index = frame.subspan(header_size + parsed.chunks.size());
  SLAB5_TRY(find_b2nd_metalayer(frame.first(header_size), parsed.layout));
  // Until here an item counts as one byte, so the layout's chunk size is the number of items in a chunk.
  parsed.layout.item_size = static_cast<std::uint32_t>(parsed.chunk_size / parsed.layout.chunk_size());
  return parsed;
}

#if SLAB5_WRITE

namespace {

class MessagePackWriter {
 public:
  enum Tag : std::uint8_t {
    kBin32 = 0xc6,
    kUint16 = 0xcd,
    kUint64 = 0xcf,
    kInt16 = 0xd1,
    kInt32,
    kInt64,
    kArray16 = 0xdc,
    kMap16 = 0xde
  };

  explicit MessagePackWriter(std::byte* to) : to_(to) {}

  MessagePackWriter& bytes(Bytes bytes) {
    copy_bytes(bytes, std::exchange(to_, to_ + bytes.size()));
    return *this;
  }
  MessagePackWriter& text(std::string_view text) { return bytes(as_bytes(text)); }
  MessagePackWriter& byte(std::uint64_t value) {
    *to_++ = static_cast<std::byte>(value);
    return *this;
  }
  MessagePackWriter& short_array(std::size_t length) { return byte(0x90 + length); }
  MessagePackWriter& tagged(Tag tag, std::uint64_t value) {
    const unsigned size = tag == kUint64 || tag == kInt64 ? 8 : tag == kInt32 || tag == kBin32 ? 4 : 2;
    byte(tag);
    for (unsigned place = size; place-- > 0;) byte(value >> (8 * place));
    return *this;
  }

 private:
  std::byte* to_;
};

constexpr std::size_t kPlainBlosc2HeaderSize = 97;
/// Where the value of the only metalayer starts, with its size.
constexpr std::size_t kB2ndMetalayerOffset = 107;

/// NumPy's name for opaque items.
std::string b2nd_type_name(const B2ndLayout& layout) { return join({"|V", layout.item_size}); }

std::size_t b2nd_metalayer_size(const B2ndLayout& layout) {
  constexpr std::size_t kFixedBytes = 12;
  constexpr std::size_t kBytesPerAxis = 19;
  return kFixedBytes + kBytesPerAxis * layout.rank + b2nd_type_name(layout).size();
}

/// The size of the map, the map from names to offsets, and the array of values.
void write_blosc2_metalayers(MessagePackWriter& out, const B2ndLayout& layout) {
  using W = MessagePackWriter;
  out.short_array(3);
  if (layout.rank == 0) {
    out.tagged(W::kUint16, 7).tagged(W::kMap16, 0).tagged(W::kArray16, 0);
    return;
  }
  out.tagged(W::kUint16, 17).tagged(W::kMap16, 1).text("\244b2nd").tagged(W::kInt32, kB2ndMetalayerOffset);
  out.tagged(W::kArray16, 1).tagged(W::kBin32, b2nd_metalayer_size(layout));
  // The version, the rank, three shapes, the kind of the type's name, and that name as a str32.
  out.short_array(7).byte(0).byte(layout.rank);
  for (const B2ndLayout::Lengths* const lengths : {&layout.shape, &layout.chunk, &layout.block}) {
    out.short_array(layout.rank);
    for (std::size_t axis = 0; axis < layout.rank; ++axis) {
      out.tagged(lengths == &layout.shape ? W::kInt64 : W::kInt32, (*lengths)[axis]);
    }
  }
  const std::string type = b2nd_type_name(layout);
  out.byte(0).text("\xdb\0\0\0"sv).byte(type.size()).text(type);
}

}  // namespace

std::size_t blosc2_header_size(const B2ndLayout& layout) {
  constexpr std::size_t kSizeField = 5;
  return layout.rank == 0 ? kPlainBlosc2HeaderSize : kB2ndMetalayerOffset + kSizeField + b2nd_metalayer_size(layout);
}

Bytes frame_blosc2_chunk(MutableBytes room, const B2ndLayout& layout, std::uint8_t compressor, std::uint8_t level) {
  using W = MessagePackWriter;
  // An uncompressed chunk that holds the offset 0.
  constexpr auto kIndex = "\5\1\7\10\10\0\0\0\10\0\0\0\50\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv;
  // Its version, an empty set of metalayers, its size, and no fingerprint.
  constexpr auto kTrailer = "\x94\1\x93\xcd\0\6\xde\0\0\xdc\0\0\xce\0\0\0\x23\xd8\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv;
  static_assert(kIndex.size() + kTrailer.size() == kBlosc2TrailerSize);
  constexpr std::size_t kHeaderFields = 14;
  constexpr unsigned kVersion2With64BitOffsets = 0x12;
  constexpr unsigned kDefaultSplitMode = 3;

  // The header repeats the sizes and the filters of the chunk's own header.
  const std::size_t header_size = blosc2_header_size(layout);
  const Bytes chunk = room.subspan(header_size);
  const auto plain_size = load<std::uint32_t>(&chunk[BLOSC2_CHUNK_NBYTES]);
  const auto stored_size = load<std::uint32_t>(&chunk[BLOSC2_CHUNK_CBYTES]);
  const std::size_t frame_size = header_size + stored_size + kBlosc2TrailerSize;
  W out(room.data());
  out.short_array(kHeaderFields).text(kBlosc2Magic).tagged(W::kInt32, header_size).tagged(W::kUint64, frame_size);
  out.text("\xa4").byte(kVersion2With64BitOffsets).byte(0).byte(level * 16U + compressor).byte(kDefaultSplitMode);
  out.tagged(W::kInt64, plain_size).tagged(W::kInt64, stored_size).tagged(W::kInt32, layout.item_size);
  out.tagged(W::kInt32, load<std::uint32_t>(&chunk[BLOSC2_CHUNK_BLOCKSIZE])).tagged(W::kInt32, plain_size);
  // One thread each way, no metalayers in the trailer, and 16 bytes for six filters.
  out.tagged(W::kInt16, 1).tagged(W::kInt16, 1).text("\xc2\xd8\6");
  out.bytes(chunk.subspan(BLOSC2_CHUNK_FILTER_CODES, BLOSC2_MAX_FILTERS)).byte(compressor).text("\0\0\0\0\0\0\0\0\0"sv);
  write_blosc2_metalayers(out, layout);
  W(room.data() + header_size + stored_size).text(kIndex).text(kTrailer);
  return room.first(frame_size);
}

#endif

}  // namespace slab5::internal
