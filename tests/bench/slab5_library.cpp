// The workloads' calls, through slab5's public API.
#include <cstdio>
#include <map>
#include <numeric>
#include <slab5/slab5.hpp>

#include "job.hpp"
#include "library.hpp"

namespace slab5::bench {

SLAB5_COMPOUND(Row, time, x, y, energy, flag);

namespace {

Datatype slab5_type(Element element) {
  switch (element) {
    case Element::float32: return Datatype::of<float>();
    case Element::uint16: return Datatype::of<std::uint16_t>();
    case Element::uint12: return Datatype::unsigned_integer({.size = 2, .precision = 12}).value();
    case Element::big_endian_int16: return Datatype::signed_integer({.size = 2, .order = ByteOrder::big}).value();
    case Element::row: return Datatype::of<Row>();
    default: return Datatype::compound({{"y", Datatype::of<double>()}}).value();
  }
}

std::vector<Filter> slab5_filters(Packing packing) {
  switch (packing) {
    case Packing::deflate: return {deflate(4)};
    case Packing::shuffle_deflate: return {shuffle(), deflate(4)};
    case Packing::nbit: return {nbit()};
    default: return {};
  }
}

class Slab5Library final : public Library {
 public:
  Slab5Library(std::string prefix, FileOptions options) : Library(std::move(prefix)), options_(std::move(options)) {}

  void run(const Job& job, const std::string& name, std::uint64_t* digest) override {
    job.slab5({{path(name), digest}, options_});
  }

  void write_array(const ArrayFile& array, std::span<const std::byte> elements) override {
    const File file = create(array.name);
    const DatasetOptions options{
        .chunks = array.chunk, .filters = slab5_filters(array.packing), .datatype = slab5_type(array.stored)};
    file.write_elements("d", array.shape, {slab5_type(array.memory), elements}, options).value();
    file.close().value();
  }

  void append_rows(const std::string& name, std::span<const Row> rows, std::uint64_t chunk) override {
    const File file = create(name);
    const Dataset log =
        file.create_dataset<Row>("d", {.shape = {0}, .max_shape = {unlimited}, .chunks = {chunk}}).value();
    for (const Row& row : rows) log.append(row).value();
    file.close().value();
  }

  void write_strings(const std::string& name, std::span<const char* const> strings) override {
    const File file = create(name);
    file.write("d", strings).value();
    file.close().value();
  }

  void create_tree(const Tree& tree, std::span<const double> values) override {
    const File file = create(tree.name);
    for (std::size_t run = 0; run < tree.groups; ++run) {
      const Group group = file.create_group("run" + std::to_string(run)).value();
      for (std::size_t scan = 0; scan < tree.datasets; ++scan) {
        const Dataset dataset = group.write("scan" + std::to_string(scan), values).value();
        for (const char* key : {"gain", "offset"}) dataset.set_attribute(key, values[0]).value();
      }
    }
    file.close().value();
  }

  void read_array(const std::string& name, Element memory, std::span<std::byte> target) override {
    open(name).dataset("d").value().read_elements({slab5_type(memory), target}).value();
  }

  void read_slabs(const std::string& name, Element memory, const Slabs& slabs, std::span<std::byte> target,
                  bool keep_all) override {
    const Dataset dataset = open(name).dataset("d").value();
    const Datatype type = slab5_type(memory);
    const std::size_t rank = slabs.count.size();
    const auto size = static_cast<std::size_t>(Shape(slabs.count).element_count() * type.size());
    for (std::size_t at = 0; at * rank < slabs.starts.size(); ++at) {
      const Hyperslab slab{std::span(slabs.starts).subspan(at * rank, rank), slabs.count, slabs.stride};
      dataset.read_elements({type, target.subspan(keep_all ? at * size : 0, size)}, slab).value();
    }
  }

  void read_points(const std::string& name, const Dimensions& points, std::span<std::byte> target) override {
    const Dataset dataset = open(name).dataset("d").value();
    dataset.read_elements({Datatype::of<float>(), target}, Selection::points(2, points)).value();
  }

  void read_strings(const std::string& name, std::vector<std::string>* kept) override {
    auto strings = open(name).read<std::vector<std::string>>("d").value();
    if (kept != nullptr) *kept = std::move(strings);
  }

  double read_tree(const Tree& tree) override {
    const File file = open(tree.name);
    double sum = 0;
    for (std::size_t run = 0; run < tree.groups; ++run) {
      const Group group = file.group("run" + std::to_string(run)).value();
      for (std::size_t scan = 0; scan < tree.datasets; ++scan) sum += read_one(group, "scan" + std::to_string(scan));
    }
    return sum;
  }

  double open_and_read(const std::string& name, const std::string& dataset) override {
    return read_one(open(name), dataset);
  }

 private:
  [[nodiscard]] File open(const std::string& name) const { return File::open(path(name), options_).value(); }
  [[nodiscard]] File create(const std::string& name) const {
    std::remove(path(name).c_str());
    return File::create(path(name), options_).value();
  }

  static double read_one(const Group& parent, const std::string& name) {
    std::array<double, Tree::kValues> values{};
    const Dataset dataset = parent.dataset(name).value();
    dataset.read_into(values).value();
    return std::accumulate(values.begin(), values.end(), dataset.attribute<double>("gain").value());
  }

  FileOptions options_;
};

}  // namespace

std::unique_ptr<Library> make_slab5(std::string prefix, unsigned threads, const std::string& format, bool syncs) {
  const std::map<std::string, Format> formats{
      {"earliest", Format::earliest}, {"v18", Format::v18}, {"v110", Format::v110}, {"latest", Format::latest}};
  if (!formats.contains(format)) throw std::invalid_argument("there is no format \"" + format + "\"");
  return std::make_unique<Slab5Library>(std::move(prefix),
                                        FileOptions{.format = formats.at(format),
                                                    .threads = threads,
                                                    .durability = syncs ? Durability::power_cut : Durability::kill});
}

}  // namespace slab5::bench
