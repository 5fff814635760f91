#include "frame/file_access.hpp"

#include <algorithm>
#include <cstdlib>

#if SLAB5_REMOTE
#include <slab5/remote.hpp>
#endif

namespace slab5::tool {

#if SLAB5_REMOTE

bool names_url(const std::string& name) { return is_url(name); }

std::string shown_name(const std::string& name) { return without_credentials(name); }

Result<DriverChoice> input_driver(const std::string& name, DriverChoice local) {
  constexpr std::uint64_t kLongestDeadline = 86400;
  if (!is_url(name)) return local;
  RemoteOptions options;
  options.bearer_token = environment_value("SLAB5_BEARER_TOKEN");
  options.bearer_origin = environment_value("SLAB5_BEARER_ORIGIN");
  // A variable outlives the command that it was set for, and one command may name several hosts.
  if (!options.bearer_token.empty() && options.bearer_origin.empty()) {
    return Error(
        ErrorCode::invalid_argument,
        "SLAB5_BEARER_TOKEN needs SLAB5_BEARER_ORIGIN, the one host that may get it, such as data.example.org");
  }
  if (const char* const deadline = std::getenv("SLAB5_DEADLINE")) {
    const std::optional<std::uint64_t> seconds = parse_number(deadline);
    if (!seconds) return Error(ErrorCode::invalid_argument, "SLAB5_DEADLINE is no whole number of seconds");
    options.deadline = std::chrono::seconds(std::min(*seconds, kLongestDeadline));
  }
  return remote(options);
}

#else

bool names_url(const std::string& name) {
  return name.starts_with("http://") || name.starts_with("https://") || name.starts_with("s3://");
}

std::string shown_name(const std::string& name) { return names_url(name) ? "(URL)" : name; }

Result<DriverChoice> input_driver(const std::string& name, DriverChoice local) {
  if (names_url(name))
    return Error(ErrorCode::unsupported, "this build cannot read URLs, since it was made without libcurl");
  return local;
}

#endif

std::string with_shown_names(std::string_view message) {
  std::string shown;
  while (!message.empty()) {
    const std::size_t end = std::min({message.find(": "), message.find_first_of(" \""), message.size() - 1});
    const bool is_last = end + 1 == message.size() && message.back() != '"';
    const std::size_t length = is_last ? message.size() : std::max<std::size_t>(end, 1);
    shown += shown_name(std::string(message.substr(0, length)));
    message.remove_prefix(length);
  }
  return shown;
}

Result<File> open_input(const std::string& name, FileOptions options) {
  SLAB5_TRY_ASSIGN(options.driver, input_driver(name, options.driver));
  return File::open(name, options);
}

Result<Inspector> inspect_input(const std::string& name, FileOptions options) {
  SLAB5_TRY_ASSIGN(options.driver, input_driver(name, options.driver));
  return Inspector::open(name, options);
}

}  // namespace slab5::tool
