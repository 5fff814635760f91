// Deep copies.
#include <numeric>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

using CopiedNumbers = std::vector<int>;

struct Citation {
  std::string text;
  std::vector<Reference> targets;
};
SLAB5_COMPOUND(Citation, text, targets);

class Copy : public testing::Test {
 protected:
  void TearDown() override {
    for (const File& file : {from_, to_}) {
      ASSERT_OK(file.close());
      EXPECT_SOUND(file.name());
    }
  }

  ScratchDirectory scratch_;
  File from_ = File::create(scratch_ / "from.h5").value();
  File to_ = File::create(scratch_ / "to.h5").value();
};

class Rechunk final : public CopyHook {
 public:
  explicit Rechunk(const Shape& chunks) : chunks_(chunks) {}
  Result<void> adjust(const Dataset& /*source*/, DatasetOptions& options) noexcept override {
    options.chunks = chunks_;
    options.filters = {fletcher32()};
    return {};
  }

 private:
  Shape chunks_;
};

TEST_F(Copy, KeepsSharingCyclesTypesCommentsAndOrder) {
  const Group top = from_.create_group("top", {.track_order = true}).value();
  const CommittedType inner = top.commit_type("z_type", Datatype::of<short>()).value();
  const CommittedType outer = from_.commit_type("outer", Datatype::of<float>()).value();
  const Dataset data = top.write("m/data", CopiedNumbers{1, 2}, {.committed_type = &inner}).value();
  ASSERT_OK(top.create_hard_link("alias", data));
  ASSERT_OK(top.create_hard_link("m/up", top));
  ASSERT_OK(top.create_soft_link("b_soft", "/nowhere"));
  ASSERT_OK(top.set_attribute("second", 2.0F, {.committed_type = &outer}));
  ASSERT_OK(top.set_attribute("first", "text"));
  ASSERT_OK(data.set_comment("raw"));

  for (const File& file : {to_, from_}) {
    const Group copy = copy_object(top, file, "top/m/copy")->as_group().value();
    std::vector<std::string> names;
    for (const Link& link : copy.links(Order::creation).value()) names.push_back(link.name);
    EXPECT_EQ(names, std::vector<std::string>({"z_type", "m", "alias", "b_soft"}));
    EXPECT_EQ(copy.attribute_names(Order::creation).value(), std::vector<std::string>({"second", "first"}));
    EXPECT_EQ(copy.attribute<std::string>("first").value(), "text");
    EXPECT_EQ(copy.object("m/up").value(), copy);
    EXPECT_FALSE(copy.contains("m/copy").value());
    const Dataset alias = copy.dataset("alias").value();
    EXPECT_EQ(copy.object("m/data").value(), alias);
    EXPECT_NE(alias, data);
    EXPECT_EQ(alias.comment().value(), "raw");
    EXPECT_EQ(alias.read<CopiedNumbers>().value(), CopiedNumbers({1, 2}));
    EXPECT_EQ(alias.committed_type().value(), copy.object("z_type")->address());
  }
  EXPECT_EQ(from_.object("top/m/copy")->open_attribute("second")->committed_type(), outer.address());
}

TEST_F(Copy, RedirectsReferencesWhereverTheySit) {
  const Group top = from_.create_group("top").value();
  const Dataset target = top.write("z", CopiedNumbers{1, 2, 3}).value();
  const Reference region = target.region_reference(Hyperslab{.start = {1}, .count = {2}}).value();
  ASSERT_OK(top.write("cites", std::vector<Citation>{{"both", {top.reference(), target.reference(), {}}}}));
  ASSERT_OK(top.create_dataset<Reference>("filled", {.shape = {2}, .fill = target.reference()}));
  ASSERT_OK(top.set_attribute("region", region));

  ASSERT_OK(to_.write("padding", CopiedNumbers(100)));
  const Group copy = copy_object(top, to_, "copy")->as_group().value();
  const Reference moved = copy.object("z")->reference();
  ASSERT_NE(moved, target.reference());
  EXPECT_EQ(copy.read<std::vector<Citation>>("cites").value()[0].targets,
            std::vector<Reference>({copy.reference(), moved, {}}));
  EXPECT_EQ(copy.read<std::vector<Reference>>("filled").value(), std::vector<Reference>(2, moved));
  EXPECT_EQ(copy.attribute<Reference>("region").value(), copy.dataset("z")->region_reference(region.selection).value());
}

