#include "lib/driver/posix/staging.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"

namespace slab5::internal {

Staging::~Staging() {
  if (is_kept_ || temporary_.name.empty() || !leads_to(temporary_.parent(), temporary_.name, file_)) return;
  ::unlinkat(temporary_.parent(), temporary_.name.c_str(), 0);
}

Result<Descriptor> Staging::create(mode_t mode) { return create_in(target_.directory, mode); }

Result<Descriptor> Staging::create_elsewhere(mode_t mode) {
  // Unlike /tmp, this directory is on a disk and outlasts a restart.
  elsewhere_ = environment_variable("TMPDIR").value_or("/var/tmp");
  owns_target_ = false;
  SLAB5_TRY_ASSIGN(auto directory, open_directory(elsewhere_));
  return create_in(std::move(directory), mode);
}

Result<Descriptor> Staging::create_in(std::shared_ptr<const Directory> directory, mode_t mode) {
  temporary_.directory = std::move(directory);
  Descriptor file;
#ifdef O_TMPFILE
  file = open_descriptor(temporary_.parent(), ".", O_TMPFILE | O_RDWR, mode);
  // Without /proc such a file could never be given a name.
  if (file && !leads_to(AT_FDCWD, path_of_descriptor(file.get()), file.get())) file = Descriptor();
#endif
  const auto create_named = [&](const std::string& name) {
    file = open_descriptor(temporary_.parent(), name, O_CREAT | O_EXCL | O_RDWR, mode);
    return static_cast<bool>(file);
  };
  if (!file && !find_temporary_name(create_named)) return errno_error("create it");
  file_ = file.get();
  return file;
}

bool Staging::find_temporary_name(FunctionRef<bool(const std::string& name)> make) {
  for (unsigned number = 0;; ++number) {
    std::string name = staged_name(target_.name, number);
    if (owns_target_) ::unlinkat(temporary_.parent(), name.c_str(), 0);
    if (make(name)) {
      temporary_.name = std::move(name);
      return true;
    }
    if (errno != EEXIST) return false;
  }
}

bool Staging::link_as(const std::string& name) const {
  const int directory = temporary_.parent();
  if (!temporary_.name.empty()) return ::linkat(directory, temporary_.name.c_str(), directory, name.c_str(), 0) == 0;
  return ::linkat(AT_FDCWD, path_of_descriptor(file_).c_str(), directory, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

Result<void> Staging::ensure_temporary_name() {
  if (!temporary_.name.empty() || find_temporary_name([&](const std::string& name) { return link_as(name); }))
    return {};
  return errno_error("give it a name");
}

Result<bool> Staging::take_name(int old) {
  if (!elsewhere_.empty()) return false;
  const int directory = target_.parent();
  if (old < 0 || !leads_to(directory, target_.name, old)) {
    SLAB5_TRY(take_free_name());
    is_kept_ = false;
    return true;
  }
  // No call links a file over another, so an unnamed file needs a temporary name for a moment.
  SLAB5_TRY(ensure_temporary_name());
  if (::renameat(directory, temporary_.name.c_str(), directory, target_.name.c_str()) == 0) {
    temporary_.name.clear();
    return true;
  }
  // The old file is a mount point, as a container's often is, or the directory is sticky.
  if (errno == EBUSY || errno == EXDEV || errno == EPERM || errno == EACCES) return false;
  return errno_error("rename it");
}

bool Staging::free_name(int old) {
  const int directory = target_.parent();
  return elsewhere_.empty() && leads_to(directory, target_.name, old) &&
         ::unlinkat(directory, target_.name.c_str(), 0) == 0;
}

Result<void> Staging::take_free_name() {
  // Unlike a rename, a link fails if the name is taken. The destructor removes the temporary name.
  if (link_as(target_.name)) return {};
  const int directory = target_.parent();
  struct stat status {};
  if (errno == EEXIST || ::fstatat(directory, target_.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
    return name_was_taken();
  }
  // The file system has no hard links.
  SLAB5_TRY(ensure_temporary_name());
  if (::renameat(directory, temporary_.name.c_str(), directory, target_.name.c_str()) != 0) {
    return errno_error("rename it");
  }
  temporary_.name.clear();
  return {};
}

Result<std::string> Staging::set_kept(bool is_kept) {
  if (is_kept) SLAB5_TRY(ensure_temporary_name());
  is_kept_ = is_kept;
  return elsewhere_.empty() ? temporary_.name : join({elsewhere_, "/", temporary_.name});
}

}  // namespace slab5::internal
