// Tables, as vectors of structs.
#include "everyday.hpp"

namespace slab5::bench {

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

struct Vertex {
  double x;
  double y;
  double z;
};
SLAB5_COMPOUND(Vertex, x, y, z);

struct Particle {
  std::int32_t id;
  Vertex origin;
  std::array<float, 3> momentum;
  char name[10];  // NOLINT(modernize-avoid-c-arrays): this is how a struct holds a fixed string.
};
SLAB5_COMPOUND(Particle, id, origin, momentum, name);

struct Flagged {
  double time;
  float level;
  bool valid;
};
SLAB5_COMPOUND(Flagged, time, level, valid);

namespace {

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

void see_row(const Trial& trial, const Padded& row) {
  trial.see(row.kind), trial.see(row.value), trial.see(row.channel);
}

void see_row(const Trial& trial, const Particle& row) {
  trial.see(row.id), trial.see(row.origin), trial.see(row.momentum), trial.see(std::string_view(row.name));
}

void see_row(const Trial& trial, const Flagged& row) {
  trial.see(row.time), trial.see(row.level), trial.see(row.valid);
}

template <class Row>
void see_rows(const Trial& trial, std::span<Row> rows) {
  if (!trial.is_checked()) return;
  for (const Row& row : rows) see_row(trial, row);
}

/// As reading(), for a struct with padding. `type` describes it to libhdf5.
template <class Row>
Job reading_rows(std::size_t count, const Datatype& type = Datatype::of<Row>()) {
  return {[=](const Libhdf5Trial& trial) {
            const std::span<Row> rows = trial.room<Row>(count);
            h5::read(h5::dataset(trial.open()), h5::type(type), rows.data());
            see_rows(trial, rows);
          },
          [=](const Slab5Trial& trial) {
            const std::span<Row> rows = trial.room<Row>(count);
            trial.open().dataset("d").value().read_into(rows).value();
            see_rows(trial, rows);
          }};
}

/// Overwrites the member "value" of all rows.
Job writing_values(std::size_t count) {
  const auto values = values_of(count, [](std::size_t at) { return static_cast<double>(at % 4099); });
  return {[=](const Libhdf5Trial& trial) {
            const Id type = h5::type(Datatype::compound({{"value", Datatype::of<double>()}}).value());
            h5::write(h5::dataset(trial.edit()), type, values->data());
          },
          [=](const Slab5Trial& trial) { trial.edit().dataset("d").value().write_column("value", *values).value(); }};
}

/// The type that NumPy would give the same members: in their order, without padding.
Datatype without_padding(const Datatype& type) {
  std::vector<Member> members;
  for (const Member& member : type.members()) members.push_back({member.name, member.type});
  return Datatype::compound(members).value();
}

void add_nested_structs(Everyday& list) {
  const std::size_t count = list.scaled(300000);
  const auto particles = values_of(count, [](std::size_t at) {
    const auto place = static_cast<double>(at % 977);
    Particle made{static_cast<std::int32_t>(at), {place, -place, place / 2}, {1, 2, static_cast<float>(at % 13)}, {}};
    label_at(at).copy(made.name, sizeof made.name - 1);
    return made;
  });
  list.add_both("nested_structs", writing(particles, {.datatype = without_padding(Datatype::of<Particle>())}),
                reading_rows<Particle>(count));
}

void add_table_with_booleans(Everyday& list) {
  const std::size_t count = list.scaled(1000000);
  const auto rows = values_of(count, [](std::size_t at) {
    return Flagged{static_cast<double>(at), static_cast<float>(at % 977), scrambled(at) % 3 == 0};
  });
  const Datatype in_memory = Datatype::compound({{"time", Datatype::of<double>(), offsetof(Flagged, time)},
                                                 {"level", Datatype::of<float>(), offsetof(Flagged, level)},
                                                 {"valid", Datatype::of<bool>(), offsetof(Flagged, valid)}},
                                                sizeof(Flagged))
                                 .value();
  list.add_both("table_with_booleans",
                {[=](const Libhdf5Trial& trial) {
                   const Id type = h5::type(in_memory);
                   const DatasetOptions options{.shape = {count}, .datatype = without_padding(in_memory)};
                   h5::write(h5::create_dataset(trial.create(), type, options), type, rows->data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *rows).value(); }},
                reading_rows<Flagged>(count, in_memory));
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
  list.add_read("read_padded_structs", writing(padded), reading_rows<Padded>(many));
  list.add_read("read_packed_structs", writing(padded, {.datatype = packed}), reading_rows<Padded>(many));
  list.add_edit("write_one_member", writing(padded, {.datatype = packed}), writing_values(many), reading<Picked>(many));
}

}  // namespace

void add_table_workloads(Everyday& list) {
  add_tables(list);
  add_nested_structs(list);
  add_table_with_booleans(list);
}

}  // namespace slab5::bench
