// All that the structures know of the file beneath them.
#pragma once

#include <slab5/filter.hpp>
#include <slab5/function_ref.hpp>

#include "format/base/block.hpp"
#include "format/base/buffer.hpp"
#include "format/base/encoder.hpp"
#include "format/base/memo.hpp"
#include "format/base/prefetcher.hpp"

namespace slab5::internal {

/// What the superblock and its extension say about the other structures.
struct FileParameters {
  /// The low bound for what is written.
  Format format = Format::v18;
  std::uint16_t group_leaf_k = 4;
  std::uint16_t group_internal_k = 16;
  std::uint16_t chunk_internal_k = 32;
  Address shared_message_table{};
  std::uint8_t shared_message_indexes = 0;
  FormatBound format_bound = FormatBound::none;
};

/// Each structure's walk() reports its extents to one of these, a parent before its children. The visitor may
/// release what it is given: that is how a structure is deleted.
using ExtentVisitor = FunctionRef<Result<void>(const Extent&)>;

/// A chunk or a heap block after its filters.
struct FilteredBytes {
  Buffer<> bytes;
  /// Bit n says that filter n was skipped.
  std::uint32_t filter_mask = 0;
};

/// Structures live in blocks, and are read and edited there in their encoded form. The space verifies a block's
/// checksum when it first loads it and computes it again when it writes it out. It also undoes the edits of a call
/// that fails and orders the writes of a commit, so a structure may return an error at any point of an edit, and
/// may change its blocks in any order.
///
/// Reading is safe from many threads; an edit runs alone.
class AddressSpace {
 public:
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  [[nodiscard]] const DecodeContext& context() const { return context_; }
  [[nodiscard]] Sizes sizes() const { return kHas<Feature::superblock_options> ? context_.sizes : Sizes(); }
  [[nodiscard]] const Limits& limits() const { return context_.limits; }
  [[nodiscard]] const FileParameters& parameters() const { return parameters_; }
  [[nodiscard]] Format format() const {
    return kHas<Feature::earliest_format> || kHas<Feature::v110_format> ? parameters_.format : Format::v18;
  }
  [[nodiscard]] Budget& budget() const { return *budget_; }
  /// Whether one process reads the file while another writes it.
  [[nodiscard]] bool is_swmr() const { return kHas<Feature::swmr> && is_swmr_; }
  /// They keep nothing unless the space gives them a limit, for which it must count its blocks' revisions.
  [[nodiscard]] Memos& memos() { return memos_; }
  /// Null unless the file is distant and read-only.
  [[nodiscard]] Prefetcher* prefetcher() const { return kFavoursSpeed ? prefetcher_ : nullptr; }
  /// For code that is called only if there is one.
  [[nodiscard]] Prefetcher& known_prefetcher() const { return *prefetcher_; }

  /// Bytes of the file, or of all the members of a set.
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  [[nodiscard]] bool could_hold(std::uint64_t bytes) const {
    return slab5::could_hold(0, bytes) || slab5::could_hold(size(), bytes);
  }
  /// An error unless the extent lies within the file. Call it before a length from the file sizes a buffer.
  virtual Result<void> check_bounds(const Extent& extent) = 0;

  /// The block at an extent. One address holds one block: asking for another kind or size there is damage.
  virtual Result<Block> load(const Extent& extent) = 0;

  /// Tells an extent's size and checksum from the structure's first bytes.
  using Measure = FunctionRef<Result<void>(Cursor& prefix, Extent& extent)>;
  static constexpr std::size_t kMeasuredPrefix = 64;
  /// Loads a structure that states its own size. Unless the block is cached, `measure` sees its first
  /// kMeasuredPrefix bytes, or those that the file has left.
  virtual Result<Block> load(Structure kind, Address address, Measure measure) = 0;

  /// Bytes that are never loaded as a block: elements, chunks, huge objects.
  virtual Result<void> read(Structure kind, Address address, MutableBytes target) = 0;

