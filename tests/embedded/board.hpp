// What the bare-metal programs share: their records, a memory card, and a report of the memory that they used.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <slab5/slab5.hpp>

// From picolibc's linker script.
extern "C" char __heap_start, __heap_end, __stack;

struct Sample {
  std::uint32_t time;
  float temperature;
  std::int16_t level;

  bool operator==(const Sample&) const = default;
};
SLAB5_COMPOUND(Sample, time, temperature, level);

inline constexpr std::uint32_t kSamples = 100000;

inline Sample sample_at(std::uint32_t time) {
  return {time, static_cast<float>(time % 400) / 4, static_cast<std::int16_t>(time % 2000 - 1000)};
}

/// The board's 16 MiB of external memory, as the only file. Semihosting carries it from and to the host.
class Card final : public slab5::Driver {
 public:
  slab5::Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    const auto start = static_cast<std::size_t>(std::min<std::uint64_t>(offset, size_));
    const auto rest = std::copy_n(cells() + start, std::min(target.size(), size_ - start), target.begin());
    std::fill(rest, target.end(), std::byte{});
    return {};
  }
  slab5::Result<std::uint64_t> size() override { return size_; }
  slab5::Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    SLAB5_TRY(truncate(std::max<std::uint64_t>(size_, offset + bytes.size())));
    std::copy(bytes.begin(), bytes.end(), cells() + offset);
    return {};
  }
  slab5::Result<void> truncate(std::uint64_t size) override {
    if (size > kCapacity) return slab5::Error(slab5::ErrorCode::io, "the card is full");
    if (size > size_) std::fill(cells() + size_, cells() + size, std::byte{});
    size_ = static_cast<std::size_t>(size);
    return {};
  }

  void load() { size_ = static_cast<std::size_t>(std::max(::read(open("log.h5", O_RDONLY), cells(), kCapacity), 0)); }
  void save() const { ::write(open("log.h5", O_WRONLY | O_CREAT | O_TRUNC, 0644), cells(), size_); }
  /// For a program that has a small file, and needs more than the board's RAM.
  static std::span<std::byte> last_cells(std::size_t size) { return {cells() + kCapacity - size, size}; }

 private:
  static constexpr std::size_t kCapacity = 16 << 20;
  static std::byte* cells() { return reinterpret_cast<std::byte*>(0x21000000); }

  std::size_t size_ = 0;
};

/// The budget leaves part of the heap for handles and for the allocator's gaps.
inline slab5::FileOptions small_memory() { return {.limits = {.memory = 40 << 10}}; }

inline slab5::Result<void> verify(const std::shared_ptr<Card>& card) {
  SLAB5_TRY_ASSIGN(const auto file, slab5::File::open(card, small_memory()));
  SLAB5_TRY_ASSIGN(const auto log, file.dataset("log"));
  SLAB5_TRY_ASSIGN(const auto shape, log.shape());
  bool is_right = shape == slab5::Shape{kSamples};
  std::array<Sample, 50> batch{};
  for (std::uint32_t time = 0; is_right && time < kSamples;) {
    SLAB5_TRY(log.read_into(batch, slab5::Hyperslab{.start = {time}, .count = {batch.size()}}));
    for (const Sample& sample : batch) is_right &= sample == sample_at(time++);
  }
  if (!is_right) return slab5::Error(slab5::ErrorCode::damaged, "the log has wrong values");
  return file.close();
}

/// Without printf(), which would count towards the program's size.
inline void print_size(const char* label, std::ptrdiff_t bytes) {
  std::array<char, 12> digits;
  std::fputs(label, stdout);
  std::puts(itoa(bytes, digits.data(), 10));
}

/// Runs `job` and prints the most heap and stack that it took, with `block` if there is one. Returns an exit status.
inline int measure(slab5::Result<void> (*job)(), const slab5::MemoryBlock* block = nullptr) {
  constexpr char kUntouched = 0x5a;
  constexpr int kOwnFrame = 256;
  char* const frame = static_cast<char*>(__builtin_frame_address(0));
  for (volatile char* at = &__heap_end; at < frame - kOwnFrame; ++at) *at = kUntouched;
  const slab5::Result<void> result = job();
  const char* const deepest = std::find_if(&__heap_end, frame, [](char byte) { return byte != kUntouched; });
  const auto in_block = static_cast<std::ptrdiff_t>(block != nullptr ? block->peak() : 0);
  print_size("heap ", static_cast<char*>(sbrk(0)) - &__heap_start + in_block);
  print_size("stack ", &__stack - deepest);
  if (!result) std::puts(result.error().c_str());
  return result ? 0 : 1;
}
