// The interface of a filter's code, and the filters that are built in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <slab5/datatype.hpp>
#include <slab5/filter.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace slab5 {

/// What a new dataset's chunks hold, as they are stored. All of it is borrowed for one call.
struct ChunkDescription {
  const Datatype& datatype;
  /// Stored bytes of one element. They differ from the datatype's size if it has variable parts or references.
  std::uint32_t element_size;
  const Shape& shape;
  /// One stored element, or empty for zeros.
  std::span<const std::byte> fill{};
  bool undefined_fill = false;
  /// The filters are those of a dataset that is being copied, so they may have settings that a new one is refused.
  bool has_stored_filters = false;
};

/// What a codec keeps from one chunk to the next, such as a compressor's tables.
class SLAB5_API CodecState {
 public:
  virtual ~CodecState() = default;
};

/// One run of one filter over one chunk.
class SLAB5_API CodecCall {
 public:
  /// The filter's client data. They come from the file, so they are no more to be trusted than `input`.
  std::span<const std::uint32_t> parameters{};
  std::span<const std::byte> input{};
  /// Room for the result, which never overlaps `input`.
  std::span<std::byte> output{};
  bool verify_checksums = true;
  /// When encoding: no earlier filter has changed `input`, so a codec may drop bits that mean little in an element.
  bool holds_elements = true;
  /// Filter::optional.
  bool is_optional = false;

  /// A parameter, or `otherwise` if the list is too short.
  [[nodiscard]] std::uint32_t parameter(std::size_t index, std::uint32_t otherwise = 0) const {
    return index < parameters.size() ? parameters[index] : otherwise;
  }
  /// Working memory within the file's budget. Asking again gives up the earlier span.
  virtual Result<std::span<std::byte>> scratch(std::uint64_t size) = 0;
  /// Null, or what this codec left here in an earlier call. No other thread uses it during this one.
  virtual std::unique_ptr<CodecState>& state() = 0;

 protected:
  ~CodecCall() = default;
};

/// The code of a filter. List your own in FileOptions::codecs. Many threads call it at once, and it must not throw.
class SLAB5_API Codec {
 public:
  /// What a call made: the first part of its output or, to save a copy, any part of its input or of its state().
  using Output = Result<std::span<const std::byte>>;

  [[nodiscard]] virtual FilterId id() const = 0;
  /// Undoes the filter. A stream that needs more room than `call.output` is damaged.
  virtual Output decode(CodecCall& call) const = 0;
  /// Applies the filter; `call.output` has encoded_bound() bytes. By default it fails as unsupported.
  virtual Output encode(CodecCall& /*call*/) const { return Error(ErrorCode::unsupported, "it only decodes"); }
  /// The most bytes that any writer's encoding of `size` bytes takes. By default an eighth and 1 KiB more.
  [[nodiscard]] virtual std::uint64_t encoded_bound(std::span<const std::uint32_t> /*parameters*/,
                                                    std::uint64_t size) const {
    return size > UINT64_MAX / 2 ? UINT64_MAX : size + size / 8 + 1024;
  }
  /// Checks a new dataset's filter and completes its parameters. They may be those of another dataset.
  /// ErrorCode::wrong_type says that the filter does not apply to such chunks.
  virtual Result<void> configure(Filter& /*filter*/, const ChunkDescription& /*chunk*/) const { return {}; }
  /// If not, only the threads that call the library run it, and a transfer through it has no others.
  [[nodiscard]] virtual bool runs_on_any_thread() const { return true; }

 protected:
  /// A codec is owned through its own type, as std::make_shared does it.
  ~Codec() = default;
};

/// `level` is 0 to 9.
SLAB5_API Filter deflate(std::uint32_t level = 4);
/// Groups the bytes of the elements by significance, which helps a compressor that follows.
SLAB5_API Filter shuffle();
/// A checksum of each chunk.
SLAB5_API Filter fletcher32();
/// Stores only the significant bits of the datatype.
SLAB5_API Filter nbit();
/// Stores integers less their minimum, in `bits` bits, or in more where a chunk needs them: nothing is lost.
SLAB5_API Filter scaleoffset_integer(std::uint32_t bits = 0);
/// Stores floats rounded to `digits` decimal places. This loses precision; integers stay whole.
SLAB5_API Filter scaleoffset_decimal(std::int32_t digits);

