// Each kind of element, as programs hold it.
#include <cstring>
#include <valarray>

#include "everyday.hpp"

namespace slab5::bench {

enum class Phase : std::uint8_t { solid, liquid, gas, plasma };
SLAB5_ENUM(Phase, solid, liquid, gas, plasma);

struct Labelled {
  std::int64_t time;
  float energy;
  std::string label;
};
SLAB5_COMPOUND(Labelled, time, energy, label);

struct Padded {
  std::int8_t kind;
  double value;
  std::int16_t channel;
};
SLAB5_COMPOUND(Padded, kind, value, channel);

/// Two members of Padded, in another order and of other types.
struct Picked {
  std::int32_t channel;
  float value;
};
SLAB5_COMPOUND(Picked, channel, value);

namespace {

std::string label_at(std::size_t at) { return "id-" + std::to_string(scrambled(at) >> at % 24); }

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

void add_strings(Everyday& list) {
  constexpr std::uint32_t kSize = 16;
  const std::size_t count = list.scaled(500000);
  const auto labels = values_of(count, label_at);
  const Datatype fixed = Datatype::fixed_string(kSize).value();
  list.add_both("fixed_strings",
                {[=](const Libhdf5Trial& trial) {
                   std::vector<char> packed(count * kSize);
                   for (std::size_t at = 0; at < count; ++at) (*labels)[at].copy(&packed[at * kSize], kSize);
                   const Id type = h5::type(fixed);
                   h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, packed.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *labels, {.datatype = fixed}).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   std::vector<char> packed(count * kSize);
                   h5::read(h5::dataset(trial.open()), h5::type(fixed), packed.data());
                   std::vector<std::string> strings;
                   strings.reserve(count);
                   for (std::size_t at = 0; at < packed.size(); at += kSize) {
                     strings.emplace_back(&packed[at], strnlen(&packed[at], kSize));
                   }
                   trial.see(strings);
                 },
                 read_new<std::vector<std::string>>});
}

void add_single_strings(Everyday& list) {
  const std::size_t count = list.scaled(20000);
  const auto labels = values_of(count, label_at);
  list.add_read("read_single_strings",
                {[=](const Libhdf5Trial& trial) {
                   std::vector<const char*> staged;
                   staged.reserve(count);
                   for (const std::string& label : *labels) staged.push_back(label.c_str());
                   const Id type = h5::string_type();
                   h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, staged.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *labels).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   const Id dataset = h5::dataset(trial.open());
                   const Id type = h5::string_type();
                   const Id memory = h5::space({1});
                   const Id file = H5Dget_space(dataset);
                   for (std::size_t at = 0; at < count; ++at) {
                     char* label = nullptr;
                     h5::select(file, {{at}, {1}});
                     h5::read(dataset, type, static_cast<void*>(&label), memory, file);
                     trial.see(std::string(label));
                     H5free_memory(label);
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const Dataset dataset = trial.open().dataset("d").value();
                   for (std::size_t at = 0; at < count; ++at)
                     trial.see(dataset.read<std::string>(Hyperslab{{at}}).value());
                 }});
}

void add_ragged_rows(Everyday& list) {
  const std::size_t count = list.scaled(100000);
  const auto rows = values_of(
      count, [](std::size_t at) { return Sequence<std::int32_t>(1 + scrambled(at) % 20, static_cast<int>(at)); });
  list.add_both("ragged_rows",
                {[=](const Libhdf5Trial& trial) {
                   std::vector<hvl_t> staged;
                   staged.reserve(count);
                   for (auto& row : *rows) staged.push_back({row.size(), row.data()});
                   const Id type = H5Tvlen_create(H5T_NATIVE_INT32);
                   h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, staged.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *rows).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   std::vector<hvl_t> staged(count);
                   h5::read(h5::dataset(trial.open()), Id(H5Tvlen_create(H5T_NATIVE_INT32)), staged.data());
                   std::vector<std::vector<std::int32_t>> found;
                   found.reserve(count);
                   for (const auto [length, items] : staged) {
                     found.emplace_back(static_cast<std::int32_t*>(items), static_cast<std::int32_t*>(items) + length);
                     H5free_memory(items);
                   }
                   trial.see(found);
                 },
                 read_new<std::vector<std::vector<std::int32_t>>>});
}

/// Labelled, as libhdf5 takes it.
struct PlainLabelled {
  std::int64_t time;
  float energy;
  const char* label;

  static Id type() {
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(PlainLabelled));
    checked(H5Tinsert(type, "time", offsetof(PlainLabelled, time), H5T_NATIVE_INT64));
    checked(H5Tinsert(type, "energy", offsetof(PlainLabelled, energy), H5T_NATIVE_FLOAT));
    checked(H5Tinsert(type, "label", offsetof(PlainLabelled, label), h5::string_type()));
    return type;
  }
};

void see_table(const Trial& trial, const std::vector<Labelled>& table) {
  if (!trial.is_checked()) return;
  for (const Labelled& row : table) trial.see(row.time), trial.see(row.energy), trial.see(row.label);
}

void add_tables(Everyday& list) {
  const std::size_t count = list.scaled(200000);
  const auto table = values_of(count, [](std::size_t at) {
    return Labelled{static_cast<std::int64_t>(at), static_cast<float>(at % 977), label_at(at)};
  });
  list.add_both(
      "table_with_strings",
      {[=](const Libhdf5Trial& trial) {
         std::vector<PlainLabelled> staged;
         staged.reserve(count);
         for (const Labelled& row : *table) staged.push_back({row.time, row.energy, row.label.c_str()});
         const Id type = PlainLabelled::type();
         h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, staged.data());
       },
       [=](const Slab5Trial& trial) { trial.create().write("d", *table).value(); }},
      {[=](const Libhdf5Trial& trial) {
         std::vector<PlainLabelled> staged(count);
         h5::read(h5::dataset(trial.open()), PlainLabelled::type(), staged.data());
         std::vector<Labelled> found;
         found.reserve(count);
         for (const PlainLabelled& row : staged) {
           found.push_back({row.time, row.energy, row.label});
           H5free_memory(const_cast<char*>(row.label));
         }
         see_table(trial, found);
       },
       [](const Slab5Trial& trial) { see_table(trial, trial.open().read<std::vector<Labelled>>("d").value()); }});

  const std::size_t many = list.scaled(1000000);
  const auto padded = values_of(many, [](std::size_t at) {
    return Padded{static_cast<std::int8_t>(at % 7), static_cast<double>(at) / 4, static_cast<std::int16_t>(at % 999)};
  });
  const Datatype packed = Datatype::compound({{"kind", Datatype::of<std::int8_t>()},
                                              {"value", Datatype::of<double>()},
                                              {"channel", Datatype::of<std::int16_t>()}})
                              .value();
  list.add_write("write_padded_structs", writing(padded), reading<Picked>(many));
  list.add_write("write_packed_structs", writing(padded, {.datatype = packed}), reading<Picked>(many));
  list.add_read("read_some_members", writing(padded, {.datatype = packed}), reading<Picked>(many));
}

}  // namespace

void add_type_workloads(Everyday& list) {
  add_numbers(list);
  add_enumerations(list);
  add_strings(list);
  add_single_strings(list);
  add_ragged_rows(list);
  add_tables(list);
}

}  // namespace slab5::bench
