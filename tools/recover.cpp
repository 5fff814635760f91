// slab5 recover: repairs what a writer's death leaves in a file.
#include <slab5/recover.hpp>

#include "commands.hpp"

namespace slab5::tool {
namespace {

Result<int> run_recover(const Arguments& arguments, Output& out) {
  int status = 0;
  for (const std::string& path : arguments.operands) {
    const Result<Recovery> recovery = recover(path);
    if (!recovery) {
      out.report(recovery.error());
      status = 1;
      continue;
    }
    if (recovery->finished_commit) out << path << ": finished an interrupted commit\n";
    if (recovery->cleared_flag) out << path << ": cleared the write flag\n";
    if (!recovery->finished_commit && !recovery->cleared_flag)
      out << path << ": no interrupted commit, no write flag\n";
  }
  return status;
}

}  // namespace

const Command kRecoverCommand{
    .name = "recover",
    .summary = "make the file of a writer that died fit for libhdf5 again",
    .operands = "FILE...",
    .min_operands = 1,
    .notes =
        "It finishes an interrupted commit, clears the write flag as h5clear does, and removes what was appended but\n"
        "never committed. A file that is in use is refused, but libhdf5's SWMR writer holds no lock: make sure that "
        "it\n"
        "has ended.\n",
    .examples =
        "  slab5 recover run.h5          one file\n"
        "  slab5 recover 'run%05d.h5'    a family\n",
    .run = run_recover,
};

}  // namespace slab5::tool
