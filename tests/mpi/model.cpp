// Random collective edits, which every rank checks against a model.
// usage: model FIRST_SEED COUNT     Edits SEED.h5, or creates it, and leaves its model in SEED.txt.
//
// The model has a number, its *key*, for each element, from which the value follows; test_mpi.py has the same rules.
// All ranks draw the same random numbers, and so know each other's selections.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>

#include "tests/mpi/world.hpp"
#include "tests/support/random_selection.hpp"

namespace slab5::test {
namespace {

using Key = std::int32_t;
using Keys = std::vector<Key>;

/// A record's label follows from the last digits of its key, so that a write of the id alone can leave them.
constexpr Key kLabels = 1000;

struct Record {
  Key id = 0;
  std::string label;
  bool operator==(const Record&) const = default;
};
SLAB5_COMPOUND(Record, id, label);

struct RecordId {
  Key id = 0;
};
SLAB5_COMPOUND(RecordId, id);

enum Kind : int { number, text, sequence, record, kKinds };

void from_key(Key key, Key& value) { value = key; }
void from_key(Key key, std::string& value) {
  value = key == 0 ? "" : std::to_string(key) + std::string(key % 499 == 0 ? 40000 : key % 23, 'x');
}
void from_key(Key key, Sequence<Key>& value) { value.assign(key % 5, key); }
void from_key(Key key, Record& value) {
  value.id = key;
  from_key(key % kLabels, value.label);
}
void from_key(Key key, RecordId& value) { value.id = key; }

template <class T>
std::vector<T> values_of(const Keys& keys) {
  std::vector<T> values(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at) from_key(keys[at], values[at]);
  return values;
}

template <class Visitor>
void with_element(int kind, Visitor visit) {
  if (kind == number) visit(Key());
  if (kind == text) visit(std::string());
  if (kind == sequence) visit(Sequence<Key>());
  if (kind == record) visit(Record());
}

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

struct Modelled {
  std::string name;
  int kind = number;
  Key fill = 0;
  Shape shape{};
  Keys keys{};

  void resize(const Shape& wanted) {
    Keys resized(wanted.element_count(), fill);
    for (std::uint64_t offset = 0; offset < resized.size(); ++offset) {
      const Shape point = coordinates_of(offset, wanted);
      if (!std::equal(point.begin(), point.end(), shape.begin(), std::less())) continue;
      std::uint64_t old = 0;
      for (std::size_t axis = 0; axis < shape.rank(); ++axis) old = old * shape[axis] + point[axis];
      resized[offset] = keys[old];
    }
    shape = wanted;
    keys = std::move(resized);
  }
};

class Scenario {
 public:
  explicit Scenario(unsigned seed)
      : stem_(std::to_string(seed)), random_(seed + 7919U * world_size()), file_(start()) {}

  void run() {
    for (int step = 0; step < 24; ++step) {
      if (model_.empty() || (model_.size() < 4 && one_in(5))) create();
      const std::size_t chosen = random_() % model_.size();
      // Handles that stay open must follow the changes.
      if (one_in(3)) open_[chosen] = file_.dataset(model_[chosen].name).value();
      edit(model_[chosen], open_[chosen]);
      check(model_[chosen], open_[chosen]);
      if (one_in(6)) file_.flush().value();
      if (one_in(12)) remove(chosen);
    }
    for (std::size_t at = 0; at < model_.size(); ++at) check(model_[at], open_[at]);
    file_.close().value();
    if (world_rank() == 0) save();
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }

  mpi::File start() {
    FileOptions options{.mode = Mode::read_write, .durability = one_in(8) ? Durability::power_cut : Durability::kill};
    if (one_in(3)) options.limits.memory = 8 << 20;
    const Format format = std::array{Format::earliest, Format::v18, Format::v110}[random_() % 3];
    const std::uint64_t user_block = one_in(5) ? 4096 : 0;
    const std::uint64_t page_size = one_in(5) && format != Format::earliest ? 4096 : 0;
    load();
    if (std::filesystem::exists(stem_ + ".txt")) return mpi::File::open(MPI_COMM_WORLD, stem_ + ".h5", options).value();
    options.format = format;
    options.user_block = user_block;
    options.page_size = page_size;
    return mpi::File::create(MPI_COMM_WORLD, stem_ + ".h5", options).value();
  }

  void load() {
    std::ifstream in(stem_ + ".txt");
    std::size_t rank = 0;
    for (Modelled next; in >> next.name >> next.kind >> next.fill >> rank; model_.push_back(next)) {
      next.shape = Shape::filled(rank, 0);
      for (std::uint64_t& length : next.shape) in >> length;
      next.keys.resize(next.shape.element_count());
      for (Key& key : next.keys) in >> key;
    }
  }

