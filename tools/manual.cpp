// slab5 manual: the manual page in roff, made from the commands' tables.
#include <cctype>

#include "commands.hpp"

namespace slab5::tool {
namespace {

std::string roff_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '.' && (escaped.empty() || escaped.back() == '\n')) escaped += "\\&";
    switch (character) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\n': escaped += escaped.ends_with('\n') ? ".PP\n" : "\n"; break;
      default: escaped += character;
    }
  }
  return escaped;
}

void print_manual_section(const Command& command, Output& out) {
  out << ".SS slab5 " << command.name << " [OPTIONS]" << (command.operands.empty() ? "" : " ") << command.operands
      << '\n';
  out << static_cast<char>(std::toupper(command.summary[0])) << roff_text(command.summary.substr(1)) << ".\n";
  if (!command.notes.empty()) out << ".PP\n" << roff_text(command.notes);
  for (const Option& option : command.options) {
    const std::string synopsis = option_synopsis(option);
    out << ".TP\n\\fB" << roff_text(synopsis.substr(synopsis.find('-'))) << "\\fR\n" << roff_text(option.help) << '\n';
  }
  out << ".PP\nExamples:\n.PP\n.nf\n" << roff_text(command.examples) << ".fi\n";
}

Result<int> run_manual(const Arguments& /*arguments*/, Output& out) {
  out << ".TH SLAB5 1 \"\" \"slab5 " SLAB5_VERSION R"("
.SH NAME
slab5 \- read, check and edit HDF5 files
.SH SYNOPSIS
.B slab5
.I COMMAND
[OPTIONS] ARGUMENTS...
.SH DESCRIPTION
)";
  for (const Command* command : kCommands)
    out << ".TP\n.B " << command->name << '\n' << roff_text(command->summary) << '\n';
  out << ".SH COMMANDS\nEach takes \\fB\\-h\\fR and \\fB\\-\\-help\\fR.\n";
  for (const Command* command : kCommands) print_manual_section(*command, out);
  out << R"(.SH ENVIRONMENT
.TP
.BR HDF5_EXT_PREFIX ", " HDF5_VDS_PREFIX
More directories into which external links and virtual sources may lead.
.TP
.B HDF5_USE_FILE_LOCKING
FALSE turns file locks off.
.TP
.BR NO_COLOR ", " COLORTERM ", " COLUMNS ", " LINES
The colours and the size of listings and plots.
.SH EXIT STATUS
0 for success, 1 for an error and 2 for wrong usage, unless a command says otherwise.
)";
  return 0;
}

}  // namespace

const Command kManualCommand{
    .name = "manual",
    .summary = "print the manual page",
    .max_operands = 0,
    .examples = "  slab5 manual | man -l -\n",
    .run = run_manual,
};

}  // namespace slab5::tool
