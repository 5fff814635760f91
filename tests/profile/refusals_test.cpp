// A call that needs a feature works if the build has it. Otherwise it names the option and changes nothing.
#include <slab5/slab5.hpp>

#include "format/base/feature.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

using internal::Feature;

const DatasetOptions kEndless{.shape = {0}, .max_shape = {unlimited}, .chunks = {2}};
const std::vector<int> kKept{1, 2, 3, 4, 5};

struct Use {
  Feature feature;
  Result<void> (*run)(const File& file, const Dataset& kept);
};

template <class T>
Result<void> status_of(const Result<T>& result) {
  return result ? Result<void>() : result.error();
}

Result<void> create_with(const FileOptions& options) {
  return status_of(File::create(std::make_shared<MemoryDriver>(), options));
}

Result<void> create_endless_with(const File& file, void (*change)(DatasetOptions&)) {
  DatasetOptions options = kEndless;
  change(options);
  return status_of(file.create_dataset<int>("new", options));
}

const std::vector<Use> kUses{
    {Feature::earliest_format, [](auto&, auto&) { return create_with({.format = Format::earliest}); }},
    {Feature::v110_format, [](auto&, auto&) { return create_with({.format = Format::latest}); }},
    {Feature::v110_format, [](auto& file, auto&) { return file.set_format(Format::v110, FormatBound::none); }},
    {Feature::superblock_options, [](auto&, auto&) { return create_with({.user_block = 512}); }},
    {Feature::superblock_options, [](auto&, auto&) { return create_with({.page_size = 4096}); }},
    {Feature::superblock_options, [](auto&, auto&) { return create_with({.superblock = {.size_of_offsets = 4}}); }},
    {Feature::superblock_options, [](auto&, auto&) { return create_with({.alignment = {.interval = 64}}); }},
    {Feature::dense_storage, [](auto& file, auto&) { return file.set_attribute("large", std::vector<int>(20000)); }},
    {Feature::shared_messages,
     [](auto& file, auto&) { return status_of(file.commit_type("new", Datatype::of<int>())); }},
    {Feature::contiguous_layout, [](auto& file, auto&) { return status_of(file.write("new", 1)); }},
    {Feature::filters,
     [](auto& file, auto&) { return create_endless_with(file, [](auto& options) { options.filters = {shuffle()}; }); }},
    {Feature::variable_length,
     [](const File& file, auto&) { return status_of(file.create_dataset<std::string>("new", kEndless)); }},
    {Feature::references, [](auto& file, auto& kept) { return file.set_attribute("kept", kept.reference()); }},
    {Feature::conversions, [](auto&, const Dataset& kept) { return status_of(kept.read<std::vector<double>>()); }},
    {Feature::scattered_selections,
     [](auto&, const Dataset& kept) {
       return status_of(kept.read<std::vector<int>>(Selection::points({{0}, {3}})));
     }},
    {Feature::scattered_selections,
     [](auto&, const Dataset& kept) {
       return status_of(kept.read<std::vector<int>>(Hyperslab{.start = {0}, .count = {2}, .stride = {3}}));
     }},
    {Feature::soft_links,
     [](auto& file, auto&) -> Result<void> {
       SLAB5_TRY(file.create_soft_link("soft", "kept"));
       return status_of(file.dataset("soft"));
     }},
    {Feature::other_files,
     [](auto& file, auto&) -> Result<void> {
       SLAB5_TRY(file.create_group("point"));
       SLAB5_TRY_ASSIGN(const File child, File::create(std::make_shared<MemoryDriver>()));
       return file.mount("point", child);
     }},
    {Feature::file_sets,
     [](auto&, auto&) {
       return status_of(File::create("set", {.driver = split({.members = std::make_shared<RecordingDisk>()})}));
     }},
    {Feature::transactions, [](auto& file, auto&) { return file.transaction([] { return Result<void>(); }); }},
    {Feature::resizing,
     [](const File& file, auto&) -> Result<void> {
       SLAB5_TRY_ASSIGN(const Dataset dataset, file.create_dataset<int>("new", kEndless));
       return dataset.resize({3});
     }},
    {Feature::preallocation,
     [](auto& file, auto&) {
       return create_endless_with(file, [](auto& options) { options.allocation_time = AllocationTime::early; });
     }},
    {Feature::timestamps, [](auto&, auto&) { return create_with({.clock = []() -> std::uint32_t { return 1; }}); }},
    {Feature::chunk_walks, [](auto&, auto& kept) { return status_of(kept.stored_size()); }},
};

TEST(Features, ACallWorksOrNamesTheOptionThatItNeeds) {
  for (const Use& use : kUses) {
    const internal::FeatureOption& option = internal::kFeatureOptions[static_cast<std::size_t>(use.feature)];
    SCOPED_TRACE(option.refusal);
    const auto memory = std::make_shared<MemoryDriver>();
    const File file = File::create(memory).value();
    const Dataset kept = file.create_dataset<int>("kept", kEndless).value();
    ASSERT_OK(kept.append(kKept));
    const Result<void> result = use.run(file, kept);
    EXPECT_TRUE(option.is_on ? succeeds(result) : fails_with(result, ErrorCode::unsupported, option.refusal));
    ASSERT_OK(file.close());
    EXPECT_EQ(File::open(memory).value().read<std::vector<int>>("kept").value(), kKept);
  }
}

TEST(Features, AnErrorKeepsItsCodesWithOrWithoutItsText) {
  for (const int number : {0, 28, -84}) {
    const Error error = Error(ErrorCode::cancelled, "cancelled").with_system_code(number).within("cancelled");
    EXPECT_EQ(error.code(), ErrorCode::cancelled);
    EXPECT_EQ(error.system_code(), number);
    EXPECT_TRUE(error.message().ends_with("cancelled"));
  }
  EXPECT_ERROR(Result<void>(Error(ErrorCode::not_found, "not found")), ErrorCode::not_found, "not found");
}

}  // namespace
}  // namespace slab5::test
