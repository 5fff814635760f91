#include "workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <random>

#include "everyday.hpp"
#include "limits.hpp"

namespace slab5::bench {
namespace {

using Input = Lazy<ByteString>;
using Chunks = Lazy<std::vector<ByteString>>;

/// The bytes of `element(0)`, `element(1)` and so on.
template <class Make>
Input generated(std::size_t count, Make element) {
  return Input([=]() mutable {
    ByteString bytes(count * sizeof(element(0)));
    for (std::size_t at = 0; at < count; ++at) {
      const auto value = element(at);
      std::memcpy(&bytes[at * sizeof value], &value, sizeof value);
    }
    return bytes;
  });
}

template <class T>
T element_at(const Input& input, std::size_t index) {
  T value;
  std::memcpy(&value, &(*input)[index * sizeof value], sizeof value);
  return value;
}

Row row_at(std::size_t at) {
  const auto number = static_cast<double>(at);
  return {static_cast<std::int64_t>(at), number / 2, number / 4, static_cast<float>(at % 977),
          static_cast<std::int32_t>(at % 5)};
}

class Catalogue {
 public:
  explicit Catalogue(const Sizes& sizes) : sizes_(sizes) {
    add_matrices();
    add_frames();
    add_tables();
    add_strings();
    add_trees();
  }

  std::vector<Workload> take() { return std::move(workloads_); }

 private:
  using Read = std::function<void(Library&, std::span<std::byte> target, bool keep_all)>;

  [[nodiscard]] std::size_t scaled(double count) const {
    return std::max<std::size_t>(1, static_cast<std::size_t>(count * sizes_.scale));
  }

  /// Makes `read` put its result where the reads that are timed do, and compares it.
  [[nodiscard]] std::function<bool(Library&)> verifier(const Read& read, const Input& expected) const {
    return [=, output = output_](Library& library) {
      output->resize(std::max(output->size(), (*expected).size()));
      const std::span<std::byte> target = std::span(*output).first((*expected).size());
      std::fill(target.begin(), target.end(), std::byte{0xA5});
      read(library, target, true);
      return std::memcmp(target.data(), (*expected).data(), target.size()) == 0;
    };
  }
  static Read whole(const std::string& name, Element memory) {
    return [=](Library& library, std::span<std::byte> target, bool) { library.read_array(name, memory, target); };
  }
  static Read by_slabs(const ArrayFile& array, const Slabs& slabs) {
    return [=](Library& library, std::span<std::byte> target, bool keep_all) {
      library.read_slabs(array.name, array.memory, slabs, target, keep_all);
    };
  }

  void add_write(const char* name, double target, const ArrayFile& array, const Input& input) {
    workloads_.push_back({name,
                          target,
                          array.name,
                          {},
                          [=](Library& library) { library.write_array(array, *input); },
                          verifier(whole(array.name, array.memory), input)});
  }
  void add_read(const char* name, double target, const ArrayFile& array, const Input& input, const Read& read,
                const Input& expected) {
    workloads_.push_back({name, target, array.name, [=](Library& library) { library.write_array(array, *input); },
                          [=, output = output_](Library& library) {
                            read(library, std::span(*output).first((*expected).size()), false);
                          },
                          verifier(read, expected)});
  }
  void add_read(const char* name, double target, const ArrayFile& array, const Input& input) {
    add_read(name, target, array, input, whole(array.name, array.memory), input);
  }

  /// These two are about the last workload.
  void limit_by_deflating(const Chunks& chunks) {
    workloads_.back().limit = [=](const std::string& /*path*/) { deflate_each(*chunks); };
  }
  void limit_by_inflating(const Chunks& chunks) {
    const Chunks deflated([=] { return deflate_each(*chunks); });
    workloads_.back().limit = [=, output = output_](const std::string& /*path*/) {
      inflate_each(*deflated, (*chunks)[0].size(), *output);
    };
  }

