// A machine with no file system: only the caller's own drivers and memory hold files.
#include "lib/driver/system.hpp"

namespace slab5::internal {

Result<std::string> canonical_path(std::string_view /*path*/) { return no_file_system(); }
Result<std::string> working_directory() { return no_file_system(); }
bool is_regular_file(std::string_view /*path*/) { return false; }
bool is_plain_file(std::string_view /*path*/) { return false; }
bool name_exists(std::string_view /*path*/) { return false; }
std::optional<std::string> environment_variable(const char* /*name*/) { return std::nullopt; }
std::size_t descriptor_limit() { return 0; }
void sleep_microseconds(std::uint32_t /*count*/) {}
void print_warning(std::string_view /*message*/) {}
Result<std::shared_ptr<const Directory>> open_directory(std::string_view /*path*/) { return no_file_system(); }
Result<void> remove_file(const Location& /*location*/) { return no_file_system(); }
Result<std::unique_ptr<NativeFile>> open_native_file(const Location& /*location*/, Access /*access*/) {
  return no_file_system();
}
#if SLAB5_WRITE
Result<std::unique_ptr<NativeFile>> stage_new_file(std::string_view /*path*/) { return no_file_system(); }
Result<void> rename_durably(std::string_view /*from*/, std::string_view /*to*/) { return no_file_system(); }
bool is_open_for_writing(std::string_view /*path*/) { return false; }
#endif
Result<void> seek_stream(std::FILE* /*stream*/, std::uint64_t /*offset*/) { return no_file_system(); }

}  // namespace slab5::internal
