// What a subcommand declares about itself, and the arguments that it gets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <slab5/result.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/output.hpp"

namespace slab5::tool {

struct Option {
  enum class Presence : std::uint8_t {
    required,
    attached,  ///< The value is optional, and is part of the option's own word, as in "-v2".
    /// As in h5dump, it follows the long form's "=", or is the next word unless that is an option or the only operand.
    optional,
  };

  /// The long form, without its dashes.
  const char* name = "";
  /// The short form, if any.
  char letter = 0;
  /// What the help calls its value; empty if it takes none.
  std::string_view value{};
  std::string_view help{};
  /// Whether the value may be left out.
  Presence presence = Presence::required;
};

/// Every command takes it.
inline constexpr Option kHelpOption{"help", 'h', "", "print this help"};

/// "-d, --depth=N", with spaces in the place of a short form that it lacks.
std::string option_synopsis(const Option& option);

struct GivenOption {
  /// The long form.
  std::string_view name;
  std::string value;

  /// The value as a whole number, in decimal or after "0x" in hexadecimal.
  Result<std::uint64_t> number() const;
  /// An error that says what the option takes instead of its value.
  [[nodiscard]] Error needs(std::string_view expected) const;
};

/// Options are asked for by their long form.
struct Arguments {
  /// In the order given.
  std::vector<GivenOption> options{};
  std::vector<std::string> operands{};

  /// Its last use, or null.
  [[nodiscard]] const GivenOption* find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] std::string value(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
  Result<std::uint64_t> number(std::string_view name, std::uint64_t fallback) const;
  Result<std::uint64_t> positive_number(std::string_view name, std::uint64_t fallback) const;
};

struct Command {
  static constexpr std::size_t kAnyNumber = ~std::size_t{0};

  std::string_view name{};
  /// One line for the list of subcommands: a lower-case imperative.
  std::string_view summary{};
  /// As the usage line shows them: "FILE [PATH]".
  std::string_view operands{};
  std::size_t min_operands = 0;
  std::size_t max_operands = kAnyNumber;
  std::span<const Option> options{};
  /// Whole lines after the options, such as the meaning of the exit status.
  std::string_view notes{};
  /// Whole lines, each indented by two spaces.
  std::string_view examples{};
  /// The exit status when run() returns an error, which is printed, or has reported one. Returning
  /// ErrorCode::invalid_argument means wrong usage, and gives 2.
  int failure_status = 1;
  /// Returns the exit status, unless it fails.
  Result<int> (*run)(const Arguments& arguments, Output& out) = nullptr;
};

/// Empty if the variable is not set.
std::string_view environment_value(const char* name);

/// Parses the words from the subcommand's name on. Every subcommand takes -h and --help.
Result<Arguments> parse_arguments(const Command& command, std::span<char*> words);

void print_help(const Command& command, Output& out);

/// Nothing unless all of `text` is a whole number, in decimal or after "0x" in hexadecimal.
std::optional<std::uint64_t> parse_number(std::string_view text);

}  // namespace slab5::tool
