// Where a file's bytes are kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>
#include <span>
#include <string>
#include <string_view>

namespace slab5 {

class Locator;

namespace internal {
class FileSet;
class ReferenceOrigin;
}  // namespace internal

/// How a driver is asked to open its file.
enum class Access : std::uint8_t {
  read,
  read_write,
  create_new,      ///< ErrorCode::exists if it is there.
  open_or_create,  ///< It keeps its content, so that the lock can be taken before anything is lost.
};

enum class Lock : std::uint8_t { none, shared, exclusive };

/// One range of a batch.
struct ReadRequest {
  std::uint64_t offset = 0;
  std::span<std::byte> target{};
};

/// What reads and writes cost, so that the library can plan them. The defaults describe a local disk.
struct DriverCosts {
  /// Moving this many bytes takes about as long as one more request. Ranges that lie closer are read as one.
  std::uint64_t bytes_per_request = 4096;
  /// How many requests of a batch the driver can wait for at once. The library calls read_batch() only if this is
  /// more than 1 and the driver reads_concurrently(). It then also fetches ahead in a file that it only reads.
  unsigned requests_in_flight = 1;
  /// Without it, each read and write of raw data reaches the driver in the call that makes it.
  bool buffers_raw_data = true;
  /// Unless it is 0, each write is of whole, aligned sectors of this size, and leaves no gap after the file's end.
  /// truncate() then only cuts.
  std::uint32_t sector_size = 0;
  /// As on littlefs: all changes since the last sync() count at once at the next, and none of them counts after a
  /// crash, or if the driver is destroyed before it. A commit then needs no journal.
  bool syncs_atomically = false;
};

/// An array of bytes. Derive from it to keep files anywhere; only read() and size() are needed for reading.
/// Calls come one at a time, unless reads_concurrently() says that reads may overlap each other.
/// A driver must not throw.
// All of it is inline, since the library is built without the RTTI that a derived class may need.
class SLAB5_API Driver {
 public:
  virtual ~Driver() = default;

  /// Fills all of `target`, with zeros for what lies past the end. If something else has truncated the file since
  /// size() was called, reading what is lost must be an error.
  virtual Result<void> read(std::uint64_t offset, std::span<std::byte> target) = 0;
  using Arrival = FunctionRef<Result<void>(std::size_t index)>;
  /// Fills each request as read() does, in any order, and calls `arrived` on the calling thread as each is complete.
  /// It stops at the first error, its own or that of `arrived`, and touches no target after it has returned.
  virtual Result<void> read_batch(std::span<const ReadRequest> requests, Arrival arrived) {
    for (std::size_t index = 0; index < requests.size(); ++index) {
      SLAB5_TRY(read(requests[index].offset, requests[index].target));
      SLAB5_TRY(arrived(index));
    }
    return {};
  }
  /// In bytes. After a crash it must be what the last sync() left, or later: the journal is found from it.
  virtual Result<std::uint64_t> size() = 0;

  /// Writes all of `bytes`. A gap between the old end and `offset` reads as zeros.
  virtual Result<void> write(std::uint64_t /*offset*/, std::span<const std::byte> /*bytes*/) {
    return Error(ErrorCode::read_only, "its driver cannot write");
  }
  /// Cuts the file, or extends it with zeros.
  virtual Result<void> truncate(std::uint64_t /*size*/) {
    return Error(ErrorCode::read_only, "its driver cannot set the size");
  }
  /// Makes the file reach at least to the end of this range, and makes sure if it can that the disk has room for it.
  virtual Result<void> reserve(std::uint64_t offset, std::uint64_t size) {
    SLAB5_TRY_ASSIGN(const std::uint64_t present, this->size());
    return present < offset + size ? truncate(offset + size) : Result<void>();
  }
  /// Returns once the earlier writes, the size and a new file's name would survive a power cut.
  virtual Result<void> sync() { return {}; }
  /// A hint that sync() will follow, so that the disk may start on the earlier writes. It does not wait.
  virtual void start_sync() {}
  /// Does not wait: ErrorCode::locked if another process stands in the way, ErrorCode::unsupported if the file
  /// system has no locks, ErrorCode::not_found if the file was replaced since it was opened and should be again.
  virtual Result<void> lock(Lock /*kind*/) { return {}; }
  /// For FileOptions::overwrite: from now on the driver holds an empty file, and the old content stays under its name,
  /// whole and locked, until publish(). False if the driver cannot do that; the old content is then truncated.
  virtual Result<bool> stage() { return false; }
  enum class OldContent : std::uint8_t { stays, goes };
  /// Comes before publish() for each staged member of a family, split or multi file, and last for the first member,
  /// whose old content goes. It makes the new content outlast a crash, so that the set is never a mix of old and new.
  virtual Result<void> prepare_to_publish(OldContent /*old*/) { return {}; }
  /// Follows each flush or close that had changes. After stage() it puts the new content in place of the old, in one
  /// step. It fails if nobody could open the committed file, as when that has been deleted.
  virtual Result<void> publish() { return {}; }

  [[nodiscard]] virtual DriverCosts costs() const { return {}; }
  [[nodiscard]] virtual bool reads_concurrently() const { return false; }
  /// Whether a write within one aligned 4 KiB of the file is made whole or not at all, though it fails or the process
  /// is killed. With Durability::kill, a commit that changes only such a page then needs no journal.
  [[nodiscard]] virtual bool writes_pages_whole() const { return false; }
  /// The whole content, if it lies in memory, good until the next write or truncate. It is then read with no copy.
  [[nodiscard]] virtual std::span<const std::byte> view() const { return {}; }
  /// Any bytes that are the same each time this file is opened, and differ for every other file, even one that has
  /// replaced it. By them a Reference recognises its file. If they are empty, it recognises only this driver object.
  [[nodiscard]] virtual std::string identity() const { return {}; }
  /// The POSIX descriptor of the one file that it keeps its bytes in, or -1.
  [[nodiscard]] virtual int descriptor() const { return -1; }
  /// Only the library's own family, split and multi drivers have one.
  [[nodiscard]] virtual internal::FileSet* file_set() { return nullptr; }

 protected:
  /// Says that the driver holds another file from now on, so that references from the old one are refused in it.
  void note_other_file() { ++generation_; }

 private:
  friend class internal::ReferenceOrigin;
  std::uint32_t generation_ = 0;
};

/// Makes drivers from names: for the file that the caller opens, and for those that its links lead to.
class SLAB5_API DriverFactory {
 public:
  virtual ~DriverFactory() = default;
  /// ErrorCode::not_found if there is no such file and `access` does not create it.
  virtual Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const = 0;
  /// A factory whose paths count from this directory, even after it is renamed or the working directory changes.
  /// A family adds its later members through it. If it is null, the family gives whole paths to this one.
  [[nodiscard]] virtual std::shared_ptr<const DriverFactory> in_directory(std::string_view /*path*/) const {
    return nullptr;
  }
  /// Deletes a member that a family no longer needs. By default it stays, empty.
  virtual Result<void> remove(std::string_view /*path*/) const { return {}; }
  /// For a factory whose paths are not those of the local file system: what finds the files that its files name.
  [[nodiscard]] virtual const Locator* locator() const { return nullptr; }
};

using DriverChoice = std::shared_ptr<const DriverFactory>;

}  // namespace slab5
