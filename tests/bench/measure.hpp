// The time and the memory that a piece of work takes, on Linux with glibc.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <string>

namespace slab5::bench {

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The time on the processor, of all threads together. Other programs disturb it less.
template <class Work>
double cpu_milliseconds_of(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// What follows "name:" in a file such as /proc/cpuinfo.
inline std::string system_field(const char* file, const std::string& name) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return line.substr(line.find_first_not_of(" \t", line.find(':') + 1));
  }
  return "0";
}

/// How far the resident size rises above what it is before the work, in MiB.
template <class Work>
double peak_memory_of(const Work& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  const double before = std::stod(system_field("/proc/self/status", "VmHWM"));
  work();
  return std::max(0.0, std::stod(system_field("/proc/self/status", "VmHWM")) - before) / 1024;
}

}  // namespace slab5::bench
