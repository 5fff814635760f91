// The subcommands. Each is defined in the file or the directory of its name.
#pragma once

#include <array>
#include <slab5/config.hpp>

#include "frame/command.hpp"

namespace slab5::tool {

extern const Command kDiffCommand;
extern const Command kDumpCommand;
extern const Command kLsCommand;

/// In the order of the help.
inline constexpr std::array kCommands {
  &kLsCommand, &kDumpCommand, &kDiffCommand,
#if SLAB5_WRITE
#endif
};

}  // namespace slab5::tool
