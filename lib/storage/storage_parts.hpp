// What a Storage is made of.
#pragma once

#include "format/superblock/extension.hpp"
#include "format/superblock/superblock.hpp"
#include "lib/filter/pipeline.hpp"
#include "lib/io/page_cache.hpp"
#include "lib/storage/block_cache.hpp"
#include "lib/storage/overlay.hpp"
#include "lib/storage/storage.hpp"

#if SLAB5_WRITE
#include "lib/storage/editor.hpp"
#endif

namespace slab5::internal {

/// An error if options that any opening heeds ask for a feature that this build lacks.
inline Result<void> check_features(const FileOptions& options) {
  if (options.format == Format::earliest) SLAB5_NEEDS(earliest_format);
  if (options.format >= Format::v110) SLAB5_NEEDS(v110_format);
  if (options.alignment.interval > 1) SLAB5_NEEDS(superblock_options);
  if (options.clock != nullptr) SLAB5_NEEDS(timestamps);
  return {};
}

/// Hears of every change to an address space.
class ChangeObserver {
 public:
  /// The extent is about to be placed, written or released.
  virtual void on_replace(const Extent& extent) = 0;
  /// A block stays what it is, and `size` of its bytes change.
  virtual void on_modify(const Extent& block, std::uint64_t offset, std::uint64_t size) = 0;

 protected:
  ~ChangeObserver() = default;
};

struct Storage::Parts {
  Parts(std::shared_ptr<Driver> driver, const FileOptions& options, Budget& budget, const DecodeContext& context)
      : device(std::move(driver), budget, options.durability),
        overlay(device, budget),
        cache(budget, context),
        codecs(options, budget) {}

  Device device;
  Overlay overlay;
  BlockCache cache;
  Codecs codecs;
#if SLAB5_FAVOURS_SPEED
  std::unique_ptr<PageCache> pages;
#endif
  Superblock superblock;
  /// Its driver information may also have come from the block that older superblocks point to.
  SuperblockExtension extension;
  /// The error for a file that was opened although it is too short.
  Result<void> truncation;
  bool is_locked = false;
  bool had_journal = false;
  Recovery recovery;

#if SLAB5_WRITE
  /// Null for a read-only file.
  std::unique_ptr<Editor> editor;
  ChangeObserver* change_observer = nullptr;
  /// The driver keeps an old file under the name until Storage::publish().
  bool is_staged = false;
  bool awaits_publishing = false;
  Buffer<Address> old_collections{overlay.budget()};
#endif
};

}  // namespace slab5::internal
