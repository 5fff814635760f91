// slab5 recover: repairs what a writer's death leaves in a file.
#include <slab5/recover.hpp>

#include "commands.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

Result<int> run_recover(const Arguments& arguments, Output& out) {
  for (const std::string& path : arguments.operands) {
    const Result<Recovery> recovery = recover(path);
    if (!out.check(recovery)) continue;
    const auto say = [&](std::string_view text) { out << printable(path) << ": " << text << '\n'; };
    if (recovery->finished_commit) say("finished an interrupted commit");
    if (recovery->cleared_flag) say("cleared the write flag");
    if (!recovery->finished_commit && !recovery->cleared_flag) say("no interrupted commit, no write flag");
  }
  return 0;
}

}  // namespace

const Command kRecoverCommand{
    .name = "recover",
    .summary = "make the file of a writer that died fit for libhdf5 again",
    .operands = "FILE...",
    .min_operands = 1,
    .notes =
        "It finishes an interrupted commit, clears the write flag as h5clear does, and removes what was appended but\n"
        "never committed. A file that is in use is refused, but libhdf5's SWMR writer holds no lock: make sure\n"
        "that it has ended.\n",
    .examples =
        "  slab5 recover run.h5          one file\n"
        "  slab5 recover 'run%05d.h5'    a family\n",
    .run = run_recover,
};

}  // namespace slab5::tool
