// What the workloads ask of a library. Each call opens its file and closes it again, and throws if it fails.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace slab5::bench {

struct Job;

using Dimensions = std::vector<std::uint64_t>;

struct Row {
  std::int64_t time;
  double x;
  double y;
  float energy;
  std::int32_t flag;

  bool operator==(const Row&) const = default;
};

enum class Element : std::uint8_t { float32, uint16, uint12, big_endian_int16, row, column_y };
enum class Packing : std::uint8_t { none, deflate, shuffle_deflate, nbit };

/// A file whose one dataset is called "d".
struct ArrayFile {
  std::string name;
  Element stored;
  Element memory;
  Dimensions shape;
  Dimensions chunk{};
  Packing packing = Packing::none;
};

/// Hyperslabs of one size, each read by a call of its own.
struct Slabs {
  /// Their first corners, one after another.
  Dimensions starts;
  Dimensions count;
  Dimensions stride{};
};

/// Groups "run0", ... of datasets "scan0", ..., each of which has these values and, as attributes, the first.
struct Tree {
  static constexpr std::size_t kValues = 16;

  std::string name;
  std::size_t groups;
  std::size_t datasets;
};

class Library {
 public:
  /// Its files are those whose paths start with `prefix`.
  explicit Library(std::string prefix) : prefix_(std::move(prefix)) {}
  virtual ~Library() = default;

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] std::string path(const std::string& name) const { return prefix_ + name + ".h5"; }

  /// With a digest, what the job sees goes into it.
  virtual void run(const Job& job, const std::string& name, std::uint64_t* digest = nullptr) = 0;

  /// The calls that make a file first remove the old one.
  virtual void write_array(const ArrayFile& array, std::span<const std::byte> elements) = 0;
  virtual void append_rows(const std::string& name, std::span<const Row> rows, std::uint64_t chunk) = 0;
  virtual void write_strings(const std::string& name, std::span<const char* const> strings) = 0;
  virtual void create_tree(const Tree& tree, std::span<const double> values) = 0;

  virtual void read_array(const std::string& name, Element memory, std::span<std::byte> target) = 0;
  /// Each slab goes to the start of `target`, or with `keep_all` after the one before.
  virtual void read_slabs(const std::string& name, Element memory, const Slabs& slabs, std::span<std::byte> target,
                          bool keep_all) = 0;
  /// Of a float32 matrix.
  virtual void read_points(const std::string& name, const Dimensions& points, std::span<std::byte> target) = 0;
  /// Reads them and frees them again, after giving copies to `kept` unless that is null.
  virtual void read_strings(const std::string& name, std::vector<std::string>* kept) = 0;
  /// These two return the sum of all that they read: each dataset's values and its "gain".
  virtual double read_tree(const Tree& tree) = 0;
  virtual double open_and_read(const std::string& name, const std::string& dataset) = 0;

 private:
  std::string prefix_;
};

/// 0 threads is the default. `format` is a slab5::Format's name. Without `syncs` it has Durability::kill.
std::unique_ptr<Library> make_slab5(std::string prefix, unsigned threads, const std::string& format,
                                    bool syncs = false);
std::unique_ptr<Library> make_libhdf5(std::string prefix, bool latest_format);
std::string libhdf5_version();

}  // namespace slab5::bench
