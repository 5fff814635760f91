// The factory of drivers for URLs.
#include <slab5/drivers.hpp>
#include <slab5/locator.hpp>
#include <slab5/remote.hpp>

#include "remote/remote_file.hpp"
#include "remote/url.hpp"

namespace slab5 {
namespace internal {
namespace {

/// Opens the one file that a URL names.
class UrlFactory final : public DriverFactory, private Locator {
 public:
  explicit UrlFactory(const RemoteOptions& options) : session_(std::make_shared<RemoteSession>(options)) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    if (!is_url(path)) return Error(ErrorCode::invalid_argument, "it is no http://, https:// or s3:// URL");
    if (access != Access::read) return Error(ErrorCode::read_only, "a remote file can only be read");
    return RemoteFile::open(session_, path);
  }
  [[nodiscard]] const Locator* locator() const override { return this; }

 private:
  Result<std::string> locate(std::string_view origin, std::string_view holder, std::string_view name) const override {
    return locate_in_tree(origin, holder, name);
  }
  [[nodiscard]] std::string shown_name(std::string_view path) const override { return without_credentials(path); }

  std::shared_ptr<RemoteSession> session_;
};

/// Also finds a family, split or multi file by its name, as the default driver does on a disk.
class RemoteFactory final : public DriverFactory {
 public:
  explicit RemoteFactory(const RemoteOptions& options) : members_(std::make_shared<UrlFactory>(options)) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    Result<std::unique_ptr<Driver>> plain = members_->open(path, access);
    if (plain || plain.error().code() != ErrorCode::not_found || without_credentials(path) != path) return plain;
    // Without a path, a member's suffix would name another host.
    if (UrlParts(path).path.empty()) return plain;
    const DriverChoice set = set_named(std::string(path));
    return set != nullptr ? set->open(path, access) : std::move(plain);
  }
  [[nodiscard]] const Locator* locator() const override { return members_->locator(); }

 private:
  /// Null if the server has no first member for it.
  [[nodiscard]] DriverChoice set_named(const std::string& path) const {
    const auto exists = [&](const std::string& member) { return members_->open(member, Access::read).has_value(); };
    if (const Result<std::string> first = family_member(path, 0); first && exists(*first)) {
      return family({.members = members_});
    }
    for (const SplitOptions& names : {SplitOptions{.members = members_}, SplitOptions{".meta", ".raw", members_}}) {
      if (exists(path + names.metadata_suffix)) return split(names);
    }
    return exists(path + "-s.h5") ? multi({.members = members_}) : nullptr;
  }

  DriverChoice members_;
};

}  // namespace
}  // namespace internal

DriverChoice remote(const RemoteOptions& options) { return std::make_shared<internal::RemoteFactory>(options); }

}  // namespace slab5
