#include "frame/command.hpp"

#include <getopt.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "frame/text.hpp"

namespace slab5::tool {
namespace {

/// What getopt_long returns for an operand, and the first code for options that have no letter.
constexpr int kOperandCode = 1;
constexpr int kFirstLongCode = 256;

/// No option looks like one, so "-0.5" and "-inf" are operands.
bool is_negative_number(std::string_view word) {
  double number = 0;
  const char* const end = word.data() + word.size();
  return word.starts_with('-') && std::from_chars(word.data(), end, number).ptr == end;
}

/// A command's options, in the forms that getopt_long takes.
class OptionTable {
 public:
  explicit OptionTable(const Command& command) {
    for (const Option& option : command.options) add(option);
    add(kHelpOption);
    names_.push_back({});
  }

  int next(std::span<char*> words) const {
    if (static_cast<std::size_t>(optind) < words.size() && is_negative_number(words[optind])) {
      optarg = words[optind++];
      return kOperandCode;
    }
    return getopt_long(static_cast<int>(words.size()), words.data(), letters_.c_str(), names_.data(), nullptr);
  }

  [[nodiscard]] const Option* find(int code) const {
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (names_[i].val == code) return options_[i];
    }
    return nullptr;
  }

 private:
  void add(const Option& option) {
    const bool needs_value = option.presence == Option::Presence::required;
    const int takes = option.value.empty() ? no_argument : needs_value ? required_argument : optional_argument;
    const int code = option.letter != 0 ? option.letter : kFirstLongCode + static_cast<int>(names_.size());
    options_.push_back(&option);
    names_.push_back({option.name, takes, nullptr, code});
    if (option.letter != 0) letters_.append(1, option.letter).append(takes, ':');
  }

  std::vector<const Option*> options_;
  std::vector<::option> names_;
  /// Keeps operands in their place, and leaves the error messages to us.
  std::string letters_ = "-:";
};

Error usage_error(const Command& command, const std::string& problem) {
  return {ErrorCode::invalid_argument, problem + "; see 'slab5 " + std::string(command.name) + " --help'"};
}

/// What is wrong with the option that getopt_long has just refused.
std::string refusal(const OptionTable& table, int code, std::span<char*> words) {
  if (const Option* option = table.find(optopt)) {
    return "--" + std::string(option->name) + (code == ':' ? " needs a value" : " takes no value");
  }
  const std::string word = optopt != 0 ? std::string{'-', static_cast<char>(optopt)} : words[optind - 1];
  return "the option " + word + " is not supported";
}

/// The value of the option that getopt_long has just found, or null. It is not one of the last `reserved` words.
Result<const char*> take_value(const Command& command, const Option& option, std::span<char*> words,
                               std::size_t reserved) {
  const char* const attached = optarg;
  if (option.presence != Option::Presence::optional) return attached;
  if (attached != nullptr) {
    const std::string word = words[optind - 1];
    if (word.starts_with("--")) return attached;
    // h5dump ignores it, so a script may mean either the value or nothing.
    return usage_error(command, "the \"" + std::string(attached) + "\" of " + word + " must be a word of its own");
  }
  const auto next = static_cast<std::size_t>(optind);
  return static_cast<const char*>(next + reserved < words.size() && words[next][0] != '-' ? words[optind++] : nullptr);
}

Result<void> add_option(const Command& command, const Option& option, std::span<char*> words, Arguments& arguments) {
  SLAB5_TRY_ASSIGN(const char* const value, take_value(command, option, words, arguments.operands.empty() ? 1 : 0));
  // A script's unset variable must not pass for a value that was left out.
  if (value != nullptr && *value == '\0') {
    return usage_error(command, "--" + std::string(option.name) + " has an empty value");
  }
  arguments.options.push_back({option.name, value != nullptr ? value : ""});
  return {};
}

}  // namespace

std::string option_synopsis(const Option& option) {
  std::string text = option.letter != 0 ? std::string{'-', option.letter, ',', ' '} : "    ";
  text.append("--").append(option.name);
  if (option.presence != Option::Presence::required) return text.append("[=").append(option.value).append("]");
  return option.value.empty() ? text : text.append("=").append(option.value);
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  return text.starts_with("0x") ? parse_as<std::uint64_t>(text.substr(2), 16) : parse_as<std::uint64_t>(text);
}

Result<std::uint64_t> GivenOption::number() const {
  if (const auto parsed = parse_number(value)) return *parsed;
  return needs("a whole number");
}

Error GivenOption::needs(std::string_view expected) const {
  return {ErrorCode::invalid_argument,
          "--" + std::string(name) + " takes " + std::string(expected) + ", not \"" + value + "\""};
}

const GivenOption* Arguments::find(std::string_view name) const {
  const auto last = std::find_if(options.rbegin(), options.rend(), [&](auto& given) { return given.name == name; });
  return last == options.rend() ? nullptr : &*last;
}

std::string Arguments::value(std::string_view name) const {
  const GivenOption* given = find(name);
  return given != nullptr ? given->value : "";
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  std::vector<std::string> found;
  for (const GivenOption& given : options) {
    if (given.name == name) found.push_back(given.value);
  }
  return found;
}

Result<std::uint64_t> Arguments::number(std::string_view name, std::uint64_t fallback) const {
  const GivenOption* given = find(name);
  return given != nullptr ? given->number() : fallback;
}

Result<std::uint64_t> Arguments::positive_number(std::string_view name, std::uint64_t fallback) const {
  const GivenOption* given = find(name);
  if (given == nullptr) return fallback;
  SLAB5_TRY_ASSIGN(const std::uint64_t found, given->number());
  if (found == 0) return given->needs("a number above 0");
  return found;
}

std::string_view environment_value(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

Result<Arguments> parse_arguments(const Command& command, std::span<char*> words) {
  const OptionTable table(command);
  Arguments arguments;
  for (int code = table.next(words); code != -1; code = table.next(words)) {
    if (code == kOperandCode) {
      arguments.operands.emplace_back(optarg);
    } else if (const Option* option = table.find(code)) {
      SLAB5_TRY(add_option(command, *option, words, arguments));
    } else {
      return usage_error(command, refusal(table, code, words));
    }
  }
  arguments.operands.insert(arguments.operands.end(), words.begin() + optind, words.end());

  const std::size_t count = arguments.operands.size();
  if (arguments.has("help") || (count >= command.min_operands && count <= command.max_operands)) return arguments;
  if (count > command.max_operands) {
    return usage_error(command, "unexpected argument \"" + arguments.operands[command.max_operands] + "\"");
  }
  return usage_error(command, std::string(command.name) + " needs " + std::string(command.operands));
}

void print_help(const Command& command, Output& out) {
  out << "usage: slab5 " << command.name << " [OPTIONS]" << (command.operands.empty() ? "" : " ") << command.operands
      << "\n\n";
  out << static_cast<char>(std::toupper(command.summary[0])) << command.summary.substr(1) << ".\n\nOptions:\n";
  std::vector<Option> options(command.options.begin(), command.options.end());
  options.push_back(kHelpOption);
  std::size_t width = 0;
  for (const Option& option : options) width = std::max(width, option_synopsis(option).size());
  for (const Option& option : options) {
    const std::string synopsis = option_synopsis(option);
    out << "  " << synopsis << Spaces{width + 2 - synopsis.size()} << option.help << '\n';
  }
  if (!command.notes.empty()) out << '\n' << command.notes;
  out << "\nExamples:\n" << command.examples;
}

}  // namespace slab5::tool
