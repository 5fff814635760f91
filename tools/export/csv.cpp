// Comma-separated values as RFC 4180 has them, but with plain newlines.
#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "export/formats.hpp"
#include "frame/text.hpp"
#include "values/columns.hpp"
#include "values/element_json.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"
#include "values/reference_paths.hpp"

namespace slab5::tool {
namespace {

/// Quotes do not keep a spreadsheet from running such a text. Some strip white space first, and some take the
/// full-width forms of the signs.
bool looks_like_formula(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSigns{"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return std::any_of(kSigns.begin(), kSigns.end(), [&](std::string_view sign) { return text.starts_with(sign); });
}

class CsvWriter {
 public:
  explicit CsvWriter(const ExportJob& job) : job_(job), shape_(job.part.shape()) {}

  Result<void> run() {
    SLAB5_TRY_ASSIGN(const Datatype native, native_type(job_.part.type()));
    for (const Column& column : columns_of(job_.part.type(), native, Splitting::all)) SLAB5_TRY(add_cell(column));
    // A matrix keeps its rows. Otherwise each element is a row, and columns of indices tell what its place cannot.
    is_matrix_ = shape_.rank() >= 2 && cells_[0].column.name.empty();
    row_length_ = is_matrix_ ? shape_[shape_.rank() - 1] : 1;
    const Shape rows(std::span(shape_.data(), shape_.rank() - (is_matrix_ ? 1 : 0)));
    if (rows.rank() >= 2) indexed_ = rows;
    if (!job_.arguments.has("no-header")) SLAB5_TRY(write_header());
    SLAB5_TRY(write_element_texts(job_, native, [this](std::uint64_t ordinal, const std::byte* element, auto& text) {
      append_element(ordinal, element, text);
    }));
    if (has_marked_text_) job_.out.warn("text that a spreadsheet would run as a formula got an apostrophe in front");
    return {};
  }

 private:
  struct Cell {
    Column column;
    TypeClass type_class;
    std::uint32_t size;
    bool is_signed;
    std::unordered_map<std::int64_t, std::string> names{};
    /// For sequences and opaque bytes, which are JSON within the cell.
    std::optional<JsonFormat> json{};
    std::optional<NumpyTime> time = NumpyTime::of(column.stored);
  };

  Result<void> add_cell(const Column& column) {
    Cell cell{column, column.stored.type_class(), column.native.size(), column.native.is_signed()};
    for (const auto& [name, value] : column.stored.enumerators()) cell.names.emplace(value, name);
    SLAB5_TRY_ASSIGN(cell.json, JsonFormat::make(column.stored, JsonStyle::lossless, name_reference_));
    cells_.push_back(std::move(cell));
    return {};
  }

  Result<void> write_header() {
    std::string text;
    for (std::size_t axis = 0; axis < indexed_.rank(); ++axis) text += "axis" + std::to_string(axis) + ',';
    if (is_matrix_) {
      // A matrix without rows can claim any number of columns at no cost. This is a spreadsheet's most.
      constexpr std::uint64_t kMostEmptyColumns = 16384;
      const bool names_columns = job_.part.size() != 0 || row_length_ <= kMostEmptyColumns;
      for (std::uint64_t index = 0; index < row_length_ && names_columns; ++index) {
        text.append(index == 0 ? "" : ",").append(std::to_string(index));
      }
    } else {
      for (const Cell& cell : cells_) {
        if (&cell != cells_.data()) text += ',';
        append_text(cell.column.name.empty() ? job_.part.short_name() : cell.column.name, text);
      }
    }
    return job_.file.append(text + '\n');
  }

  void append_element(std::uint64_t ordinal, const std::byte* element, std::string& text) {
    const std::uint64_t place = is_matrix_ ? ordinal % row_length_ : 0;
    if (place == 0 && !indexed_.empty()) {
      for (const std::uint64_t index : coordinates_of(ordinal / row_length_, indexed_)) {
        text.append(std::to_string(index)).push_back(',');
      }
    }
    for (const Cell& cell : cells_) {
      append_cell(cell, element + cell.column.offset, text);
      text += &cell == &cells_.back() && place + 1 == row_length_ ? '\n' : ',';
    }
  }

  void append_cell(const Cell& cell, const std::byte* value, std::string& text) {
    const Datatype& type = cell.column.native;
    switch (cell.type_class) {
      case TypeClass::enumeration:
        if (const auto name = cell.names.find(load_integer(value, cell.size, cell.is_signed));
            name != cell.names.end()) {
          return append_text(name->second, text);
        }
        [[fallthrough]];
      case TypeClass::integer:
      case TypeClass::bitfield: return append_decimal(value, cell.size, cell.is_signed, text);
      case TypeClass::floating_point:
        if (cell.size == sizeof(float)) return append_float_literal(load<float>(value), text);
        if (cell.size == sizeof(double)) return append_float_literal(load<double>(value), text);
        return append_float_literal(load<long double>(value), text);
      case TypeClass::string: return append_text(without_padding(load_string(type, value), type), text);
      case TypeClass::reference: {
        const Reference* const reference = load_reference(value);
        return append_text(reference != nullptr ? name_reference_(*reference, type.reference_format()) : "", text);
      }
      default: {
        if (cell.time) return append_text(cell.time->text(value), text);
        std::string json;
        cell.json->append(value, json);
        return append_text(json, text);
      }
    }
  }

  void append_text(std::string_view value, std::string& text) {
    text += '"';
    if (looks_like_formula(value)) {
      text += '\'';
      has_marked_text_.store(true, std::memory_order_relaxed);
    }
    const auto is_plain = [](char character) { return character >= ' ' && character <= '~' && character != '"'; };
    if (std::all_of(value.begin(), value.end(), is_plain)) {
      text += value;
    } else {
      for (const char character : printable(value, "\t\r\n")) text.append(character == '"' ? 2 : 1, character);
    }
    text += '"';
  }

  const ExportJob& job_;
  Shape shape_;
  ReferencePaths paths_;
  ReferenceNamer name_reference_ = paths_.namer(job_.part.source().object());
  std::vector<Cell> cells_;
  bool is_matrix_ = false;
  std::uint64_t row_length_ = 1;
  /// The axes that get a column of indices.
  Shape indexed_;
  std::atomic<bool> has_marked_text_ = false;
};

}  // namespace

Result<void> export_csv(const ExportJob& job) { return CsvWriter(job).run(); }

}  // namespace slab5::tool
