// Names of files that lie outside the local file system.
#pragma once

#include <slab5/result.hpp>
#include <string>
#include <string_view>

namespace slab5 {

/// See DriverFactory::locator(). It takes the place of ExternalAccess::directories and of the environment's prefixes,
/// so that such a file never leads to a local one. Many threads may call it at once.
class SLAB5_API Locator {
 public:
  /// The path that `name` stands for in the file at `holder`, or ErrorCode::denied. `origin` is the path that the
  /// caller has opened, and is the result if the name leads back there. The name is not to be trusted.
  virtual Result<std::string> locate(std::string_view origin, std::string_view holder, std::string_view name) const = 0;
  /// What errors and File::name() call the file. It serves as `holder` too.
  [[nodiscard]] virtual std::string shown_name(std::string_view path) const = 0;

 protected:
  ~Locator() = default;
};

}  // namespace slab5
