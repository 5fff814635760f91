// The slab5 command: finds the subcommand, runs it and reports its failure.
#include <new>
#include <slab5/codec.hpp>
#include <span>
#include <string>

#include "commands.hpp"

namespace slab5::tool {
namespace {

constexpr int kUsageStatus = 2;

void print_overview(Output& out) {
  constexpr std::size_t kNameWidth = 13;
  out << "usage: slab5 COMMAND [OPTIONS] ARGUMENTS...\n\nReads, checks and edits HDF5 files.\n\nCommands:\n";
  for (const Command* command : kCommands) {
    out << "  " << command->name << Spaces{kNameWidth - command->name.size()} << command->summary << '\n';
  }
  out << "\n'slab5 COMMAND --help' gives a command's options and examples.\n"
         "'slab5 --version' lists the codecs of this build.\n";
}

void print_version(Output& out) {
  out << "slab5 " SLAB5_VERSION << (SLAB5_WRITE != 0 ? "" : " (read-only)") << "\ncodecs:";
  for (const FilterId id : built_in_filters()) out << ' ' << filter_name(id);
  out << '\n';
}

/// Flushes the output, and returns the exit status.
int finish(const Result<int>& status, int failure_status, Output& out) {
  if (out.check(status)) out.check(out.flush());
  if (!status && status.error().code() == ErrorCode::invalid_argument) return kUsageStatus;
  return out.has_reported() ? failure_status : *status;
}

int run_command(const Command& command, std::span<char*> words, Output& out) {
  const Result<Arguments> arguments = parse_arguments(command, words);
  if (!arguments) return finish(arguments.error(), command.failure_status, out);
  if (arguments->has("help")) {
    print_help(command, out);
    return finish(0, command.failure_status, out);
  }
  try {
    return finish(command.run(*arguments, out), command.failure_status, out);
  } catch (const std::bad_alloc&) {
    return finish(Error(ErrorCode::limit, "out of memory"), command.failure_status, out);
  }
}

Result<const Command*> find_command(const std::string& name) {
  for (const Command* command : kCommands) {
    if (command->name == name) return command;
  }
  const std::string problem = name.empty() ? "a command is needed" : "there is no command \"" + name + "\"";
  return Error(ErrorCode::invalid_argument, problem + "; see 'slab5 --help'");
}

int run_tool(std::span<char*> words) {
  Output out;
  const std::string first = words.size() > 1 ? words[1] : "";
  const bool wants_help = first == "--help" || first == "-h" || first == "help";
  const bool wants_version = first == "--version" || first == "-V";
  if (const std::size_t most = wants_version ? 2 : wants_help ? 3 : words.size(); words.size() > most) {
    return finish(Error(ErrorCode::invalid_argument, "unexpected argument \"" + std::string(words[most]) + '"'), 1,
                  out);
  }
  if (wants_version) {
    print_version(out);
  } else if (wants_help && words.size() == 2) {
    print_overview(out);
  } else {
    const Result<const Command*> command = find_command(wants_help ? words[2] : first);
    if (!command) return finish(command.error(), 1, out);
    if (!wants_help) return run_command(**command, words.subspan(1), out);
    print_help(**command, out);
  }
  return finish(0, 1, out);
}

}  // namespace
}  // namespace slab5::tool

int main(int count, char** words) { return slab5::tool::run_tool({words, static_cast<std::size_t>(count)}); }