enum class SzipCoding : std::uint8_t { entropy = 4, nearest_neighbor = 32 };
/// `pixels_per_block` is even and at most 32.
SLAB5_API Filter szip(std::uint32_t pixels_per_block = 8, SzipCoding coding = SzipCoding::nearest_neighbor);

/// Fast and light; h5py has it built in.
SLAB5_API Filter lzf();
/// A `block_size` of 0 makes each chunk one block, up to 1 GiB.
SLAB5_API Filter lz4(std::uint32_t block_size = 0);
/// `level` is at most 22; negative ones are faster.
SLAB5_API Filter zstd(std::int32_t level = 3);
/// `level` is 1 to 9.
SLAB5_API Filter bzip2(std::uint32_t level = 9);

enum class BitshuffleCompressor : std::uint8_t { none = 0, lz4 = 2, zstd = 3 };
/// Groups the bits of the elements by significance and compresses them. `level` is zstd's.
SLAB5_API Filter bitshuffle(BitshuffleCompressor compressor = BitshuffleCompressor::lz4, std::int32_t level = 3);

enum class BloscCompressor : std::uint8_t { blosclz, lz4, lz4hc, snappy, zlib, zstd };
enum class BloscShuffle : std::uint8_t { none, bytes, bits };
/// `level` is 0 to 9.
SLAB5_API Filter blosc(std::uint32_t level = 5, BloscCompressor compressor = BloscCompressor::lz4,
                       BloscShuffle rearrange = BloscShuffle::bytes);
/// Blosc's successor. It has no snappy.
SLAB5_API Filter blosc2(std::uint32_t level = 5, BloscCompressor compressor = BloscCompressor::lz4,
                        BloscShuffle rearrange = BloscShuffle::bytes);

/// For nanopore signals and other integers of 1, 2 or 4 bytes that change slowly. `level` is zstd's, or 0 for none.
/// `version` is 0 or 1; they differ only for integers of one byte.
SLAB5_API Filter vbz(std::uint32_t level = 1, std::uint32_t version = 0);

/// ZFP takes floats and integers of 4 or 8 bytes, in chunks with at most 4 dimensions above 1. This mode loses nothing.
SLAB5_API Filter zfp_reversible();
/// Lossy: each number takes `bits` bits on average.
SLAB5_API Filter zfp_rate(double bits);
/// Lossy: keeps `bits` bit planes, 1 to 64, which bounds the error relative to the largest neighbouring number.
SLAB5_API Filter zfp_precision(std::uint32_t bits);
/// Lossy, for floats: keeps the absolute error within `tolerance`, as far as the type's precision allows.
SLAB5_API Filter zfp_accuracy(double tolerance);

/// The filter of a name that filter_name() gives. "gzip" is deflate, "bitshuffle" includes LZ4, and
/// "bitshuffle-zstd" and "bitshuffle-plain" are its other forms. "zfp" is lossless, and "zfp-rate",
/// "zfp-precision" and "zfp-accuracy" need a level. `level` is the compression level, szip's pixels per block, the
/// decimal places of scaleoffset and zfp-accuracy, or the bits of ZFP's other modes. A filter that this build lacks is
/// an error.
SLAB5_API Result<Filter> make_filter(std::string_view name, std::optional<std::int32_t> level);
SLAB5_API Result<Filter> make_filter(std::string_view name);

/// "deflate", "zstd" and so on, whether or not this build has the codec. Empty for a number that is no FilterId.
SLAB5_API std::string_view filter_name(FilterId id);

/// The filters whose codecs this build has.
SLAB5_API std::vector<FilterId> built_in_filters();

}  // namespace slab5
