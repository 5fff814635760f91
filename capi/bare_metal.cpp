// In place of the sources that need an operating system: no file leads to another, and there are no plugins.
#include "capi/file/external_paths.hpp"
#include "capi/plugin/plugins.hpp"

namespace slab5::capi {
namespace {

Error needs_file_system() { return {ErrorCode::unsupported, "needs a build with a file system"}; }

}  // namespace

ExternalPaths::ExternalPaths(const std::string& /*path*/) {}
ExternalPaths::ExternalPaths(const std::string& /*path*/, const ExternalPaths& /*holder*/) {}

void ExternalPaths::permit(std::string_view /*name*/) const {}

std::string ExternalPaths::expanded(const std::string& prefix) const { return prefix; }

Result<std::string> ExternalPaths::find_file(ExternalUse /*use*/, std::string_view /*name*/,
                                             const std::string& /*prefix*/, const FileAccess& /*access*/) const {
  return needs_file_system();
}

Result<std::string> ExternalPaths::find_raw_file(std::string_view /*name*/, const std::string& /*prefix*/) const {
  return needs_file_system();
}

const void* find_filter_plugin(H5Z_filter_t /*id*/) { return nullptr; }

}  // namespace slab5::capi
