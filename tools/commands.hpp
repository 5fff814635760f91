// The subcommands. Each is defined in the file or the directory of its name.
#pragma once

#include <array>
#include <slab5/config.hpp>

#include "frame/command.hpp"

namespace slab5::tool {

extern const Command kAttrCommand;
extern const Command kCheckCommand;
extern const Command kCompletionsCommand;
extern const Command kConcatCommand;
extern const Command kCopyCommand;
extern const Command kDiffCommand;
extern const Command kDumpCommand;
extern const Command kExportCommand;
extern const Command kIndexCommand;
extern const Command kInspectCommand;
extern const Command kLsCommand;
extern const Command kManualCommand;
extern const Command kMutateCommand;
extern const Command kMvCommand;
extern const Command kRecoverCommand;
extern const Command kRepackCommand;
extern const Command kRmCommand;
extern const Command kRunCommand;
extern const Command kShowCommand;
extern const Command kStatsCommand;

/// In the order of the help.
inline constexpr std::array kCommands {
  &kLsCommand, &kShowCommand, &kStatsCommand, &kExportCommand, &kAttrCommand, &kDumpCommand, &kDiffCommand,
      &kCheckCommand, &kInspectCommand, &kIndexCommand,
#if SLAB5_WRITE
      &kMutateCommand, &kRepackCommand, &kCopyCommand, &kConcatCommand, &kMvCommand, &kRmCommand, &kRecoverCommand,
#endif
#ifdef SLAB5_CAPI_FROM_BINDIR
      &kRunCommand,
#endif
      &kCompletionsCommand, &kManualCommand,
};

}  // namespace slab5::tool
