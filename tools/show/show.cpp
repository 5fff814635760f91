// slab5 show: a part's values as a table or a plot.
#include <array>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "nexus/plottable.hpp"
#include "show/plot.hpp"
#include "show/table.hpp"

namespace slab5::tool {
namespace {

void print_heading(const Part& part, const Terminal& terminal, Output& out) {
  out.write_styled(terminal.paint(part.heading(), Ink::bold)) << '\n';
}

Result<void> show_plot(const Part& whole, const Group& group, const Arguments& arguments, const Terminal& terminal,
                       Output& out) {
  const Part part = whole.squeezed(1);
  const std::size_t rank = part.shape().rank();
  if (rank == 0 || rank > 2 || part.size() == 0) {
    return whole.error(ErrorCode::wrong_type, "a plot needs one or two axes with elements, and it has " +
                                                  to_string(whole.shape()) +
                                                  (rank > 2 ? "; add an index, as in [0]" : ""));
  }
  SLAB5_TRY_ASSIGN(const Scale scale, Scale::of(part, arguments));
  print_heading(part, terminal, out);
  const Plot plot{part, group, scale, terminal, out};
  return rank == 1 ? print_line_plot(plot) : print_heat_map(plot);
}

/// Of a stack of pictures it shows the first, and of a single value that value.
Result<void> show_default_plot(const Group& top, const Arguments& arguments, const Terminal& terminal, Output& out) {
  SLAB5_TRY_ASSIGN(const Plottable found, default_plot(top));
  SLAB5_TRY_ASSIGN(Part part, Source::of_dataset(found.signal).and_then(Part::of));
  if (part.size() <= 1) {
    print_heading(part, terminal, out);
    return print_table(part, {}, terminal, out);
  }
  part = part.squeezed(1);
  while (part.shape().rank() > 2) part = part.narrowed(0, {.count = 1, .is_dropped = true});
  return show_plot(part, found.group, arguments, terminal, out);
}

Result<void> show_named(const File& file, const std::string& name, const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const Terminal terminal, Terminal::of(arguments, out));
  if (const Result<Group> group = file.group(absolute_path(name)))
    return show_default_plot(*group, arguments, terminal, out);
  SLAB5_TRY_ASSIGN(const Part part, Part::open(file, name));
  if (arguments.has("plot") || arguments.has(kLogOption.name) || arguments.has(kRangeOption.name)) {
    return show_plot(part, file.group(parent_path(name)).value_or(file.root()), arguments, terminal, out);
  }
  print_heading(part, terminal, out);
  return print_table(part, {.shows_all = arguments.has("all"), .is_exact = arguments.has("exact")}, terminal, out);
}

Result<int> run_show(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0], file_options(arguments)));
  const Result<void> shown =
      show_named(file, arguments.operands.size() > 1 ? arguments.operands[1] : "/", arguments, out);
  // A failed write is reported by the last flush.
  if (!shown && out.status()) return shown.error();
  return 0;
}

constexpr std::array kShowOptions{
    Option{"all", 'a', "", "print every value"},
    Option{"exact", 'e', "", "print floats with all their digits"},
    Option{"plot", 'p', "", "draw a line plot of one axis, or a heat map of two"},
    kLogOption,
    kRangeOption,
    kColorOption,
    kAllowDirOption,
    kRawDirOption,
};

}  // namespace

const Command kShowCommand{
    .name = "show",
    .summary = "print a dataset or a part of it as a table, or plot it",
    .operands = "FILE [PART]",
    .min_operands = 1,
    .max_operands = 2,
    .options = kShowOptions,
    .notes = SLAB5_PART_HELP
    "Over 1000 values are shortened to the three at each end of each axis. --log and --range imply --plot.\n"
    "Without PART, or with a group's path, it draws the NeXus default plot.\n",
    .examples =
        "  slab5 show run.h5 '/entry/data/frames[1, :, -4:]'\n"
        "  slab5 show --plot run.h5 '/entry/hits[energy]'\n"
        "  slab5 show --log run.nxs\n",
    .run = run_show,
};

}  // namespace slab5::tool
