// What the property lists of each class hold. The structures derive from each other as the classes do, and their
// defaults are libhdf5's. list.hpp gets them from an id.
#pragma once

#include <H5Ppublic.h>

#include <array>
#include <memory>
#include <optional>
#include <slab5/elements.hpp>
#include <slab5/filter.hpp>
#include <slab5/storage_layout.hpp>
#include <string>
#include <vector>

namespace slab5::capi {

class Archive;
class DriverSettings;
class FileImage;
struct Space;

/// A function of the program's, and the pointer that it is called with.
template <class Function>
struct Callback {
  Function function = nullptr;
  void* context = nullptr;
};

/// Compact storage turns dense above one count, and back below the other.
struct PhaseChange {
  unsigned max_compact = 8;
  unsigned min_dense = 6;
};

struct ChunkCache {
  std::size_t slots = H5D_CHUNK_CACHE_NSLOTS_DEFAULT;
  std::size_t bytes = H5D_CHUNK_CACHE_NBYTES_DEFAULT;
  double preemption = H5D_CHUNK_CACHE_W0_DEFAULT;
};

struct Settings {
  virtual ~Settings() = default;
  /// Passes each member through the archive. That encodes, decodes and compares lists; see settings.cpp.
  virtual void archive(Archive& /*archive*/) {}
};

struct ObjectCreation : Settings {
  /// H5P_CRT_ORDER_TRACKED and H5P_CRT_ORDER_INDEXED.
  unsigned attribute_order = 0;
  PhaseChange attribute_phase{};
  bool track_times = true;
  std::vector<Filter> filters{};

  void archive(Archive& archive) override;
};

struct GroupCreation : ObjectCreation {
  unsigned link_order = 0;
  PhaseChange link_phase{};
  unsigned estimated_links = 4;
  unsigned estimated_name_length = 8;
  std::size_t local_heap_size = 0;

  void archive(Archive& archive) override;
};

struct FileCreation : GroupCreation {
  struct SharedMessageIndex {
    unsigned messages = H5O_SHMESG_NONE_FLAG;
    unsigned min_size = 250;
  };

  hsize_t user_block = 0;
  /// Only H5Fget_create_plist() sets it.
  unsigned superblock_version = 0;
  std::size_t size_of_offsets = 8;
  std::size_t size_of_lengths = 8;
  unsigned group_internal_k = 16;
  unsigned group_leaf_k = 4;
  unsigned chunk_internal_k = 32;
  H5F_fspace_strategy_t space_strategy = H5F_FSPACE_STRATEGY_FSM_AGGR;
  bool persistent_free_space = false;
  hsize_t free_space_threshold = 1;
  hsize_t page_size = 4096;
  std::vector<SharedMessageIndex> shared_message_indexes{};
  PhaseChange shared_message_phase{50, 40};

  void archive(Archive& archive) override;
};

struct DatasetCreation : ObjectCreation {
  /// One mapping of a virtual dataset, with the extents of the two dataspaces that it was given with.
  struct Mapping {
    VirtualMapping mapping{};
    Dataspace extent{};
    Dataspace source_extent{};
  };

  H5D_layout_t layout = H5D_CONTIGUOUS;
  Shape chunks{};
  bool unfiltered_edge_chunks = false;
  /// See effective_allocation_time().
  H5D_alloc_time_t allocation_time = H5D_ALLOC_TIME_DEFAULT;
  /// Whether setting a layout resets the allocation time.
  bool layout_resets_allocation_time = false;
  H5D_fill_time_t fill_time = H5D_FILL_TIME_IFSET;
  Value fill{};
  bool undefined_fill = false;
  bool expects_no_attributes = false;
  std::vector<ExternalFile> external_files{};
  std::vector<Mapping> mappings{};
  /// Those of these files that the program has named. The others come from a dataset or an encoded list.
  std::vector<std::string> own_file_names{};

  /// The layout's own, unless the program has chosen one.
  [[nodiscard]] H5D_alloc_time_t effective_allocation_time() const;
  void archive(Archive& archive) override;
};

struct FileAccess : Settings {
  /// What only tunes a file. slab5 ignores all but the size of metadata blocks, and keeps the rest to give it back.
  struct Hints {
    ChunkCache chunk_cache{};
    std::size_t page_buffer_size = 0;
    unsigned page_buffer_metadata_percent = 0;
    unsigned page_buffer_raw_percent = 0;
    std::size_t sieve_buffer_size = 65536;
    hsize_t metadata_block_size = 2048;
    hsize_t small_data_block_size = 2048;
    unsigned external_file_cache_size = 0;
    bool evict_on_close = false;
    bool collective_metadata_reads = false;
    bool collective_metadata_writes = false;
    /// Only H5Fset_dset_no_attrs_hint() sets it.
    bool expects_no_attributes = false;
    unsigned collect_references = 0;
    bool track_core_writes = false;
    std::size_t core_page_size = 524288;
    unsigned metadata_read_attempts = 1;
    /// Null for the default.
    std::shared_ptr<const H5AC_cache_config_t> metadata_cache{};
    H5AC_cache_image_config_t cache_image{1, false, false, H5AC__CACHE_IMAGE__ENTRY_AGEOUT__NONE};
  };

