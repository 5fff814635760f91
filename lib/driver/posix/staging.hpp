// Files that are written without a name, or under a temporary one, and then take the name of another.
#pragma once

#include "lib/driver/posix/descriptor.hpp"

namespace slab5::internal {

/// Where a staged file is, and where it is to go. Its calls are those of NativeFile.
class Staging {
 public:
  /// With `owns_target` no other process is staging a file for it, so a temporary name in use is left from a crash.
  Staging(DirectoryEntry target, bool owns_target) : target_(std::move(target)), owns_target_(owns_target) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  /// Removes the temporary name. The descriptor from create() must still be open.
  ~Staging();

  /// Makes the file in the target's directory.
  Result<Descriptor> create(mode_t mode);
  /// Makes the file in the directory for temporary files, from where it can only be copied.
  Result<Descriptor> create_elsewhere(mode_t mode);

  /// `old` is the descriptor of the file that may be replaced, or -1.
  Result<bool> take_name(int old);
  bool free_name(int old);
  Result<std::string> set_kept(bool is_kept);

  [[nodiscard]] const DirectoryEntry& target() const { return target_; }
  /// Its name is empty while the file has none.
  [[nodiscard]] const DirectoryEntry& temporary() const { return temporary_; }

 private:
  Result<Descriptor> create_in(std::shared_ptr<const Directory> directory, mode_t mode);
  /// Calls `make` with one temporary name after another, until it succeeds or fails for another reason than EEXIST.
  bool find_temporary_name(FunctionRef<bool(const std::string& name)> make);
  [[nodiscard]] bool link_as(const std::string& name) const;
  Result<void> ensure_temporary_name();
  Result<void> take_free_name();

  DirectoryEntry target_;
  DirectoryEntry temporary_;
  /// The path of the directory that create_elsewhere() has used.
  std::string elsewhere_;
  int file_ = -1;
  bool owns_target_;
  bool is_kept_ = false;
};

/// As NativeFile::inherit_attributes() and inherit_times(), on descriptors.
bool copy_file_attributes(int from, int to);
void copy_file_times(int from, int to);

}  // namespace slab5::internal
