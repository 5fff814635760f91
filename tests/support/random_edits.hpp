// Random calls on a file through the public API, and the file's content as text.
#pragma once

#include <numeric>
#include <random>
#include <slab5/slab5.hpp>
#include <string>
#include <vector>

namespace slab5::test {

inline constexpr int kRandomEditFill = -7;

/// One line for each object and attribute below `top`. tests/interop/content.py makes the same with h5py.
inline Result<std::string> content_text(const Group& top) {
  std::string text;
  const auto add = [&]<class T>(const std::vector<T>& values) {
    for (const T& value : values) {
      if constexpr (std::is_same_v<T, int>) {
        text += " " + std::to_string(value);
      } else {
        text += " " + value;
      }
    }
    text += "\n";
  };
  SLAB5_TRY(top.visit([&](std::string_view path, const Object& object) -> Result<void> {
    text += path;
    if (object.kind() == ObjectKind::group) {
      text += "\n";
    } else if (path.ends_with("text")) {
      SLAB5_TRY_ASSIGN(const auto values, object.as_dataset()->read<std::vector<std::string>>());
      add(values);
    } else {
      SLAB5_TRY_ASSIGN(const auto values, object.as_dataset()->read<std::vector<int>>());
      add(values);
    }
    SLAB5_TRY_ASSIGN(const auto names, object.attribute_names());
    for (const std::string& name : names) {
      SLAB5_TRY_ASSIGN(const auto values, object.attribute<std::vector<int>>(name));
      text += "@" + name;
      add(values);
    }
    return {};
  }));
  return text;
}

/// Makes only changes that a crash must keep whole or lose whole, so it overwrites no plain values in place.
class RandomEdits {
 public:
  explicit RandomEdits(unsigned seed) : random_(seed) {}

  /// One call that changes `top`, or what lies below it.
  Result<void> step(const Group& top) {
    static constexpr std::array kKinds{"plain", "checked", "grid", "text", "fixed"};
    const std::string group = below(3) == 0 ? "g" + std::to_string(below(2)) + "/" : "";
    const std::string kind = kKinds[below(kKinds.size())];
    const std::string path = group + std::to_string(below(2)) + kind;
    if (below(12) == 0) return toggle_group(top, "g" + std::to_string(below(6)));
    const Result<Dataset> dataset = top.dataset(path);
    if (!dataset) return dataset.error().code() == ErrorCode::not_found ? create(top, path, kind) : dataset.error();
    const unsigned choice = below(12);
    if (choice == 0) return top.remove(path);
    if (choice < 4 || kind == "fixed")
      return dataset->set_attribute("a" + std::to_string(below(12)), numbers(1 + below(30)));
    SLAB5_TRY_ASSIGN(Shape shape, dataset->shape());
    if (choice < 6) {
      for (std::size_t axis = 0; axis < shape.rank(); ++axis) shape[axis] = 1 + below(shape[axis] + 6);
      return dataset->resize(shape);
    }
    const Hyperslab part{.start = {shape[0] / 2}, .count = {shape[0] - shape[0] / 2}};
    if (choice < 8 && kind == "checked") return dataset->write(numbers(part.count[0]), part);
    if (choice < 8 && kind == "text") return dataset->write(words(part.count[0]), part);
    if (kind == "text") return dataset->append(words(1 + below(9)));
    return dataset->append(numbers(kind == "grid" ? shape[1] : 1 + below(40)));
  }

  unsigned below(std::uint64_t bound) { return static_cast<unsigned>(random_() % bound); }

 private:
  std::vector<int> numbers(std::uint64_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), static_cast<int>(below(1000)));
    return values;
  }
  std::vector<std::string> words(std::uint64_t count) {
    std::vector<std::string> values(count);
    for (std::string& value : values) value.assign(1 + below(60), static_cast<char>('a' + below(26)));
    return values;
  }
  static Result<void> toggle_group(const Group& top, const std::string& name) {
    SLAB5_TRY_ASSIGN(const bool exists, top.contains(name));
    if (exists) return top.remove(name);
    SLAB5_TRY(top.create_group(name));
    return {};
  }
  Result<void> create(const Group& top, const std::string& path, std::string_view kind) {
    DatasetOptions options{.max_shape = {unlimited}, .chunks = {8}};
    if (kind == "fixed") options = {};
    if (kind == "grid") options = {.shape = {2, 3}, .max_shape = {unlimited, unlimited}, .chunks = {2, 2}};
    if (kind == "checked") options.filters = {fletcher32()};
    if (kind != "text") options.fill = kRandomEditFill;
    SLAB5_TRY(kind == "text" ? top.write(path, words(6), options) : top.write(path, numbers(6), options));
    return {};
  }

  std::mt19937 random_;
};

}  // namespace slab5::test