TEST_F(Copy, AReferenceOutOfTheCopyFailsItUnlessItMayBecomeNull) {
  const Dataset other = from_.write("other", 1).value();
  const Group top = from_.create_group("top").value();
  ASSERT_OK(top.write("data", CopiedNumbers(5000), {.chunks = {100}}));
  ASSERT_OK(top.set_attribute("away", other.reference()));
  const std::uint64_t size = to_.file_info()->size;
  EXPECT_ERROR(copy_object(top, to_, "a/b"), ErrorCode::not_found, "not part of the copy");
  EXPECT_EQ(to_.link_count().value(), 0U);
  EXPECT_EQ(to_.file_info()->size, size);
  EXPECT_TRUE(copy_object(top, to_, "a", {.null_outside_references = true})->attribute<Reference>("away")->is_null());
  EXPECT_EQ(copy_object(top, from_, "a")->attribute<Reference>("away").value(), other.reference());
  EXPECT_ERROR(copy_object(top, to_, "a"), ErrorCode::exists);
  EXPECT_ERROR(copy_members(from_, top), ErrorCode::invalid_argument, "among them");
}

TEST_F(Copy, CarriesALongCycleOfObjectsThatOnlyReferencesLeadTo) {
  constexpr int kLength = 5000;
  const Group first = from_.create_group("list/first").value();
  Reference next = first.reference();
  for (int number = 0; number < kLength; ++number) {
    next = from_.write("list/" + std::to_string(number), std::vector<Citation>{{"next", {next}}})->reference();
  }
  ASSERT_OK(first.set_attribute("last", next));
  ASSERT_OK(first.write("value", 7));
  const Dataset head = from_.create_dataset<Reference>("head", {.shape = {1}, .fill = next}).value();
  ASSERT_OK(from_.remove("list", {.keep_referenced = true}));

  ASSERT_OK(copy_object(head, to_, "head"));
  ASSERT_OK(to_.close());
  to_ = File::open(to_.name(), {.mode = Mode::read_write}).value();
  ASSERT_OK(to_.write("large", CopiedNumbers(2'000'000, -1), {.chunks = {1000}}));
  ASSERT_OK(repack(to_, scratch_ / "packed.h5"));
  for (const File& file : {to_, File::open(scratch_ / "packed.h5").value()}) {
    const Object last = file.follow(file.read<std::vector<Reference>>("head").value().at(0)).value();
    Object at = last;
    for (int number = 0; number < kLength; ++number) {
      at = file.follow(at.as_dataset()->read<std::vector<Citation>>().value().at(0).targets.at(0)).value();
    }
    EXPECT_EQ(at.as_group()->read<int>("value").value(), 7);
    EXPECT_EQ(file.follow(at.attribute<Reference>("last").value()).value(), last);
  }
}

TEST_F(Copy, AReferencedTypeOutlivesItsUsersInTheCopy) {
  const CommittedType type = from_.commit_type("type", Datatype::of<int>()).value();
  ASSERT_OK(from_.write("top/data", 1, {.committed_type = &type}));
  ASSERT_OK(from_.write("top/holder", type.reference()));
  ASSERT_OK(copy_object(from_.object("top").value(), to_, "top"));
  ASSERT_OK(to_.remove("top/data"));
  EXPECT_EQ(to_.follow(to_.read<Reference>("top/holder").value())->kind(), ObjectKind::datatype);
}

