// The features that a build may leave out. Each is a boolean option of the same name.
//
// Code refuses a feature with SLAB5_NEEDS where a file or a call first asks for it. Further in, an accessor such as
// ObjectHeader::version() is then a constant, so the compiler drops the branches on it and the linker what they call.
#pragma once

#include <array>
#include <slab5/error.hpp>

namespace slab5::internal {

enum class Feature : std::uint8_t {
  earliest_format,
  v110_format,
  superblock_options,
  dense_storage,
  shared_messages,
  contiguous_layout,
  filters,
  variable_length,
  references,
  conversions,
  scattered_selections,
  soft_links,
  other_files,
  file_sets,
  swmr,
  transactions,
  resizing,
  preallocation,
  timestamps,
  space_saving,
  chunk_walks,
  foreign_edits,
};

struct FeatureOption {
  bool is_on;
  const char* refusal;
};

/// In the order of Feature.
inline constexpr auto kFeatureOptions = std::to_array<FeatureOption>({
    {SLAB5_EARLIEST_FORMAT != 0, "needs -Dearliest_format=true"},
    {SLAB5_V110_FORMAT != 0, "needs -Dv110_format=true"},
    {SLAB5_SUPERBLOCK_OPTIONS != 0, "needs -Dsuperblock_options=true"},
    {SLAB5_DENSE_STORAGE != 0, "needs -Ddense_storage=true"},
    {SLAB5_SHARED_MESSAGES != 0, "needs -Dshared_messages=true"},
    {SLAB5_CONTIGUOUS_LAYOUT != 0, "needs -Dcontiguous_layout=true"},
    {SLAB5_FILTERS != 0, "needs -Dfilters=true"},
    {SLAB5_VARIABLE_LENGTH != 0, "needs -Dvariable_length=true"},
    {SLAB5_REFERENCES != 0, "needs -Dreferences=true"},
    {SLAB5_CONVERSIONS != 0, "needs -Dconversions=true"},
    {SLAB5_SCATTERED_SELECTIONS != 0, "needs -Dscattered_selections=true"},
    {SLAB5_SOFT_LINKS != 0, "needs -Dsoft_links=true"},
    {SLAB5_OTHER_FILES != 0, "needs -Dother_files=true"},
    {SLAB5_FILE_SETS != 0, "needs -Dfile_sets=true"},
    {SLAB5_SWMR != 0, "needs -Dswmr=true"},
    {SLAB5_TRANSACTIONS != 0, "needs -Dtransactions=true"},
    {SLAB5_RESIZING != 0, "needs -Dresizing=true"},
    {SLAB5_PREALLOCATION != 0, "needs -Dpreallocation=true"},
    {SLAB5_TIMESTAMPS != 0, "needs -Dtimestamps=true"},
    {SLAB5_SPACE_SAVING != 0, "needs -Dspace_saving=true"},
    {SLAB5_CHUNK_WALKS != 0, "needs -Dchunk_walks=true"},
    {SLAB5_FOREIGN_EDITS != 0, "needs -Dforeign_edits=true"},
});
static_assert(kFeatureOptions.size() == static_cast<std::size_t>(Feature::foreign_edits) + 1);

template <Feature Wanted>
inline constexpr bool kHas = kFeatureOptions[static_cast<std::size_t>(Wanted)].is_on;

/// ErrorCode::unsupported, with the option's name.
[[gnu::cold]] inline Error missing(Feature feature) {
  return Error::unsupported(kFeatureOptions[static_cast<std::size_t>(feature)].refusal);
}

}  // namespace slab5::internal

/// Returns missing() from the enclosing function in a build without the feature.
#define SLAB5_NEEDS(feature)                                                  \
  do {                                                                        \
    if (!::slab5::internal::kHas<::slab5::internal::Feature::feature>)        \
      return ::slab5::internal::missing(::slab5::internal::Feature::feature); \
  } while (false)
