#include "limits.hpp"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <thread>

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
  const std::span<std::byte> bytes = room_for_file(path);
  const std::string copy = path + "-like";
  ::unlink(copy.c_str());
  const int file = ::open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  ::fallocate(file, 0, 0, static_cast<off_t>(bytes.size()));
  if (::pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  ::close(file);
}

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

}  // namespace slab5::bench