TEST_F(Copy, DetachesOrSharesTheScalesThatItLeavesOut) {
  const Dataset data = from_.create_dataset<int>("top/data", {.shape = {2, 2}}).value();
  const Dataset inside = from_.write("top/x", CopiedNumbers{1, 2}).value();
  const Dataset outside = from_.write("y", CopiedNumbers{3, 4}).value();
  ASSERT_OK(attach_scale(data, 0, inside));
  ASSERT_OK(attach_scale(data, 1, outside));
  ASSERT_OK(attach_scale(from_.write("other", CopiedNumbers{5, 6}).value(), 0, inside));
  for (const File& file : {to_, from_}) {
    const Group copy = copy_object(from_.object("top").value(), file, "copy")->as_group().value();
    const Dataset x = copy.dataset("x").value();
    const std::vector<Reference> shared(file == from_ ? 1 : 0, outside.reference());
    EXPECT_EQ(copy.object("data")->attribute<std::vector<std::vector<Reference>>>("DIMENSION_LIST").value(),
              (std::vector<std::vector<Reference>>{{x.reference()}, shared}));
    EXPECT_EQ(attached_scales(copy.dataset("data").value(), 1)->size(), shared.size());
    EXPECT_EQ(x.open_attribute("REFERENCE_LIST")->dataspace().element_count(), 1U);
  }
}

TEST_F(Copy, OfMembersReplacesNamesAndAttributesIfAsked) {
  for (const File& file : {from_, to_}) {
    ASSERT_OK(file.write(file == from_ ? "both/new" : "both/old", 1));
    ASSERT_OK(file.set_attribute("is_new", file == from_));
  }
  ASSERT_OK(to_.write("own", 2));
  EXPECT_ERROR(copy_members(from_, to_), ErrorCode::exists);
  ASSERT_OK(copy_members(from_, to_, {.replace = true}));
  EXPECT_TRUE(to_.contains("both/new").value() && to_.contains("own").value() && !to_.contains("both/old").value());
  EXPECT_TRUE(to_.attribute<bool>("is_new").value());
}

TEST_F(Copy, ADanglingReferenceKeepsDangling) {
  const Dataset holder = from_.write("holder", from_.create_group("gone")->reference()).value();
  ASSERT_OK(from_.remove("gone"));
  const auto reference = copy_object(holder, to_, "holder")->as_dataset()->read<Reference>().value();
  EXPECT_ERROR(to_.follow(reference), ErrorCode::not_found, "dangles");
}

TEST_F(Copy, ALaterOpeningPutsNoObjectWhereAReferenceDangles) {
  std::vector<Reference> references(10);
  for (std::size_t number = 0; number < references.size(); ++number) {
    references[number] = to_.create_group("gone/" + std::to_string(number))->reference();
  }
  ASSERT_OK(to_.write("references", references));
  ASSERT_OK(to_.remove("gone"));
  ASSERT_OK(to_.close());
  to_ = File::open(to_.name(), {.mode = Mode::read_write}).value();
  for (int number = 0; number < 20; ++number) ASSERT_OK(copy_object(from_, to_, "new/" + std::to_string(number)));
  for (const Reference& reference : references) EXPECT_ERROR(to_.follow(reference), ErrorCode::not_found, "dangles");
}

TEST_F(Copy, PassesChunksOnWithoutTheirCodec) {
  const DatasetOptions options{.shape = {1'000'000'000'000}, .chunks = {10}, .filters = {{FilterId{300}, {7}}}};
  const Dataset source = from_.create_dataset<int>("data", options).value();
  const std::vector<std::byte> bytes(13, std::byte{5});
  ASSERT_OK(source.write_chunk({500}, bytes));
  const Dataset copy = copy_object(source, to_, "data")->as_dataset().value();
  EXPECT_EQ(copy.chunks()->size(), 1U);
  EXPECT_EQ(copy.read_chunk({500})->bytes, bytes);
  EXPECT_EQ(copy.options()->filters, options.filters);
  // No check could decode the chunks.
  ASSERT_OK(from_.remove("data"));
  ASSERT_OK(to_.remove("data"));
}

