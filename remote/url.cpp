#include "remote/url.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <slab5/remote.hpp>

namespace slab5 {
namespace internal {
namespace {

constexpr std::string_view kSchemeEnd = "://";

/// Removes the first `count` characters of `text`, or all, and returns them.
std::string_view take_front(std::string_view& text, std::size_t count) {
  const std::string_view front = text.substr(0, count);
  text.remove_prefix(front.size());
  return front;
}

/// The length of "user:password@" at the start of `rest`. People paste secrets with a '/' that they do not escape.
std::size_t user_length(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const std::string_view host = authority.substr(authority.rfind('@') + 1);
  const std::size_t colon = host.rfind(':');
  const bool has_bad_port = colon != std::string_view::npos && !host.ends_with(']') &&
                            host.find_first_not_of("0123456789", colon + 1) != std::string_view::npos;
  return (has_bad_port ? rest : authority).rfind('@') + 1;
}

/// The path as the server's files are named.
std::string plain_path(const UrlParts& url) { return url.is_s3() ? std::string(url.path) : unescape_path(url.path); }

std::string_view with_last_slash(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

/// Without "." and "..". Nothing if it leaves the directory that it is relative to, or could on some server.
std::optional<std::string> descending_path(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view name = take_front(path, path.find('/'));
    take_front(path, 1);
    if (name == "..") {
      if (result.empty()) return std::nullopt;
      result.resize(result.rfind('/'));
    } else if (name.find("..") != std::string_view::npos && name.find_first_of("\\%;") != std::string_view::npos) {
      return std::nullopt;
    } else if (!name.empty() && name != ".") {
      result.append("/").append(name);
    }
  }
  return result.empty() ? std::nullopt : std::optional(result.substr(1));
}

/// The plain path of `url` within the directory of `top`, if it starts with that.
std::optional<std::string> path_within(const UrlParts& top, const UrlParts& url) {
  const std::string_view tree = with_last_slash(top.path);
  if (url.scheme != top.scheme || url.host != top.host || !url.path.starts_with(tree)) return std::nullopt;
  UrlParts rest = url;
  rest.path.remove_prefix(tree.size());
  return plain_path(rest);
}

}  // namespace

UrlParts::UrlParts(std::string_view url) {
  const std::size_t end = url.find(kSchemeEnd);
  scheme = take_front(url, end == std::string_view::npos ? 0 : end + kSchemeEnd.size());
  user = take_front(url, user_length(url));
  host = take_front(url, url.find_first_of(is_s3() ? "/" : "/?#"));
  path = take_front(url, url.find_first_of(is_s3() ? "" : "?#"));
  query = url.substr(0, url.find('#'));
}

bool UrlParts::has_scheme(std::string_view lower_case) const {
  const auto matches = [](char given, char lower) {
    return given == lower || (lower >= 'a' && given == lower - 'a' + 'A');
  };
  return std::equal(scheme.begin(), scheme.end(), lower_case.begin(), lower_case.end(), matches);
}

std::string escape_path(std::string_view path) {
  constexpr std::string_view kKept = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const char character : path) {
    const auto code = static_cast<unsigned char>(character);
    if (kKept.find(character) != std::string_view::npos) {
      escaped += character;
    } else {
      escaped += {'%', kDigits[code / 16], kDigits[code % 16]};
    }
  }
  return escaped;
}

std::string unescape_path(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    unsigned char code = 0;
    const bool is_escape = path.size() >= 3 && path[0] == '%' &&
                           std::from_chars(path.data() + 1, path.data() + 3, code, 16).ptr == path.data() + 3;
    plain += is_escape ? static_cast<char>(code) : path[0];
    path.remove_prefix(is_escape ? 3 : 1);
  }
  return plain;
}

Result<std::string> locate_in_tree(std::string_view origin, std::string_view holder, std::string_view name) {
  const UrlParts top(origin);
  std::optional<std::string> path = path_within(top, UrlParts(holder));
  if (name.find(kSchemeEnd) != std::string_view::npos) {
    const UrlParts named(name);
    path = named.user.empty() && named.query.empty() ? path_within(top, named) : std::nullopt;
  } else if (path) {
    // As on a disk, an absolute name that cannot be followed stands for its last component.
    const std::string_view relative = name.starts_with('/') ? name.substr(name.rfind('/') + 1) : name;
    path = std::string(with_last_slash(*path)).append(relative);
  }
  if (path) path = descending_path(*path);
  if (!path || !is_url(origin) || top.path.empty()) {
    const std::string shown =
        name.find(kSchemeEnd) != std::string_view::npos ? without_credentials(name) : std::string(name);
    return Error(ErrorCode::denied, "the file \"" + shown + "\" lies outside the directory of the remote file");
  }
  if (path == path_within(top, top)) return std::string(origin);
  return std::string(top.scheme)
      .append(top.user)
      .append(top.host)
      .append(with_last_slash(top.path))
      .append(top.is_s3() ? *path : escape_path(*path));
}

}  // namespace internal

bool is_url(std::string_view name) {
  const internal::UrlParts url(name);
  return url.has_scheme("http://") || url.has_scheme("https://") || url.is_s3();
}

std::string without_credentials(std::string_view name) {
  if (!is_url(name)) return std::string(name);
  const internal::UrlParts url(name);
  return std::string(url.scheme).append(url.host).append(url.path);
}

}  // namespace slab5
