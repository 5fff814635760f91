// The core driver: a named file held in memory.
#include <slab5/drivers.hpp>

#include "format/base/bytes.hpp"
#include "format/base/failure.hpp"
#include "lib/driver/system_driver.hpp"

namespace slab5 {
namespace internal {
namespace {

/// Loads the file on first use, which comes after the lock. A backing file gets each write and sync as it happens,
/// so that a commit is as safe as on sec2.
class CoreDriver final : public Driver {
 public:
  CoreDriver(std::unique_ptr<Driver> file, bool writes_through)
      : file_(std::move(file)), writes_through_(writes_through) {}

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    SLAB5_TRY(load());
    return memory_.read(offset, target);
  }
  Result<std::uint64_t> size() override {
    SLAB5_TRY(load());
    return memory_.size();
  }
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    SLAB5_TRY(load());
    SLAB5_TRY(memory_.write(offset, bytes));
    return writes_through_ ? file_->write(offset, bytes) : Result<void>();
  }
  Result<void> truncate(std::uint64_t size) override {
    SLAB5_TRY(load());
    if (writes_through_) SLAB5_TRY(file_->truncate(size));
    return memory_.truncate(size);
  }
  Result<void> sync() override { return writes_through_ ? file_->sync() : Result<void>(); }
  Result<bool> stage() override {
    SLAB5_TRY_ASSIGN(const bool is_staged, writes_through_ ? file_->stage() : Result<bool>(false));
    if (!is_staged) return false;
    loaded_ = true;
    SLAB5_TRY(memory_.truncate(0));
    return true;
  }
  Result<void> prepare_to_publish(OldContent old) override {
    return writes_through_ ? file_->prepare_to_publish(old) : Result<void>();
  }
  Result<void> publish() override { return writes_through_ ? file_->publish() : Result<void>(); }
  Result<void> lock(Lock kind) override {
    return file_->lock(kind == Lock::exclusive && !writes_through_ ? Lock::shared : kind);
  }
  [[nodiscard]] bool reads_concurrently() const override { return loaded_; }
  [[nodiscard]] Bytes view() const override { return memory_.view(); }
  /// A copy whose changes are discarded becomes another file.
  [[nodiscard]] std::string identity() const override { return writes_through_ ? file_->identity() : std::string(); }

 private:
  Result<void> load() {
    if (loaded_) return {};
    SLAB5_TRY(memory_.load(*file_));
    loaded_ = true;
    return {};
  }

  MemoryDriver memory_;
  std::unique_ptr<Driver> file_;
  bool writes_through_;
  bool loaded_ = false;
};

Result<std::unique_ptr<Driver>> open_backed_core(const Location& location, Access access) {
  SLAB5_TRY_ASSIGN(auto file, open_system_driver(location, access));
  return std::make_unique<CoreDriver>(std::move(file), true);
}

Result<std::unique_ptr<Driver>> open_unbacked_core(const Location& location, Access access) {
  if (creates(access)) return std::make_unique<MemoryDriver>();
  if (access == Access::read) return open_backed_core(location, access);
  SLAB5_TRY_ASSIGN(auto file, open_system_driver(location, Access::read));
  return std::make_unique<CoreDriver>(std::move(file), false);
}

/// Neither choice is safe to make for the caller: one loses edits, and the other changes a file that was to be a draft.
Result<std::unique_ptr<Driver>> open_core_without_choice(const Location& location, Access access) {
  auto driver = open_unbacked_core(location, access);
  if (!driver || access != Access::read_write) return driver;
  return fail(
      ErrorCode::invalid_argument,
      {"the core driver would lose its edits; set backing_file to true to keep them, or false to discard them"});
}

}  // namespace
}  // namespace internal

DriverChoice core(const CoreOptions& options) {
  using internal::SystemFactory;
  if (options.backing_file.value_or(false)) return std::make_shared<SystemFactory>(internal::open_backed_core);
  const auto open =
      options.backing_file.has_value() ? internal::open_unbacked_core : internal::open_core_without_choice;
  return std::make_shared<SystemFactory>(open, SystemFactory::Changes::in_memory);
}

}  // namespace slab5