TEST_F(Copy, RechunkingLeavesUnwrittenPartsUnstored) {
  const Dataset source =
      from_.create_dataset<int>("data", {.shape = {100000, 100000}, .chunks = {10, 10}, .fill = 7}).value();
  const Hyperslab corner{.start = {99995, 10}, .count = {1, 2}};
  ASSERT_OK(source.write(CopiedNumbers{1, 2}, corner));
  Rechunk hook({7, 100});
  const Dataset copy = copy_object(source, to_, "data", {.hook = &hook})->as_dataset().value();
  EXPECT_EQ(copy.chunks()->size(), 2U);
  EXPECT_EQ(copy.read<CopiedNumbers>(Hyperslab{.start = {99995, 9}, .count = {1, 4}}).value(),
            CopiedNumbers({7, 1, 2, 7}));
  const Dataset empty = from_.create_dataset<int>("empty", {.shape = {1000}}).value();
  EXPECT_EQ(copy_object(empty, to_, "empty")->as_dataset()->stored_size().value(), 0U);
}

TEST_F(Copy, ChangesTheFiltersOfEachStoredChunk) {
  const Shape chunks{64, 100};
  const DatasetOptions options{.shape = {3000, 1050}, .chunks = chunks, .filters = {shuffle()}, .fill = 7};
  const Dataset source = from_.create_dataset<int>("data", options).value();
  CopiedNumbers values(2800 * 1050);
  std::iota(values.begin(), values.end(), 0);
  ASSERT_OK(source.write(values, Hyperslab{.start = {200, 0}, .count = {2800, 1050}}));
  values.insert(values.begin(), 200 * 1050, 7);
  Rechunk hook(chunks);
  for (const File& file : {to_, from_}) {
    const Dataset copy = copy_object(source, file, "copy", {.hook = &hook})->as_dataset().value();
    EXPECT_EQ(copy.options()->filters.at(0).id, FilterId::fletcher32);
    EXPECT_EQ(copy.chunks()->size(), 44U * 11U);
    EXPECT_TRUE(copy.read<CopiedNumbers>().value() == values);
  }
}

TEST_F(Copy, StreamsWithinASmallBudgetAndDoesNotRecurse) {
  CopiedNumbers values(300000);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<std::string> texts(20000, "some text");
  Group deepest = from_;
  for (int level = 0; level < 3000; ++level) deepest = deepest.create_group("g").value();
  ASSERT_OK(deepest.write("plain", values));
  ASSERT_OK(deepest.write("texts", texts, {.chunks = {64}}));
  ASSERT_OK(from_.close());

  const Limits small{.memory = 512 << 10};
  ASSERT_OK(repack(File::open(from_.name(), {.limits = small}).value(), scratch_ / "packed.h5", {.limits = small}));
  const Group copy = File::open(scratch_ / "packed.h5")->group(deepest.path()).value();
  EXPECT_EQ(copy.read<CopiedNumbers>("plain").value(), values);
  EXPECT_EQ(copy.read<std::vector<std::string>>("texts").value(), texts);
  EXPECT_SOUND(scratch_ / "packed.h5");
}

TEST_F(Copy, ThatFailsInItsLastCallsToTheDiskLeavesNothing) {
  const File original = File::create(std::make_shared<MemoryDriver>()).value();
  for (int number = 0; number < 300; ++number) ASSERT_OK(original.create_group("top/0/" + std::to_string(number)));
  const auto calls_of_copy = [&](std::size_t failing_call) {
    const auto disk = std::make_shared<RecordingDisk>();
    const File file = File::create("f", {.driver = disk, .limits = {.memory = 64 << 10}}).value();
    disk->fail_calls(failing_call);
    const bool is_copied = copy_object(original.group("top").value(), file, "copy").has_value();
    const std::size_t calls = disk->calls();
    EXPECT_EQ(disk->without_failures([&] { return file.contains("copy").value(); }), is_copied) << failing_call;
    return calls;
  };
  const std::size_t calls = calls_of_copy(SIZE_MAX);
  for (std::size_t back = 1; back <= 10; ++back) calls_of_copy(calls - back);
}

