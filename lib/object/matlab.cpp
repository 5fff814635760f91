// MATLAB's text: arrays of UTF-16 code units, with the axes in reverse order.
#include <algorithm>
#include <slab5/detail/typed_calls.hpp>

#include "format/base/count.hpp"
#include "format/base/failure.hpp"

namespace slab5::detail {

using namespace internal;

namespace {

void append_utf8(std::string& text, std::uint32_t code_point) {
  const unsigned trailing = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads[trailing] | code_point >> 6 * trailing);
  for (unsigned left = trailing; left-- > 0;) text += static_cast<char>(0x80U | (code_point >> 6 * left & 0x3FU));
}

/// Every `step`th unit from `first` on. hdf5storage stores whole code points where 16 bits are too few.
Result<std::string> decode_utf16(std::span<const std::uint32_t> units, std::size_t first, std::size_t step) {
  constexpr std::uint32_t kHigh = 0xD800, kLow = 0xDC00, kSurrogates = 0x400, kPlane = 0x10000, kLast = 0x10FFFF;
  std::string text;
  for (std::size_t at = first; at < units.size(); at += step) {
    std::uint32_t unit = units[at];
    if (unit - kHigh < kSurrogates && at + step < units.size() && units[at + step] - kLow < kSurrogates) {
      at += step;
      unit = kPlane + (unit - kHigh) * kSurrogates + (units[at] - kLow);
    }
    if (unit - kHigh < 2 * kSurrogates || unit > kLast) {
      return fail(ErrorCode::out_of_range, {"the value ", unit, " in MATLAB's text is no Unicode character"});
    }
    append_utf8(text, unit);
  }
  return text;
}

/// The shape is (columns, rows).
Result<Array<std::uint32_t>> read_code_units(const Dataset& dataset, const Selection& selection, const Error& refusal) {
  if (refusal.code() != ErrorCode::wrong_type) return refusal;
  if (dataset.attribute<std::string>("MATLAB_class").value_or("") != "char") return refusal;
  // An empty array holds its own shape in place of elements.
  SLAB5_TRY_ASSIGN(const auto is_empty, dataset.attribute<std::optional<int>>("MATLAB_empty"));
  if (is_empty.value_or(0) != 0) return Array<std::uint32_t>({0, 0});
  return dataset.read<Array<std::uint32_t>>(selection);
}

}  // namespace

Result<std::vector<std::string>> read_matlab_rows(const Dataset& dataset, const Selection& selection,
                                                  const Error& refusal) {
  SLAB5_TRY_ASSIGN(const auto units, read_code_units(dataset, selection, refusal));
  if (units.empty()) return std::vector<std::string>();
  if (units.shape().rank() > 2) {
    return locate(dataset,
                  fail(ErrorCode::invalid_argument, {"MATLAB's text of the shape ", units.shape(), " has pages"}));
  }
  std::vector<std::string> rows(units.shape().rank() == 2 ? static_cast<std::size_t>(units.shape()[1]) : 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Result<std::string> text = decode_utf16(units, row, rows.size());
    if (!text) return locate(dataset, text.error());
    rows[row] = *std::move(text);
  }
  return rows;
}

Result<std::string> read_matlab_text(const Dataset& dataset, const Selection& selection, const Error& refusal) {
  SLAB5_TRY_ASSIGN(const auto units, read_code_units(dataset, selection, refusal));
  const Shape& shape = units.shape();
  if (units.size() > 1 && std::find(shape.begin(), shape.end(), units.size()) == shape.end()) {
    return locate(dataset, fail(ErrorCode::invalid_argument, {"MATLAB's text has ", Count{shape[1], "row"},
                                                              ", which need a std::vector<std::string>"}));
  }
  Result<std::string> text = decode_utf16(units, 0, 1);
  return text ? std::move(text) : locate(dataset, text.error());
}

}  // namespace slab5::detail
