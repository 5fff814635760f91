// The work that bounds some of the workloads, with no library of HDF5 around it.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace slab5::bench {

using ByteString = std::vector<std::byte>;

std::size_t all_cores();

enum class PageCache : bool { keep, drop };
void sync_file(const std::string& path, PageCache pages);

struct FilePiece {
  std::size_t offset;
  std::span<std::byte> target;
};

/// Reads `count` pieces of a file.
void read_pieces(const std::string& path, std::size_t count, std::size_t threads,
                 const std::function<FilePiece(std::size_t)>& piece);

/// These two move as many bytes as the file has: by `pread` on all cores, and by one `pwrite` to a new file.
void read_whole_file(const std::string& path);
void write_file_like(const std::string& path);
/// Reads it in order and on one thread, which suits a disk.
void stream_file(const std::string& path);
/// Writes as many bytes again behind its end.
void double_file(const std::string& path);

/// The square chunks of a square matrix of four-byte elements, each shuffled.
std::vector<ByteString> shuffled_chunks(std::span<const std::byte> matrix, std::size_t side, std::size_t chunk_side);
std::vector<ByteString> cut_into(std::span<const std::byte> bytes, std::size_t size);

/// These two use all cores, and libdeflate at level 4.
std::vector<ByteString> deflate_each(const std::vector<ByteString>& chunks);
/// Each gives `size` bytes, which go one after another into `target` as far as that has room.
void inflate_each(const std::vector<ByteString>& chunks, std::size_t size, std::span<std::byte> target);

/// Returns how many bytes of `to` it has filled.
using Coder = std::size_t (*)(const ByteString& from, std::span<std::byte> to);
struct BareCodec {
  Coder encode = nullptr;
  Coder decode = nullptr;
};
/// A filter's library, with the filter's default settings for frames of uint16. Nulls if it has none here.
BareCodec bare_codec(const std::string& name);
std::vector<ByteString> encode_each(const std::vector<ByteString>& chunks, Coder encode);
/// Uses all cores, and keeps no result. A plain chunk has `size` bytes.
void code_each(const std::vector<ByteString>& chunks, Coder code, std::size_t size);

}  // namespace slab5::bench
