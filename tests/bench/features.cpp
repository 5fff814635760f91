#include "features.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>
#include <slab5/slab5.hpp>
#include <stdexcept>
#include <thread>

namespace slab5::bench {
namespace {

std::string numbered(std::size_t number) { return "item" + std::to_string(number); }

std::vector<std::size_t> shuffled(std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  return order;
}

void require(bool condition) {
  if (!condition) throw std::runtime_error("a value was read wrongly");
}

std::string calling(std::size_t threads) {
  return threads == 1 ? "1 calling thread" : std::to_string(threads) + " calling threads";
}

void on_threads(std::size_t count, const std::function<void(std::size_t thread)>& work) {
  std::vector<std::jthread> threads;
  while (threads.size() < count) threads.emplace_back(work, threads.size());
}

class Features {
 public:
  Features() {
    add_objects("symbol table", Format::earliest);
    add_objects("dense group", Format::v18);
    add_trees();
    add_attributes();
    add_chunks("version 1 B-tree", Format::v18, {});
    add_chunks("fixed array", Format::v110, {});
    add_chunks("extensible array", Format::v110, {.max_shape = {unlimited, kChunkColumns}});
    add_chunks("version 2 B-tree", Format::v110, {.max_shape = {unlimited, unlimited}});
    add_chunks("implicit index", Format::v110, {.allocation_time = AllocationTime::early});
    add_chunks("filtered", Format::latest, {.filters = {fletcher32()}});
    add_appends();
    add_variable_values();
    add_selections();
    add_references();
    add_virtual();
    add_threads();
    for (const FilterId id : built_in_filters()) {
      add_frames(std::string(filter_name(id)), {}, make_filter(filter_name(id)).value());
    }
    add_frames("sec2", sec2());
    add_frames("stdio", stdio());
    add_frames("core", core({.backing_file = true}));
    add_frames("family", family({.member_size = 8 << 20}));
    add_frames("split", split());
    add_limits();
  }

  std::vector<Feature> take() { return std::move(features_); }

 private:
  static constexpr std::size_t kChunkColumns = 400;
  static constexpr std::size_t kFrameElements = 256 * 256;
  /// The family driver needs a number field in it.
  static constexpr const char* kName = "growth%d.h5";

  /// No sync, which would measure the disk.
  static FileOptions with(Mode mode, const DriverChoice& driver) {
    return {.mode = mode, .overwrite = true, .driver = driver ? driver : sec2(), .durability = Durability::kill};
  }
  static File create(Format format = Format::v18, const DriverChoice& driver = {}) {
    FileOptions options = with(Mode::read_write, driver);
    options.format = format;
    return File::create(kName, options).value();
  }
  static File open(Mode mode = Mode::read_only, const DriverChoice& driver = {}) {
    return File::open(kName, with(mode, driver)).value();
  }

  void add(const std::string& name, const char* item, std::size_t count, const Work& prepare, const Work& run) {
    features_.push_back({name, item, count, prepare, run});
  }

  void add_objects(const std::string& kind, Format format) {
    const Work make = [=](std::size_t count) {
      const File file = create(format);
      for (const std::size_t at : shuffled(count)) file.write(numbered(at), at).value();
      file.close().value();
    };
    add("create, " + kind, "dataset", 10000, {}, make);
    add("open at random, " + kind, "dataset", 10000, make, [](std::size_t count) {
      const File file = open();
      for (const std::size_t at : shuffled(count)) require(file.read<std::size_t>(numbered(at)).value() == at);
    });
    add("list, " + kind, "link", 10000, make, [](std::size_t count) { require(open().links()->size() == count); });
    add("delete, " + kind, "dataset", 5000, make, [](std::size_t count) {
      const File file = open(Mode::read_write);
      for (std::size_t at = 0; at < count; ++at) file.remove(numbered(at)).value();
      file.close().value();
    });
  }

