// A piece of work that is written twice, side by side: for libhdf5's C API and for slab5.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <slab5/slab5.hpp>

#include "libhdf5_calls.hpp"

namespace slab5::bench {

/// One run of a job. Its files are numbered, and most jobs have only the first.
class Trial {
 public:
  /// With a digest, the run is checked and not timed.
  Trial(std::string path, std::uint64_t* digest) : path_(std::move(path)), digest_(digest) {}

  [[nodiscard]] std::string path(std::size_t file = 0) const {
    return file == 0 ? path_ : path_ + std::to_string(file);
  }
  /// As a link beside it names it.
  [[nodiscard]] std::string file_name(std::size_t file) const { return std::filesystem::path(path(file)).filename(); }

  /// A buffer that earlier runs have used, so that no time goes to new pages.
  template <class T>
  [[nodiscard]] std::span<T> room(std::size_t count) const {
    std::vector<std::byte>& bytes = shared_buffer();
    bytes.resize(std::max(bytes.size(), count * sizeof(T)));
    if (is_checked()) std::fill_n(bytes.data(), count * sizeof(T), std::byte{0xA5});
    return {reinterpret_cast<T*>(bytes.data()), count};
  }

  [[nodiscard]] bool is_checked() const { return digest_ != nullptr; }
  /// Shows what the job has read: numbers, structs without padding, or containers of them.
  template <class T>
  void see(const T& value) const {
    if (!is_checked()) return;
    if constexpr (requires { value.begin(); }) {
      see(value.size());
      for (const auto& item : value) see(item);
    } else {
      for (const std::byte byte : std::as_bytes(std::span(&value, 1))) {
        *digest_ = (*digest_ ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3 + 1;
      }
    }
  }

 protected:
  [[nodiscard]] std::string free_path(std::size_t file) const {
    std::remove(path(file).c_str());
    return path(file);
  }

 private:
  static std::vector<std::byte>& shared_buffer() {
    static std::vector<std::byte> bytes;
    return bytes;
  }

  std::string path_;
  std::uint64_t* digest_;
};

class Libhdf5Trial : public Trial {
 public:
  Libhdf5Trial(Trial trial, hid_t access) : Trial(std::move(trial)), access_(access) {}

  [[nodiscard]] Id open() const { return H5Fopen(path().c_str(), H5F_ACC_RDONLY, access_); }
  [[nodiscard]] Id edit() const { return H5Fopen(path().c_str(), H5F_ACC_RDWR, access_); }
  [[nodiscard]] Id create(std::size_t file = 0) const {
    return H5Fcreate(free_path(file).c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access_);
  }
  /// The same trial, but its new files have the earliest format.
  [[nodiscard]] Libhdf5Trial earliest() const {
    static const hid_t kAccess = H5Pcreate(H5P_FILE_ACCESS);
    checked(H5Pset_libver_bounds(kAccess, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
    return {*this, kAccess};
  }
  /// The same trial through the core driver, with a backing file.
  [[nodiscard]] Libhdf5Trial in_memory() const {
    static std::map<hid_t, hid_t> lists;
    const auto [list, is_new] = lists.try_emplace(access_);
    if (is_new) {
      list->second = access_ == H5P_DEFAULT ? H5Pcreate(H5P_FILE_ACCESS) : H5Pcopy(access_);
      checked(H5Pset_fapl_core(list->second, std::size_t{1} << 20U, true));
    }
    return {*this, list->second};
  }

 private:
  hid_t access_;
};

class Slab5Trial : public Trial {
 public:
  Slab5Trial(Trial trial, FileOptions options) : Trial(std::move(trial)), options_(std::move(options)) {}

  [[nodiscard]] File open() const { return File::open(path(), options_).value(); }
  [[nodiscard]] File edit() const {
    FileOptions options = options_;
    options.mode = Mode::read_write;
    options.format.reset();
    return File::open(path(), options).value();
  }
  [[nodiscard]] File create(std::size_t file = 0) const { return File::create(free_path(file), options_).value(); }
  [[nodiscard]] Slab5Trial earliest() const {
    Slab5Trial trial = *this;
    trial.options_.format = Format::earliest;
    return trial;
  }
  [[nodiscard]] Slab5Trial in_memory() const {
    Slab5Trial trial = *this;
    trial.options_.driver = core({.backing_file = true});
    return trial;
  }

 private:
  FileOptions options_;
};

struct Job {
  std::function<void(const Libhdf5Trial&)> libhdf5;
  std::function<void(const Slab5Trial&)> slab5;
};

/// A job that one generic function does through both libraries.
inline Job both(auto work) { return {work, work}; }

inline void run(const Job& job, const Libhdf5Trial& trial) { job.libhdf5(trial); }
inline void run(const Job& job, const Slab5Trial& trial) { job.slab5(trial); }

inline Job in_turn(const Job& first, const Job& second) {
  return both([=](const auto& trial) { run(first, trial), run(second, trial); });
}

}  // namespace slab5::bench
