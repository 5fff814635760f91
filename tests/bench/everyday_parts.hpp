// Jobs that move an array in parts, one a call.
#pragma once

#include "everyday.hpp"

namespace slab5::bench {

inline constexpr std::uint64_t kSide = 2048;

inline DatasetOptions square(std::uint64_t chunk = 0, std::vector<Filter> filters = {}) {
  return {.shape = {kSide, kSide}, .chunks = Shape::filled(chunk == 0 ? 0 : 2, chunk), .filters = std::move(filters)};
}

/// Hyperslabs of one size, each moved by a call of its own.
struct Calls {
  std::size_t count;
  std::function<Hyperslab(std::size_t)> slab;

  [[nodiscard]] std::size_t elements() const { return slab(0).count.element_count(); }
  /// Runs `move(index, memory space, file space)` for each.
  void each(hid_t dataset, const auto& move) const {
    const Id memory = h5::space(slab(0).count);
    const Id file = H5Dget_space(dataset);
    for (std::size_t at = 0; at < count; ++at) h5::select(file, slab(at)), move(at, memory, file);
  }
};

template <class T>
Job reading_parts(const Calls& calls) {
  return {[=](const Libhdf5Trial& trial) {
            const Id dataset = h5::dataset(trial.open());
            const Id type = h5::type(Datatype::of<T>());
            const std::span<T> target = trial.room<T>(calls.elements());
            calls.each(dataset, [&](std::size_t, hid_t memory, hid_t file) {
              h5::read(dataset, type, target.data(), memory, file);
              trial.see(target);
            });
          },
          [=](const Slab5Trial& trial) {
            const Dataset dataset = trial.open().dataset("d").value();
            const std::span<T> target = trial.room<T>(calls.elements());
            for (std::size_t at = 0; at < calls.count; ++at) {
              dataset.read_into(target, calls.slab(at)).value();
              trial.see(target);
            }
          }};
}

/// Each call takes the next values. With options it writes a new dataset, and else the one that is there.
template <class T>
Job writing_parts(const Calls& calls, const Values<T>& values, const std::optional<DatasetOptions>& options = {}) {
  const std::size_t size = calls.elements();
  return {[=](const Libhdf5Trial& trial) {
            const Id type = h5::type(Datatype::of<T>());
            const Id dataset = options ? h5::create_dataset(trial.create(), type, *options) : h5::dataset(trial.edit());
            calls.each(dataset, [&](std::size_t at, hid_t memory, hid_t file) {
              h5::write(dataset, type, &(*values)[at * size], memory, file);
            });
          },
          [=](const Slab5Trial& trial) {
            const Dataset dataset =
                (options ? trial.create().create_dataset<T>("d", *options) : trial.edit().dataset("d")).value();
            for (std::size_t at = 0; at < calls.count; ++at) {
              dataset.write(std::span(*values).subspan(at * size, size), calls.slab(at)).value();
            }
          }};
}

/// Each call appends one slice to a dataset whose first axis is empty.
template <class T>
Job appending(std::size_t count, const Values<T>& values, const DatasetOptions& options, bool flushes = false) {
  Hyperslab first{Shape::filled(options.shape.rank(), 0), options.shape};
  first.count[0] = 1;
  const std::size_t size = first.count.element_count();
  return {[=](const Libhdf5Trial& trial) {
            const Id type = h5::type(Datatype::of<T>());
            const Id dataset = h5::create_dataset(trial.create(), type, options);
            const Id memory = h5::space(first.count);
            Shape shape = options.shape;
            for (Hyperslab slab = first; slab.start[0] < count; ++slab.start[0]) {
              ++shape[0];
              checked(H5Dset_extent(dataset, shape.begin()));
              const Id file = H5Dget_space(dataset);
              h5::select(file, slab);
              h5::write(dataset, type, &(*values)[slab.start[0] * size], memory, file);
              if (flushes) checked(H5Fflush(dataset, H5F_SCOPE_LOCAL));
            }
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.create();
            const Dataset dataset = file.create_dataset<T>("d", options).value();
            for (std::size_t at = 0; at < count; ++at) {
              dataset.append(std::span(*values).subspan(at * size, size)).value();
              if (flushes) file.flush().value();
            }
          }};
}

}  // namespace slab5::bench