  /// Groups of ten datasets, and as many external links to those.
  void add_trees() {
    const auto path = [](std::size_t at) { return "tree/" + numbered(at / 10) + "/" + numbered(at % 10); };
    const Work make = [=](std::size_t count) {
      const File file = create();
      const File links = File::create("links.h5").value();
      for (std::size_t at = 0; at < count; ++at) {
        file.write(path(at), at).value();
        links.create_external_link(numbered(at), kName, path(at)).value();
      }
    };
    add("visit a tree", "dataset", 3000, make, [](std::size_t count) {
      std::size_t seen = 0;
      open().visit([&](std::string_view, const Object&) { ++seen; }).value();
      require(seen > count);
    });
    add("copy a tree", "dataset", 3000, make, [](std::size_t) {
      copy_object(open().group("tree").value(), File::create("copy.h5", with(Mode::read_write, {})).value(), "tree")
          .value();
    });
    add("delete a tree", "dataset", 3000, make, [](std::size_t) { open(Mode::read_write).remove("tree").value(); });
    add("move out of a tree", "link", 3000, make, [=](std::size_t count) {
      const File file = open(Mode::read_write);
      for (std::size_t at = 0; at < count; ++at) file.move(path(at), numbered(at)).value();
    });
    add("follow external links", "link", 3000, make, [](std::size_t count) {
      const File links = File::open("links.h5").value();
      for (std::size_t at = 0; at < count; ++at) require(links.read<std::size_t>(numbered(at)).value() == at);
    });
    for (const std::size_t threads : {1, 8}) {
      add("open datasets, " + calling(threads), "dataset", 3000, make, [=](std::size_t count) {
        const File file = open();
        on_threads(threads, [&](std::size_t thread) {
          for (std::size_t at = count * thread / threads; at < count * (thread + 1) / threads; ++at) {
            require(file.read<std::size_t>(path(at)).value() == at);
          }
        });
      });
    }
  }

  void add_attributes() {
    const Work make = [](std::size_t count) {
      const File file = create();
      for (std::size_t at = 0; at < count; ++at) file.set_attribute(numbered(at), at).value();
      file.close().value();
    };
    add("set attributes of one object", "attribute", 10000, {}, make);
    add("read attributes of one object", "attribute", 10000, make, [](std::size_t count) {
      const File file = open();
      for (std::size_t at = 0; at < count; ++at) require(file.attribute<std::size_t>(numbered(at)).value() == at);
    });
    add("delete attributes of one object", "attribute", 5000, make, [](std::size_t count) {
      const File file = open(Mode::read_write);
      for (std::size_t at = 0; at < count; ++at) file.remove_attribute(numbered(at)).value();
    });
  }

  /// Chunks of four elements, a hundred to a row.
  void add_chunks(const std::string& index, Format format, const DatasetOptions& kind) {
    const auto options = [=](std::size_t count) {
      DatasetOptions sized = kind;
      sized.shape = {4 * count / kChunkColumns, kChunkColumns};
      sized.chunks = {1, 4};
      return sized;
    };
    const auto chunk = [](std::size_t at) {
      return Hyperslab{.start = {4 * at / kChunkColumns, 4 * at % kChunkColumns}, .count = {1, 4}};
    };
    using Values = std::array<std::int32_t, 4>;
    const Work make = [=](std::size_t count) {
      create(format).write("d", std::vector<std::int32_t>(4 * count, 1), options(count)).value();
    };
    add("write, " + index, "chunk", 50000, {}, make);
    add("write at random, " + index, "chunk", 5000, {}, [=](std::size_t count) {
      const Dataset dataset = create(format).create_dataset<std::int32_t>("d", options(count)).value();
      for (const std::size_t at : shuffled(count)) dataset.write(Values{1, 2, 3, 4}, chunk(at)).value();
    });
    add("read, " + index, "chunk", 50000, make,
        [](std::size_t) { require(open().read<std::vector<std::int32_t>>("d")->back() == 1); });
    add("read at random, " + index, "chunk", 10000, make, [=](std::size_t count) {
      const Dataset dataset = open().dataset("d").value();
      for (const std::size_t at : shuffled(count)) require(dataset.read<Values>(chunk(at))->back() == 1);
    });
    add("shrink, " + index, "chunk", 20000, make, [](std::size_t) {
      open(Mode::read_write).dataset("d")->resize({1, kChunkColumns}).value();
    });
  }

  template <class T>
  static Work appending(T value, const std::vector<Filter>& filters = {}, std::size_t between_flushes = SIZE_MAX) {
    return [=](std::size_t count) {
      const File file = create();
      const Dataset log =
          file.create_dataset<T>("d", {.shape = {0}, .max_shape = {unlimited}, .filters = filters}).value();
      for (std::size_t at = 1; at <= count; ++at) {
        log.append(value).value();
        if (at % between_flushes == 0) file.flush().value();
      }
      file.close().value();
    };
  }

