#include "capi/file/options.hpp"

#include <algorithm>
#include <slab5/drivers.hpp>
#include <slab5/recover.hpp>

#include "capi/base/entry.hpp"
#include "capi/base/environment.hpp"
#include "capi/driver/registry.hpp"
#include "capi/file/collective.hpp"
#include "capi/filter/foreign_codec.hpp"
#include "capi/object/creation.hpp"
#include "capi/properties/file_image.hpp"

namespace slab5::capi {
namespace {

Format format_of(H5F_libver_t low) {
  if (low == H5F_LIBVER_EARLIEST) return Format::earliest;
  if (low == H5F_LIBVER_V18) return Format::v18;
  return low == H5F_LIBVER_V200 ? Format::latest : Format::v110;
}

FormatBound bound_of(H5F_libver_t high) {
  if (high <= H5F_LIBVER_V18) return FormatBound::v18;
  if (high == H5F_LIBVER_V110) return FormatBound::v110;
  return high == H5F_LIBVER_V200 ? FormatBound::none : FormatBound::v112;
}

Mode mode_of(unsigned flags) {
  if ((flags & H5F_ACC_SWMR_WRITE) != 0) return Mode::swmr_write;
  if ((flags & H5F_ACC_SWMR_READ) != 0) return Mode::swmr_read;
  return (flags & H5F_ACC_RDWR) != 0 ? Mode::read_write : Mode::read_only;
}

Locking locking_of(const FileAccess& access) {
  if (!environment_variable("HDF5_USE_FILE_LOCKING").empty()) return Locking::from_environment;
  if (!access.lock) return Locking::off;
  return access.ignore_disabled_locks ? Locking::best_effort : Locking::required;
}

Durability durability_from_environment() {
  const std::string_view name = environment_variable("SLAB5_DURABILITY");
  if (name == "kill") return Durability::kill;
  require(name.empty() || name == "power_cut", R"(SLAB5_DURABILITY is neither "power_cut" nor "kill")");
  return Durability::power_cut;
}

FileOptions common_options(const FileAccess& access, std::shared_ptr<FileResolver> resolver) {
  const DriverSettings& driver = driver_of(access);
  if (access.image != nullptr && access.image->size() > 0 && driver.driver().number != H5_VFD_CORE) {
    fail(H5E_VFL, H5E_UNSUPPORTED, "only the core driver takes a file image");
  }
  FileOptions options;
  options.driver = driver.factory(access);
  options.durability = durability_from_environment();
  options.locking = locking_of(access);
  options.external.fill_missing_sources = true;
  options.external.resolver = std::move(resolver);
  options.truncate_at_once = true;
  options.alignment = {access.alignment_threshold, access.alignment};
  const hsize_t block_size = access.hints.metadata_block_size;
  if (block_size != FileAccess::Hints().metadata_block_size) options.metadata_block_size = block_size;
  options.format_bound = bound_of(access.high_bound);
  options.restrict_swmr_writer = false;
  options.find_codec = find_foreign_codec;
  options.keep_open_objects = true;
  if (SLAB5_TIMESTAMPS) options.clock = present_time;
  // The C API has no call for the limit, and the default would suit no microcontroller.
  if (!SLAB5_FILE_SYSTEM) options.limits.memory = access.hints.chunk_cache.bytes;
  return options;
}

void add_creation(const FileCreation& creation, const FileAccess& access, FileOptions& options) {
  const bool is_paged = creation.space_strategy == H5F_FSPACE_STRATEGY_PAGE;
  const std::size_t page_buffer = access.hints.page_buffer_size;
  if (!is_paged && page_buffer != 0 && page_buffer != H5F_PAGE_BUFFER_SIZE_DEFAULT) {
    fail(H5E_FILE, H5E_CANTINIT, "a page buffer needs the paged file space strategy");
  }
  options.user_block = creation.user_block;
  options.root = group_options(creation);
  options.superblock = {
      static_cast<std::uint8_t>(creation.size_of_offsets), static_cast<std::uint8_t>(creation.size_of_lengths),
      static_cast<std::uint16_t>(std::min<unsigned>(creation.group_leaf_k, UINT16_MAX)),
      static_cast<std::uint16_t>(creation.group_internal_k), static_cast<std::uint16_t>(creation.chunk_internal_k)};
  options.free_space = {.persistent = creation.persistent_free_space, .threshold = creation.free_space_threshold};
  if (is_paged) {
    options.page_size = creation.page_size;
  } else {
    options.free_space.strategy = static_cast<FreeSpaceOptions::Strategy>(creation.space_strategy);
  }
  const bool needs_extension = is_paged || options.free_space != FreeSpaceOptions{};
  options.format = std::max(format_of(access.low_bound), needs_extension ? Format::v18 : Format::earliest);
}

/// libhdf5 makes an HDF5 file of an empty one that is opened for writing.
Result<File> start_empty_file(const std::string& name, const FileAccess& access, FileOptions options,
                              const Error& otherwise) {
  SLAB5_TRY_ASSIGN(std::shared_ptr<Driver> driver, options.driver->open(name, Access::read_write));
  if (driver->size().value_or(1) != 0) return otherwise;
  options.format = format_of(access.low_bound);
  return File::create(std::move(driver), options, name);
}

}  // namespace

Result<File> open_file(const std::string& name, unsigned flags, const FileAccess& access,
                       std::shared_ptr<FileResolver> resolver) {
  FileOptions options = common_options(access, std::move(resolver));
  options.mode = mode_of(flags);
  const CollectiveDriver* const ranks = CollectiveDriver::of(access);
  const bool recovers = ranks == nullptr && access.recovers && options.mode == Mode::read_write;
  if (SLAB5_FILE_SYSTEM && recovers) SLAB5_TRY(recover(name, options));
  Result<File> file =
      ranks != nullptr ? ranks->open(name, options, CollectiveDriver::Intent::open) : File::open(name, options);
  if (ranks == nullptr && options.mode == Mode::read_write && !file && file.error().code() == ErrorCode::not_hdf5) {
    return start_empty_file(name, access, std::move(options), file.error());
  }
  if (file && (flags & H5F_ACC_RDWR) != 0) SLAB5_TRY(set_bounds(*file, access.low_bound, access.high_bound));
  return file;
}

Result<File> create_file(const std::string& name, unsigned flags, const FileCreation& creation,
                         const FileAccess& access, std::shared_ptr<FileResolver> resolver) {
  FileOptions options = common_options(access, std::move(resolver));
  options.overwrite = (flags & H5F_ACC_TRUNC) != 0;
  add_creation(creation, access, options);
  if (const CollectiveDriver* const ranks = CollectiveDriver::of(access)) {
    options.mode = mode_of(flags);
    return ranks->open(name, options, CollectiveDriver::Intent::create);
  }
  if ((flags & H5F_ACC_SWMR_WRITE) == 0) return File::create(name, options);
  options.format = std::max(format_of(access.low_bound), Format::v110);
  SLAB5_TRY_ASSIGN(File file, File::create(name, options));
  SLAB5_TRY(file.start_swmr());
  return file;
}

Result<void> set_bounds(const File& file, H5F_libver_t low, H5F_libver_t high) {
  return file.set_format(format_of(low), bound_of(high));
}

FileCreation creation_of(const File& file) {
  const FileInfo info = file.file_info().value();
  FileCreation creation;
  describe_group(file, creation);
  creation.user_block = info.user_block;
  creation.superblock_version = info.superblock_version;
  creation.size_of_offsets = info.size_of_offsets;
  creation.size_of_lengths = info.size_of_lengths;
  creation.group_internal_k = info.group_internal_k;
  creation.group_leaf_k = info.group_leaf_k;
  creation.chunk_internal_k = info.chunk_internal_k;
  creation.space_strategy = static_cast<H5F_fspace_strategy_t>(info.space_strategy);
  creation.persistent_free_space = info.persistent_free_space;
  creation.free_space_threshold = info.free_space_threshold;
  creation.page_size = info.page_size;
  return creation;
}

FileAccess access_in_force(const File& file, unsigned intent, FileAccess access) {
  const FileInfo info = file.file_info().value();
  if ((intent & H5F_ACC_RDWR) != 0 && info.superblock_version >= 2) {
    access.low_bound = std::max(access.low_bound, info.superblock_version == 2 ? H5F_LIBVER_V18 : H5F_LIBVER_V110);
  }
  // libhdf5 buffers whole pages, and at least one.
  std::size_t& page_buffer = access.hints.page_buffer_size;
  if (info.space_strategy != H5F_FSPACE_STRATEGY_PAGE || page_buffer == H5F_PAGE_BUFFER_SIZE_DEFAULT) page_buffer = 0;
  const auto page = static_cast<std::size_t>(info.page_size);
  if (page_buffer != 0) page_buffer = std::max(page_buffer / page * page, page);
  return access;
}

}  // namespace slab5::capi
