// The targets for the format library's structures. Each finds its own in a file's image, reads them and edits them.
#include "format/btree/btree_v2.hpp"
#include "format/header/message/dataspace.hpp"
#include "format/heap/fractal_heap.hpp"
#include "format/heap/free_space.hpp"
#include "format/heap/value_heap.hpp"
#include "format/index/chunk_index.hpp"
#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "tests/fuzz/image_space.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/by_value.hpp"

namespace slab5::fuzz {
namespace {

constexpr std::size_t kMostKept = 48;
constexpr auto kIgnoreExtent = [](const Extent& /*extent*/) { return Result<void>(); };
constexpr auto kIgnoreType = [](Address /*type*/) { return Result<void>(); };

void for_each_header(Input input, Result<void> (*exercise)(ObjectHeader& header)) {
  ImageSpace space(input);
  for (const Address address : space.find_headers()) {
    if (Result<ObjectHeader> header = ObjectHeader::open(space, address)) attempt(exercise(*header));
  }
}

Result<void> exercise_header(ObjectHeader& header) {
  for (const Message& message : header.messages()) attempt(read_message(header, message));
  SLAB5_TRY_ASSIGN(const std::uint32_t count, header.link_count());
  SLAB5_TRY(header.set_link_count(count + 1));
  for (const std::size_t size : {3, 200, 40, 0}) {
    SLAB5_TRY(header.set({MessageType::comment, as_bytes(std::string(size, 'c'))}));
  }
  for (const MessageType type : {MessageType::attribute, MessageType::dataspace, MessageType::comment}) {
    const std::optional<Message> message = header.find(type);
    if (!message) continue;
    SLAB5_TRY(release_shares(header, *message, kIgnoreType));
    SLAB5_TRY(header.remove(*message));
  }
  SLAB5_TRY(header.condense());
  if (header.version() == 1) SLAB5_TRY(header.upgrade());
  return header.walk(header.space().releaser());
}

/// Any type of record, by the order of its bytes.
Result<void> exercise_btree_v2(AddressSpace& space, Address address, BTreeV2Type type) {
  SLAB5_TRY_ASSIGN(BTreeV2 tree, BTreeV2::open(space, address, type, 1));
  std::vector<std::string> records;
  attempt(tree.for_each([&](Cursor& record) -> Result<Step> {
    if (records.size() < kMostKept) records.emplace_back(as_text(record.all()));
    return Step::proceed;
  }));
  const auto key = [](const std::string& wanted) {
    return [&wanted](Bytes record) -> Result<int> { return wanted.compare(as_text(record)); };
  };
  for (std::string record : records) {
    attempt(tree.find(key(record)));
    record.back() ^= 1;
    SLAB5_TRY(tree.insert(key(record), [&](Encoder& out) { return out.text(record).status(); }));
  }
  for (std::size_t count = 2 * records.size(); count > 0; --count) {
    SLAB5_TRY(tree.remove([&](Bytes /*record*/) -> Result<int> { return 0; }));
  }
  return tree.walk(space.releaser());
}

Result<void> exercise_fractal_heap(AddressSpace& space, Address address, Input input) {
  SLAB5_TRY_ASSIGN(FractalHeap heap, FractalHeap::open(space, address));
  attempt(heap.walk(kIgnoreExtent));
  // The image's last bytes serve as the ID of an object that is there.
  const Bytes found_id = input.last(std::min<std::size_t>(input.size(), heap.header().id_length));
  if (heap.read(found_id)) SLAB5_TRY(heap.remove(found_id));
  for (const std::size_t size : {2, 30, 700, 4000, 5000}) {
    GrowingEncoder out(space.budget(), space.sizes());
    SLAB5_TRY(heap.insert(as_bytes(std::string(size, 'o')), out));
    SLAB5_TRY_ASSIGN(const Bytes id, out.finish());
    SLAB5_TRY(heap.read(id));
    if (size != 700 || heap.is_sparse()) SLAB5_TRY(heap.remove(id));
  }
  return heap.walk(space.releaser());
}

Result<void> exercise_global_heap(AddressSpace& space, Address address) {
  GlobalHeapReader reader(space);
  for (const std::uint32_t index : {1, 3, 2, 9, 1}) attempt(reader.read({address, index}));
  ValueHeap heap(space);
  SLAB5_TRY(heap.release({address, 1}));
  SLAB5_TRY_ASSIGN(const GlobalHeapId first, heap.insert(as_bytes("a value")));
  SLAB5_TRY(heap.insert(as_bytes("another value")));
  return heap.release(first);
}

Result<void> exercise_links(ObjectHeader& group) {
  std::vector<std::string> names;
  const auto keep = [&](const Link& link) -> Result<Step> {
    if (names.size() < kMostKept) names.push_back(link.name);
    return Step::proceed;
  };
  attempt(for_each_link(group, std::nullopt, keep));
  attempt(for_each_link(group, "link3", keep));
  attempt(count_links(group));
  for (int number = 0; number < 10; ++number) {
    names.push_back(std::to_string(number) + std::string(number, 'n'));
    SLAB5_TRY(insert_link(group, {.name = names.back(), .kind = LinkKind::soft, .target = "/"}));
  }
  for (const std::string& name : names) {
    SLAB5_TRY(find_link(group, name));
    if (&name != &names.back()) SLAB5_TRY(remove_link(group, name));
  }
  SLAB5_TRY(insert_link(group, {.name = "out", .kind = LinkKind::external, .target = "/", .file = "f"}));
  return walk_links(group, group.space().releaser());
}

Result<void> exercise_attributes(ObjectHeader& header) {
  std::vector<std::string> names;
  attempt(for_each_attribute_name(header, [&](std::string_view name, auto /*order*/) {
    if (names.size() < kMostKept) names.emplace_back(name);
    return Result<void>();
  }));
  attempt(for_each_attribute(header, [](const AttributeMessage& /*attribute*/) { return Result<void>(); }));
  for (std::size_t size = 1; size < 6000; size *= 3) {
    const std::string value(size, 'v');
    names.push_back(std::to_string(size));
    SLAB5_TRY(insert_attribute(header, {.name = names.back(), .dataspace = {{size}}, .data = as_bytes(value)}));
  }
  names.pop_back();
  for (const std::string& name : names) SLAB5_TRY(remove_attribute(header, name, kIgnoreType));
  return destroy_dense_attributes(header, kIgnoreType);
}

template <class Decoder>
auto decode_message(const ObjectHeader& header, MessageType type, Decoder decode)
    -> std::invoke_result_t<Decoder, Cursor&> {
  const std::optional<Message> message = header.find(type);
  if (!message) return Error(ErrorCode::not_found, {});
  Cursor in = header.cursor(*message);
  return decode(in);
}

Result<void> exercise_chunk_index(ObjectHeader& header) {
  SLAB5_TRY_ASSIGN(const LayoutMessage layout, decode_message(header, MessageType::layout, by_value(decode_layout)));
  SLAB5_TRY_ASSIGN(const Dataspace dataspace,
                   decode_message(header, MessageType::dataspace, by_value(decode_dataspace)));
  const std::size_t rank = dataspace.rank();
  if (layout.layout != Layout::chunked || layout.chunk_shape.rank() != rank || rank == 0) return {};
  SLAB5_TRY_ASSIGN(const auto index,
                   ChunkIndex::open(header.space(), layout, dataspace, header.has(MessageType::filter_pipeline)));
  std::vector<Shape> positions{Shape::filled(rank, 0)};
  attempt(index->for_each([&](ChunkPosition position, const ChunkRecord& /*record*/) -> Result<Step> {
    positions.emplace_back(position);
    return positions.size() < kMostKept ? Step::proceed : Step::stop;
  }));
  for (const std::uint64_t far : {5, 40, 300, 200000}) positions.emplace_back(positions[0])[0] = far;
  for (const Address address : {Address{64}, Address{}}) {
    for (const Shape& position : positions) {
      attempt(index->find_chunk(position));
      ChunkRecord record{address, layout.chunk_size()};
      attempt(index->exchange_run(position, {&record, 1}));
    }
  }
  return index->walk(header.space().releaser());
}

void add_image_seed(test::MemorySpace& space, Seeds& seeds) {
  space.reload();
  seeds.push_back(space.image());
}

/// With such small blocks a few objects need indirect blocks within indirect blocks.
Result<void> add_heap_seed(std::uint16_t id_length, std::span<const Filter> filters, std::size_t last_size,
                           Seeds& seeds) {
  test::MemorySpace space;
  SLAB5_TRY_ASSIGN(FractalHeap heap, FractalHeap::create(space, {id_length, 64, 16, filters}));
  FractalHeapHeader header = heap.header();
  header.table.width = 2;
  header.table.largest_direct_size = 128;
  const std::size_t size = header.encoded_size(space.sizes());
  SLAB5_TRY_ASSIGN(const Block block, space.load({Structure::fractal_heap_header, heap.address(), size}));
  SLAB5_TRY_ASSIGN(Encoder out, space.encoder(block));
  encode_fractal_heap_header(out, header);
  SLAB5_TRY_ASSIGN(heap, FractalHeap::open(space, heap.address()));
  std::vector<std::byte> last_id(id_length);
  for (int number = 24; number >= 0; --number) {
    Encoder id(last_id, space.sizes());
    SLAB5_TRY(heap.insert(as_bytes(std::string(number == 0 ? last_size : 38, 'o')), id));
  }
  add_image_seed(space, seeds);
  seeds.back().insert(seeds.back().end(), last_id.begin(), last_id.end());
  return {};
}

}  // namespace

void fuzz_object_header(Input input) { for_each_header(input, exercise_header); }

void fuzz_btree(Input input) {
  ImageSpace space(input);
  for (const Address address : space.find("BTHD")) {
    std::array<std::byte, 1> type{};
    if (space.read({}, address + 5, type))
      attempt(exercise_btree_v2(space, address, static_cast<BTreeV2Type>(type[0])));
  }
}

void add_deep_btree_seeds(Seeds& seeds) {
  for (const std::uint32_t node_size : {64, 96}) {
    test::MemorySpace space;
    BTreeV2 tree = BTreeV2::create(space, {BTreeV2Type::link_names, 4, node_size}).value();
    for (int number = 0; number < 200; ++number) {
      const std::string record = std::to_string(1000 + number * 74 % 997);
      const auto key = [&](Bytes other) -> Result<int> { return record.compare(as_text(other)); };
      expect_success(tree.insert(key, [&](Encoder& out) { return out.text(record).status(); }));
    }
    add_image_seed(space, seeds);
  }
}

void add_deep_heap_seeds(Seeds& seeds) {
  const std::vector<Filter> filters{shuffle()};
  // The last object is tiny, managed or huge, and a long ID holds a huge one's address itself.
  for (const std::size_t last_size : {3, 30, 200}) {
    for (const std::uint16_t id_length : {8, 32}) {
      expect_success(add_heap_seed(id_length, {}, last_size, seeds));
      expect_success(add_heap_seed(id_length, filters, last_size, seeds));
    }
  }
}

void fuzz_heap(Input input) {
  ImageSpace space(input);
  for (const Address address : space.find("FSHD")) {
    const Result<FreeSpaceManager> manager = FreeSpaceManager::open(space, address);
    if (manager) attempt(manager->for_each([](const FreeSection& /*section*/) { return Result<void>(); }));
  }
  for (const Address address : space.find("FRHP")) attempt(exercise_fractal_heap(space, address, input));
  for (const Address address : space.find("GCOL")) attempt(exercise_global_heap(space, address));
}

void fuzz_group_index(Input input) {
  for_each_header(input, [](ObjectHeader& header) -> Result<void> {
    if (is_group(header)) SLAB5_TRY(exercise_links(header));
    return may_have_attributes(header) ? exercise_attributes(header) : Result<void>();
  });
}

void fuzz_chunk_index(Input input) { for_each_header(input, exercise_chunk_index); }

}  // namespace slab5::fuzz
