// slab5 inspect: shows where a file's structures lie, or the fields of one.
#include <algorithm>
#include <slab5/inspect.hpp>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::size_t kInspectNumberWidth = 12;
constexpr std::size_t kInspectBytesPerLine = 16;

void print_right_aligned(std::string_view text, Output& out) {
  out << right_aligned(text, kInspectNumberWidth) << "  ";
}

std::string owner_path(const StructureMap& map, Address owner) {
  const auto found = std::lower_bound(map.objects.begin(), map.objects.end(), owner,
                                      [](const MappedObject& object, Address key) { return object.address < key; });
  return found != map.objects.end() && found->address == owner ? printable(found->path) : "";
}

void print_structure_heading(Output& out) {
  for (const char* const title : {"ADDRESS", "SIZE", "CHECKSUM AT"}) print_right_aligned(title, out);
  out << "STRUCTURE\n";
}

void print_structure_line(const StructureMap& map, const MappedStructure& structure, Output& out) {
  const Extent& extent = structure.extent;
  const bool has_checksum = extent.checksum.covers != Checksum::Covers::nothing;
  print_right_aligned(std::to_string(extent.address.value), out);
  print_right_aligned(std::to_string(extent.size), out);
  print_right_aligned(has_checksum ? std::to_string(extent.address.value + extent.checksum.offset) : "-", out);
  out << to_string(extent.kind);
  if (structure.owner.defined()) out << " of " << owner_path(map, structure.owner);
  out << '\n';
}

/// Shows a field as text if it is printable, and otherwise as a little-endian number.
std::string field_value(std::string_view name, std::span<const std::byte> bytes) {
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string_view text = all.substr(0, all.find_last_not_of('\0') + 1);
  const bool is_about_text = name.find(" of ") != std::string_view::npos;
  const bool is_named_text =
      name == "signature" || ((name.ends_with("name") || name.ends_with("path")) && !is_about_text);
  if (is_named_text || bytes.size() > sizeof(std::uint64_t)) {
    const bool shows = !text.empty() && (is_named_text || printable(text) == text);
    return shows ? " = \"" + printable(text) + '"' : "";
  }
  if (name.find("address") != std::string_view::npos && all.find_first_not_of('\xFF') == std::string_view::npos) {
    return " = undefined";
  }
  std::uint64_t number = 0;
  for (std::size_t index = bytes.size(); index-- > 0;) number = number << 8U | std::to_integer<unsigned>(bytes[index]);
  return " = " + std::to_string(number);
}

/// Prints a field's first bytes and its value. A field without a name stands for the bytes between two fields.
Result<void> print_field(const Inspector& file, Structure kind, const Field& field, Output& out) {
  constexpr std::uint64_t kMostShown = 16 * kInspectBytesPerLine;
  std::vector<std::byte> bytes(static_cast<std::size_t>(std::min(field.size, kMostShown)));
  SLAB5_TRY(file.read(kind, field.address, bytes));
  for (std::size_t start = 0; start < bytes.size(); start += kInspectBytesPerLine) {
    const std::span<const std::byte> line =
        std::span(bytes).subspan(start, std::min(kInspectBytesPerLine, bytes.size() - start));
    print_right_aligned(std::to_string(field.address.value + start), out);
    std::string digits;
    append_hex(line, ' ', digits);
    out << digits;
    if (start == 0 && !field.name.empty()) {
      out << Spaces{3 * (kInspectBytesPerLine - line.size()) + 2} << field.name << field_value(field.name, bytes);
    }
    out << '\n';
  }
  if (field.size > bytes.size()) {
    out << Spaces{kInspectNumberWidth + 2} << counted(field.size - bytes.size(), "more byte") << '\n';
  }
  return {};
}

Result<void> print_fields(const Inspector& file, const Extent& extent, Output& out) {
  SLAB5_TRY_ASSIGN(std::vector<Field> fields, file.fields(extent.address, extent.size));
  if (extent.checksum.covers != Checksum::Covers::nothing) {
    const Field checksum{"checksum", extent.address + extent.checksum.offset, Checksum::size};
    const auto after = [&](const Field& field) { return field.address >= checksum.address; };
    fields.insert(std::find_if(fields.begin(), fields.end(), after), checksum);
  }
  fields.push_back({.address = extent.address + extent.size});
  Address next = extent.address;
  for (const Field& field : fields) {
    if (field.address < next) continue;
    SLAB5_TRY(print_field(file, extent.kind, {"", next, field.address.value - next.value}, out));
    SLAB5_TRY(print_field(file, extent.kind, field, out));
    next = field.address + field.size;
  }
  return {};
}

Result<void> print_structure_at(const Inspector& file, const StructureMap& map, const std::string& word, Output& out) {
  const std::optional<std::uint64_t> address = parse_number(word);
  if (!address) return Error(ErrorCode::invalid_argument, '"' + word + "\" is not an address");
  const auto found = std::find_if(map.structures.begin(), map.structures.end(), [&](const MappedStructure& each) {
    return *address - each.extent.address.value < each.extent.size;
  });
  if (found == map.structures.end()) return Error(ErrorCode::not_found, "no structure is known at address " + word);
  print_structure_heading(out);
  print_structure_line(map, *found, out);
  out << '\n';
  return print_fields(file, found->extent, out);
}

Result<int> run_inspect(const Arguments& arguments, Output& out) {
  const std::string path = shown_name(arguments.operands[0]);
  SLAB5_TRY_ASSIGN(const Inspector file, inspect_input(arguments.operands[0], {.verify_checksums = false}));
  SLAB5_TRY_ASSIGN(const StructureMap map, file.map());
  if (map.base != 0) out << "Addresses count from byte " << map.base << " of the file.\n";
  if (arguments.operands.size() > 1) {
    if (const auto shown = print_structure_at(file, map, arguments.operands[1], out); !shown) {
      return shown.error().within(path);
    }
    return 0;
  }
  print_structure_heading(out);
  for (const MappedStructure& structure : map.structures) print_structure_line(map, structure, out);
  for (const Finding& problem : map.problems) {
    const Error error(ErrorCode::damaged, problem.message);
    out.report((problem.path.empty() ? error : error.within(problem.path)).within(path));
  }
  return 0;
}

}  // namespace

const Command kInspectCommand{
    .name = "inspect",
    .summary = "map a file's structures, or show the fields of one",
    .operands = "FILE [ADDRESS]",
    .min_operands = 1,
    .max_operands = 2,
    .notes =
        "ADDRESS is any address within the structure, in decimal or after 0x in hexadecimal.\n"
        "It ignores checksums, and maps all that it can reach in a damaged file; the exit status is then 1.\n",
    .examples =
        "  slab5 inspect run.h5\n"
        "  slab5 inspect run.h5 48\n",
    .run = run_inspect,
};

}  // namespace slab5::tool
