// slab5 dump: a file in h5dump's DDL.
//
// Apart from the errors that docs/h5dump.md lists, it departs from h5dump 2.2.0 in these cases:
// - An object reference inside a compound, an array or a sequence has the object's address in the file, not one in
//   h5dump's memory, so lines may break elsewhere.
// - A subset of rank 3 or more with blocks before the last two axes is in row-major order, under the right indices.
// - A subset of a dataset of references is that subset, not all the elements.
// - An enumeration's value without a name keeps its bytes if its integer is big-endian.
// - A committed type that only attributes use is printed in full, and is no error.
// - -R prints the region's own values if its blocks differ in size, and with -b writes bytes, not text.
// - -b LE and -b BE also write strings, compounds, arrays, sequences, enumerations, complex numbers and floats of over
//   64 bits. -b writes the characters of variable-length strings, on which h5dump crashes.
// - -o after -H and an option that chooses objects makes an empty file, where h5dump makes none.
// - A path that leads nowhere gets no empty block.
// - -N with an attribute's path prints it once, not for each attribute of that name in the file.
// - -r with -y, -m, -o or a subset makes each line one quoted string.
// - -n 1 -q creation_order lists attributes by name if their order is not tracked.
// - The byte 0x01 in a name is kept.
#include <array>
#include <filesystem>
#include <optional>

#include "commands.hpp"
#include "dump/contents.hpp"
#include "dump/objects.hpp"
#include "dump/properties.hpp"
#include "dump/requests.hpp"
#include "frame/file_access.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kDumpOptions{
    Option{"attribute", 'a', "PATH", "print this attribute; write a slash in its name as \\/"},
    Option{"dataset", 'd', "PATH", "print this dataset, or with PATH[START;STRIDE;COUNT;BLOCK] a subset"},
    Option{"group", 'g', "PATH", "print this group and all below it"},
    Option{"soft-link", 'l', "PATH", "print this soft or external link"},
    Option{"datatype", 't', "PATH", "print this committed datatype"},
    Option{"any_path", 'N', "PATH", "print what has this absolute path, and each attribute of this name"},
    Option{"start", 's', "N,...", "where the subset of the preceding dataset starts"},
    Option{"stride", 'S', "N,...", "the distance between its blocks"},
    Option{"count", 'c', "N,...", "the number of its blocks"},
    Option{"block", 'k', "N,...", "the size of its blocks"},
    Option{"no-compact-subset", 0, "", "take brackets as part of a dataset's name"},
    Option{"contents", 'n', "1", "list the paths only; with 1, the attributes too", Option::Presence::optional},
    Option{"header", 'H', "", "print no values"},
    Option{"onlyattr", 'A', "0", "print the values of attributes only; with 0, no attributes",
           Option::Presence::optional},
    Option{"superblock", 'B', "", "print the superblock"},
    Option{"properties", 'p', "", "print each dataset's layout, filters and fill value"},
    Option{"region", 'R', "", "print the values that region and attribute references name"},
    Option{"sort_by", 'q', "KEY", "name or creation_order"},
    Option{"sort_order", 'z', "ORDER", "ascending or descending"},
    Option{"escape", 'e', "", "escape quotes, backslashes and white space in strings"},
    Option{"string", 'r', "", "print one-byte integers as text"},
    Option{"noindex", 'y', "", "print no indices"},
    Option{"width", 'w', "N", "fill lines to N columns instead of 80; 0 means 65535"},
    Option{"format", 'm', "FORMAT", "the printf format of floats; one value a line unless -w follows"},
    Option{"lformat", 'L', "FORMAT", "the same for floats of more than 64 bits"},
    Option{"output", 'o', "FILE", "write the datasets' values to FILE, or without it nowhere",
           Option::Presence::optional},
    Option{"binary", 'b', "FORM", "write them as bytes: NATIVE, FILE, LE or BE", Option::Presence::optional},
    Option{"filedriver", 'f', "NAME", "sec2, stdio, core, family, split or multi"},
    kAllowDirOption,
    kRawDirOption,
};

void print_file(DumpSession& session, const std::string& path) {
  const DumpSettings& settings = session.settings;
  session.line("HDF5 \"", path, "\" {");
  if (settings.superblock && !settings.contents) session.check(print_superblock(session));
  if (settings.contents) {
    print_contents(session);
  } else if (settings.requests.empty()) {
    print_object(session, "/", session.file);
  } else {
    for (const DumpRequest& request : settings.requests) session.check(print_request(session, request));
  }
  session.line('}');
}

Result<Output> create_values_file(const std::string& path, const std::vector<std::string>& inputs) {
  if (path.empty()) return Output::nowhere();
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, input, missing)) {
      return Error(ErrorCode::invalid_argument, "--output would overwrite the file being dumped").within(path);
    }
  }
  // "dump -o *.h5" names the first of the files as the output.
  if (std::error_code missing; std::filesystem::is_regular_file(path, missing)) {
    const Result<File> old = File::open(path, {.locking = Locking::off});
    if (old) return Error(ErrorCode::exists, "--output would overwrite an HDF5 file").within(path);
  }
  return Output::create(path);
}

Result<void> print_files(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const DumpSettings settings, dump_settings(arguments));
  std::optional<Output> values;
  for (const std::string& path : arguments.operands) {
    const Result<File> file = open_input(path, settings.file);
    if (!out.check(file)) break;
    if (!values && settings.output) {
      SLAB5_TRY_ASSIGN(values, create_values_file(*settings.output, arguments.operands));
    }
    DumpSession session{settings, *file, out, values ? *values : out};
    print_file(session, shown_name(path));
  }
  return values ? values->flush() : Result<void>();
}

Result<int> run_dump(const Arguments& arguments, Output& out) {
  SLAB5_TRY(check_dump_usage(arguments));
  // Reported and not returned, so that an option's wrong value gives h5dump's status too.
  out.check(print_files(arguments, out));
  return 0;
}

}  // namespace

const Command kDumpCommand{
    .name = "dump",
    .summary = "print files in HDF5's data description language, as h5dump does",
    .operands = "FILE...",
    .min_operands = 1,
    .options = kDumpOptions,
    .notes = "An object that cannot be read is reported and the others are printed; the exit status is then 1.\n",
    .examples =
        "  slab5 dump -H -p run.h5                          the structure, with layouts and filters\n"
        "  slab5 dump -d /frames -s 0,0,0 -c 1,8,8 run.h5   a corner of one dataset\n"
        "  slab5 dump -m %.17g -w 80 run.h5                 floats with all their digits\n"
        "  slab5 dump -d /frames -b LE -o frames.raw run.h5 the values as little-endian bytes\n",
    .run = run_dump,
};

}  // namespace slab5::tool
