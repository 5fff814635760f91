// slab5 check: tells a valid file from a damaged one.
#include <algorithm>
#include <array>
#include <optional>
#include <slab5/inspect.hpp>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/json.hpp"
#include "frame/progress.hpp"
#include "frame/text.hpp"
#include "nexus/findings.hpp"

namespace slab5::tool {
namespace {

constexpr int kCheckFoundDamage = 1;
constexpr int kCheckIsIncomplete = 2;

/// A file that does not open has that as its one finding.
CheckReport check_one_file(const std::string& name, const FileOptions& options, Progress& progress) {
  const std::string path = shown_name(name);
  const auto show = [&](std::uint64_t bytes) {
    if (progress.is_due()) progress.update(human_size(bytes) + " checked in " + path);
  };
  const auto report = inspect_input(name, options).and_then([&](const Inspector& file) { return file.check(show); });
  if (report) return *report;
  const Error& error = report.error();
  const bool is_damage = error.code() == ErrorCode::damaged || error.code() == ErrorCode::not_hdf5;
  std::string_view message = error.message();
  if (message.starts_with(path + ": ")) message.remove_prefix(path.size() + 2);
  return {{{.severity = is_damage ? Severity::damage : Severity::unchecked, .message = std::string(message)}}};
}

/// What the structures' check has found, and that against NeXus's definitions.
struct FileReport : CheckReport {
  NexusFindings nexus{};

  [[nodiscard]] bool breaks_nexus() const {
    return std::any_of(nexus.begin(), nexus.end(), [](const NexusFinding& finding) { return finding.is_error; });
  }
  [[nodiscard]] Severity worst() const { return breaks_nexus() ? Severity::damage : severity(); }
};

void add_nexus_findings(const std::string& path, const FileOptions& options, Definitions& definitions,
                        FileReport& report) {
  auto found = open_input(path, options).and_then([&](const File& file) { return check_nexus(file, definitions); });
  if (found) {
    report.nexus = *std::move(found);
  } else if (report.severity() != Severity::damage) {
    report.findings.push_back(
        {.severity = Severity::unchecked, .message = "NeXus: " + std::string(found.error().message())});
  }
}

std::string_view severity_of(const NexusFinding& finding) { return finding.is_error ? "error" : "warning"; }

std::string_view verdict_of(const FileReport& report) {
  if (report.severity() == Severity::damage) return "damaged";
  if (report.breaks_nexus()) return "nonconforming";
  return report.severity() == Severity::unchecked ? "incomplete" : "valid";
}

void print_check_report(const std::string& path, const FileReport& report, Output& out) {
  for (const Finding& finding : report.findings) {
    out << printable(path) << ": " << to_string(finding.severity) << ": ";
    if (!finding.path.empty()) out << printable(finding.path) << ": ";
    out << finding.message << '\n';
  }
  for (const NexusFinding& finding : report.nexus) {
    out << printable(path) << ": " << severity_of(finding) << ": " << printable(finding.path + ": " + finding.message)
        << '\n';
  }
  out << printable(path) << ": " << verdict_of(report) << " (" << counted(report.objects, "object") << ", "
      << counted(report.structures, "structure") << ")\n";
}

void write_check_report(const std::string& path, const FileReport& report, JsonWriter& json) {
  json.begin_object().key("file").string(path).key("verdict").string(verdict_of(report));
  json.key("objects").number(report.objects).key("structures").number(report.structures);
  json.key("unused_bytes").number(report.unused_bytes).key("findings").begin_array();
  for (const Finding& finding : report.findings) {
    json.begin_object().key("severity").string(to_string(finding.severity));
    if (finding.object.defined()) json.key("path").string(finding.path).key("object").number(finding.object.value);
    json.key("message").string(finding.message).end_object();
  }
  for (const NexusFinding& finding : report.nexus) {
    json.begin_object().key("severity").string(severity_of(finding)).key("path").string(finding.path);
    json.key("message").string(finding.message).end_object();
  }
  json.end_array().end_object();
}

Result<int> run_check(const Arguments& arguments, Output& out) {
  const Severity least_shown = arguments.has("quiet") ? Severity::unchecked : Severity::note;
  Severity worst = Severity::note;
  std::optional<Definitions> definitions;
  if (arguments.has("nexus")) {
    SLAB5_TRY_ASSIGN(definitions, Definitions::open(arguments.value("nexus")));
  }
  Progress progress;
  JsonWriter json(out);
  if (arguments.has("json")) json.begin_array();
  for (const std::string& path : arguments.operands) {
    FileReport report{check_one_file(path, file_options(arguments), progress)};
    if (definitions) add_nexus_findings(path, file_options(arguments), *definitions, report);
    worst = std::max(worst, report.worst());
    if (arguments.has("quiet"))
      std::erase_if(report.nexus, [](const NexusFinding& finding) { return !finding.is_error; });
    std::erase_if(report.findings, [&](const Finding& finding) { return finding.severity < least_shown; });
    if (report.worst() < least_shown) continue;
    if (arguments.has("json")) {
      write_check_report(shown_name(path), report, json);
    } else {
      print_check_report(shown_name(path), report, out);
    }
  }
  if (arguments.has("json")) json.end_array();
  return worst == Severity::damage ? kCheckFoundDamage : worst == Severity::unchecked ? kCheckIsIncomplete : 0;
}

constexpr std::array kCheckOptions{
    Option{"json", 'j', "", "print an array with one object a file"},
    Option{"quiet", 'q', "", "leave out notes, warnings and valid files"},
    Option{"nexus", 0, "DIR", "also hold the files against the NeXus definitions in DIR"},
    kAllowDirOption,
    kRawDirOption,
};

}  // namespace

const Command kCheckCommand{
    .name = "check",
    .summary = "verify every structure and decode every chunk",
    .operands = "FILE...",
    .min_operands = 1,
    .options = kCheckOptions,
    .notes =
        "Damage is a wrong checksum, bound or key order, an overlap, used space that is listed as free, or a chunk\n"
        "that does not decode. A wrong link count, a dangling reference or a missing source is a warning, and unused\n"
        "space a note.\n"
        "Exit status: 0 if all files are valid, 1 if one is damaged, is not HDF5 or has a NeXus error, else 2 if one\n"
        "could not be checked in full.\n",
    .examples =
        "  slab5 check run.h5\n"
        "  slab5 check --quiet --json *.h5\n"
        "  slab5 check --nexus=definitions run.nxs\n",
    .failure_status = kCheckIsIncomplete,
    .run = run_check,
};

}  // namespace slab5::tool
