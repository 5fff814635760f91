// One rank's way to the file through MPI-IO.
#pragma once

#include <memory>
#include <slab5/mpi.hpp>

#include "format/base/buffer.hpp"
#include "lib/driver/system.hpp"
#include "lib/io/range.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// Each rank opens it on its own, so that one that fails leaves no other waiting in MPI. Every write is of one range:
/// given a view with gaps, MPI-IO may read those and write them back.
class ElementFile {
 public:
  /// It keeps a copy of the hints.
  explicit ElementFile(MPI_Info hints);
  ElementFile(const ElementFile&) = delete;
  ElementFile& operator=(const ElementFile&) = delete;
  ~ElementFile();

  /// Closes what it has open first.
  Result<void> open(const std::string& path, Access access);
  Result<void> close();
  [[nodiscard]] bool is_open() const { return file_ != MPI_FILE_NULL; }
  /// The offset of address 0.
  void set_base(std::uint64_t base) { base_ = base; }

  /// By offset. Gives the number of bytes read, which is less than the target's size only at the end of the file.
  Result<std::size_t> read(std::uint64_t offset, MutableBytes target);
  /// By address.
  Result<void> write(std::uint64_t address, Bytes bytes);
  /// A hint that these addresses will be written. A file system takes writes faster into space that it has reserved.
  void expect_writes(Range range);
  Result<void> sync();

  [[nodiscard]] bool was_written() const { return was_written_; }
  void forget_writes() { was_written_ = false; }

 private:
  MPI_Info hints_ = MPI_INFO_NULL;
  MPI_File file_ = MPI_FILE_NULL;
  /// For reserving space, which MPI-IO does by writing zeros, and for a name that MPI-IO takes.
  std::unique_ptr<NativeFile> native_;
  std::uint64_t base_ = 0;
  /// The threads of a read take turns, so MPI_THREAD_SERIALIZED is enough for them.
  Mutex mutex_;
  bool was_written_ = false;
};

/// Joins writes that follow each other in the file, and never fills a gap between them.
class WriteJoiner {
 public:
  WriteJoiner(ElementFile& file, Budget& budget)
      : file_(file), buffer_(budget), capacity_(budget.share(share::kWriteWindow)) {}

  /// The most bytes that it joins.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  /// The bytes must stay until flush().
  Result<void> write(std::uint64_t address, Bytes bytes);
  /// Room that the caller fills before its next call.
  Result<MutableBytes> room(std::uint64_t address, std::size_t size);
  Result<void> flush();

 private:
  [[nodiscard]] bool can_join(std::uint64_t address, std::size_t size) const {
    return !pending_.empty() && address == start_ + pending_.size() && fits_within(pending_.size(), size, capacity_);
  }

  ElementFile& file_;
  Buffer<> buffer_;
  std::size_t capacity_;
  /// What is to be written at `start_`: the caller's own bytes, or all of the buffer.
  Bytes pending_;
  std::uint64_t start_ = 0;
};

}  // namespace slab5::internal