  void save() const {
    std::ofstream out(stem_ + ".txt");
    for (const Modelled& each : model_) {
      out << each.name << ' ' << each.kind << ' ' << each.fill << ' ' << each.shape.rank();
      for (const std::uint64_t length : each.shape) out << ' ' << length;
      for (const Key key : each.keys) out << ' ' << key;
      out << '\n';
    }
  }

  std::vector<mpi::Dataset> open_all() const {
    std::vector<mpi::Dataset> all;
    for (const Modelled& each : model_) check(each, all.emplace_back(file_.dataset(each.name).value()));
    return all;
  }

  DatasetOptions random_options(const Modelled& made) {
    DatasetOptions options{.shape = made.shape};
    if (made.kind == number && one_in(3)) options.datatype = Datatype::of<std::int64_t>();
    if (one_in(3)) {
      if (made.keys.size() < 1000 && one_in(3)) options.layout = Layout::compact;
      return options;
    }
    options.chunks = random_tile(random_, made.shape);
    if (!one_in(3)) {
      options.max_shape = made.shape;
      options.max_shape[random_() % made.shape.rank()] = unlimited;
      options.max_shape[random_() % made.shape.rank()] = unlimited;
    }
    if (one_in(6)) options.allocation_time = AllocationTime::early;
    if (one_in(2)) options.filters = {deflate(1)};
    if (made.kind == number && one_in(4)) options.filters = {shuffle(), deflate(1), fletcher32()};
    return options;
  }

  void create() {
    Modelled made{.name = "g" + std::to_string(random_() % 2) + "/d" + std::to_string(random_()),
                  .kind = one_in(2) ? number : static_cast<int>(random_() % kKinds)};
    made.shape = random_shape(random_, made.kind == number && one_in(4) ? 20000 : 600);
    if (made.kind <= text && one_in(4)) made.fill = 7;
    made.keys.assign(made.shape.element_count(), made.fill);
    DatasetOptions options = random_options(made);
    with_element(made.kind, [&]<class T>(T value) {
      from_key(made.fill, value);
      if (made.fill != 0) options.fill = value;
      open_.push_back(file_.create_dataset<T>(made.name, options).value());
    });
    model_.push_back(made);
  }

  void remove(std::size_t chosen) {
    file_.remove(model_[chosen].name).value();
    require(!open_[chosen].shape(), "a handle of a deleted dataset still works");
    model_.erase(model_.begin() + static_cast<std::ptrdiff_t>(chosen));
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(chosen));
  }

  void edit(Modelled& model, const mpi::Dataset& dataset) {
    const DatasetOptions options = dataset.local().options().value();
    const auto axis = static_cast<std::size_t>(
        std::find(options.max_shape.begin(), options.max_shape.end(), unlimited) - options.max_shape.begin());
    const bool can_grow = axis < model.shape.rank() && model.keys.size() < 3000;
    if (can_grow && one_in(3)) return append(model, dataset, axis);
    if (can_grow && one_in(5)) return resize(model, dataset, options.max_shape);
    if (one_in(10)) return write_on_first_rank(model);
    if (model.kind == record && one_in(3)) return write<RecordId>(model, dataset, false);
    const bool is_plain = model.kind == number && options.filters.empty() && options.layout != Layout::compact;
    with_element(model.kind, [&]<class T>(const T&) { write<T>(model, dataset, is_plain && one_in(2)); });
  }

  /// Blocks, slices dealt out in turn, or selections that may overlap.
  std::vector<KnownSelection> decompose(const Shape& shape) {
    const auto ranks = static_cast<std::uint64_t>(world_size());
    const std::size_t axis = random_() % shape.rank();
    const auto style = random_() % 3;
    std::vector<KnownSelection> parts(ranks, {Selection::none()});
    for (std::uint64_t rank = 0; rank < ranks; ++rank) {
      if (one_in(8)) continue;
      if (style == 0) {
        parts[rank] = random_selection(random_, shape);
        continue;
      }
      Hyperslab slab{Shape::filled(shape.rank(), 0), shape, Shape::filled(shape.rank(), 1),
                     Shape::filled(shape.rank(), 1)};
      slab.start[axis] = style == 1 ? shape[axis] * rank / ranks : rank;
      slab.stride[axis] = style == 1 ? 1 : ranks;
      slab.count[axis] =
          style == 1 ? shape[axis] * (rank + 1) / ranks - slab.start[axis] : (shape[axis] + ranks - 1 - rank) / ranks;
      if (slab.count[axis] != 0) parts[rank] = known(slab, shape);
    }
    return parts;
  }