  void add_appends() {
    add("append a number", "call", 500000, {}, appending(1.0));
    add("append a number, shuffled", "call", 500000, {}, appending(1.0, {shuffle()}));
    add("append a string", "call", 50000, {}, appending(std::string("a line of a log")));
    add("append and flush, without a sync", "call", 2000, {}, appending(1.0, {}, 1));
    add("resize and write a number", "call", 20000, {}, [](std::size_t count) {
      const File file = create();
      const Dataset log = file.create_dataset<std::size_t>("d", {.shape = {0}, .max_shape = {unlimited}}).value();
      for (std::size_t at = 0; at < count; ++at) {
        log.resize({at + 1}).value();
        log.write(at, Hyperslab{.start = {at}, .count = {1}}).value();
      }
      file.close().value();
    });
  }

  void add_variable_values() {
    using Rows = std::vector<std::vector<std::int32_t>>;
    const Work sequences = [](std::size_t count) {
      Sequence<std::vector<std::int32_t>> rows;
      while (rows.size() < count) rows.emplace_back(rows.size() % 16, 1);
      create().write("d", rows).value();
    };
    add("write sequences", "sequence", 50000, {}, sequences);
    add("read sequences", "sequence", 50000, sequences,
        [](std::size_t count) { require(open().read<Rows>("d")->back().size() == (count - 1) % 16); });
    const Work strings = [](std::size_t count) {
      create().write("d", std::vector<std::string>(count, "some text")).value();
    };
    add("overwrite a string", "call", 10000, strings, [](std::size_t count) {
      const Dataset dataset = open(Mode::read_write).dataset("d").value();
      for (const std::size_t at : shuffled(count)) {
        dataset.write("other text", Hyperslab{.start = {at}, .count = {1}}).value();
      }
    });
    add("read a string at random", "call", 10000, strings, [](std::size_t count) {
      const Dataset dataset = open().dataset("d").value();
      for (const std::size_t at : shuffled(count)) {
        require(dataset.read<std::string>(Hyperslab{.start = {at}, .count = {1}}).value() == "some text");
      }
    });
  }

  /// Of a matrix that has one chunk for each hundred items.
  void add_selections() {
    static constexpr std::size_t kWidth = 1600;
    const Work make = [](std::size_t count) {
      const DatasetOptions options{.shape = {count / 25, kWidth}, .chunks = {64, 100}};
      create().write("d", std::vector<float>(count / 25 * kWidth, 1), options).value();
    };
    const auto corners = [](std::size_t count, std::uint64_t reach) {
      std::vector<std::uint64_t> numbers;
      for (const std::size_t at : shuffled(count)) {
        const std::uint64_t row = at / 25;
        const std::uint64_t column = at % 25 * 64 + at % 47;
        numbers.insert(numbers.end(), {row, column});
        if (reach != 0) numbers.insert(numbers.end(), {row, column + reach});
      }
      return numbers;
    };
    add("write points", "point", 20000, make, [=](std::size_t count) {
      const Dataset dataset = open(Mode::read_write).dataset("d").value();
      dataset.write(std::vector<float>(count, 2), Selection::points(2, corners(count, 0))).value();
    });
    add("unite boxes and read them", "box", 20000, make, [=](std::size_t count) {
      const Selection boxes = Selection::blocks(2, corners(count, 7));
      require(open().dataset("d")->read<std::vector<float>>(boxes)->size() == 8 * count);
    });
  }

  void add_references() {
    const Work make = [](std::size_t count) {
      const File file = create();
      const Dataset target = file.create_dataset<float>("target", {.shape = {count}}).value();
      std::vector<Reference> regions;
      while (regions.size() < count) {
        regions.push_back(target.region_reference(Hyperslab{.start = {regions.size()}, .count = {1}}).value());
      }
      file.write("d", regions, {.datatype = Datatype::reference(ReferenceFormat::region)}).value();
      file.close().value();
    };
    add("store region references", "reference", 10000, {}, make);
    add("follow region references", "reference", 10000, make, [](std::size_t) {
      const File file = open();
      for (const Reference& region : file.read<std::vector<Reference>>("d").value()) file.follow(region).value();
    });
  }

