// slab5 copy: copies an object to another file, or within one.
#include <filesystem>
#include <slab5/copy.hpp>

#include "commands.hpp"
#include "frame/copy_reporter.hpp"
#include "frame/file_access.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kCopyOptions{
    Option{"input", 'i', "FILE", "the file to copy from"},
    Option{"output", 'o', "FILE", "the file to copy to; it is created if it is missing"},
    Option{"source", 's', "PATH", "the object to copy"},
    Option{"destination", 'd', "PATH", "its new name"},
    Option{"parents", 'p', "", "create the groups that are missing above the new name"},
    Option{"replace", 0, "", "replace the new name if it is taken"},
    Option{"null-references", 0, "", "make references null that cannot be kept, instead of failing"},
    kAllowDirOption,
};

Result<void> require_parent(const File& file, std::string_view path) {
  const std::size_t slash = path.find_last_of('/', path.find_last_not_of('/'));
  if (slash == std::string_view::npos) return {};
  const Result<Group> parent = file.group(path.substr(0, slash + 1));
  if (parent) return {};
  if (parent.error().code() != ErrorCode::not_found) return parent.error();
  return Error(ErrorCode::not_found, std::string(parent.error().message()) + " (-p creates missing groups)");
}

/// Names the tool's option where the library's error names its own.
Error with_tool_option(const Error& error) {
  constexpr std::string_view kLibraryOption = "null_outside_references";
  std::string_view message = error.message();
  if (!message.ends_with(kLibraryOption)) return error;
  message.remove_suffix(kLibraryOption.size());
  return {error.code(), std::string(message) + "--null-references"};
}

/// As h5copy does, it follows a soft or an external link at the source, and copies the link itself if it dangles.
Result<void> copy_named(const File& input, const File& output, const Arguments& arguments, Output& out) {
  const std::string source = arguments.value("source");
  const std::string destination = arguments.value("destination");
  if (!arguments.has("parents")) SLAB5_TRY(require_parent(output, destination));
  const bool replaces = arguments.has("replace");
  const Result<Object> object = input.object(source);
  if (object) {
    CopyReporter reporter(out);
    const CopyOptions options{
        .hook = &reporter, .null_outside_references = arguments.has("null-references"), .replace = replaces};
    const Result<Object> copy = copy_object(*object, output, destination, options);
    if (!copy) return with_tool_option(copy.error());
  } else {
    const Result<Link> link = input.link(source);
    if (!link || link->kind == LinkKind::hard || object.error().code() != ErrorCode::not_found) return object.error();
    SLAB5_TRY(output.create_link(destination, *link, {.replace = replaces}));
    out.warn(printable(source) + " leads nowhere, so the link itself was copied");
  }
  SLAB5_TRY(output.flush());
  return output.close();
}

Result<int> run_copy(const Arguments& arguments, Output& out) {
  for (const char* const name : {"input", "output", "source", "destination"}) {
    if (!arguments.has(name)) return Error(ErrorCode::invalid_argument, std::string("copy needs -") + name[0]);
  }
  const std::string from = arguments.value("input");
  const std::string to = arguments.value("output");
  const DeferredInterruption interruption;
  std::error_code ignored;
  const bool is_one_file = std::filesystem::equivalent(from, to, ignored);
  FileOptions writing = file_options(arguments);
  writing.mode = Mode::read_write;
  SLAB5_TRY_ASSIGN(const File input, open_input(from, is_one_file ? writing : file_options(arguments)));
  Result<File> output = is_one_file ? input : File::open(to, writing);
  const bool is_new = !output && output.error().code() == ErrorCode::not_found;
  if (is_new) output = File::create(to, writing);
  if (!output) return output.error();
  const Result<void> copied = copy_named(input, *output, arguments, out);
  if (copied) return 0;
  if (is_new) {
    static_cast<void>(output->close());
    std::filesystem::remove(to, ignored);
  }
  return copied.error();
}

}  // namespace

const Command kCopyCommand{
    .name = "copy",
    .summary = "copy a dataset, a datatype or a group with all that it holds",
    .max_operands = 0,
    .options = kCopyOptions,
    .notes =
        "-i, -o, -s and -d are required, and the two files may be one. A copy that fails changes nothing.\n"
        "References to objects within the copy name the new objects. Between files, objects that only references\n"
        "lead to are copied too, a reference to another group or dataset is an error, and dimension scales outside\n"
        "the copy are detached.\n",
    .examples =
        "  slab5 copy -i run.h5 -o frames.h5 -s /entry/frames -d /frames\n"
        "  slab5 copy -p -i run.h5 -o archive.h5 -s /entry -d /2026/run_17\n",
    .run = run_copy,
};

}  // namespace slab5::tool
