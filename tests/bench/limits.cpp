#include "limits.hpp"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <thread>

#ifdef BARE_CODECS
#include <blosc.h>
#include <bzlib.h>
#include <lz4.h>
#include <zstd.h>
extern "C" {
#include <szlib.h>
}
#endif

namespace slab5::bench {
namespace {

/// Runs `work(first, end)` for an equal share of `count` items on each thread.
void share_out(std::size_t count, std::size_t threads, const std::function<void(std::size_t, std::size_t)>& work) {
  std::vector<std::jthread> helpers;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    helpers.emplace_back(work, count * thread / threads, count * (thread + 1) / threads);
  }
  work(0, count / threads);
}

std::span<std::byte> room_for_file(const std::string& path) {
  static ByteString room;
  const auto size = static_cast<std::size_t>(std::filesystem::file_size(path));
  room.resize(std::max(room.size(), size));
  return {room.data(), size};
}

void append_to(const std::string& path, std::span<const std::byte> bytes) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const off_t end = ::lseek(file, 0, SEEK_END);
  ::fallocate(file, 0, end, static_cast<off_t>(bytes.size()));
  if (::pwrite(file, bytes.data(), bytes.size(), end) < 0) std::abort();
  ::close(file);
}

}  // namespace

std::size_t all_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

void sync_file(const std::string& path, PageCache pages) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (::fsync(file) != 0) std::abort();
  if (pages == PageCache::drop && ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0) std::abort();
  ::close(file);
}

void read_pieces(const std::string& path, std::size_t count, std::size_t threads,
                 const std::function<FilePiece(std::size_t)>& piece) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  share_out(count, threads, [&](std::size_t first, std::size_t end) {
    for (std::size_t at = first; at < end; ++at) {
      const auto [offset, target] = piece(at);
      if (::pread(file, target.data(), target.size(), static_cast<off_t>(offset)) < 0) std::abort();
    }
  });
  ::close(file);
}

void read_whole_file(const std::string& path) {
  // It starts within a page, as elements do: some processors copy slowly if the target's place in its page is just
  // past the source's.
  constexpr std::size_t kStart = 2048;
  const std::span<std::byte> room = room_for_file(path);
  const std::size_t size = room.size() / all_cores();
  read_pieces(path, all_cores(), all_cores(), [&](std::size_t piece) {
    return FilePiece{kStart + piece * size, room.subspan(piece * size, size)};
  });
}

void write_file_like(const std::string& path) {
  const std::string copy = path + "-like";
  ::unlink(copy.c_str());
  append_to(copy, room_for_file(path));
}

void stream_file(const std::string& path) {
  // The system reads ahead best of reads that start small.
  constexpr std::size_t kFirst = 4096;
  const std::span<std::byte> room = room_for_file(path);
  read_pieces(path, 2, 1, [&](std::size_t piece) {
    return piece == 0 ? FilePiece{0, room.first(kFirst)} : FilePiece{kFirst / 2, room};
  });
}

void double_file(const std::string& path) { append_to(path, room_for_file(path)); }

std::vector<ByteString> shuffled_chunks(std::span<const std::byte> matrix, std::size_t side, std::size_t chunk_side) {
  constexpr std::size_t kElementSize = 4;
  const std::size_t across = (side + chunk_side - 1) / chunk_side;
  const std::size_t plane = chunk_side * chunk_side;
  std::vector<ByteString> chunks(across * across, ByteString(plane * kElementSize));
  for (std::size_t at = 0; at < matrix.size(); ++at) {
    const std::size_t row = at / kElementSize / side;
    const std::size_t column = at / kElementSize % side;
    ByteString& chunk = chunks[row / chunk_side * across + column / chunk_side];
    chunk[at % kElementSize * plane + row % chunk_side * chunk_side + column % chunk_side] = matrix[at];
  }
  return chunks;
}

std::vector<ByteString> cut_into(std::span<const std::byte> bytes, std::size_t size) {
  std::vector<ByteString> pieces;
  for (; bytes.size() >= size; bytes = bytes.subspan(size)) pieces.emplace_back(bytes.data(), bytes.data() + size);
  return pieces;
}

std::vector<ByteString> deflate_each(const std::vector<ByteString>& chunks) {
  std::vector<ByteString> deflated(chunks.size());
  share_out(chunks.size(), all_cores(), [&](std::size_t first, std::size_t end) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> codec(
        libdeflate_alloc_compressor(4), libdeflate_free_compressor);
    ByteString out(libdeflate_zlib_compress_bound(codec.get(), chunks[0].size()));
    for (std::size_t at = first; at < end; ++at) {
      const std::size_t size =
          libdeflate_zlib_compress(codec.get(), chunks[at].data(), chunks[at].size(), out.data(), out.size());
      deflated[at].assign(out.data(), out.data() + size);
    }
  });
  return deflated;
}

