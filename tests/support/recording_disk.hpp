// A driver that records what is done to it, fails on demand, and tells what a crash could have left.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <slab5/drivers.hpp>
#include <string>
#include <utility>
#include <vector>

namespace slab5::test {

/// Files by name.
using Disk = std::map<std::string, std::vector<std::byte>, std::less<>>;

struct DiskEvent {
  enum class Kind : std::uint8_t { write, truncate, sync, remove };

  Kind kind = Kind::write;
  std::string file{};
  std::uint64_t offset = 0;
  std::vector<std::byte> bytes{};

  void apply(Disk& disk) const {
    std::vector<std::byte>& content = disk[file];
    const auto end = static_cast<std::size_t>(offset + bytes.size());
    if (kind == Kind::truncate && end < content.size()) content.resize(end);
    // Without optimisation this is many times as fast as resize().
    static const std::vector<std::byte> zeros(1 << 16);
    content.reserve(end > content.capacity() ? 2 * end : 0);
    while (content.size() < end) {
      content.insert(content.end(), zeros.data(), zeros.data() + std::min(zeros.size(), end - content.size()));
    }
    std::copy(bytes.begin(), bytes.end(), content.begin() + static_cast<std::ptrdiff_t>(offset));
    if (kind == Kind::remove) disk.erase(file);
  }
};

/// Files in memory. Give it as FileOptions::driver, or as the members of a set.
class RecordingDisk final : public DriverFactory {
 public:
  explicit RecordingDisk(const Disk& disk = {}) : log_(std::make_shared<Log>(Log{disk, disk})) {}

  [[nodiscard]] const Disk& files() const { return log_->now; }
  [[nodiscard]] const std::vector<DiskEvent>& events() const { return log_->events; }
  /// The numbers of the events that are syncs.
  [[nodiscard]] std::vector<std::size_t> syncs() const {
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < events().size(); ++i) {
      if (events()[i].kind == DiskEvent::Kind::sync) numbers.push_back(i);
    }
    return numbers;
  }
  /// Reads, writes, truncations, syncs and size queries so far.
  [[nodiscard]] std::size_t calls() const { return log_->calls; }
  [[nodiscard]] std::size_t reads() const { return log_->reads; }
  /// Makes `count` calls fail, from the one of that number. A write that fails stores half of its bytes.
  void fail_calls(std::size_t first, std::size_t count = 1) const {
    log_->first_failure = first;
    log_->failures = count;
  }
  /// Runs `work()` with its calls neither counted nor failing.
  template <class Work>
  auto without_failures(Work work) const {
    const std::size_t calls = log_->calls;
    const std::size_t failures = std::exchange(log_->failures, 0);
    auto result = work();
    log_->calls = calls;
    log_->failures = failures;
    return result;
  }
  /// A write or truncation that would make a file longer than this fails.
  void set_capacity(std::uint64_t bytes) const { log_->capacity = bytes; }
  /// From now on its files promise Driver::writes_pages_whole().
  void write_pages_whole() const { log_->writes_pages_whole = true; }
  /// A sync failed, and was called again.
  [[nodiscard]] bool retried_sync() const { return log_->retried_sync; }

  /// What a kill leaves after the first `count` events.
  [[nodiscard]] Disk after_kill(std::size_t count) const {
    Disk disk = log_->initial;
    for (std::size_t i = 0; i < count; ++i) log_->events[i].apply(disk);
    return disk;
  }

  /// The same if the kill falls within the next write, after the first page that it touches.
  [[nodiscard]] Disk after_kill_within_write(std::size_t count) const {
    Disk disk = after_kill(count);
    if (count == log_->events.size() || log_->events[count].kind != DiskEvent::Kind::write) return disk;
    DiskEvent part = log_->events[count];
    part.bytes.resize(std::min<std::size_t>(part.bytes.size(), kPage - part.offset % kPage));
    part.apply(disk);
    return disk;
  }

  /// after_kill() as a disk to go on with, which still knows what had not been synced.
  [[nodiscard]] std::shared_ptr<RecordingDisk> killed_after(std::size_t count) const {
    auto disk = std::make_shared<RecordingDisk>(log_->initial);
    for (std::size_t i = 0; i < count; ++i) disk->log_->record(log_->events[i]);
    return disk;
  }

