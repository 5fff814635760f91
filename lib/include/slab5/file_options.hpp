// How a file is opened or created.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <slab5/callback.hpp>
#include <slab5/driver.hpp>
#include <slab5/file_resolver.hpp>
#include <slab5/filter.hpp>
#include <slab5/limits.hpp>
#include <slab5/object_options.hpp>
#include <string>
#include <vector>

namespace slab5 {

class Codec;
namespace internal {
struct RawFiles;
}

enum class Mode : std::uint8_t {
  read_only,
  read_write,
  swmr_read,   ///< Follows a file that one writer is appending to; see Dataset::refresh().
  swmr_write,  ///< Writes and appends to existing datasets while others read.
};

/// What a commit must survive.
enum class Durability : std::uint8_t {
  power_cut,
  kill,  ///< The same order of writes without the syncs.
};

enum class Locking : std::uint8_t {
  from_environment,  ///< HDF5_USE_FILE_LOCKING, or else best_effort.
  required,
  best_effort,  ///< Goes on without a lock where the file system has none.
  off,
};

using RawFileChoice = std::shared_ptr<const internal::RawFiles>;
/// For ExternalAccess::raw_files: external raw storage is opened through `files`, even without a file system. Its names
/// must have no directory, and get `prefix` in front. A file that is appended to stays open, and is synced by the next
/// commit instead of each append.
SLAB5_API RawFileChoice raw_files(DriverChoice files, std::string_view prefix = {});

/// Which other files a file may lead to.
struct ExternalAccess {
  /// External links, external references and virtual sources are followed into these directory trees, besides the
  /// file's own and those in HDF5_EXT_PREFIX or HDF5_VDS_PREFIX.
  std::vector<std::string> directories{};
  /// External raw storage is refused unless this names the directory tree that holds it.
  std::string raw_directory{};
  /// As in libhdf5, and not as errors: a fixed virtual source that is missing reads as the fill value, an unlimited
  /// mapping ends at its first missing source, and any raw file that is too short ends in zeros.
  bool fill_missing_sources = false;
  /// If there is one, it alone finds and permits other files.
  std::shared_ptr<FileResolver> resolver{};
  /// From raw_files(). It takes the place of `raw_directory`, and of the resolver for raw storage.
  RawFileChoice raw_files{};
};

/// What a new file's superblock states; see FileInfo.
struct SuperblockOptions {
  /// 2, 4 or 8 bytes.
  std::uint8_t size_of_offsets = 8;
  std::uint8_t size_of_lengths = 8;
  /// Half of the entries in a node of a symbol table, and of the two kinds of version 1 B-tree. Below 32768.
  std::uint16_t group_leaf_k = 4;
  std::uint16_t group_internal_k = 16;
  /// In Format::v18 under a memory limit of less than 64 KiB, 32 stands for 8.
  std::uint16_t chunk_internal_k = 32;
};

/// How libhdf5 is to treat a new file's free space; slab5 finds it by a walk, whatever this says. Anything but the
/// defaults needs at least Format::v18.
struct FreeSpaceOptions {
  /// The values are the format's. FileOptions::page_size chooses the strategy that is missing here.
  enum class Strategy : std::uint8_t { managers = 0, aggregators = 2, none = 3 };

  Strategy strategy = Strategy::managers;
  /// Its free-space managers are stored in the file.
  bool persistent = false;
  /// They track no smaller section.
  std::uint64_t threshold = 1;

  bool operator==(const FreeSpaceOptions&) const = default;
};

/// Elements and chunks of at least `threshold` bytes are stored from a multiple of `interval`, unless the file has
/// pages.
struct Alignment {
  std::uint64_t threshold = 1;
  std::uint64_t interval = 1;
};

struct FileOptions {
  /// For open().
  Mode mode = Mode::read_only;
  /// For create(): replaces an existing file at the new one's first flush or close; until then the old one stays whole.
  /// ErrorCode::locked if anyone has it open, in this process too.
  bool overwrite = false;
  /// Format::v18 for a new file; an existing one keeps its own.
  std::optional<Format> format{};
  /// By default sec2, or the family, split or multi driver that the name and the superblock call for.
  DriverChoice driver{};
  Limits limits{};
  /// The most threads that one transfer uses, the caller's included. 0 is the number of cores that the process may use.
  unsigned threads = 0;
  Durability durability = Durability::power_cut;
  Locking locking = Locking::from_environment;
  bool verify_checksums = true;
  ExternalAccess external{};
  /// The caller's own filters. They come before the built-in ones.
  std::vector<std::shared_ptr<const Codec>> codecs{};
  /// For create(): bytes before the superblock, 0 or a power of two from 512.
  std::uint64_t user_block = 0;
  /// For create(): the root group's links and attributes can be listed in the order of their creation.
  bool track_order = false;
  /// For create(): allocates space in pages of this many bytes, from 512 to 1 GiB, as libhdf5's paged strategy does. It
  /// must divide the user block, and needs at least Format::v18. With 0 the file has no pages.
  std::uint64_t page_size = 0;
  /// Called when the last handle of a file goes without close(), and the commit fails. By default one line goes to
  /// standard error. It runs in that handle's destructor, and must not throw.
  Callback<void(const Error&)> on_close_error{};
  /// For create(): more options for the root group.
  GroupOptions root{};
  /// An object that loses its last link stays usable, as in libhdf5, and is deleted once its last handle has gone.
  bool keep_open_objects = false;
  /// Gives seconds since 1970. With it, a change to the links or attributes of an object that has times updates them.
  std::uint32_t (*clock)() = nullptr;
  /// With `overwrite`: the old content is lost at once, as in libhdf5, and the file keeps its identity.
  bool truncate_at_once = false;
  /// For create().
  SuperblockOptions superblock{};
  FreeSpaceOptions free_space{};
  Alignment alignment{};
  /// Space for metadata is set aside in pieces of at least this size, so that a remote reader needs few requests.
  std::uint64_t metadata_block_size = 0;
  /// Opening or making anything that needs a later release is ErrorCode::unsupported.
  FormatBound format_bound = FormatBound::none;
  /// Without it a SWMR writer may change anything, as in libhdf5. Readers are then safe only from writes and appends.
  bool restrict_swmr_writer = true;
  /// Asked whenever `codecs` lack a filter, by many threads at once. It gives a codec that outlives the file, or null
  /// for the built-in one.
  Callback<const Codec*(FilterId id)> find_codec{};
};

}  // namespace slab5
