// Some of the elements of a dataset or an attribute, as NumPy's notation names them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parts/notation.hpp"
#include "parts/range.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// The lines of a command's help that explain PART.
#define SLAB5_PART_HELP                                                                                           \
  "PART is a dataset's path or PATH@ATTRIBUTE, and then any of NumPy's subscripts: indices, slices with steps,\n" \
  "\"...\" and columns' names, as in '/entry/data[1, :, -4:]' or '/hits[energy][::10]'.\n"

/// As in NumPy, an array type is no element type: its axes follow those of the dataspace.
class Part {
 public:
  /// "PATH" or "PATH@ATTRIBUTE", and any subscripts. A name that itself has a bracket or an "@" is preferred.
  static Result<Part> open(const Group& root, std::string_view text);
  /// All of it.
  static Result<Part> of(const Source& source);

  [[nodiscard]] const Source& source() const { return source_; }
  /// The type of its elements, which is that of a column if one was named.
  [[nodiscard]] const Datatype& type() const { return type_; }
  /// One for each axis of the dataspace, and then for each of the array types.
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  /// For each axis of shape(), its place in ranges().
  [[nodiscard]] std::vector<std::size_t> axes() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] bool is_null() const { return source_.space().is_null; }
  [[nodiscard]] std::uint64_t size() const { return is_null() ? 0 : shape().element_count(); }
  /// In the notation of open(), with one subscript for all the axes.
  [[nodiscard]] std::string name() const;
  /// name(), the shape and the type.
  [[nodiscard]] std::string heading() const;
  /// That of its column, its attribute or its dataset's link.
  [[nodiscard]] std::string short_name() const;
  /// An error with the file and name() in front.
  [[nodiscard]] Error error(ErrorCode code, std::string_view message) const;

  /// What is left if only `positions` are taken along an axis of shape().
  [[nodiscard]] Part narrowed(std::size_t axis, const Range& positions) const;
  /// The same for a box, which has a number for each of the first ranges().
  [[nodiscard]] Part box(const Shape& start, const Shape& count) const;
  /// Without the axes of length 1, as long as more than `least_rank` are left.
  [[nodiscard]] Part squeezed(std::size_t least_rank) const;

  /// The elements as `type`, in row-major order, in batches that keep to the memory budget.
  Result<void> read(const Datatype& type, Source::Receiver receive) const;
  /// The same in one piece. `target` has room for exactly size() elements.
  Result<void> read_into(const Elements& target) const;
  /// Visits pieces that stand for all the elements, each of its own `repeats` times, in no particular order. So the
  /// time for a huge part follows what is stored, and not its shape.
  Result<void> for_each_piece(FunctionRef<Result<void>(const Part& piece, std::uint64_t repeats)> visit) const;
  /// Bytes that each element of the dataspace takes in memory while the part is read as `type`.
  [[nodiscard]] std::uint64_t bytes_per_stored_element(const Datatype& type) const;

 private:
  /// One step from the source's type down to type(): into a member, or with a shape into an array.
  struct Descent {
    std::string member{};
    Shape array_shape{};
  };

  explicit Part(Source source) : source_(std::move(source)), type_(source_.type()) {}

  Result<void> enter_arrays();
  Result<void> apply(const Subscript& subscript);
  Result<void> apply_to_axis(const SubscriptItem& item, std::size_t axis, Range& range) const;
  Result<void> choose_columns(const std::vector<std::string>& names);

  /// The leading ranges, which the library selects. An attribute has none, since it is read whole.
  [[nodiscard]] std::size_t selected_rank() const { return source_.is_attribute() ? 0 : source_.space().rank(); }
  [[nodiscard]] Hyperslab selection() const;
  /// What a read of selection() gives, and the ranges within that.
  [[nodiscard]] Shape shape_in_memory() const;
  [[nodiscard]] std::vector<Range> ranges_in_memory() const;
  [[nodiscard]] bool needs_gathering() const;
  /// The type that makes the library read just the chosen column, as `type`.
  [[nodiscard]] Result<Datatype> type_to_read(Datatype type) const;

  Source source_;
  Datatype type_;
  std::vector<Descent> descents_;
  /// The names of the last subscript that had several.
  std::vector<std::string> columns_;
  std::vector<Range> ranges_;
  /// The whole length of each range's axis.
  Shape extent_;
};

}  // namespace slab5::tool
