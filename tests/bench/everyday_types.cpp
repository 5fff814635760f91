// Numbers, booleans, enumerations and references, as programs hold them.
#include <chrono>
#include <complex>
#include <valarray>

#include "everyday.hpp"

namespace slab5::bench {

enum class Phase : std::uint8_t { solid, liquid, gas, plasma };
SLAB5_ENUM(Phase, solid, liquid, gas, plasma);

namespace {

void add_numbers(Everyday& list) {
  const std::size_t count = list.scaled(4000000);
  const auto doubles = values_of(count, [](std::size_t at) { return static_cast<double>(scrambled(at) % 9973) / 8; });
  const auto integers = values_of(count, [](std::size_t at) { return static_cast<std::int32_t>(scrambled(at) % 999); });
  list.add_write("write_doubles_as_floats", writing(doubles, {.datatype = Datatype::of<float>()}),
                 reading<float>(count));
  list.add_read("read_integers_as_doubles", writing(integers), reading<double>(count));
  list.add_read("read_doubles_as_floats", writing(doubles), reading<float>(count));
  const auto floats =
      values_of(count / 8, [](std::size_t at) { return static_cast<float>(scrambled(at) % 2048) / 16; });
  list.add_both("half_floats", writing(floats, {.datatype = Datatype::ieee_float(2).value()}),
                reading<float>(count / 8));
  // So large that malloc gives it new pages each time.
  const auto many = values_of(2 * count, [](std::size_t at) { return static_cast<double>(at); });
  list.add_read("read_new_vector", writing(many),
                {[=](const Libhdf5Trial& trial) {
                   std::vector<double> target(2 * count);
                   h5::read(h5::dataset(trial.open()), H5T_NATIVE_DOUBLE, target.data());
                   trial.see(target);
                 },
                 read_new<std::vector<double>>});
}

void add_enumerations(Everyday& list) {
  const std::size_t count = list.scaled(8000000);
  const auto bits = values_of(count, [](std::size_t at) { return scrambled(at) % 3 == 0; });
  const Lazy<std::valarray<bool>> bools([=] {
    std::valarray<bool> made(count);
    std::copy(bits->begin(), bits->end(), std::begin(made));
    return made;
  });
  const auto write_bools = [=](const Libhdf5Trial& trial, const bool* from) {
    const Id type = h5::type(Datatype::of<bool>());
    h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, from);
  };
  list.add_both("booleans",
                {[=](const Libhdf5Trial& trial) { write_bools(trial, &(*bools)[0]); },
                 [=](const Slab5Trial& trial) { trial.create().write("d", std::span(&(*bools)[0], count)).value(); }},
                reading<bool>(count));
  list.add_both("vector_of_bool",
                {[=](const Libhdf5Trial& trial) {
                   const std::span<bool> staged = trial.room<bool>(count);
                   std::copy(bits->begin(), bits->end(), staged.begin());
                   write_bools(trial, staged.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *bits).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   const std::span<bool> staged = trial.room<bool>(count);
                   h5::read(h5::dataset(trial.open()), h5::type(Datatype::of<bool>()), staged.data());
                   trial.see(std::vector<bool>(staged.begin(), staged.end()));
                 },
                 read_new<std::vector<bool>>});

