// slab5 completions: scripts for bash and zsh, made from the commands' tables.
#include <algorithm>
#include <slab5/file.hpp>

#include "commands.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

bool takes_paths(const Command& command) {
  return command.operands.find("PATH") != std::string_view::npos ||
         command.operands.find("PART") != std::string_view::npos;
}

/// The words of a first operand such as "get|set|rm", with spaces between them.
std::string first_choices(const Command& command) {
  std::string choices(command.operands.substr(0, command.operands.find(' ')));
  if (choices.find('|') == std::string::npos) return "";
  std::replace(choices.begin(), choices.end(), '|', ' ');
  return choices;
}

/// Names from a file are quoted, and never pass through compgen, which would expand them.
void print_bash_script(Output& out) {
  out << "# bash completion for slab5\n_slab5() {\n"
         "  local word=${COMP_WORDS[COMP_CWORD]} commands options choices paths earlier path\n  commands='help";
  for (const Command* command : kCommands) out << ' ' << command->name;
  out << "'\n  case ${COMP_WORDS[1]} in\n    help) choices=$commands ;;\n";
  for (const Command* command : kCommands) {
    out << "    " << command->name << ") options='";
    for (const Option& option : command->options) out << "--" << option.name << ' ';
    out << "--help' choices='" << first_choices(*command) << '\'' << (takes_paths(*command) ? " paths=1" : "")
        << " ;;\n";
  }
  out << R"(  esac
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "$commands --help --version" -- "$word")
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  elif [[ $choices ]] && ((COMP_CWORD == 2)); then
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  elif [[ $paths && $word != [\"\']* ]]; then
    for earlier in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
      [[ $earlier != \~/* ]] || earlier=$HOME${earlier#?}
      [[ -f $earlier ]] || continue
      while IFS= read -r path; do
        printf -v path %q "$path"
        COMPREPLY+=("$path")
        [[ $path != */ ]] || compopt -o nospace 2>/dev/null
      done < <("$1" completions paths -- "$earlier" "${word//\\/}" 2>/dev/null)
      break
    done
  fi
}
complete -o default -F _slab5 slab5
)";
}

/// For a text in single quotes, within a specification of _arguments or _describe.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view("[]:\\").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character == '\'' ? "'\\''" : std::string(1, character);
  }
  return escaped;
}

void print_zsh_option(const Option& option, Output& out) {
  const bool takes_value = !option.value.empty() && option.presence == Option::Presence::required;
  const char* const action = option.value == "FILE" ? "_files" : option.value == "DIR" ? "_files -/" : " ";
  const std::string rest =
      '[' + zsh_escaped(option.help) + ']' + (takes_value ? ':' + zsh_escaped(option.value) + ':' + action : "");
  out << " \\\n      '*--" << option.name << (takes_value ? "=" : "") << rest << '\'';
  if (option.letter != 0) out << " \\\n      '*-" << option.letter << (takes_value ? "+" : "") << rest << '\'';
}

void print_zsh_script(Output& out) {
  out << R"zsh(#compdef slab5
_slab5_path() {
  local earlier
  local -a found
  for earlier in ${(Q)words[2,CURRENT-1]}; do
    [[ $earlier != \~/* ]] || earlier=$HOME${earlier#?}
    [[ -f $earlier ]] || continue
    found=(${(f)"$($program completions paths -- $earlier "${(Q)PREFIX}" 2>/dev/null)"})
    (($#found)) || break
    compadd -S '' -- ${(M)found:#*/}
    compadd -- ${found:#*/}
    return 0
  done
  _files
}

_slab5() {
  local program=$words[1]
  local -a commands=(
)zsh";
  for (const Command* command : kCommands)
    out << "    '" << command->name << ':' << zsh_escaped(command->summary) << "'\n";
  out << R"(  )
  if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command commands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)";
  for (const Command* command : kCommands) {
    out << "    " << command->name << ") _arguments -s -S";
    for (const Option& option : command->options) print_zsh_option(option, out);
    print_zsh_option(kHelpOption, out);
    if (const std::string choices = first_choices(*command); !choices.empty()) out << " '1:what:(" << choices << ")'";
    out << " '*:operand:" << (takes_paths(*command) ? "_slab5_path" : "_files") << "' ;;\n";
  }
  out << R"(  esac
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _slab5 "$@"; else compdef _slab5 slab5; fi
)";
}

/// One a line, and those of groups with a slash at the end. No link is followed that the user has not typed.
Result<void> print_paths(const std::string& name, const std::string& start, Output& out) {
  const std::string parent = start.empty() ? "/" : start.substr(0, start.rfind('/') + 1);
  SLAB5_TRY_ASSIGN(const File file, File::open(name));
  SLAB5_TRY_ASSIGN(const Group group, file.group(absolute_path(parent)));
  SLAB5_TRY_ASSIGN(const std::vector<Link> links, group.links());
  for (const Link& link : links) {
    const std::string path = parent + link.name;
    if (!path.starts_with(start) || printable(path) != path) continue;
    const bool is_group = link.kind == LinkKind::hard && group.group(link.name).has_value();
    out << path << (is_group ? "/\n" : "\n");
  }
  return {};
}

Result<int> run_completions(const Arguments& arguments, Output& out) {
  const std::vector<std::string>& operands = arguments.operands;
  if (operands.size() == 1 && operands[0] == "bash") {
    print_bash_script(out);
  } else if (operands.size() == 1 && operands[0] == "zsh") {
    print_zsh_script(out);
  } else if (operands.size() == 3 && operands[0] == "paths") {
    SLAB5_TRY(print_paths(operands[1], operands[2], out));
  } else {
    return Error(ErrorCode::invalid_argument, "completions needs bash or zsh");
  }
  return 0;
}

}  // namespace

const Command kCompletionsCommand{
    .name = "completions",
    .summary = "print a shell's script that completes commands, options and paths within files",
    .operands = "bash|zsh",
    .min_operands = 1,
    .notes = "The scripts call 'slab5 completions paths FILE START', which lists the paths that begin with START.\n",
    .examples = "  source <(slab5 completions bash)\n",
    .run = run_completions,
};

}  // namespace slab5::tool