/// In a small budget the links come in many batches.
TEST_F(Copy, OfALargeGroupKeepsEachNameWithItsObject) {
  constexpr int kObjects = 150;
  const File small = File::create(scratch_ / "small.h5", {.limits = {.memory = 512 << 10}}).value();
  for (const bool tracks : {false, true}) {
    const std::string path = tracks ? "ordered" : "plain";
    const Group group = from_.create_group(path, {.track_order = tracks}).value();
    for (int number = 0; number < kObjects; ++number) ASSERT_OK(group.write(std::to_string(number), number));
    for (int number = kObjects; number-- > 0;) {
      ASSERT_OK(group.create_hard_link("alias" + std::to_string(number), group.object(std::to_string(number)).value()));
    }
    const Group copy = copy_object(group, small, path)->as_group().value();
    for (int number = 0; number < kObjects; ++number) {
      EXPECT_EQ(copy.read<int>(std::to_string(number)).value(), number);
      EXPECT_EQ(copy.object("alias" + std::to_string(number)).value(), copy.object(std::to_string(number)).value());
    }
    const Order order = tracks ? Order::creation : Order::name;
    const std::vector<Link> originals = group.links(order).value();
    const std::vector<Link> copies = copy.links(order).value();
    EXPECT_TRUE(std::equal(originals.begin(), originals.end(), copies.begin(), copies.end(),
                           [](const Link& left, const Link& right) { return left.name == right.name; }));
  }
  ASSERT_OK(small.close());
  EXPECT_SOUND(small.name());
}

TEST_F(Copy, TakesTheAttributesAsAHookHasLeftThem) {
  struct Relabel final : CopyHook {
    Result<void> adjust(const Dataset& source, DatasetOptions& /*options*/) noexcept override {
      SLAB5_TRY(source.remove_attribute("old"));
      return source.set_attribute("new", CopiedNumbers(50, 2));
    }
  } hook;
  const Dataset data = from_.write("data", 1).value();
  ASSERT_OK(data.set_attribute("old", 1));
  const Object copy = copy_object(data, to_, "data", {.hook = &hook}).value();
  EXPECT_EQ(copy.attribute_names().value(), std::vector<std::string>{"new"});
  EXPECT_EQ(copy.attribute<CopiedNumbers>("new").value(), CopiedNumbers(50, 2));
}

TEST_F(Copy, RedirectsMappingsBetweenNamesThatLookLikePatterns) {
  EXPECT_EQ(VirtualMapping::literal("a%b/5%"), "a%%b/5%%");
  ASSERT_OK(from_.write("a%b/data", CopiedNumbers{1, 2}));
  const VirtualMapping mapping{.file = ".", .dataset = VirtualMapping::literal("/a%b/data")};
  ASSERT_OK(from_.create_dataset<int>("a%b/view", {.shape = {2}, .virtual_mappings = {mapping}}));
  ASSERT_OK(copy_object(from_.object("a%b").value(), to_, "5%"));
  EXPECT_EQ(to_.read<CopiedNumbers>("5%/view").value(), CopiedNumbers({1, 2}));
}