  void add_matrices() {
    const std::size_t side = sizes_.side;
    const Input field = generated(side * side, smooth_field(side));
    const auto matrix = [&](const char* name, std::uint64_t chunk, Packing packing = Packing::none) {
      return ArrayFile{name,   Element::float32, Element::float32, {side, side}, Dimensions(chunk == 0 ? 0 : 2, chunk),
                       packing};
    };
    const ArrayFile chunked = matrix("chunked", sizes_.chunk);
    const ArrayFile small = matrix("small_chunks", sizes_.small_chunk);
    const ArrayFile packed = matrix("packed", sizes_.chunk, Packing::shuffle_deflate);
    add_write("write_contiguous", 1, matrix("contiguous", 0), field);
    add_write("write_chunked", 1.3, chunked, field);
    add_write("write_small_chunks", 8, small, field);
    const Chunks shuffled([=, chunk = sizes_.chunk] { return shuffled_chunks(*field, side, chunk); });
    add_write("write_shuffle_deflate", 4, packed, field);
    limit_by_deflating(shuffled);
    add_read("read_contiguous", 1.2, matrix("contiguous", 0), field);
    add_read("read_chunked", 1.5, chunked, field);
    add_read("read_small_chunks", 12, small, field);
    add_read("read_shuffle_deflate", 5, packed, field);
    limit_by_inflating(shuffled);
    add_selections(packed, chunked, field);
  }

  void add_selections(const ArrayFile& packed, const ArrayFile& chunked, const Input& field) {
    const std::size_t side = sizes_.side;
    const auto at = [=](std::uint64_t row, std::uint64_t column) {
      return element_at<float>(field, row * side + column);
    };
    Slabs rows{{}, {1, side}};
    for (std::uint64_t row = 0; row < side / 8; ++row) rows.starts.insert(rows.starts.end(), {row, 0});
    add_read("read_rows_deflate", 4, packed, field, by_slabs(packed, rows),
             generated(side / 8 * side, [=](std::size_t index) { return at(0, index); }));

    const std::size_t width = side / 3;
    add_read("read_strided", 12, chunked, field, by_slabs(chunked, {{0, 0}, {side / 2, width}, {2, 3}}),
             generated(side / 2 * width, [=](std::size_t index) { return at(index / width * 2, index % width * 3); }));

    Dimensions points(2 * scaled(200000));
    std::generate(points.begin(), points.end(),
                  [=, random = std::mt19937(2)]() mutable { return random() % (side - 8); });
    const Read by_points = [=](Library& library, std::span<std::byte> target, bool) {
      library.read_points(chunked.name, points, target);
    };
    add_read("read_points", 12, chunked, field, by_points, generated(points.size() / 2, [=](std::size_t index) {
               return at(points[2 * index], points[2 * index + 1]);
             }));

    points.resize(2 * scaled(20000));
    add_read("read_small_slices", 8, chunked, field, by_slabs(chunked, {points, {8, 8}}),
             generated(points.size() / 2 * 64, [=](std::size_t index) {
               return at(points[index / 64 * 2] + index / 8 % 8, points[index / 64 * 2 + 1] + index % 8);
             }));
    workloads_.back().limit =
        [=, hull = ByteString((7 * sizes_.chunk + 8) * sizeof(float))](const std::string& path) mutable {
          read_pieces(path, points.size() / 2, 1, [&](std::size_t box) {
            return FilePiece{(points[2 * box] * side + points[2 * box + 1]) * sizeof(float), hull};
          });
        };
  }

  void add_frames() {
    const std::uint64_t side = sizes_.frame;
    const Dimensions shape{std::max<std::uint64_t>(1, sizes_.side * sizes_.side / (side * side)), side, side};
    const std::size_t count = shape[0] * side * side;
    const Input counts = generated(count, photon_counts());
    const ArrayFile frames{"frames", Element::uint16, Element::uint16, shape, {1, side, side}, Packing::deflate};
    Slabs each{{}, frames.chunk};
    for (std::uint64_t frame = 0; frame < shape[0]; ++frame) each.starts.insert(each.starts.end(), {frame, 0, 0});
    const Chunks images([=] { return cut_into(*counts, side * side * sizeof(std::uint16_t)); });
    add_write("write_frames_deflate", 3, frames, counts);
    limit_by_deflating(images);
    add_read("read_frames_deflate", 2.5, frames, counts, by_slabs(frames, each), counts);

    const ArrayFile nbit{"nbit", Element::uint12, Element::uint16, shape, frames.chunk, Packing::nbit};
    add_write("write_nbit", 15, nbit, counts);
    add_read("read_nbit", 20, nbit, counts);

    const ArrayFile swapped{"big_endian", Element::big_endian_int16, Element::uint16, {shape[0] * side, side}};
    add_read(
        "read_converted", 50, swapped, counts, whole(swapped.name, Element::float32),
        generated(count, [=](std::size_t at) { return static_cast<float>(element_at<std::uint16_t>(counts, at)); }));
  }

