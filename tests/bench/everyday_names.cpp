// Tests for names, soft links, descriptions of datasets, and dimension scales.
#include <hdf5_hl.h>

#include "everyday.hpp"

namespace slab5::bench {
namespace {

using Series = std::array<double, 8>;

std::string series_name(std::size_t at) { return "series" + std::to_string(at); }

/// Small compressed datasets in the group "data".
Job making_series(std::size_t count) {
  const DatasetOptions options{.shape = {Series().size()}, .chunks = {Series().size()}, .filters = {deflate(1)}};
  return {[=](const Libhdf5Trial& trial) {
            const Id group = h5::create_group(trial.create(), "data");
            const Id space = h5::space(options.shape);
            const Id creation = h5::creation_list(options);
            for (std::size_t at = 0; at < count; ++at) {
              const Series values{static_cast<double>(at)};
              h5::write(h5::create_dataset(group, series_name(at), H5T_NATIVE_DOUBLE, space, creation),
                        H5T_NATIVE_DOUBLE, values.data());
            }
          },
          [=](const Slab5Trial& trial) {
            const Group group = trial.create().create_group("data").value();
            for (std::size_t at = 0; at < count; ++at)
              group.write(series_name(at), Series{static_cast<double>(at)}, options).value();
          }};
}

/// By their names, with `prefix` in front.
Job reading_series(std::size_t count, const std::string& prefix) {
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.open();
            for (std::size_t at = 0; at < count; ++at) {
              Series values{};
              h5::read(h5::dataset(file, prefix + series_name(at)), H5T_NATIVE_DOUBLE, values.data());
              trial.see(values);
            }
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.open();
            for (std::size_t at = 0; at < count; ++at) trial.see(file.read<Series>(prefix + series_name(at)).value());
          }};
}

/// Half of the names are missing.
Job testing_names(std::size_t count) {
  const auto path = [=](std::size_t at) { return "data/" + series_name(scrambled(at) % (2 * count)); };
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.open();
            for (std::size_t at = 0; at < 5 * count; ++at)
              trial.see(checked(H5Lexists(file, path(at).c_str(), H5P_DEFAULT)) > 0);
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.open();
            for (std::size_t at = 0; at < 5 * count; ++at) trial.see(file.contains(path(at)).value());
          }};
}

/// What a listing shows: the type, the shape, the chunks, the filters and the stored size.
Job describing(std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            const Id group = H5Gopen2(trial.open(), "data", H5P_DEFAULT);
            for (std::size_t at = 0; at < count; ++at) {
              const Id dataset = h5::dataset(group, series_name(at));
              const Id creation = H5Dget_create_plist(dataset);
              hsize_t length = 0;
              hsize_t chunk = 0;
              checked(H5Sget_simple_extent_dims(Id(H5Dget_space(dataset)), &length, nullptr));
              checked(H5Pget_chunk(creation, 1, &chunk));
              const auto filters = static_cast<hsize_t>(checked(H5Pget_nfilters(creation)));
              trial.see(std::array<hsize_t, 5>{H5Tget_size(Id(H5Dget_type(dataset))), length, chunk, filters,
                                               H5Dget_storage_size(dataset)});
            }
          },
          [=](const Slab5Trial& trial) {
            const Group group = trial.open().group("data").value();
            for (std::size_t at = 0; at < count; ++at) {
              const Dataset dataset = group.dataset(series_name(at)).value();
              const DatasetOptions options = dataset.options().value();
              trial.see(std::array<hsize_t, 5>{options.datatype->size(), options.shape[0], options.chunks[0],
                                               options.filters.size(), dataset.stored_size().value()});
            }
          }};
}

/// Gives each series a soft link in the root.
Job linking(std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.edit();
            for (std::size_t at = 0; at < count; ++at) {
              checked(H5Lcreate_soft(("/data/" + series_name(at)).c_str(), file, series_name(at).c_str(), H5P_DEFAULT,
                                     H5P_DEFAULT));
            }
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.edit();
            for (std::size_t at = 0; at < count; ++at)
              file.create_soft_link(series_name(at), "/data/" + series_name(at)).value();
          }};
}

/// Each tenth series is the scale of the next nine.
void add_scales(Everyday& list, const Job& series, std::size_t count) {
  constexpr std::size_t kShared = 10;
  const auto path = [](std::size_t at) { return "data/" + series_name(at); };
  const Job attach{[=](const Libhdf5Trial& trial) {
                     const Id file = trial.edit();
                     for (std::size_t first = 0; first + kShared <= count; first += kShared) {
                       const Id scale = h5::dataset(file, path(first));
                       checked(H5DSset_scale(scale, "time"));
                       for (std::size_t at = first + 1; at < first + kShared; ++at)
                         checked(H5DSattach_scale(h5::dataset(file, path(at)), scale, 0));
                     }
                   },
                   [=](const Slab5Trial& trial) {
                     const File file = trial.edit();
                     for (std::size_t first = 0; first + kShared <= count; first += kShared) {
                       const Dataset scale = file.dataset(path(first)).value();
                       make_scale(scale, "time").value();
                       for (std::size_t at = first + 1; at < first + kShared; ++at)
                         attach_scale(file.dataset(path(at)).value(), 0, scale).value();
                     }
                   }};
  const Job look{[=](const Libhdf5Trial& trial) {
                   const Id file = trial.open();
                   const auto see = [](hid_t, unsigned, hid_t scale, void* seer) -> herr_t {
                     Series values{};
                     h5::read(scale, H5T_NATIVE_DOUBLE, values.data());
                     return static_cast<const Trial*>(seer)->see(values), 0;
                   };
                   Trial seer = trial;
                   for (std::size_t at = 0; at < count; ++at)
                     checked(H5DSiterate_scales(h5::dataset(file, path(at)), 0, nullptr, see, &seer));
                 },
                 [=](const Slab5Trial& trial) {
                   const File file = trial.open();
                   for (std::size_t at = 0; at < count; ++at) {
                     for (const Dataset& scale : attached_scales(file.dataset(path(at)).value(), 0).value())
                       trial.see(scale.read<Series>().value());
                   }
                 }};
  list.add_edit("attach_scales", series, attach, look);
  list.add_read("read_scales", in_turn(series, attach), look);
}

}  // namespace

void add_name_workloads(Everyday& list) {
  const std::size_t count = list.scaled(1000);
  const Job series = making_series(count);
  list.add_both("small_deflated", series, reading_series(count, "data/"));
  list.add_read("test_names", series, testing_names(count));
  list.add_read("describe_datasets", series, describing(count));
  list.add_edit("create_soft_links", series, linking(count), reading_series(count, ""));
  list.add_read("follow_soft_links", in_turn(series, linking(count)), reading_series(count, ""));
  add_scales(list, series, count);
}

}  // namespace slab5::bench