TEST_F(Copy, AHookCannotCommitHalfOfItOrCloseItsFiles) {
  struct Committer final : CopyHook {
    Result<void> progress(std::string_view /*path*/, std::uint64_t /*bytes*/) noexcept override {
      for (const File& file : files) {
        EXPECT_ERROR(file.flush(), ErrorCode::locked, "within");
        EXPECT_ERROR(file.close(), ErrorCode::locked, "within");
      }
      return ++calls < 3 ? Result<void>() : Error(ErrorCode::cancelled, "enough");
    }
    std::vector<File> files;
    int calls = 0;
  } hook;
  hook.files = {from_, to_};
  for (const char* path : {"top/a", "top/b", "top/c"}) ASSERT_OK(from_.write(path, CopiedNumbers{1, 2}));
  EXPECT_ERROR(copy_members(from_, to_, {.hook = &hook}), ErrorCode::cancelled);
  EXPECT_TRUE(to_.links().value().empty());
}

TEST_F(Copy, AnotherEnumerationKeepsTheNamesOfUnwrittenElements) {
  struct Swapper final : CopyHook {
    Result<void> adjust(const Dataset& /*source*/, DatasetOptions& options) noexcept override {
      options.datatype = *Datatype::enumeration(Datatype::of<int>(), {{"b", 0}, {"a", 1}});
      return {};
    }
  } hook;
  ASSERT_OK(
      from_.create_dataset("d", *Datatype::enumeration(Datatype::of<int>(), {{"a", 0}, {"b", 1}}), {.shape = {2}}));
  ASSERT_OK(copy_members(from_, to_, {.hook = &hook}));
  EXPECT_EQ(to_.read<CopiedNumbers>("d").value(), (CopiedNumbers{1, 1}));
}

TEST_F(Copy, AHookCannotChangeAFillValueThatHoldsReferences) {
  struct Refiller final : CopyHook {
    Result<void> adjust(const Dataset& /*source*/, DatasetOptions& options) noexcept override {
      options.fill = {};
      return {};
    }
  } hook;
  ASSERT_OK(from_.create_dataset<Reference>("d", {.shape = {2}, .fill = from_.reference()}));
  EXPECT_ERROR(copy_members(from_, to_, {.hook = &hook}), ErrorCode::unsupported, "fill value");
}

#ifndef _WIN32
TEST_F(Copy, RepackKeepsPermissionsAndSymbolicLinks) {
  namespace fs = std::filesystem;
  const fs::perms only_owner = fs::perms::owner_read | fs::perms::owner_write;
  ASSERT_OK(File::create(scratch_ / "old.h5"));
  fs::permissions(scratch_ / "old.h5", only_owner);
  fs::create_symlink("old.h5", scratch_ / "link.h5");
  ASSERT_OK(from_.write("new", 1));
  ASSERT_OK(repack(from_, scratch_ / "link.h5", {.overwrite = true}));
  EXPECT_TRUE(File::open(scratch_ / "old.h5")->contains("new").value());
  EXPECT_EQ(fs::status(scratch_ / "old.h5").permissions(), only_owner);
}
#endif

TEST_F(Copy, RepackLeavesAWholeFileOrNone) {
  ASSERT_OK(from_.write("data", CopiedNumbers{1, 2, 3}, {.chunks = {2}}));
  ASSERT_OK(from_.set_attribute("large", CopiedNumbers(20000, 4)));
  const std::string path = scratch_ / "packed.h5";
  Rechunk wrong_rank({1, 1});
  EXPECT_ERROR(repack(from_, path, {}, {.hook = &wrong_rank}), ErrorCode::invalid_argument,
               "packed.h5: " + from_.name() + ": /data");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path()), {}), 2);
  ASSERT_OK(repack(from_, path, {.format = Format::earliest}));
  EXPECT_ERROR(repack(from_, path), ErrorCode::exists);
  EXPECT_ERROR(repack(from_, to_.name(), {.overwrite = true}), ErrorCode::locked);
  ASSERT_OK(repack(File::open(path).value(), path, {.overwrite = true}));
  const File packed = File::open(path).value();
  EXPECT_EQ(packed.file_info()->superblock_version, 0);
  EXPECT_EQ(packed.attribute<CopiedNumbers>("large").value(), CopiedNumbers(20000, 4));
  EXPECT_SOUND(path);
}

}  // namespace
}  // namespace slab5::test