  void add_virtual() {
    static constexpr std::size_t kRow = 64;
    const Work make = [](std::size_t count) {
      const File file = create();
      DatasetOptions options{.shape = {count, kRow}};
      for (std::size_t at = 0; at < count; ++at) {
        file.write(numbered(at), std::vector<std::size_t>(kRow, at)).value();
        options.virtual_mappings.push_back({Hyperslab{.start = {at, 0}, .count = {1, kRow}}, ".", numbered(at)});
      }
      file.create_dataset<std::size_t>("d", options).value();
      file.close().value();
    };
    add("read a virtual dataset whole", "source", 2000, make,
        [](std::size_t count) { require(open().read<std::vector<std::size_t>>("d")->back() == count - 1); });
    add("read a virtual dataset by rows", "source", 2000, make, [](std::size_t count) {
      const Dataset dataset = open().dataset("d").value();
      for (std::size_t at = 0; at < count; ++at) {
        const Hyperslab row{.start = {at, 0}, .count = {1, kRow}};
        require(dataset.read<std::vector<std::size_t>>(row)->back() == at);
      }
    });
  }

  void add_threads() {
    static constexpr std::size_t kSide = 1024;
    const Work make = [](std::size_t) {
      create()
          .write("d", std::vector<float>(kSide * kSide, 1),
                 {.shape = {kSide, kSide}, .chunks = {64, 64}, .filters = {shuffle()}})
          .value();
    };
    for (const std::size_t threads : {1, 2, 8}) {
      const Work run = [=](std::size_t count) {
        const Dataset dataset = open().dataset("d").value();
        on_threads(threads, [&](std::size_t thread) {
          std::mt19937 random(thread);
          std::array<float, 64> box{};
          for (std::size_t at = 0; at < count / threads; ++at) {
            const Hyperslab place{.start = {random() % (kSide - 8), random() % (kSide - 8)}, .count = {8, 8}};
            dataset.read_into(box, place).value();
          }
        });
      };
      add("read cached boxes, " + calling(threads), "call", 40000, make, run);
    }
  }

  static const std::vector<std::uint16_t>& frame() {
    static const auto kFrame = [] {
      std::vector<std::uint16_t> counts(kFrameElements);
      std::mt19937 random(1);
      std::poisson_distribution<std::uint16_t> photons(3);
      for (std::uint16_t& count : counts) count = photons(random);
      return counts;
    }();
    return kFrame;
  }

  /// Frames of 128 KiB, appended and read one by one.
  void add_frames(const std::string& name, const DriverChoice& driver, const std::optional<Filter>& filter = {}) {
    DatasetOptions options{.shape = {0, kFrameElements}, .max_shape = {unlimited, kFrameElements}};
    if (filter) options.filters = {*filter};
    if (filter && filter->id == FilterId::zfp) options.datatype = Datatype::of<std::int32_t>();  // Its narrowest type.
    const Work make = [=](std::size_t count) {
      const File file = create(Format::v18, driver);
      const Dataset frames = file.create_dataset<std::uint16_t>("d", options).value();
      for (std::size_t at = 0; at < count; ++at) frames.append(frame()).value();
      file.close().value();
    };
    const std::size_t count = filter && filter->id == FilterId::bzip2 ? 8 : 40;
    add("append frames, " + name, "128 KiB", count, {}, make);
    add("read frames, " + name, "128 KiB", count, make, [=](std::size_t frames) {
      const Dataset dataset = open(Mode::read_only, driver).dataset("d").value();
      std::vector<std::uint16_t> found(kFrameElements);
      for (std::size_t at = 0; at < frames; ++at) {
        dataset.read_into(found, Hyperslab{.start = {at, 0}, .count = {1, kFrameElements}}).value();
      }
      require(found == frame());
    });
  }

  /// What the processor's caches and the system's page faults do to the same sizes, with no file.
  void add_limits() {
    add("without slab5: insert in a std::set", "name", 10000, {}, [](std::size_t count) {
      std::set<std::string> names;
      for (const std::size_t at : shuffled(count)) names.insert(numbered(at));
      require(names.size() == count);
    });
    add("without slab5: fill new memory", "128 KiB", 40, {}, [](std::size_t count) {
      const std::vector<std::uint16_t> frames(count * kFrameElements, 1);
      require(*static_cast<const volatile std::uint16_t*>(&frames[count]) == 1);
    });
  }

  std::vector<Feature> features_;
};

}  // namespace

std::vector<Feature> make_features() { return Features().take(); }

}  // namespace slab5::bench
