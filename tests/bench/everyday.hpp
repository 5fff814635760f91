// The everyday workloads: how jobs become workloads, and the jobs that many of them share.
#pragma once

#include "inputs.hpp"
#include "job.hpp"
#include "workloads.hpp"

namespace slab5::bench {

/// A workload is right if `look` sees the same as it does where libhdf5 has done all the work.
class Everyday {
 public:
  Everyday(double scale, std::vector<Workload>& workloads) : scale_(scale), workloads_(workloads) {}

  [[nodiscard]] std::size_t scaled(std::size_t count) const {
    return std::max<std::size_t>(1, static_cast<std::size_t>(static_cast<double>(count) * scale_));
  }

  Workload& add_write(const std::string& name, const Job& make, const Job& look);
  Workload& add_read(const std::string& name, const Job& make, const Job& look);
  /// The file is not in the page cache.
  Workload& add_cold_read(const std::string& name, const Job& make, const Job& look);
  /// Each run changes a new copy of the file.
  Workload& add_edit(const std::string& name, const Job& make, const Job& change, const Job& look);
  /// "write_NOUN" and "read_NOUN".
  void add_both(const std::string& noun, const Job& make, const Job& look) {
    add_write("write_" + noun, make, look);
    add_read("read_" + noun, make, look);
  }

 private:
  Workload& add(const std::string& name, const std::vector<Job>& steps, const Job& timed, const Job& look);

  double scale_;
  std::vector<Workload>& workloads_;
};

void add_string_workloads(Everyday& list);
void add_container_workloads(Everyday& list);
void add_table_workloads(Everyday& list);
/// With the three above.
void add_type_workloads(Everyday& list);
void add_codec_workloads(Everyday& list);
void add_selection_workloads(Everyday& list);
void add_layout_workloads(Everyday& list);
void add_object_workloads(Everyday& list);
void add_name_workloads(Everyday& list);

/// Makes the dataset "d" of these values. Without a shape in the options it has one axis.
template <class T>
Job writing(const Values<T>& values, const DatasetOptions& options = {}) {
  return {[=](const Libhdf5Trial& trial) {
            const Id type = h5::type(Datatype::of<T>());
            DatasetOptions shaped = options;
            if (shaped.shape.empty()) shaped.shape = {values->size()};
            h5::write(h5::create_dataset(trial.create(), type, shaped), type, values->data());
          },
          [=](const Slab5Trial& trial) { trial.create().write("d", *values, options).value(); }};
}

/// Reads all of "d", which has `count` elements, into a buffer.
template <class T>
Job reading(std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            const std::span<T> target = trial.room<T>(count);
            h5::read(h5::dataset(trial.open()), h5::type(Datatype::of<T>()), target.data());
            trial.see(target);
          },
          [=](const Slab5Trial& trial) {
            const std::span<T> target = trial.room<T>(count);
            trial.open().dataset("d").value().read_into(target).value();
            trial.see(target);
          }};
}

/// Reads all of "d" into a new container.
template <class T>
void read_new(const Slab5Trial& trial) {
  trial.see(trial.open().read<T>("d").value());
}

}  // namespace slab5::bench
