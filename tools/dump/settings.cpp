#include "dump/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <slab5/drivers.hpp>
#include <utility>

#include "frame/file_access.hpp"

namespace slab5::tool {
namespace {

/// What a width of 0 or less stands for.
constexpr std::size_t kWideDump = 65535;

/// In the order of the compact form, "[START;STRIDE;COUNT;BLOCK]".
constexpr std::array<std::pair<std::string_view, Shape Hyperslab::*>, 4> kSubsetParts{{{"start", &Hyperslab::start},
                                                                                       {"stride", &Hyperslab::stride},
                                                                                       {"count", &Hyperslab::count},
                                                                                       {"block", &Hyperslab::block}}};

constexpr std::array<std::pair<std::string_view, DumpRequest::Kind>, 6> kRequestOptions{
    {{"attribute", DumpRequest::Kind::attribute},
     {"dataset", DumpRequest::Kind::dataset},
     {"group", DumpRequest::Kind::group},
     {"soft-link", DumpRequest::Kind::link},
     {"datatype", DumpRequest::Kind::datatype},
     {"any_path", DumpRequest::Kind::any}}};

template <class T>
Result<void> choose(const GivenOption& option, T& target,
                    std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == option.value) {
      target = value;
      return {};
    }
    if (!name.empty()) names.append(names.empty() ? "" : " or ").append(name);
  }
  return option.needs(names);
}

/// Removes the text up to the first of `separators`, and that too, and returns the text.
std::string_view take_field(std::string_view& text, std::string_view separators) {
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

/// h5dump's numbers other than coordinates are decimal, and may have a sign.
Result<int> parse_integer(const GivenOption& option) {
  char* end = nullptr;
  const long long number = std::strtoll(option.value.c_str(), &end, 10);
  if (option.value.empty() || *end != '\0') return option.needs("a whole number");
  return static_cast<int>(std::clamp<long long>(number, -1, std::numeric_limits<int>::max()));
}

/// Removes one part of a subset from `rest`. As in h5dump, whatever is no digit separates the numbers, and a leading 0
/// makes one octal.
Result<Shape> take_coordinates(const GivenOption& option, std::string_view& rest) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string_view text = take_field(rest, ";]");
  Shape numbers;
  for (std::size_t at = text.find_first_of(kDigits); at < text.size(); at = text.find_first_of(kDigits, at)) {
    const std::string_view digits = text.substr(at, text.find_first_not_of(kDigits, at) - at);
    const char* const end = digits.data() + digits.size();
    std::uint64_t number = 0;
    const auto [stop, error] = std::from_chars(digits.data(), end, number, digits[0] == '0' ? 8 : 10);
    if (error != std::errc{} || stop != end) return option.needs("whole numbers, which are octal after a leading 0");
    numbers.push_back(number);
    at += digits.size();
  }
  SLAB5_TRY(numbers.check("subset"));
  return numbers;
}

/// Moves the subset of "PATH[START;STRIDE;COUNT;BLOCK]" out of the path.
Result<void> split_compact_subset(const GivenOption& option, DumpRequest& request) {
  const std::size_t bracket = option.value.rfind('[');
  if (bracket == std::string::npos || !option.value.ends_with(']')) return {};
  std::string_view rest = std::string_view(option.value).substr(bracket + 1);
  Hyperslab& subset = request.subset.emplace();
  for (const auto& [name, part] : kSubsetParts) {
    SLAB5_TRY_ASSIGN(subset.*part, take_coordinates(option, rest));
  }
  request.path.resize(bracket);
  return {};
}

Result<void> apply_request_option(const GivenOption& option, bool compact_subsets, std::vector<DumpRequest>& requests) {
  for (const auto& [name, kind] : kRequestOptions) {
    if (option.name != name) continue;
    requests.push_back({kind, option.value});
    if (kind == DumpRequest::Kind::dataset && compact_subsets) return split_compact_subset(option, requests.back());
  }
  for (const auto& [name, part] : kSubsetParts) {
    if (option.name != name) continue;
    if (requests.empty() || requests.back().kind != DumpRequest::Kind::dataset) {
      return Error(ErrorCode::invalid_argument, "--" + std::string(name) + " must follow --dataset");
    }
    std::optional<Hyperslab>& subset = requests.back().subset;
    if (!subset) subset.emplace();
    std::string_view text = option.value;
    SLAB5_TRY_ASSIGN((*subset).*part, take_coordinates(option, text));
  }
  return {};
}

