#include "lib/thread/cores.hpp"

#include <slab5/threads.hpp>

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <thread>

#include "format/base/arithmetic.hpp"

namespace slab5::internal {
namespace {

constexpr unsigned kNoQuota = UINT_MAX;

/// Empty if the file cannot be read.
std::string small_text_file(const std::string& path) {
  constexpr std::size_t kLongestText = 16384;
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(kLongestText, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

/// Takes the text before the first `separator` off `rest`, and the separator too.
std::string_view take_field(std::string_view& rest, char separator) {
  const std::string_view field = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  return field;
}

/// 0 for "max" and "-1", which both mean that there is no limit.
std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

unsigned cores_for_quota(std::uint64_t quota, std::uint64_t period) {
  if (quota == 0 || period == 0) return kNoQuota;
  return static_cast<unsigned>(std::min<std::uint64_t>(divide_up(quota, period), kNoQuota));
}

unsigned version_1_quota(const std::string& group) {
  return cores_for_quota(leading_number(small_text_file(group + "/cpu.cfs_quota_us")),
                         leading_number(small_text_file(group + "/cpu.cfs_period_us")));
}

unsigned version_2_quota(const std::string& group) {
  const std::string text = small_text_file(group + "/cpu.max");
  std::string_view period = text;
  const std::string_view quota = take_field(period, ' ');
  return cores_for_quota(leading_number(quota), leading_number(period));
}

/// A group is bound by its ancestors too. A container may see its own group as the root, though the path is the host's.
unsigned lowest_quota(const std::string& root, std::string_view group, unsigned (*quota_of)(const std::string&)) {
  unsigned cores = quota_of(root);
  for (; group.size() > 1 && group.front() == '/'; group = group.substr(0, group.rfind('/'))) {
    cores = std::min(cores, quota_of(root + std::string(group)));
  }
  return cores;
}

bool has_cpu_controller(std::string_view controllers) {
  while (!controllers.empty()) {
    if (take_field(controllers, ',') == "cpu") return true;
  }
  return false;
}

}  // namespace

std::optional<unsigned> control_group_cores(const std::string& membership, const std::string& hierarchy) {
  const std::string lines = small_text_file(membership);
  unsigned cores = kNoQuota;
  // Each line is "number:controllers:group". Version 2 lists no controllers.
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view group = take_field(rest, '\n');
    take_field(group, ':');
    const std::string_view controllers = take_field(group, ':');
    if (controllers.empty()) cores = std::min(cores, lowest_quota(hierarchy, group, version_2_quota));
    if (has_cpu_controller(controllers))
      cores = std::min(cores, lowest_quota(hierarchy + "/cpu", group, version_1_quota));
  }
  return cores == kNoQuota ? std::nullopt : std::optional(cores);
}

unsigned usable_cores() {
#ifdef __linux__
  // Read once. It is no guarded static, since a child that is forked during its initialisation would wait for ever.
  static std::atomic<unsigned> quota = 0;
  if (quota == 0) quota = control_group_cores("/proc/self/cgroup", "/sys/fs/cgroup").value_or(kNoQuota);
  // One set holds 1,024 cores, and the call fails if the kernel has room for more than it is given.
  std::array<cpu_set_t, 8> allowed{};
  const bool is_known = ::sched_getaffinity(0, sizeof allowed, allowed.data()) == 0;
  const unsigned cores = is_known ? static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed.data()))
                                  : std::thread::hardware_concurrency();
  return std::clamp(cores, 1U, quota.load());
#else
  return std::max(std::thread::hardware_concurrency(), 1U);
#endif
}

}  // namespace slab5::internal

unsigned slab5::default_threads() { return internal::usable_cores(); }
