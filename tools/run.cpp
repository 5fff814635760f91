// slab5 run: starts a program with slab5 in the place of libhdf5.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "commands.hpp"

namespace slab5::tool {
namespace {

/// The loader's audit module lies beside the libraries, where they are installed or where they were built.
Result<std::string> find_redirect_module() {
  std::error_code failure;
  const std::filesystem::path tools = std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  for (const std::filesystem::path& directory : {tools / "../capi", tools / SLAB5_CAPI_FROM_BINDIR}) {
    const std::string module = std::filesystem::canonical(directory / "libslab5_redirect.so", failure).string();
    if (failure) continue;
    if (module.find(':') == std::string::npos) return module;
    return Error(ErrorCode::unsupported, module + ": the loader takes no path with a colon");
  }
  return Error(ErrorCode::not_found,
               "slab5's libhdf5 is not installed in " + (tools / SLAB5_CAPI_FROM_BINDIR).string());
}

Result<int> run_program(const Arguments& arguments, Output& /*out*/) {
  const Result<std::string> module = find_redirect_module();
  if (!module) return module.error();
  std::string modules = *module;
  const std::string_view others = environment_value("LD_AUDIT");
  if (!others.empty()) modules.append(":").append(others);
  setenv("LD_AUDIT", modules.c_str(), 1);

  std::vector<char*> words;
  words.reserve(arguments.operands.size() + 1);
  for (const std::string& word : arguments.operands) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  return Error(ErrorCode::io, arguments.operands[0] + ": " + std::strerror(errno));
}

}  // namespace

const Command kRunCommand{
    .name = "run",
    .summary = "start a program with slab5 in the place of libhdf5",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .min_operands = 1,
    .notes =
        "The program, and those that it starts, must load libhdf5 1.14 or 2 as a shared library. Loading another\n"
        "release fails with a message. The exit status is the program's, or 127 if it cannot be started.\n",
    .examples = "  slab5 run -- python script.py\n",
    .failure_status = 127,
    .run = run_program,
};

}  // namespace slab5::tool