  /// Sets the defaults that depend on the ABI.
  FileAccess();

  H5F_libver_t low_bound;
  H5F_libver_t high_bound;
  H5F_close_degree_t close_degree = H5F_CLOSE_DEFAULT;
  bool lock = true;
  bool ignore_disabled_locks = true;
  hsize_t alignment_threshold = 1;
  hsize_t alignment = 1;
  std::uint64_t relaxed_checks = 0;
  /// Opening for writing first repairs what a dead writer has left, as `h5clear -s` asks.
  bool recovers = false;
  Callback<H5F_flush_cb_t> on_flush{};
  /// Null for the default driver. See capi/driver/registry.hpp.
  std::shared_ptr<const DriverSettings> driver{};
  /// Which member's handle H5Fget_vfd_handle() gives.
  hsize_t family_offset = 0;
  H5FD_mem_t multi_type = H5FD_MEM_DEFAULT;
  /// Null, or see file_image.hpp.
  std::shared_ptr<const FileImage> image{};
  Hints hints{};

  void archive(Archive& archive) override;
};

/// What H5Pget_mdc_config() gives for these hints.
H5AC_cache_config_t metadata_cache_config(const FileAccess::Hints& hints);

struct LinkAccess : Settings {
  std::size_t most_links = 16;
  std::string external_prefix{};
  unsigned external_flags = H5F_ACC_DEFAULT;
  /// Null for those of the file that holds the link.
  std::shared_ptr<const FileAccess> external_access{};
  Callback<H5L_elink_traverse_t> on_external_link{};
  /// A hint for MPI, which slab5 only gives back.
  bool collective_metadata_reads = false;

  void archive(Archive& archive) override;
};

struct DatasetAccess : LinkAccess {
  ChunkCache chunk_cache{};
  H5D_vds_view_t virtual_view = H5D_VDS_LAST_AVAILABLE;
  hsize_t virtual_gap = 0;
  bool virtual_spatial_tree = true;
  std::string virtual_prefix{};
  std::string external_storage_prefix{};
  /// H5DOappend() flushes when an axis reaches a multiple of its number here.
  Shape append_boundary{};
  Callback<H5D_append_cb_t> on_append{};

  void archive(Archive& archive) override;
};

struct DatasetTransfer : Settings {
  struct Hints {
    std::size_t buffer_size = 1 << 20;
    void* conversion_buffer = nullptr;
    void* background_buffer = nullptr;
    bool preserve = false;
    std::array<double, 3> split_ratios{0.1, 0.5, 0.9};
    std::size_t vector_size = 1024;
    H5D_selection_io_mode_t selection_io = H5D_SELECTION_IO_MODE_DEFAULT;
    bool may_modify_buffer = false;
  };

  /// For files that ranks share: what the program asks for, and how the last transfer with the list has gone.
  struct Mpi {
    enum class Last : std::uint8_t { none, independent, collective_array, collective_chunks };

    bool is_collective = false;
    Last last = Last::none;
  };

  bool verify_checksums = true;
  Callback<H5Z_filter_func_t> on_filter_failure{};
  Callback<H5T_conv_except_func_t> on_conversion_exception{};
  /// For variable-length values. Null functions stand for malloc and free.
  Callback<H5MM_allocate_t> allocate{};
  Callback<H5MM_free_t> release{};
  /// Null, or the selection that H5S_PLIST stands for.
  std::shared_ptr<const Space> file_space{};
  Hints hints{};
  Mpi mpi{};

  void archive(Archive& archive) override;
};

/// All that the creation of an attribute has.
struct StringCreation : Settings {
  H5T_cset_t encoding = H5T_CSET_ASCII;

  void archive(Archive& archive) override;
};

struct LinkCreation : StringCreation {
  bool create_intermediate_groups = false;

  void archive(Archive& archive) override;
};

struct ObjectCopy : Settings {
  /// H5O_COPY_SHALLOW_HIERARCHY_FLAG and its like.
  unsigned flags = 0;
  std::vector<std::string> committed_type_paths{};
  Callback<H5O_mcdt_search_cb_t> on_committed_type_search{};

  void archive(Archive& archive) override;
};

}  // namespace slab5::capi
