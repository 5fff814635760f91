// The address space over a driver: every byte of a file passes through here.
#pragma once

#include <memory>
#include <slab5/file_info.hpp>
#include <slab5/file_options.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

class Codecs;
class Editor;
enum class CommitOccasion : std::uint8_t;
enum class Locality : std::uint8_t;

/// Why a file is opened.
enum class Purpose : std::uint8_t {
  use,
  inspect,   ///< Read-only, as far as it goes: the file may be truncated, and its extension damaged.
  recover,   ///< Read-write, though the superblock says that a writer has the file.
  snapshot,  ///< The last commit of a file that this process is editing.
};

/// Reads are safe from many threads. The caller runs each edit alone, as a call of editor(),
/// and within an edit only reads may overlap each other.
class Storage final : public AddressSpace {
 public:
  /// `options` and `budget` must outlive the storage. Both take the file's lock, and finish an interrupted commit.
  static Result<std::unique_ptr<Storage>> open(std::shared_ptr<Driver> driver, const FileOptions& options,
                                               Budget& budget, Purpose purpose = Purpose::use);
  /// The same on the driver that `options` names, or else on the one that the path calls for.
  static Result<std::unique_ptr<Storage>> open(std::string_view path, const FileOptions& options, Budget& budget,
                                               Purpose purpose = Purpose::use);
  ~Storage();

  [[nodiscard]] Address root() const;
  [[nodiscard]] FileInfo info() const;
  [[nodiscard]] bool writable() const { return mode_ == Mode::read_write || mode_ == Mode::swmr_write; }
  [[nodiscard]] const FileOptions& options() const { return options_; }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] bool is_swmr_reader() const { return kHas<Feature::swmr> && mode_ == Mode::swmr_read; }
  [[nodiscard]] bool is_swmr_writer() const { return kHas<Feature::swmr> && mode_ == Mode::swmr_write; }
  /// Whether the superblock says so. The writer may have died.
  [[nodiscard]] bool has_swmr_writer() const;
  [[nodiscard]] const std::shared_ptr<Driver>& driver() const;
  [[nodiscard]] Codecs& codecs() const;
  Result<void> read_user_block(MutableBytes target);
  /// By the driver's own offsets, so it sees only what has been committed.
  Result<void> read_image(std::uint64_t offset, MutableBytes target);
  Result<SpaceInfo> space_info();
  /// Raw bytes with no copy, if the file is read-only and its driver has them in memory; else an empty span.
  Result<Bytes> view(Structure kind, Address address, std::uint64_t size);
  /// Reads ranges, whose offsets are addresses, as Driver::read_batch() does. It sees changes that are not committed.
  Result<void> read_batch(Structure kind, std::span<const ReadRequest> requests, Driver::Arrival arrived);
  [[nodiscard]] const DriverCosts& costs() const;
  /// The superblock, its extension and the file-wide structures that only these point to, except the shared
  /// message table. After them it fails if the file is truncated.
  Result<void> walk(ExtentVisitor visit);
  /// Cursors that are made from here on report to `observer`, which may be null. It runs alone.
  void observe(FieldObserver* observer);
  /// For a SWMR reader: forgets all that it has read. It runs alone.
  Result<void> refresh();
  /// Commits if there are changes, and lets go of the driver and its lock. Only the destructor may follow.
  Result<void> close();

  [[nodiscard]] std::uint64_t size() const override { return info().size; }
  Result<void> check_bounds(const Extent& extent) override;
  Result<Block> load(const Extent& extent) override;
  Result<Block> load(Structure kind, Address address, Measure measure) override;
  /// It sees deferred writes.
  Result<void> read(Structure kind, Address address, MutableBytes target) override;
  Result<void> unfilter(std::span<const Filter> filters, std::uint32_t filter_mask, Bytes stored,
                        MutableBytes plain) override;

#if SLAB5_WRITE
  /// An empty file. The caller makes the root group in a first call and gives it to set_root().
  static Result<std::unique_ptr<Storage>> create(std::shared_ptr<Driver> driver, const FileOptions& options,
                                                 Budget& budget);
  static Result<std::unique_ptr<Storage>> create(std::string_view path, const FileOptions& options, Budget& budget);
  using AddressSpace::create;
  Result<void> set_root(Address root);
  Result<void> write_user_block(Bytes bytes);
  /// Commits, marks the superblock, and lets readers in.
  Result<void> start_swmr();
  /// It keeps at least the superblock's format.
  Result<void> set_format(Format format, FormatBound bound);

  /// Begins and ends calls and savepoints. It needs a writable file.
  [[nodiscard]] Editor& editor() const;

  Result<Address> allocate(Structure kind, std::uint64_t size) override;
  Address next_old_collection(std::uint64_t size) override;
  Result<Block> place(const Extent& extent) override;
  Result<Block> resize(const Block& block, std::uint64_t size, Checksum checksum) override;
