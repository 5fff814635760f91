#include "show/table.hpp"

#include <algorithm>

#include "frame/text.hpp"
#include "values/columns.hpp"
#include "values/element_format.hpp"
#include "values/native_type.hpp"
#include "values/reference_paths.hpp"

namespace slab5::tool {
namespace {

/// NumPy's threshold and edgeitems.
constexpr std::uint64_t kMostUnshortened = 1000;
constexpr std::uint64_t kEdgeItems = 3;

constexpr std::uint64_t kMostShortenedElements = std::uint64_t{1} << 20U;
constexpr std::size_t kMostCellCharacters = 200;
constexpr std::string_view kGap = "...";
constexpr std::string_view kColumnSpace = "  ";

/// Lines up the cells of a column: numbers at their points, and all else at the left.
class CellAlignment {
 public:
  explicit CellAlignment(const Column& column) {
    const TypeClass kind = column.stored.type_class();
    is_number_ = kind == TypeClass::integer || kind == TypeClass::floating_point;
  }

  void measure(std::string_view cell) {
    const std::size_t before = whole_digits(cell);
    before_ = std::max(before_, before);
    after_ = std::max(after_, text_width(cell) - before);
  }
  void measure_title(std::string_view title) { title_ = std::max(title_, text_width(title)); }

  [[nodiscard]] std::string pad(std::string_view cell) const {
    return padded(cell, is_number_ ? width() - after_ - whole_digits(cell) : 0);
  }
  [[nodiscard]] std::string pad_title(std::string_view title) const {
    return padded(title, is_number_ ? width() - text_width(title) : 0);
  }

 private:
  [[nodiscard]] std::size_t width() const { return std::max(before_ + after_, title_); }
  [[nodiscard]] std::size_t whole_digits(std::string_view cell) const {
    return is_number_ ? std::min(cell.find_first_of(".e"), cell.size()) : 0;
  }
  [[nodiscard]] std::string padded(std::string_view text, std::size_t before) const {
    // A file that a writer changes between the two passes may have cells that were never measured.
    before = std::min(before, width());
    const std::size_t after = width() - std::min(width(), before + text_width(text));
    return std::string(before, ' ').append(text).append(after, ' ');
  }

  bool is_number_ = false;
  std::size_t before_ = 0;
  std::size_t after_ = 0;
  std::size_t title_ = 0;
};

/// It goes over the cells twice: to measure them, and to print them. A matrix has its last axis across; otherwise the
/// members of a compound go across. The axis before those goes down, and each index of the others starts a page.
class Table {
 public:
  Table(const Part& part, TableOptions options, const Terminal& terminal, Output& out)
      : part_(part),
        terminal_(terminal),
        out_(out),
        shape_(part.shape()),
        shown_(shape_),
        shows_all_(options.shows_all) {
    if (!options.is_exact) style_.floats = style_.long_floats = FloatFormat::brief();
    for (const std::size_t place : part.axes()) ranges_.push_back(part.ranges()[place]);
    if (options.shows_all || part.size() <= kMostUnshortened) return;
    for (std::uint64_t& length : shown_) length = std::min(length, 2 * kEdgeItems);
  }

  Result<void> print() {
    SLAB5_TRY_ASSIGN(native_, native_type(part_.type()));
    columns_ = columns_of(part_.type(), native_, Splitting::compounds);
    for (const Column& column : columns_) {
      formats_.emplace_back(column.stored, column.native, style_, paths_.namer(part_.source().object()));
      alignments_.emplace_back(column).measure_title(printable(column.name));
    }
    is_matrix_ = shape_.rank() >= 2 && columns_[0].name.empty();
    if (is_matrix_) alignments_[0].measure_title(widest_label(shape_.rank() - 1));
    if (!shape_.empty()) label_width_ = std::max(widest_label(row_axis()).size(), is_cut(row_axis()) ? kGap.size() : 0);
    if (shown_ != shape_) SLAB5_TRY(read_corners());
    SLAB5_TRY(for_each_cell([&](std::size_t column, const std::string& cell) { alignments_[column].measure(cell); }));
    position_ = Shape::filled(shape_.rank(), 0);
    return for_each_cell([&](std::size_t column, const std::string& cell) { print_cell(column, cell); });
  }

 private:
  using CellVisitor = FunctionRef<void(std::size_t column, const std::string& cell)>;

  [[nodiscard]] bool is_cut(std::size_t axis) const { return shown_[axis] != shape_[axis]; }
  [[nodiscard]] bool follows_gap(std::size_t axis, std::uint64_t at) const { return is_cut(axis) && at == kEdgeItems; }
  [[nodiscard]] std::size_t row_axis() const { return shape_.rank() - (is_matrix_ ? 2 : 1); }

  /// The position in the part of the one that is shown as the `at`th.
  [[nodiscard]] std::uint64_t position_of(std::size_t axis, std::uint64_t at) const {
    return at < kEdgeItems ? at : at + shape_[axis] - shown_[axis];
  }
  [[nodiscard]] std::string label(std::size_t axis, std::uint64_t at) const {
    return std::to_string(ranges_[axis][position_of(axis, at)]);
  }
  [[nodiscard]] std::string widest_label(std::size_t axis) const {
    return label(axis, ranges_[axis].is_reversed ? 0 : shown_[axis] - 1);
  }