  /// Undoes the filters of a heap's block, which must give exactly `plain.size()` bytes.
  virtual Result<void> unfilter(std::span<const Filter> filters, std::uint32_t filter_mask, Bytes stored,
                                MutableBytes plain) = 0;

#if SLAB5_WRITE
  /// Space with undefined content.
  virtual Result<Address> allocate(Structure kind, std::uint64_t size) = 0;
  /// Before a global heap collection of `size` bytes is allocated: one that the file was opened with, which may have
  /// room. Each comes once, and then the undefined address.
  virtual Address next_old_collection(std::uint64_t /*size*/) { return {}; }
  /// A block of zeros over allocated space that holds none yet, such as an array's page on its first use.
  virtual Result<Block> place(const Extent& extent) = 0;
  /// A block of zeros that takes the place of `block` with another size; the old one stays readable. Empty if the space
  /// after it is taken, or if a commit has stored it.
  virtual Result<Block> resize(const Block& /*block*/, std::uint64_t /*size*/, Checksum /*checksum*/) {
    return Block();
  }
#if SLAB5_FAVOURS_SPEED
  /// A short cut for resize(): the block keeps its bytes where they are, and gains zeros. False, and no change, if
  /// that cannot be done.
  virtual Result<bool> extend(const Block& /*block*/, std::uint64_t /*size*/, Checksum /*checksum*/) { return false; }
#endif
  /// Frees the space, and forgets the block that starts there, whose pins stay readable. So each block is released
  /// by itself, even where several share one allocation.
  virtual Result<void> release(const Extent& extent) = 0;

  /// Part of a block for writing, valid while it is pinned. Asking for little keeps the undo record small.
  virtual Result<MutableBytes> modify(const Block& block, std::uint64_t offset, std::uint64_t size) = 0;
  /// For a structure whose checksum follows its used part. The bytes at the new place must be free to overwrite.
  virtual Result<void> move_checksum(const Block& block, Checksum checksum) = 0;
  /// Whether libhdf5 might read this block with its parent as it was before a commit: as a SWMR reader, or after a
  /// crash. A structure whose blocks make sense only beside their parents then changes a copy instead.
  [[nodiscard]] virtual bool should_move(const Block& /*block*/) const { return false; }

  /// The counterpart of read(), for space that this call allocated and for plain values.
  virtual Result<void> write(Structure kind, Address address, Bytes bytes) = 0;
  virtual Result<FilteredBytes> filter(std::span<const Filter> filters, Bytes plain) = 0;

  /// A new block of zeros.
  Result<Block> create(Structure kind, std::uint64_t size, Checksum checksum = {}) {
    SLAB5_TRY_ASSIGN(const Address address, allocate(kind, size));
    return place({kind, address, size, checksum});
  }
  /// One like `shape`, whose address is ignored.
  Result<Block> create(const Extent& shape) { return create(shape.kind, shape.size, shape.checksum); }
  /// modify(), through an encoder.
  Result<Encoder> encoder(const Block& block, std::uint64_t offset, std::uint64_t size) {
    SLAB5_TRY_ASSIGN(const MutableBytes target, modify(block, offset, size));
    return Encoder(target, sizes());
  }
  Result<Encoder> encoder(const Block& block) { return encoder(block, 0, block.size()); }
  /// Changes one field of a block. The undefined address becomes all ones.
  Result<void> store_field(const Block& block, std::uint64_t offset, std::uint64_t value, std::size_t width) {
    SLAB5_TRY_ASSIGN(Encoder && out, encoder(block, offset, width));
    return out.uint_or_unlimited(value, width).status();
  }
  Result<void> store_address(const Block& block, std::uint64_t offset, Address address) {
    return store_field(block, offset, address.value, sizes().offset);
  }
  /// A visitor that deletes the structure which is walked.
  auto releaser() {
    return [this](const Extent& extent) { return release(extent); };
  }
#endif

 protected:
  AddressSpace(Budget& budget, const Limits& limits) : context_{.limits = limits}, budget_(&budget) {}
  ~AddressSpace() = default;

  DecodeContext context_;
  FileParameters parameters_;
  Prefetcher* prefetcher_ = nullptr;
  bool is_swmr_ = false;

 private:
  Budget* budget_;
  Memos memos_;
};

#if SLAB5_WRITE
/// For a block whose size comes from the file. libhdf5's are far smaller, and a damaged header must not make one
/// record take gigabytes.
inline Result<void> check_new_block(Structure kind, std::uint64_t size) {
  if (size <= kMiB) return {};
  return fail(ErrorCode::unsupported, {"cannot add a ", kind, " of ", size, " bytes"});
}
#endif

}  // namespace slab5::internal
