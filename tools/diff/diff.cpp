// slab5 diff: what differs between two files, or between two objects.
//
// docs/h5dump.md says what counts. The exit status also departs from that of h5diff 2.2.0 in these cases:
// - -p applies to numbers within 2.2e-16 of 0, to an infinite first number, and to a distance that overflows 64 bits.
// - Sequences of different lengths, and arrays of different shapes, differ even if they start alike.
// - Two soft links that are named as PATH1 and PATH2 differ by their texts, even if they reach one object.
// - Opaque types of different sizes, arrays of different sizes in a compound or an attribute, and a user-defined link
//   beside a group or another such link are compared, where h5diff reports an error.
// - "group/" is the same as "group".
// - Wrong usage gives 2, not 1. That includes an --exclude-path without a leading slash, which h5diff ignores.
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "commands.hpp"
#include "diff/objects.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr int kDiffErrorStatus = 2;

constexpr std::array kDiffOptions{
    Option{"delta", 'd', "D", "numbers differ only if |a - b| > D"},
    Option{"relative", 'p', "R", "numbers differ only if |a - b| / |a| > R"},
    Option{"use-system-epsilon", 0, "", "floats differ only if |a - b| reaches their type's epsilon"},
    Option{"exclude-path", 0, "/PATH", "leave out this member of the groups being compared; it may be repeated"},
    Option{"count", 'n', "N", "stop at N differences in each dataset or attribute"},
    Option{"report", 'r', "", "print each value that differs"},
    Option{"verbose", 'v', "LEVEL", "the same, and name what is equal too; levels 0, 1 and 2 print alike",
           Option::Presence::attached},
    Option{"quiet", 'q', "", "print nothing but errors"},
    Option{"compare", 'c', "", "do nothing; h5diff needs it to name what is not comparable"},
    kAllowDirOption,
    kRawDirOption,
};

Result<double> parse_bound(const GivenOption* option) {
  if (option == nullptr) return 0.0;
  const auto bound = parse_as<double>(option->value);
  if (bound && *bound >= 0 && std::isfinite(*bound)) return *bound;
  return option->needs("a finite number that is not negative");
}

Result<Tolerance> parse_tolerance(const Arguments& arguments) {
  Tolerance tolerance{.ignores_epsilon = arguments.has("use-system-epsilon")};
  SLAB5_TRY_ASSIGN(tolerance.absolute, parse_bound(arguments.find("delta")));
  SLAB5_TRY_ASSIGN(tolerance.relative, parse_bound(arguments.find("relative")));
  return tolerance;
}

Result<std::vector<std::string>> parse_excluded(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const GivenOption& option : arguments.options) {
    if (option.name != "exclude-path") continue;
    paths.push_back(absolute_path(option.value));
    if (!option.value.starts_with('/') || paths.back() == "/")
      return option.needs("a member's path that starts with /");
  }
  return paths;
}

Result<void> check_verbosity(const Arguments& arguments) {
  for (const GivenOption& option : arguments.options) {
    if (option.name != "verbose" || option.value.empty()) continue;
    if (option.value != "0" && option.value != "1" && option.value != "2") return option.needs("0, 1 or 2");
  }
  if (!arguments.has("quiet") || (!arguments.has("verbose") && !arguments.has("report"))) return {};
  return Error(ErrorCode::invalid_argument, "--quiet cannot go with --report or --verbose");
}

/// The link at `path` is not followed, but those before it are.
Result<DiffPlace> open_place(const std::string& file_name, const std::string& path, const FileOptions& options) {
  SLAB5_TRY_ASSIGN(const File file, open_input(file_name, options));
  if (path == "/") return DiffPlace{file, {.address = file.address()}, path};
  SLAB5_TRY_ASSIGN(Group parent, file.group(path.substr(0, path.rfind('/') + 1)));
  SLAB5_TRY_ASSIGN(Link link, file.link(path));
  return DiffPlace{std::move(parent), std::move(link), path};
}

Result<int> run_diff(const Arguments& arguments, Output& out) {
  SLAB5_TRY(check_verbosity(arguments));
  SLAB5_TRY_ASSIGN(const Tolerance tolerance, parse_tolerance(arguments));
  SLAB5_TRY_ASSIGN(std::vector<std::string> excluded, parse_excluded(arguments));
  SLAB5_TRY_ASSIGN(const std::uint64_t most, arguments.positive_number("count", unlimited));

  const std::vector<std::string>& words = arguments.operands;
  const bool names_objects = words.size() > 2;
  const FileOptions options = file_options(arguments);
  SLAB5_TRY_ASSIGN(const DiffPlace left, open_place(words[0], absolute_path(names_objects ? words[2] : "/"), options));
  SLAB5_TRY_ASSIGN(const DiffPlace right,
                   open_place(words[1], absolute_path(names_objects ? words.back() : "/"), options));
  DiffSettings settings{.names = {shown_name(words[0]), shown_name(words[1])},
                        .excluded = std::move(excluded),
                        .quiet = arguments.has("quiet"),
                        .verbose = arguments.has("verbose"),
                        .report = arguments.has("report") || arguments.has("verbose")};
  ValueComparer values(tolerance, settings.quiet ? 1 : most);
  SLAB5_TRY_ASSIGN(const bool differs, compare_places(left, right, std::move(settings), values, out));
  return differs ? 1 : 0;
}

}  // namespace

const Command kDiffCommand{
    .name = "diff",
    .summary = "compare the objects, attributes and values of two files",
    .operands = "FILE1 FILE2 [PATH1 [PATH2]]",
    .min_operands = 2,
    .max_operands = 4,
    .options = kDiffOptions,
    .notes =
        "The exit status is 0 for no differences, 1 for some, 2 for an error. Unlike in h5diff, objects of\n"
        "different kinds, shapes or types differ, and so do members and enumerators with different names.\n",
    .examples =
        "  slab5 diff old.h5 new.h5                    two whole files\n"
        "  slab5 diff -r -n 10 -d 1e-6 a.h5 b.h5 /fit  the first ten values of /fit that are over 1e-6 apart\n"
        "  slab5 diff run.h5 run.h5 /before /after     two objects of one file\n",
    .failure_status = kDiffErrorStatus,
    .run = run_diff,
};

}  // namespace slab5::tool
