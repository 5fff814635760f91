#include "mpi/element_file.hpp"

#include <array>

#include "format/base/failure.hpp"

namespace slab5::internal {
namespace {

/// MPI counts in an int.
constexpr std::size_t kLargestTransfer = 1024 * kMiB;

Result<void> check_mpi_io(int code, const char* action) {
  if (code == MPI_SUCCESS) return {};
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return fail(ErrorCode::io, {"MPI-IO cannot ", action, ": ", std::string_view(text.data(), length)});
}

std::size_t transferred_size(const MPI_Status& status) {
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return static_cast<std::size_t>(std::max(size, 0));
}

/// Open MPI 4 overruns a buffer with a path of about 240 bytes, and ROMIO takes what precedes a colon for the kind of
/// file system. Such a file goes by the name of a descriptor.
std::string name_for_mpi_io(const std::string& path, const NativeFile& file) {
  constexpr std::size_t kLongestPath = 200;
  if (path.size() <= kLongestPath && path.find(':') == std::string::npos) return path;
  const std::string alias = "/dev/fd/" + std::to_string(file.descriptor());
  return name_exists(alias) ? alias : path;
}

}  // namespace

ElementFile::ElementFile(MPI_Info hints) {
  if (hints != MPI_INFO_NULL) MPI_Info_dup(hints, &hints_);
}

ElementFile::~ElementFile() {
  static_cast<void>(close());
  if (hints_ != MPI_INFO_NULL) MPI_Info_free(&hints_);
}

Result<void> ElementFile::open(const std::string& path, Access access) {
  SLAB5_TRY(close());
  const bool writes = access != Access::read;
  SLAB5_TRY_ASSIGN(native_, open_native_file({path}, writes ? Access::read_write : Access::read));
  const std::string name = name_for_mpi_io(path, *native_);
  const int mode = writes ? MPI_MODE_RDWR : MPI_MODE_RDONLY;
  MPI_File opened = MPI_FILE_NULL;
  SLAB5_TRY(check_mpi_io(MPI_File_open(MPI_COMM_SELF, name.c_str(), mode, hints_, &opened), "open it"));
  file_ = opened;
  return check_mpi_io(MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN), "open it");
}

Result<void> ElementFile::close() {
  const std::unique_ptr<NativeFile> closed_last = std::move(native_);
  MPI_File closing = std::exchange(file_, MPI_FILE_NULL);
  return closing != MPI_FILE_NULL ? check_mpi_io(MPI_File_close(&closing), "close it") : Result<void>();
}

Result<std::size_t> ElementFile::read(std::uint64_t offset, MutableBytes target) {
  const Guard guard(mutex_);
  std::size_t done = 0;
  while (done < target.size()) {
    const std::size_t size = std::min(target.size() - done, kLargestTransfer);
    MPI_Status status;
    SLAB5_TRY(check_mpi_io(MPI_File_read_at(file_, static_cast<MPI_Offset>(offset + done), target.data() + done,
                                            static_cast<int>(size), MPI_BYTE, &status),
                           "read it"));
    const std::size_t count = transferred_size(status);
    if (count == 0) break;
    done += count;
  }
  return done;
}

Result<void> ElementFile::write(std::uint64_t address, Bytes bytes) {
  const Guard guard(mutex_);
  was_written_ = true;
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t size = std::min(bytes.size() - done, kLargestTransfer);
    MPI_Status status;
    SLAB5_TRY(check_mpi_io(MPI_File_write_at(file_, static_cast<MPI_Offset>(base_ + address + done),
                                             bytes.data() + done, static_cast<int>(size), MPI_BYTE, &status),
                           "write to it"));
    // Open MPI reports a write that the system has refused as a success that has moved nothing.
    const std::size_t count = transferred_size(status);
    if (count == 0 || count > size) {
      return fail(ErrorCode::io, {"MPI-IO cannot write at address ", address + done, "; the disk may be full"});
    }
    done += count;
  }
  return {};
}

void ElementFile::expect_writes(Range range) {
  constexpr std::uint64_t kSmallestWorthReserving = 256 * kKiB;
  if (range.size >= kSmallestWorthReserving) static_cast<void>(native_->reserve(base_ + range.start, range.size));
}

Result<void> ElementFile::sync() { return check_mpi_io(MPI_File_sync(file_), "sync it"); }

Result<void> WriteJoiner::write(std::uint64_t address, Bytes bytes) {
  if (can_join(address, bytes.size())) {
    SLAB5_TRY_ASSIGN(const MutableBytes target, room(address, bytes.size()));
    copy_bytes(bytes, target.data());
    return {};
  }
  SLAB5_TRY(flush());
  start_ = address;
  pending_ = bytes;
  return {};
}

Result<MutableBytes> WriteJoiner::room(std::uint64_t address, std::size_t size) {
  if (!can_join(address, size)) {
    SLAB5_TRY(flush());
    start_ = address;
  }
  if (buffer_.empty()) SLAB5_TRY(buffer_.append(pending_));
  SLAB5_TRY(buffer_.make_room(size));
  SLAB5_TRY(buffer_.resize(buffer_.size() + size));
  pending_ = buffer_.span();
  return buffer_.span().last(size);
}

Result<void> WriteJoiner::flush() {
  const Bytes bytes = std::exchange(pending_, {});
  Result<void> written = bytes.empty() ? Result<void>() : file_.write(start_, bytes);
  buffer_.clear();
  return written;
}

}  // namespace slab5::internal