  /// What a power cut may leave: of the events since each file's last sync some are lost, some are torn, and they
  /// land in any order. The sync that is event number `missing_sync` is taken never to have been made.
  [[nodiscard]] Disk after_power_cut(std::size_t count, std::mt19937& random,
                                     std::size_t missing_sync = SIZE_MAX) const {
    std::map<std::string, std::size_t> synced;
    for (std::size_t i = 0; i < count; ++i) {
      if (log_->events[i].kind == DiskEvent::Kind::sync && i != missing_sync) synced[log_->events[i].file] = i + 1;
    }
    Disk disk = log_->initial;
    std::vector<DiskEvent> unsynced;
    // Losing few events finds other faults than losing many.
    const unsigned odds = 2 + random() % 12;
    // A file system stores sizes apart from data, and may lose all changes to them.
    const bool loses_sizes = random() % 4 == 0;
    for (std::size_t i = 0; i < count; ++i) {
      const DiskEvent& event = log_->events[i];
      if (i < synced[event.file]) {
        event.apply(disk);
      } else if (random() % odds != 0 && !(loses_sizes && event.kind == DiskEvent::Kind::truncate)) {
        unsynced.push_back(random() % odds == 0 ? torn(event, random) : event);
      }
    }
    if (random() % 2 == 0) std::shuffle(unsynced.begin(), unsynced.end(), random);
    for (const DiskEvent& event : unsynced) event.apply(disk);
    return disk;
  }

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    const bool exists = log_->now.contains(path);
    if (exists && access == Access::create_new) return Error(ErrorCode::exists, "it exists");
    if (!exists && (access == Access::read || access == Access::read_write))
      return Error(ErrorCode::not_found, "no such file");
    if (!exists) log_->record({DiskEvent::Kind::write, std::string(path)});
    return std::make_unique<File>(log_, std::string(path));
  }
  Result<void> remove(std::string_view path) const override {
    if (log_->now.contains(path)) log_->record({DiskEvent::Kind::remove, std::string(path)});
    return {};
  }

 private:
  static constexpr std::size_t kPage = 4096;

  struct Log {
    Disk initial;
    Disk now;
    std::vector<DiskEvent> events{};
    std::size_t calls = 0;
    std::size_t reads = 0;
    std::size_t first_failure = 0;
    std::size_t failures = 0;
    std::uint64_t capacity = UINT64_MAX;
    bool sync_failed = false;
    bool retried_sync = false;
    bool writes_pages_whole = false;

    Result<void> call() {
      const std::size_t number = calls++;
      return number >= first_failure && number - first_failure < failures ? Error(ErrorCode::io, "injected failure")
                                                                          : Result<void>();
    }
    Result<void> call(std::uint64_t end) { return end > capacity ? Error(ErrorCode::io, "the disk is full") : call(); }
    void record(DiskEvent event) {
      event.apply(now);
      events.push_back(std::move(event));
    }
  };

  class File final : public Driver {
   public:
    File(std::shared_ptr<Log> log, std::string name) : log_(std::move(log)), name_(std::move(name)) {}

    Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
      ++log_->reads;
      SLAB5_TRY(log_->call());
      return MemoryDriver(log_->now[name_]).read(offset, target);
    }
    Result<std::uint64_t> size() override {
      SLAB5_TRY(log_->call());
      return log_->now[name_].size();
    }
    Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
      Result<void> result = log_->call(offset + bytes.size());
      if (!result)
        bytes =
            bytes.first(std::min<std::uint64_t>(bytes.size() / 2, log_->capacity - std::min(log_->capacity, offset)));
      if (!result && log_->writes_pages_whole)
        bytes = bytes.first(bytes.size() - std::min<std::size_t>(bytes.size(), (offset + bytes.size()) % kPage));
      if (!bytes.empty()) log_->record({DiskEvent::Kind::write, name_, offset, {bytes.begin(), bytes.end()}});
      return result;
    }
    Result<void> truncate(std::uint64_t size) override {
      SLAB5_TRY(log_->call(size));
      log_->record({DiskEvent::Kind::truncate, name_, size});
      return {};
    }
    [[nodiscard]] bool writes_pages_whole() const override { return log_->writes_pages_whole; }
    Result<void> sync() override {
      log_->retried_sync = log_->retried_sync || log_->sync_failed;
      Result<void> result = log_->call();
      if (result) log_->record({DiskEvent::Kind::sync, name_});
      log_->sync_failed = log_->sync_failed || !result;
      return result;
    }

   private:
    std::shared_ptr<Log> log_;
    std::string name_;
  };

  /// Only the start or the end of a write, cut at any byte.
  static DiskEvent torn(DiskEvent event, std::mt19937& random) {
    if (event.bytes.empty()) return event;
    const std::size_t cut = random() % event.bytes.size();
    if (random() % 2 == 0) {
      event.bytes.resize(cut);
    } else {
      event.bytes.erase(event.bytes.begin(), event.bytes.begin() + static_cast<std::ptrdiff_t>(cut));
      event.offset += cut;
    }
    return event;
  }

  std::shared_ptr<Log> log_;
};

}  // namespace slab5::test
