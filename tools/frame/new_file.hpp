// A file that a command writes, and that is whole or absent.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <slab5/driver.hpp>
#include <span>
#include <string>
#include <string_view>

#include "frame/command.hpp"
#include "frame/interruption.hpp"

namespace slab5::tool {

inline constexpr Option kOverwriteOption{"overwrite", 0, "", "replace OUT if it exists"};

/// Until finish() it has no name, and an old file of that name stays as it is.
class NewFile {
 public:
  /// The name "-" stands for `out`, which takes only append().
  NewFile(std::string path, Output& out) : path_(std::move(path)), out_(out) {}
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;

  [[nodiscard]] bool is_standard_output() const { return path_ == "-"; }

  Result<void> open(bool overwrite);
  /// Fails at once if the disk has no room for this size, and makes the writes faster.
  Result<void> reserve(std::uint64_t size);
  /// Any thread may call it.
  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes);
  Result<void> append(std::string_view text);
  Result<void> finish();

 private:
  Result<void> open_driver(bool overwrite);
  Result<void> located(const Result<void>& status) const { return status ? status : status.error().within(path_); }

  std::string path_;
  Output& out_;
  DeferredInterruption interruption_;
  std::unique_ptr<Driver> driver_;
  std::mutex mutex_;
  std::uint64_t appended_ = 0;
  /// It is a new file, and no device or other old one that is written in place.
  bool is_staged_ = true;
};

}  // namespace slab5::tool
