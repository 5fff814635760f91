#include "nexus/values.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "frame/command.hpp"
#include "frame/text.hpp"
#include "values/attributes.hpp"
#include "values/load.hpp"

namespace slab5::tool {
namespace {

/// ISO 8601's date, time and any zone, with "T" or a space between the first two.
bool is_date_and_time(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char character) { return character >= '0' && character <= '9'; }, '0');
  if (fnmatch("0000-00-00[T ]00:00*", text.c_str(), 0) != 0) return false;
  std::string_view rest = std::string_view(text).substr(std::string_view("0000-00-00T00:00").size());
  if (rest.starts_with(":00")) rest.remove_prefix(3);
  if (rest.starts_with(".0")) rest.remove_prefix(std::min(rest.find_first_not_of('0', 1), rest.size()));
  if (rest.starts_with('+') || rest.starts_with('-'))
    return rest.substr(1) == "00:00" || rest.substr(1) == "0000" || rest.substr(1) == "00";
  return rest.empty() || rest == "Z";
}

bool has_nexus_type(const Source& value, std::string_view wanted) {
  const Datatype& type = value.type();
  const bool is_text = type.type_class() == TypeClass::string;
  const bool is_integer = type.type_class() == TypeClass::integer;
  const bool is_float = type.type_class() == TypeClass::floating_point;
  const bool is_complex = type.type_class() == TypeClass::complex || type.members().size() == 2;
  const auto all = [&](bool (*test)(const std::string&)) {
    const std::vector<std::string> texts = texts_of(value);
    return std::all_of(texts.begin(), texts.end(), test);
  };
  if (wanted == "NX_CHAR") return is_text;
  if (wanted == "NX_FLOAT") return is_float;
  if (wanted == "NX_INT") return is_integer;
  if (wanted == "NX_UINT") return is_integer && all([](const std::string& text) { return text[0] != '-'; });
  if (wanted == "NX_POSINT") return is_integer && all([](const std::string& text) { return text[0] > '0'; });
  if (wanted == "NX_NUMBER") return is_integer || is_float || is_complex;
  if (wanted == "NX_CHAR_OR_NUMBER") return is_text || is_integer || is_float || is_complex;
  if (wanted == "NX_BOOLEAN") {
    return is_boolean(type) || (is_integer && all([](const std::string& text) { return text == "0" || text == "1"; }));
  }
  if (wanted == "NX_COMPLEX" || wanted == "NX_CCOMPLEX" || wanted == "NX_PCOMPLEX") return is_complex;
  if (wanted != "NX_DATE_TIME" && wanted != "ISO8601") return true;
  return is_text && all([](const std::string& text) { return is_date_and_time(text); });
}

/// NXDL writes an array's values as a list in one item: "[0, 0, 1]" or "['x', 'y']".
bool is_listed(const std::vector<std::string>& texts, const std::vector<std::string>& items) {
  const auto bare = [](std::string text) {
    std::erase_if(text,
                  [](char character) { return std::string_view("[]'\" ").find(character) != std::string_view::npos; });
    return text;
  };
  std::string joined;
  for (const std::string& text : texts) joined += (joined.empty() ? "" : ",") + text;
  const auto is_whole = [&](const std::string& item) { return item.starts_with('[') && bare(item) == bare(joined); };
  const auto is_item = [&](const std::string& text) {
    return std::find(items.begin(), items.end(), text) != items.end();
  };
  return std::any_of(items.begin(), items.end(), is_whole) || std::all_of(texts.begin(), texts.end(), is_item);
}

void check_enumeration(const Source& value, const Concept& rule, const std::string& path, NexusFindings& findings) {
  if (rule.enumeration.empty()) return;
  const std::vector<std::string> texts = texts_of(value);
  if (is_listed(texts, rule.enumeration)) return;
  const std::string mark = value.is_attribute() ? value.attribute_name() + "_custom" : "custom";
  if (rule.is_open_enumeration && value.object().has_attribute(mark).value_or(false)) return;
  std::string items;
  for (const std::string& item : rule.enumeration) items += (items.empty() ? "" : ", ") + item;
  const std::string found = texts.size() == 1 ? '"' + shortened(texts[0], 60) + '"' : "its value";
  findings.insert({path, !rule.is_open_enumeration, found + " is not one of: " + items});
}

void check_dimensions(const Source& value, const Concept& rule, const std::string& path, NexusFindings& findings) {
  const Shape& shape = value.space().shape;
  const auto is_optional = [](const Concept::Dimension& dimension) { return !dimension.is_required; };
  const auto spare =
      static_cast<std::size_t>(std::count_if(rule.dimensions.begin(), rule.dimensions.end(), is_optional));
  // NeXus does not tell a scalar from an array of one.
  const std::size_t rank = std::max<std::size_t>(shape.rank(), 1);
  if (rule.rank && (rank > std::max<std::size_t>(*rule.rank, 1) || rank + spare < *rule.rank)) {
    findings.insert(
        {path, false, "its rank is " + std::to_string(shape.rank()) + ", not " + std::to_string(*rule.rank)});
    return;
  }
  for (const Concept::Dimension& dimension : rule.dimensions) {
    const std::optional<std::uint64_t> wanted = parse_number(dimension.length);
    const std::size_t axis = dimension.index - 1;
    if (!wanted || axis >= rank || (shape.empty() ? 1 : shape[axis]) == *wanted) continue;
    findings.insert({path, false,
                     "its shape is " + to_string(shape) + ", but axis " + std::to_string(axis) +
                         " should have the length " + dimension.length});
  }
}

}  // namespace

void check_value(const Source& value, const Concept& rule, std::string_view default_type, const std::string& path,
                 NexusFindings& findings) {
  const std::string type(rule.type.empty() ? default_type : rule.type);
  if (!has_nexus_type(value, type))
    findings.insert({path, false, "it is no valid " + type + " (it is " + to_string(value.type()) + ')'});
  check_dimensions(value, rule, path, findings);
  check_enumeration(value, rule, path, findings);
  const bool needs_units = !rule.units.empty() && rule.units != "NX_UNITLESS" && rule.units != "NX_DIMENSIONLESS";
  if (needs_units && !value.object().has_attribute("units").value_or(true)) {
    findings.insert({path, false, "it has no units, which should be " + rule.units});
  }
  if (!rule.deprecation.empty()) findings.insert({path, false, "it is deprecated: " + rule.deprecation});
}

void Symbols::note(const Concept& rule, const Source& field, const std::string& name) {
  const Shape& shape = field.space().shape;
  // With another rank it is not known which axis a symbol means.
  if (rule.rank && rule.rank != shape.rank()) return;
  for (const Concept::Dimension& dimension : rule.dimensions) {
    if (dimension.index > shape.rank() || parse_number(dimension.length) || !is_nexus_name(dimension.length)) continue;
    lengths_[dimension.length].emplace(shape[dimension.index - 1], name);
  }
}

void Symbols::check(const std::string& path, NexusFindings& findings) const {
  for (const auto& [symbol, fields] : lengths_) {
    if (fields.rbegin()->first - fields.begin()->first <= 1) continue;
    std::string message = "the length " + symbol + " differs:";
    for (const auto& [length, name] : fields)
      message.append(" ").append(std::to_string(length)).append(" in ").append(name) += ',';
    message.pop_back();
    findings.insert({path, false, message});
  }
}

}  // namespace slab5::tool
