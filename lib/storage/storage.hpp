// The address space over a driver: every byte of a file passes through here.
#pragma once

#include <memory>
#include <slab5/file.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// Reads are safe from many threads. The caller runs each edit alone, between begin() and finish() or roll_back().
class Storage : public AddressSpace {
 public:
  /// `options` and `budget` must outlive the storage. Both take the file's lock.
  static Result<std::unique_ptr<Storage>> open(std::shared_ptr<Driver> driver, const FileOptions& options,
                                               Budget& budget);
  /// The same on the driver that `options` names, or else on the one that the path and the superblock call for.
  static Result<std::unique_ptr<Storage>> open(std::string_view path, const FileOptions& options, Budget& budget);
  virtual ~Storage() = default;

  [[nodiscard]] virtual Address root() const = 0;
  [[nodiscard]] virtual FileInfo info() const = 0;
  [[nodiscard]] virtual bool writable() const = 0;
  virtual Result<void> read_user_block(MutableBytes target) = 0;
  /// Raw bytes with no copy, if the driver has them in memory; else an empty span.
  virtual Result<Bytes> view(Structure kind, Address address, std::uint64_t size) = 0;
  /// The superblock, its extension and the file-wide structures that only these point to.
  virtual Result<void> walk(ExtentVisitor visit) = 0;
  /// Commits if there are changes, and lets go of the driver and its lock.
  virtual Result<void> close() = 0;

#if SLAB5_WRITE
  /// An empty file. The caller makes the root group in a first transaction and gives it to set_root().
  static Result<std::unique_ptr<Storage>> create(std::shared_ptr<Driver> driver, const FileOptions& options,
                                                 Budget& budget);
  static Result<std::unique_ptr<Storage>> create(std::string_view path, const FileOptions& options, Budget& budget);
  virtual Result<void> set_root(Address root) = 0;
  virtual Result<void> write_user_block(Bytes bytes) = 0;

  /// Starts a call's transaction. It costs a few stores, as does finish().
  virtual Result<void> begin() = 0;
  virtual void finish() = 0;
  /// Metadata, held writes and allocations are again as at begin().
  virtual void roll_back() = 0;

  /// write() for bytes that must change with the metadata or not at all: heap ids, references, the fill that a
  /// shrink writes. They are undone with the transaction, and do not touch committed bytes before the commit.
  virtual Result<void> write_held(Structure kind, Address address, Bytes bytes) = 0;
  /// Whether this space was allocated in the running transaction, so that nothing else can point to it.
  [[nodiscard]] virtual bool is_new(Address address) const = 0;

  /// Whether the changes that are held back have outgrown their part of the budget. The caller then commits, once
  /// the file is in a state between two calls.
  [[nodiscard]] virtual bool needs_commit() const = 0;
  virtual Result<void> commit() = 0;
  /// A commit that also makes a new file durable, now and from then on.
  virtual Result<void> flush() = 0;
#endif

 protected:
  using AddressSpace::AddressSpace;
};

}  // namespace slab5::internal