Result<void> apply_layout_option(const GivenOption& option, DumpSettings& settings) {
  if (option.name == "width") {
    SLAB5_TRY_ASSIGN(const int width, parse_integer(option));
    settings.width = width > 0 ? static_cast<std::size_t>(width) : kWideDump;
  } else if (option.name == "format" || option.name == "lformat") {
    const std::optional<FloatFormat> format = FloatFormat::parse(option.value);
    if (!format) return option.needs("a printf format for one floating-point number, such as %.17g");
    (option.name == "format" ? settings.style.floats : settings.style.long_floats) = *format;
    settings.width = 0;
  }
  return {};
}

Result<void> apply_values_option(const GivenOption& option, DumpSettings& settings) {
  if (option.name == "header") {
    settings.dataset_values = settings.attribute_values = false;
  } else if (option.name == "onlyattr" && option.value.empty()) {
    settings.dataset_values = false;
    settings.attribute_values = true;
  } else if (option.name == "onlyattr") {
    // As in h5dump, any number but 0 changes nothing.
    SLAB5_TRY_ASSIGN(const int number, parse_integer(option));
    if (number == 0) settings.attributes = false;
  } else if (option.name == "contents" && !option.value.empty()) {
    SLAB5_TRY_ASSIGN(const int level, parse_integer(option));
    settings.contents_attributes = level > 0;
  } else if (option.name == "output") {
    settings.output = option.value;
    settings.attributes_to_output = settings.attribute_values && !settings.dataset_values;
  }
  return {};
}

Result<void> apply_choice_option(const GivenOption& option, DumpSettings& settings) {
  if (option.name == "sort_by") {
    return choose(option, settings.sorting.key,
                  {{"name", Sorting::Key::name}, {"creation_order", Sorting::Key::creation}});
  }
  if (option.name == "sort_order") {
    return choose(option, settings.sorting.descending, {{"ascending", false}, {"descending", true}});
  }
  if (option.name == "filedriver") {
    return choose(option, settings.file.driver,
                  {{"sec2", sec2()},
                   {"stdio", stdio()},
                   {"core", core()},
                   {"family", family()},
                   {"split", split()},
                   {"multi", multi()}});
  }
  if (option.name != "binary") return {};
  return choose(option, settings.binary.emplace(),
                {{"", BinaryForm::native},
                 {"NATIVE", BinaryForm::native},
                 {"MEMORY", BinaryForm::native},
                 {"FILE", BinaryForm::file},
                 {"LE", BinaryForm::little_endian},
                 {"BE", BinaryForm::big_endian}});
}

}  // namespace

Result<DumpSettings> dump_settings(const Arguments& arguments) {
  DumpSettings settings{
      .file = file_options(arguments),
      .superblock = arguments.has("superblock"),
      .properties = arguments.has("properties"),
      .region_values = arguments.has("region"),
      .contents = arguments.has("contents"),
      .style = {.text = arguments.has("escape") ? TextStyle::escaped_ddl : TextStyle::ddl},
      .indices = !arguments.has("noindex"),
      .bytes_as_text = arguments.has("string"),
  };
  settings.file.external.fill_missing_sources = true;
  const bool compact_subsets = !arguments.has("no-compact-subset");
  for (const GivenOption& option : arguments.options) {
    SLAB5_TRY(apply_request_option(option, compact_subsets, settings.requests));
    SLAB5_TRY(apply_layout_option(option, settings));
    SLAB5_TRY(apply_values_option(option, settings));
    SLAB5_TRY(apply_choice_option(option, settings));
  }
  if (settings.binary && settings.output.value_or("").empty()) {
    return Error(ErrorCode::invalid_argument, "--binary needs --output with a file's name");
  }
  return settings;
}

}  // namespace slab5::tool
