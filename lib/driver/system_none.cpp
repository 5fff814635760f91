// A machine with no file system: only the caller's own drivers and memory hold files.
#include "lib/driver/system.hpp"

namespace slab5::internal {

Result<std::string> canonical_path(std::string_view /*path*/) { return no_file_system(); }
Result<std::string> working_directory() { return no_file_system(); }
bool is_regular_file(std::string_view /*path*/) { return false; }
bool name_exists(std::string_view /*path*/) { return false; }
std::optional<std::string> environment_variable(const char* /*name*/) { return std::nullopt; }
Result<void> replace_file(std::string_view /*from*/, std::string_view /*to*/) { return no_file_system(); }
Result<void> copy_permissions(std::string_view /*from*/, std::string_view /*to*/) { return no_file_system(); }
Result<void> remove_file(std::string_view /*path*/) { return no_file_system(); }
void sleep_microseconds(std::uint32_t /*count*/) {}
Result<std::unique_ptr<Driver>> open_system_file(std::string_view /*path*/, Access /*access*/) {
  return no_file_system();
}
Result<SystemStream> open_system_stream(std::string_view /*path*/, Access /*access*/) { return no_file_system(); }
Result<void> seek_stream(std::FILE* /*stream*/, std::uint64_t /*offset*/) { return no_file_system(); }

}  // namespace slab5::internal
