// URLs as text, and the ones that a remote file may lead to.
#pragma once

#include <slab5/result.hpp>
#include <string>
#include <string_view>

namespace slab5::internal {

/// Put together they are the URL, without its fragment. The key in an s3:// URL is literal: it has no escapes, no query
/// and no fragment.
struct UrlParts {
  std::string_view scheme;  ///< With its "://".
  std::string_view user;    ///< With the password and the '@'.
  std::string_view host;    ///< With the port. In S3, the bucket.
  std::string_view path;
  std::string_view query;  ///< With its '?'.

  explicit UrlParts(std::string_view url);
  [[nodiscard]] bool has_scheme(std::string_view lower_case) const;
  [[nodiscard]] bool is_s3() const { return has_scheme("s3://"); }
};

/// Escapes all but the unreserved characters and '/', as Signature V4 does.
std::string escape_path(std::string_view path);
std::string unescape_path(std::string_view path);

/// As Locator::locate(): the URL that `name` stands for in the file at `holder`, if that lies in the directory of
/// `origin` or below it.
Result<std::string> locate_in_tree(std::string_view origin, std::string_view holder, std::string_view name);

}  // namespace slab5::internal