void inflate_each(const std::vector<ByteString>& chunks, std::size_t size, std::span<std::byte> target) {
  share_out(chunks.size(), all_cores(), [&](std::size_t first, std::size_t end) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> codec(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    ByteString spare(size);
    for (std::size_t at = first; at < end; ++at) {
      std::byte* const to = (at + 1) * size <= target.size() ? &target[at * size] : spare.data();
      if (libdeflate_zlib_decompress(codec.get(), chunks[at].data(), chunks[at].size(), to, size, nullptr) !=
          LIBDEFLATE_SUCCESS) {
        std::abort();
      }
    }
  });
}

#ifdef BARE_CODECS

BareCodec bare_codec(const std::string& name) {
  using Room = std::span<std::byte>;
  static constexpr auto kChars = [](const auto& bytes) {
    return const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
  };
  static constexpr auto kLz4 = [](auto code, const ByteString& from, Room to) -> std::size_t {
    return code(kChars(from), kChars(to), static_cast<int>(from.size()), static_cast<int>(to.size()));
  };
  static constexpr auto kSzip = [](auto code, const ByteString& from, Room to) {
    SZ_com_t settings{SZ_NN_OPTION_MASK | SZ_LSB_OPTION_MASK | SZ_RAW_OPTION_MASK, 16, 8, 512};
    std::size_t size = to.size();
    if (code(to.data(), &size, from.data(), from.size(), &settings) != SZ_OK) std::abort();
    return size;
  };
  static constexpr auto kBzip2 = [](auto code, const ByteString& from, Room to, auto... settings) -> std::size_t {
    auto size = static_cast<unsigned>(to.size());
    if (code(kChars(to), &size, kChars(from), static_cast<unsigned>(from.size()), settings...) != BZ_OK) std::abort();
    return size;
  };
  const std::map<std::string, BareCodec> codecs{
      {"lz4",
       {[](const ByteString& from, Room to) { return kLz4(LZ4_compress_default, from, to); },
        [](const ByteString& from, Room to) { return kLz4(LZ4_decompress_safe, from, to); }}},
      {"zstd",
       {[](const ByteString& from, Room to) {
          return ZSTD_compress(to.data(), to.size(), from.data(), from.size(), 3);
        },
        [](const ByteString& from, Room to) {
          return ZSTD_decompress(to.data(), to.size(), from.data(), from.size());
        }}},
      {"blosc",
       {[](const ByteString& from, Room to) -> std::size_t {
          return blosc_compress_ctx(5, BLOSC_SHUFFLE, 2, from.size(), from.data(), to.data(), to.size(), "lz4", 0, 1);
        },
        [](const ByteString& from, Room to) -> std::size_t {
          return blosc_decompress_ctx(from.data(), to.data(), to.size(), 1);
        }}},
      {"szip",
       {[](const ByteString& from, Room to) { return kSzip(SZ_BufftoBuffCompress, from, to); },
        [](const ByteString& from, Room to) { return kSzip(SZ_BufftoBuffDecompress, from, to); }}},
      {"bzip2",
       {[](const ByteString& from, Room to) { return kBzip2(BZ2_bzBuffToBuffCompress, from, to, 9, 0, 0); },
        [](const ByteString& from, Room to) { return kBzip2(BZ2_bzBuffToBuffDecompress, from, to, 0, 0); }}}};
  return codecs.contains(name) ? codecs.at(name) : BareCodec();
}

#else

BareCodec bare_codec(const std::string& /*name*/) { return {}; }

#endif

std::vector<ByteString> encode_each(const std::vector<ByteString>& chunks, Coder encode) {
  std::vector<ByteString> encoded;
  for (const ByteString& chunk : chunks) {
    ByteString& bytes = encoded.emplace_back(2 * chunk.size());
    bytes.resize(encode(chunk, bytes));
  }
  return encoded;
}

void code_each(const std::vector<ByteString>& chunks, Coder code, std::size_t size) {
  share_out(chunks.size(), all_cores(), [&](std::size_t first, std::size_t end) {
    ByteString out(size);
    for (std::size_t at = first; at < end; ++at) {
      if (code(chunks[at], out) - 1 >= size) std::abort();
    }
  });
}

}  // namespace slab5::bench