#if SLAB5_FAVOURS_SPEED
  Result<bool> extend(const Block& block, std::uint64_t size, Checksum checksum) override;
#endif
  Result<void> release(const Extent& extent) override;
  Result<MutableBytes> modify(const Block& block, std::uint64_t offset, std::uint64_t size) override;
  Result<void> move_checksum(const Block& block, Checksum checksum) override;
  [[nodiscard]] bool should_move(const Block& block) const override;
  /// It wins over deferred writes.
  Result<void> write(Structure kind, Address address, Bytes bytes) override;
  Result<FilteredBytes> filter(std::span<const Filter> filters, Bytes plain) override;

  /// write() of zeros, which leaves what lies past the driver's end unwritten.
  Result<void> write_zeros(Structure kind, Address address, std::uint64_t size);
  /// write() for bytes that must change with the metadata or not at all: heap ids, references, the fill that a
  /// shrink writes. They are undone with the call, and do not touch committed bytes before the commit.
  Result<void> write_deferred(Structure kind, Address address, Bytes bytes);

  /// A read-only view of the last commit, which is good until the next.
  Result<std::unique_ptr<Storage>> open_last_commit(Budget& budget) const;
  /// Small global heap collections that the file was opened with, for next_old_collection().
  void offer_old_collections(std::span<const Address> collections);

  /// The caller commits only in a state between two calls, with no savepoint open.
  Result<void> commit();
  /// A commit that also makes a new file durable, now and from then on.
  Result<void> flush();
  /// Passes the raw data to the driver without a commit. False if some of it needs one.
  Result<bool> write_out();
  /// Whether the old file that this one overwrites is still in place. flush() and close() replace it.
  [[nodiscard]] bool is_staged() const;
  /// Whether other processes see the changes; see mpi/.
  [[nodiscard]] bool is_shared() const;
  /// Lets the disk start on what has been written, for a long call that a sync will follow.
  void start_sync();
  /// What opening the file has repaired.
  [[nodiscard]] Recovery recovery() const;
  /// Has the next commit cut off what a dead writer left past the file's end, even if nothing else changes.
  void cut_leftovers();
#endif

 private:
  /// Shows other processes the changes that the file does not have yet; see mpi/.
  friend class SharedStorage;
  struct Parts;

  Storage(std::shared_ptr<Driver> driver, const FileOptions& options, Budget& budget, Mode mode);

  Result<void> lock(Lock kind);
  void let_go();
  Result<void> open_existing(Purpose purpose);
  Result<void> find_superblock();
  Result<void> read_superblock(Purpose purpose);
  void adopt_parameters(Format format);
  Result<void> read_file_wide_messages();
  Result<void> set_ends(Purpose purpose);
  /// The address past which a journal may be buried, or kOverflow. The superblock is torn unless it `is_described`.
  std::uint64_t lowest_journal(bool is_described);
  /// False if there is no journal.
  Result<bool> finish_interrupted_commit(std::uint64_t lowest);

  /// An error, unless a SWMR writer has moved the end.
  Result<void> check_past_end(const Extent& extent);
  /// Where `cached` is not the block that is wanted. `measure` is null if the extent is known.
  Result<Block> load_slowly(const Block& cached, const Extent& extent, const Measure* measure);
  /// `start` is what has been read at its address already.
  Result<Block> fetch(const Extent& extent, Bytes start = {});
  Result<Block> measure_and_fetch(Extent extent, Measure measure);
  /// Lays the changes that are not in the file yet over bytes that were read from it.
  Result<void> show_changes(std::uint64_t address, MutableBytes target) const;
  Result<void> read_bytes(std::uint64_t address, MutableBytes target, Locality locality);

#if SLAB5_WRITE
  /// libhdf5's SWMR writer holds no lock, so only the superblock of the file to be overwritten can tell of it.
  Result<void> check_no_swmr_writer();
  Result<void> start_new_file();
  Result<void> check_write_flag(Purpose purpose) const;
  Result<void> start_editing(Purpose purpose);
  void make_editor(bool is_new_file);
  /// An error unless the file is writable, and the extent lies within it.
  Result<Editor*> editor_if_writable() const;
  Result<Editor*> editor_for(const Extent& extent);
  [[gnu::cold]] Error refuse_edit(const Block& block);
  Result<void> run_call(FunctionRef<Result<void>()> edit);
  Result<void> commit(CommitOccasion occasion);
  /// Driver::publish(), after the commit of a flush or a close. Other commits leave a staged file unpublished.
  Result<void> publish();
  Result<void> write_superblock();
  Result<void> write_driver_information();
#endif

  const FileOptions& options_;
  Mode mode_;
  /// Behind a pointer so that those who use a storage need not compile its parts.
  std::unique_ptr<Parts> parts_;
};

}  // namespace slab5::internal