  static KnownSelection known(const Hyperslab& slab, const Shape& shape) {
    KnownSelection part{slab};
    for (std::uint64_t offset = 0; offset < shape.element_count(); ++offset) {
      if (slab_contains(slab, coordinates_of(offset, shape))) part.offsets.push_back(offset);
    }
    return part;
  }

  /// Gives the elements of all parts new keys, and returns those of one part.
  Keys change_keys(Modelled& model, const std::vector<KnownSelection>& parts, std::size_t own,
                   bool keeps_label = false) {
    const auto first = static_cast<Key>(between(random_, 1, 100000));
    for (const KnownSelection& part : parts) {
      for (const std::uint64_t offset : part.offsets) {
        const Key key = first + static_cast<Key>(offset);
        model.keys[offset] = keeps_label ? key * kLabels + model.keys[offset] % kLabels : key;
      }
    }
    Keys keys;
    for (const std::uint64_t offset : parts[own].offsets) keys.push_back(model.keys[offset]);
    return keys;
  }

  template <class T>
  void write(Modelled& model, const mpi::Dataset& dataset, bool independently) {
    const std::vector<KnownSelection> parts = decompose(model.shape);
    const Selection& own = parts[world_rank()].selection;
    Keys keys = change_keys(model, parts, world_rank(), std::is_same_v<T, RecordId>);
    TransferOptions options;
    if (one_in(4) && !keys.empty()) {
      // Only every other element of the buffer takes part.
      options.memory = Hyperslab{.start = {1}, .count = {keys.size()}, .stride = {2}};
      Keys spread(2 * keys.size(), 1);
      for (std::size_t at = 0; at < keys.size(); ++at) spread[2 * at + 1] = keys[at];
      keys = spread;
    }
    if (!independently) return dataset.write(values_of<T>(keys), own, options).value();
    dataset.allocate().value();
    file_.agree(dataset.write_independently(values_of<T>(keys), own, options)).value();
  }

  void write_on_first_rank(Modelled& model) {
    const KnownSelection part = random_selection(random_, model.shape);
    const Keys keys = change_keys(model, {part}, 0);
    with_element(model.kind, [&]<class T>(const T&) {
      const auto work = [&](const File& file) {
        return file.dataset(model.name).value().write(values_of<T>(keys), part.selection);
      };
      file_.edit(work).value();
    });
  }

  void append(Modelled& model, const mpi::Dataset& dataset, std::size_t axis) {
    std::vector<Hyperslab> slabs;
    Shape shape = model.shape;
    const Shape ones = Shape::filled(shape.rank(), 1);
    for (int rank = 0; rank < world_size(); ++rank) {
      Hyperslab& slab = slabs.emplace_back(Hyperslab{Shape::filled(shape.rank(), 0), shape, ones, ones});
      slab.start[axis] = shape[axis];
      shape[axis] += slab.count[axis] = between(random_, 0, 3);
    }
    model.resize(shape);
    std::vector<KnownSelection> parts;
    parts.reserve(slabs.size());
    for (const Hyperslab& slab : slabs) parts.push_back(known(slab, shape));
    const Keys keys = change_keys(model, parts, world_rank());
    with_element(model.kind, [&]<class T>(const T&) {
      require(dataset.append(values_of<T>(keys)).value() == slabs[world_rank()].start[axis],
              "an append is in another place");
    });
  }

  void resize(Modelled& model, const mpi::Dataset& dataset, const Shape& maximum) {
    Shape shape = model.shape;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if (one_in(2)) shape[axis] = between(random_, 1, std::min(shape[axis] + 3, maximum[axis]));
    }
    model.resize(shape);
    dataset.resize(shape).value();
  }

  static void check(const Modelled& model, const mpi::Dataset& dataset) {
    require(dataset.shape().value() == model.shape, model.name + " has another shape");
    with_element(model.kind, [&]<class T>(const T&) {
      require(dataset.read<std::vector<T>>().value() == values_of<T>(model.keys), model.name + " has other values");
    });
  }

  std::string stem_;
  std::mt19937 random_;
  std::vector<Modelled> model_;
  mpi::File file_;
  std::vector<mpi::Dataset> open_ = open_all();
};

}  // namespace
}  // namespace slab5::test

int main(int argc, char** argv) {
  return slab5::test::run_in_world(argc, argv, [&] {
    if (argc != 3) return 2;
    const auto first = static_cast<unsigned>(std::stoul(argv[1]));
    for (unsigned seed = first; seed < first + std::stoul(argv[2]); ++seed) {
      // It outlives a failure, since closing the file would only hide that from the other ranks' errors.
      auto* const scenario = new slab5::test::Scenario(seed);
      try {
        scenario->run();
      } catch (const std::exception& failure) {
        throw std::runtime_error("seed " + std::to_string(seed) + ": " + failure.what());
      }
      delete scenario;
    }
    return 0;
  });
}