  void add_tables() {
    const std::size_t count = scaled(2000000);
    const ArrayFile table{"table", Element::row, Element::row, {count}, {std::min<std::uint64_t>(count, 8192)}};
    add_read("read_column", 2, table, generated(count, row_at), whole(table.name, Element::column_y),
             generated(count, [](std::size_t at) { return row_at(at).y; }));

    const Input log = generated(scaled(100000), row_at);
    const auto append = [=](Library& library) {
      library.append_rows("log", {reinterpret_cast<const Row*>((*log).data()), (*log).size() / sizeof(Row)}, 1024);
    };
    workloads_.push_back({"append_rows", 20, "log", {}, append, verifier(whole("log", Element::row), log)});
  }

  void add_strings() {
    const Lazy<std::vector<std::string>> names([count = scaled(500000)] {
      std::vector<std::string> made;
      while (made.size() < count) made.push_back("sample-" + std::to_string(made.size() * 7919));
      return made;
    });
    const Lazy<std::vector<const char*>> pointers([=] {
      std::vector<const char*> made;
      for (const std::string& name : *names) made.push_back(name.c_str());
      return made;
    });
    const auto write = [=](Library& library) { library.write_strings("strings", *pointers); };
    const auto verify = [=](Library& library) {
      std::vector<std::string> found;
      library.read_strings("strings", &found);
      return found == *names;
    };
    workloads_.push_back({"write_strings", 3, "strings", {}, write, verify});
    workloads_.push_back({"read_strings", 4, "strings", write,
                          [](Library& library) { library.read_strings("strings", nullptr); }, verify});
    workloads_.back().limit = [=, window = ByteString(256 << 10U)](const std::string& path) mutable {
      read_pieces(path, std::filesystem::file_size(path) / window.size(), 1, [&](std::size_t piece) {
        return FilePiece{piece * window.size(), window};
      });
      if (std::vector<std::string>(*names).back().empty()) std::abort();
    };
  }

  void add_trees() {
    static constexpr std::array<double, Tree::kValues> kValues{1, 2, 3};
    static constexpr double kSumOfOne = 7;
    const Tree large{"objects", 20, scaled(1000)};
    const auto create = [=](Library& library) { library.create_tree(large, kValues); };
    const auto verify = [=](Library& library) {
      return library.read_tree(large) == kSumOfOne * static_cast<double>(large.groups * large.datasets);
    };
    workloads_.push_back({"create_objects", 8, large.name, {}, create, verify});
    workloads_.push_back({"read_objects", 10, large.name, create, verify, verify});

    const auto open_often = [count = scaled(2000)](Library& library) {
      bool right = true;
      for (std::size_t at = 0; at < count; ++at) {
        right = library.open_and_read("tiny", "run1/scan3") == kSumOfOne && right;
      }
      return right;
    };
    workloads_.push_back({"open_small_files", 5, "tiny",
                          [](Library& library) {
                            library.create_tree({"tiny", 2, 5}, kValues);
                          },
                          open_often, open_often});
  }

  Sizes sizes_;
  std::shared_ptr<ByteString> output_ = std::make_shared<ByteString>();
  std::vector<Workload> workloads_;
};

/// The workloads that are little more than a copy between memory and their whole file.
void limit_by_file_size(std::vector<Workload>& workloads) {
  const std::string names =
      " write_contiguous write_chunked read_contiguous read_chunked write_doubles_as_floats read_integers_as_doubles"
      " read_doubles_as_floats write_booleans read_booleans write_big_endian read_big_endian write_narrowed_integers"
      " write_complex read_opaque_times read_bit_fields write_fixed_strings write_long_strings write_nested_vectors"
      " read_nested_vectors write_column_major read_column_major write_padded_structs read_padded_structs"
      " write_nested_structs write_fletcher32 read_fletcher32 read_rows write_rows read_into_box write_core_driver ";
  for (Workload& workload : workloads) {
    if (workload.name == "cold_read_contiguous" || workload.name == "cold_read_chunks") workload.limit = stream_file;
    if (workload.name == "replace_dataset") workload.limit = double_file;
    if (names.find(" " + workload.name + " ") == std::string::npos) continue;
    workload.limit = workload.only_reads() ? read_whole_file : write_file_like;
  }
}

}  // namespace

std::vector<Workload> make_workloads(const Sizes& sizes) {
  std::vector<Workload> workloads = Catalogue(sizes).take();
  Everyday list(sizes.scale, workloads);
  for (const auto add : {add_type_workloads, add_codec_workloads, add_selection_workloads, add_layout_workloads,
                         add_object_workloads, add_name_workloads})
    add(list);
  limit_by_file_size(workloads);
  return workloads;
}

}  // namespace slab5::bench