  Result<void> read_cells(const Part& part, CellVisitor visit) {
    std::string cell;
    return part.read(native_, [&](const Elements& batch) {
      for (std::size_t at = 0; at < batch.bytes.size(); at += native_.size()) {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
          cell.clear();
          formats_[column].append(&batch.bytes[at + columns_[column].offset], 0, cell);
          visit(column, shows_all_ || shape_.empty() ? cell : shortened(cell, kMostCellCharacters));
        }
      }
      return out_.status();
    });
  }

  /// What is shown of a shortened part is a box at each of its corners.
  Result<void> read_corners() {
    if (shown_.element_count() > kMostShortenedElements) {
      return part_.error(ErrorCode::limit, "even shortened it has over a million elements; give it more indices");
    }
    cells_.resize(static_cast<std::size_t>(shown_.element_count()) * columns_.size());
    Shape corners;
    for (std::size_t axis = 0; axis < shape_.rank(); ++axis) corners.push_back(is_cut(axis) ? 2 : 1);
    Shape corner = Shape::filled(corners.rank(), 0);
    do {
      Part box = part_;
      for (std::size_t axis = 0; axis < shape_.rank(); ++axis) {
        if (is_cut(axis)) box = box.narrowed(axis, {position_of(axis, corner[axis] * kEdgeItems), kEdgeItems});
      }
      Shape within = Shape::filled(corners.rank(), 0);
      SLAB5_TRY(read_cells(box, [&](std::size_t column, const std::string& cell) {
        Shape place = within;
        for (std::size_t axis = 0; axis < place.rank(); ++axis) place[axis] += corner[axis] * kEdgeItems;
        cells_[static_cast<std::size_t>(ordinal_of(place, shown_)) * columns_.size() + column] = cell;
        if (column + 1 == columns_.size()) advance(within, box.shape());
      }));
    } while (advance(corner, corners));
    return {};
  }

  Result<void> for_each_cell(CellVisitor visit) {
    if (cells_.empty()) return read_cells(part_, visit);
    for (std::size_t at = 0; at < cells_.size(); ++at) visit(at % columns_.size(), cells_[at]);
    return {};
  }

  void print_cell(std::size_t column, const std::string& cell) {
    const std::uint64_t across = is_matrix_ ? position_[shape_.rank() - 1] : 0;
    if (column == 0 && across == 0) begin_row();
    if (is_matrix_ && follows_gap(shape_.rank() - 1, across)) add_to_line(kGap);
    add_to_line(alignments_[column].pad(cell));
    if (column + 1 < columns_.size()) return;
    advance(position_, shown_);
    if (!is_matrix_ || position_[shape_.rank() - 1] == 0) end_line(Ink::plain);
  }

  void begin_row() {
    const std::uint64_t row = shape_.empty() ? 0 : position_[row_axis()];
    if (row == 0) begin_page();
    if (shape_.empty()) return;
    if (follows_gap(row_axis(), row)) out_ << right_aligned(kGap, label_width_) << '\n';
    out_.write_styled(terminal_.paint(right_aligned(label(row_axis(), row), label_width_), Ink::faint));
  }

  void begin_page() {
    if (!shape_.empty() && row_axis() > 0) print_page_title();
    if (!is_matrix_ && columns_[0].name.empty()) return;
    out_ << Spaces{label_width_};
    if (is_matrix_) {
      const std::size_t axis = shape_.rank() - 1;
      for (std::uint64_t at = 0; at < shown_[axis]; ++at) {
        if (follows_gap(axis, at)) add_to_line(kGap);
        add_to_line(alignments_[0].pad_title(label(axis, at)));
      }
    } else {
      for (std::size_t i = 0; i < columns_.size(); ++i)
        add_to_line(alignments_[i].pad_title(printable(columns_[i].name)));
    }
    end_line(Ink::faint);
  }

  void print_page_title() {
    std::size_t changed = row_axis() - 1;
    while (changed > 0 && position_[changed] == 0) --changed;
    if (follows_gap(changed, position_[changed])) out_ << '\n' << kGap << '\n';
    std::string title;
    std::size_t axis = 0;
    for (const Range& range : part_.ranges()) {
      title += title.empty() ? "[" : ", ";
      title += range.is_dropped ? std::to_string(range.low) : axis < row_axis() ? label(axis, position_[axis]) : ":";
      if (!range.is_dropped) ++axis;
    }
    (out_ << '\n').write_styled(terminal_.paint(title + ']', Ink::bold)) << '\n';
  }

  void add_to_line(std::string_view text) { line_.append(line_.empty() && shape_.empty() ? "" : kColumnSpace) += text; }

  void end_line(Ink ink) {
    line_.erase(line_.find_last_not_of(' ') + 1);
    out_.write_styled(terminal_.paint(line_, ink)) << '\n';
    line_.clear();
  }

  const Part& part_;
  const Terminal& terminal_;
  Output& out_;
  Shape shape_;
  /// How many positions of each axis are shown.
  Shape shown_;
  bool shows_all_;
  std::vector<Range> ranges_;
  ElementStyle style_ = ElementStyle::for_people();
  ReferencePaths paths_;
  Datatype native_;
  std::vector<Column> columns_;
  std::vector<ElementFormat> formats_;
  std::vector<CellAlignment> alignments_;
  bool is_matrix_ = false;
  std::size_t label_width_ = 0;
  /// Those of a shortened part, in the order in which they are printed.
  std::vector<std::string> cells_;
  /// The element that is printed next, among those shown.
  Shape position_;
  std::string line_;
};

}  // namespace

Result<void> print_table(const Part& part, TableOptions options, const Terminal& terminal, Output& out) {
  return part.size() == 0 ? Result<void>() : Table(part, options, terminal, out).print();
}

}  // namespace slab5::tool