  const auto phases = values_of(count, [](std::size_t at) { return static_cast<Phase>(scrambled(at) % 4); });
  const Datatype renumbered =
      Datatype::enumeration(Datatype::of<std::int32_t>(), {{"gas", 1}, {"liquid", 2}, {"plasma", 3}, {"solid", 4}})
          .value();
  list.add_both("enumerations", writing(phases, {.datatype = renumbered}), reading<Phase>(count));
}

void add_other_numbers(Everyday& list) {
  const std::size_t count = list.scaled(4000000);
  const auto floats = values_of(count, smooth_field(2000));
  list.add_both("big_endian", writing(floats, {.datatype = Datatype::ieee_float(4, ByteOrder::big).value()}),
                reading<float>(count));
  const auto indexes =
      values_of(count, [](std::size_t at) { return static_cast<std::int64_t>(scrambled(at) % 99991); });
  list.add_write("write_narrowed_integers", writing(indexes, {.datatype = Datatype::of<std::int32_t>()}),
                 reading<std::int32_t>(count));
  list.add_read("read_pixels_as_floats", writing(values_of(count, photon_counts())), reading<float>(count));

  const auto waves = values_of(count / 8, [](std::size_t at) {
    return std::complex<float>(static_cast<float>(at % 977), static_cast<float>(at % 31) / 4);
  });
  list.add_write("write_complex", writing(waves), reading<std::complex<float>>(count / 8));
  list.add_read("read_complex_as_doubles", writing(waves), reading<std::complex<double>>(count / 8));

  const auto times = values_of(count / 2, [](std::size_t at) { return std::chrono::nanoseconds(scrambled(at)); });
  list.add_read("read_opaque_times", writing(times), reading<std::chrono::nanoseconds>(count / 2));
}

/// PyTables stores booleans so.
void add_bit_fields(Everyday& list) {
  const std::size_t count = list.scaled(4000000);
  const auto flags = values_of(count, [](std::size_t at) { return static_cast<std::uint8_t>(scrambled(at) % 2); });
  list.add_read("read_bit_fields",
                {[=](const Libhdf5Trial& trial) {
                   h5::write(h5::create_dataset(trial.create(), H5T_NATIVE_B8, {.shape = {count}}), H5T_NATIVE_B8,
                             flags->data());
                 },
                 writing(flags, {.datatype = Datatype::bitfield({1}).value()}).slab5},
                {[=](const Libhdf5Trial& trial) {
                   const std::span<bool> target = trial.room<bool>(count);
                   h5::read(h5::dataset(trial.open()), H5T_NATIVE_B8, target.data());
                   trial.see(target);
                 },
                 reading<bool>(count).slab5});
}

/// As in a cell array of MATLAB: each reference leads to a small dataset.
void add_references(Everyday& list) {
  const std::size_t count = list.scaled(2000);
  const auto name_at = [](std::size_t at) { return "cell" + std::to_string(at); };
  list.add_both(
      "references",
      {[=](const Libhdf5Trial& trial) {
         const Id file = trial.create();
         const Id scalar = h5::space({});
         std::vector<hobj_ref_t> references(count);
         for (std::size_t at = 0; at < count; ++at) {
           const auto value = static_cast<double>(at);
           const Id cell = h5::create_dataset(file, name_at(at), H5T_NATIVE_DOUBLE, scalar);
           h5::write(cell, H5T_NATIVE_DOUBLE, &value);
           checked(H5Rcreate(&references[at], cell, ".", H5R_OBJECT, -1));
         }
         h5::write(h5::create_dataset(file, H5T_STD_REF_OBJ, {.shape = {count}}), H5T_STD_REF_OBJ, references.data());
       },
       [=](const Slab5Trial& trial) {
         const File file = trial.create();
         std::vector<Reference> references;
         references.reserve(count);
         for (std::size_t at = 0; at < count; ++at) {
           references.push_back(file.write(name_at(at), static_cast<double>(at)).value().reference());
         }
         file.write("d", references).value();
       }},
      {[=](const Libhdf5Trial& trial) {
         const Id file = trial.open();
         std::vector<hobj_ref_t> references(count);
         h5::read(h5::dataset(file), H5T_STD_REF_OBJ, references.data());
         for (const hobj_ref_t& reference : references) {
           double value = 0;
           h5::read(Id(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &reference)), H5T_NATIVE_DOUBLE, &value);
           trial.see(value);
         }
       },
       [](const Slab5Trial& trial) {
         const File file = trial.open();
         for (const Reference& reference : file.read<std::vector<Reference>>("d").value()) {
           trial.see(file.follow(reference).value().as_dataset().value().read<double>().value());
         }
       }});
}

}  // namespace

void add_type_workloads(Everyday& list) {
  add_numbers(list);
  add_enumerations(list);
  add_other_numbers(list);
  add_bit_fields(list);
  add_references(list);
  add_string_workloads(list);
  add_container_workloads(list);
  add_table_workloads(list);
}

}  // namespace slab5::bench
