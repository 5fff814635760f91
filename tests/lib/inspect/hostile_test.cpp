// Files that are made to cost much, and those that the fuzzers found. Each must end in an error, soon.
#include <slab5/drivers.hpp>
#include <slab5/slab5.hpp>

#include "tests/lib/inspect/specimen.hpp"

namespace slab5::test {
namespace {

template <class Fill>
Specimen made_specimen(Fill fill, Format format = Format::v18) {
  const auto memory = std::make_shared<MemoryDriver>();
  const File file = File::create(memory, {.format = format}).value();
  fill(file);
  file.close().value();
  return Specimen(memory->view());
}

Result<void> read_whole_dataset(const Specimen& specimen, std::string_view path, const Limits& limits = {}) {
  SLAB5_TRY_ASSIGN(const File file, File::open_image(specimen.image, {.limits = limits}));
  SLAB5_TRY_ASSIGN(const Dataset dataset, file.dataset(path));
  SLAB5_TRY_ASSIGN(const Datatype type, dataset.datatype());
  return dataset.read_batches(type, [](const Elements& /*batch*/) { return Result<void>(); });
}

TEST(HostileFile, SequencesThatShareTheirPartsAtEveryLevel) {
  constexpr std::size_t kLevels = 40;
  constexpr std::size_t kDescriptor = 16;
  // Each sequence holds the next and a null one, which then becomes the next too.
  std::vector<std::array<VariableValue, 2>> levels(kLevels);
  Datatype type = Datatype::variable_string();
  for (std::size_t level = kLevels; level-- > 0;) {
    levels[level][0] = level + 1 < kLevels ? VariableValue{levels[level + 1].data(), 2} : VariableValue{"leaf", 4};
    if (level > 0) type = Datatype::sequence(type).value();
  }
  Specimen file = made_specimen([&](const File& made) {
    made.write_elements("bomb", {1}, {type, std::as_bytes(std::span(levels[0]).first(1))}).value();
  });
  ASSERT_OK(read_whole_dataset(file, "bomb"));
  for (const Field& size : file.find("/bomb", Structure::global_heap, "object size")) {
    std::byte* const object = file.at(size.address + size.size);
    if (file.get(size) == 2 * kDescriptor) std::copy_n(object, kDescriptor, object + kDescriptor);
  }
  EXPECT_ERROR(read_whole_dataset(file, "bomb"), ErrorCode::damaged, "reached twice");
  EXPECT_EQ(file.check().objects, 2U);
}

TEST(HostileFile, GroupsThatShareOneIndex) {
  constexpr int kGroups = 60;
  Specimen file = made_specimen(
      [&](const File& made) {
        for (int number = 0; number < 600; ++number)
          made.create_soft_link("big/" + std::to_string(number), "/").value();
        for (int number = 0; number < kGroups; ++number) made.create_group(std::to_string(number)).value();
      },
      Format::earliest);
  for (const char* const name : {"B-tree address", "local heap address"}) {
    const std::uint64_t shared = file.get(file.find("/big", Structure::object_header, name).at(0));
    for (int number = 0; number < kGroups; ++number) {
      const Field field = file.find("/" + std::to_string(number), Structure::object_header, name).at(0);
      internal::store_uint(file.at(field.address), shared, field.size);
    }
  }
  const CheckReport report = file.check();
  EXPECT_TRUE(has_finding(report, Severity::damage, "", "outgrow the file"));
  EXPECT_LT(report.objects, 10U);
}

TEST(HostileFile, EachLimitStopsAFileThatPassesIt) {
  const Specimen file = made_specimen([&](const File& made) {
    made.write("chunk", std::vector<std::uint8_t>(200000), {.chunks = {200000}, .filters = {fletcher32()}}).value();
    made.create_dataset<double>("vast", {.shape = {1ULL << 50U}, .chunks = {16}}).value();
    made.create_dataset("nested", Datatype::sequence(Datatype::sequence(Datatype()).value()).value(), {}).value();
    made.create_soft_link("circle", "circle").value();
  });
  ASSERT_OK(read_whole_dataset(file, "chunk"));
  EXPECT_ERROR(read_whole_dataset(file, "chunk", {.chunk_size = 100000}), ErrorCode::limit);
  EXPECT_ERROR(read_whole_dataset(file, "chunk", {.memory = 100000}), ErrorCode::limit);
  EXPECT_ERROR(read_whole_dataset(file, "nested", {.nesting = 1}), ErrorCode::limit);
  EXPECT_ERROR(read_whole_dataset(file, "circle"), ErrorCode::limit);
  EXPECT_ERROR(File::open_image(file.image).value().read<std::vector<double>>("vast"), ErrorCode::limit);
}

}  // namespace
}  // namespace slab5::test
