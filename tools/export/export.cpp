// slab5 export: writes a part to a file that other programs read.
#include <algorithm>
#include <array>
#include <cctype>

#include "commands.hpp"
#include "export/formats.hpp"
#include "frame/file_access.hpp"
#include "show/scale.hpp"

namespace slab5::tool {
namespace {

struct ExportFormat {
  std::string_view name;
  Result<void> (*write)(const ExportJob&);
  bool is_binary;
  /// The options that only this format takes.
  std::array<std::string_view, 2> options{};
};

constexpr std::array kExportFormats{
    ExportFormat{"npy", export_npy, true},
    ExportFormat{"csv", export_csv, false, {"no-header"}},
    ExportFormat{"json", export_json, false},
    ExportFormat{"png", export_png, true, {kLogOption.name, kRangeOption.name}},
};

Result<const ExportFormat*> choose_export_format(const Arguments& arguments) {
  const std::string& path = arguments.operands[2];
  const GivenOption* const given = arguments.find("format");
  std::string name = given != nullptr ? given->value : path.substr(std::min(path.rfind('.'), path.size() - 1) + 1);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const ExportFormat* chosen = nullptr;
  for (const ExportFormat& format : kExportFormats) {
    if (format.name == name) chosen = &format;
  }
  if (chosen == nullptr && given != nullptr) return given->needs("npy, csv, json or png");
  if (chosen == nullptr) {
    return Error(ErrorCode::invalid_argument,
                 '"' + path + "\" must end in .npy, .csv, .json or .png, or needs --format");
  }
  for (const ExportFormat& format : kExportFormats) {
    for (const std::string_view option : format.options) {
      if (&format == chosen || !arguments.has(option)) continue;
      return Error(ErrorCode::invalid_argument,
                   "--" + std::string(option) + " is only for ." + std::string(format.name));
    }
  }
  return chosen;
}

Result<int> run_export(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const ExportFormat* const format, choose_export_format(arguments));
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0], file_options(arguments)));
  SLAB5_TRY_ASSIGN(const Part part, Part::open(file, arguments.operands[1]));
  NewFile target(arguments.operands[2], out);
  if (target.is_standard_output() && format->is_binary && out.is_terminal()) {
    return Error(ErrorCode::invalid_argument, "a terminal cannot show ." + std::string(format->name));
  }
  SLAB5_TRY(target.open(arguments.has(kOverwriteOption.name)));
  SLAB5_TRY(format->write({part, arguments, target, out}));
  SLAB5_TRY(target.finish());
  return 0;
}

constexpr std::array kExportOptions{
    Option{"format", 'f', "F", "npy, csv, json or png, whatever the suffix of OUT"},
    kOverwriteOption,
    Option{"no-header", 0, "", "leave the columns' names out of a .csv"},
    kLogOption,
    kRangeOption,
    kAllowDirOption,
    kRawDirOption,
};

}  // namespace

const Command kExportCommand{
    .name = "export",
    .summary = "write a dataset or a part of it as .npy, .csv, .json or .png",
    .operands = "FILE PART OUT",
    .min_operands = 3,
    .max_operands = 3,
    .options = kExportOptions,
    .notes = SLAB5_PART_HELP
    "The suffix of OUT chooses the format. \"-\" is standard output. An export that fails leaves OUT as it was.\n",
    .examples =
        "  slab5 export run.h5 '/entry/data/frames[::10]' frames.npy\n"
        "  slab5 export run.h5 '/entry/hits[time, energy]' hits.csv\n"
        "  slab5 export --log run.h5 '/entry/data/frames[7]' frame.png\n"
        "  slab5 export -f json run.h5 /entry/angles -\n",
    .run = run_export,
};

}  // namespace slab5::tool
