// slab5 ls: a file's objects as a tree, or as JSON.
#include <array>
#include <filesystem>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "ls/lister.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kLsOptions{
    Option{"depth", 'd', "N", "go N levels down; 0 shows PATH alone"},
    Option{"attributes", 'a', "", "show the attributes and their values"},
    Option{"match", 'm', "PATTERN", "list only the paths whose last name matches; it may be repeated"},
    Option{"by-size", 'S', "", "list only the datasets, the largest first"},
    Option{"no-values", 0, "", "do not read the values of small datasets"},
    Option{"json", 'j', "", "print a JSON array with one entry for each path"},
    kColorOption,
    kAllowDirOption,
};

Result<ListOptions> list_options(const Arguments& arguments) {
  SLAB5_TRY_ASSIGN(const std::uint64_t depth, arguments.number("depth", unlimited));
  return ListOptions{.depth = depth,
                     .with_attributes = arguments.has("attributes"),
                     .with_values = !arguments.has("no-values"),
                     .patterns = arguments.values("match"),
                     .sorts_by_size = arguments.has("by-size")};
}

Result<int> run_ls(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const ListOptions options, list_options(arguments));
  SLAB5_TRY_ASSIGN(const Terminal terminal, Terminal::of(arguments, out));
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0], file_options(arguments)));
  const std::string path = absolute_path(arguments.operands.size() > 1 ? arguments.operands[1] : "/");
  const Result<Object> found = file.object(path);
  if (std::error_code unknown; !found && arguments.operands.size() > 1 &&
                               found.error().code() == ErrorCode::not_found &&
                               std::filesystem::is_regular_file(arguments.operands.back(), unknown)) {
    return Error(ErrorCode::invalid_argument, '"' + arguments.operands.back() + "\" is a file, not a path within " +
                                                  arguments.operands[0] + "; ls lists one file at a time");
  }
  SLAB5_TRY_ASSIGN(const Object top, found);
  (arguments.has("json") ? json_lister(options, out) : tree_lister(options, terminal, out))->list(top, path);
  return 0;
}

}  // namespace

const Command kLsCommand{
    .name = "ls",
    .summary = "show a file's objects as a tree, with each dataset's shape, type, filters and size",
    .operands = "FILE [PATH]",
    .min_operands = 1,
    .max_operands = 2,
    .options = kLsOptions,
    .notes =
        "\"->\" marks a soft or an external link, \"=\" one more name of an object listed above, and \"<-\" a source "
        "of a\n"
        "virtual dataset. A pattern has the shell's *, ? and [...], and is for the whole path if it has a slash.\n",
    .examples =
        "  slab5 ls run.h5                 the whole file\n"
        "  slab5 ls -a -d 1 run.h5 /entry  one group and its members, with attributes\n"
        "  slab5 ls -m '*energy*' run.h5   find by name\n"
        "  slab5 ls -S run.h5 | head       what takes the space\n"
        "  slab5 ls --json run.h5          for scripts\n",
    .run = run_ls,
};

}  // namespace slab5::tool
