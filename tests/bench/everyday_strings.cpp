// Strings, of a fixed and of a variable length.
#include <cstring>

#include "everyday.hpp"

namespace slab5::bench {
namespace {

Job writing_strings(const Values<std::string>& strings, const DatasetOptions& options = {}) {
  return {[=](const Libhdf5Trial& trial) {
            std::vector<const char*> staged;
            staged.reserve(strings->size());
            for (const std::string& text : *strings) staged.push_back(text.c_str());
            const Id type = h5::string_type();
            DatasetOptions shaped = options;
            shaped.shape = {staged.size()};
            h5::write(h5::create_dataset(trial.create(), type, shaped), type, staged.data());
          },
          [=](const Slab5Trial& trial) { trial.create().write("d", *strings, options).value(); }};
}

Job reading_strings(std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            std::vector<char*> staged(count);
            h5::read(h5::dataset(trial.open()), h5::string_type(), static_cast<void*>(staged.data()));
            const std::vector<std::string> strings(staged.begin(), staged.end());
            for (char* const text : staged) H5free_memory(text);
            trial.see(strings);
          },
          read_new<std::vector<std::string>>};
}

void add_fixed_strings(Everyday& list, const std::string& noun, std::size_t count, DatasetOptions options) {
  constexpr std::uint32_t kSize = 16;
  const auto labels = values_of(count, label_at);
  const Datatype fixed = Datatype::fixed_string(kSize).value();
  options.shape = {count};
  options.datatype = fixed;
  list.add_both(noun,
                {[=](const Libhdf5Trial& trial) {
                   std::vector<char> packed(count * kSize);
                   for (std::size_t at = 0; at < count; ++at) (*labels)[at].copy(&packed[at * kSize], kSize);
                   const Id type = h5::type(fixed);
                   h5::write(h5::create_dataset(trial.create(), type, options), type, packed.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *labels, options).value(); }},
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

/// Call number n reads the string at `place(n)`.
void add_single_strings(Everyday& list, const std::string& name, std::size_t (*place)(std::size_t)) {
  const std::size_t count = list.scaled(20000);
  const auto labels = values_of(count, label_at);
  list.add_read(name, writing_strings(labels),
                {[=](const Libhdf5Trial& trial) {
                   const Id dataset = h5::dataset(trial.open());
                   const Id type = h5::string_type();
                   const Id memory = h5::space({1});
                   const Id file = H5Dget_space(dataset);
                   for (std::size_t at = 0; at < count; ++at) {
                     char* label = nullptr;
                     h5::select(file, {{place(at) % count}, {1}});
                     h5::read(dataset, type, static_cast<void*>(&label), memory, file);
                     trial.see(std::string(label));
                     H5free_memory(label);
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const Dataset dataset = trial.open().dataset("d").value();
                   for (std::size_t at = 0; at < count; ++at)
                     trial.see(dataset.read<std::string>(Hyperslab{{place(at) % count}}).value());
                 }});
}

void add_variable_strings(Everyday& list) {
  const std::size_t count = list.scaled(200000);
  const DatasetOptions chunked{.chunks = {std::min<std::size_t>(count, 8192)}, .filters = {deflate(4)}};
  list.add_both("chunked_strings", writing_strings(values_of(count, label_at), chunked), reading_strings(count));

  const std::size_t few = list.scaled(5000);
  const auto documents = values_of(
      few, [](std::size_t at) { return std::string(200 + scrambled(at) % 4000, static_cast<char>('a' + at % 26)); });
  list.add_both("long_strings", writing_strings(documents), reading_strings(few));
}

void add_appended_strings(Everyday& list) {
  const std::size_t count = list.scaled(10000);
  const auto messages = values_of(count, [](std::size_t at) { return "the valve opened for " + label_at(at); });
  const DatasetOptions growing{.shape = {0}, .max_shape = {unlimited}, .chunks = {1024}};
  list.add_write("append_strings",
                 {[=](const Libhdf5Trial& trial) {
                    const Id type = h5::string_type();
                    const Id log = h5::create_dataset(trial.create(), type, growing);
                    const Id memory = h5::space({1});
                    for (hsize_t size = 1; size <= count; ++size) {
                      const char* const text = (*messages)[size - 1].c_str();
                      checked(H5Dset_extent(log, &size));
                      const Id file = H5Dget_space(log);
                      h5::select(file, {{size - 1}, {1}});
                      h5::write(log, type, static_cast<const void*>(&text), memory, file);
                    }
                  },
                  [=](const Slab5Trial& trial) {
                    const Dataset log = trial.create().create_dataset<std::string>("d", growing).value();
                    for (const std::string& message : *messages) log.append(message).value();
                  }},
                 reading_strings(count));
}

}  // namespace

void add_string_workloads(Everyday& list) {
  add_fixed_strings(list, "fixed_strings", list.scaled(500000), {});
  const std::size_t count = list.scaled(200000);
  add_fixed_strings(list, "compressed_strings", count,
                    {.chunks = {std::min<std::size_t>(count, 8192)}, .filters = {deflate(4)}});
  add_single_strings(list, "read_single_strings", [](std::size_t at) { return at; });
  add_single_strings(list, "read_random_strings", [](std::size_t at) -> std::size_t { return scrambled(at); });
  add_variable_strings(list);
  add_appended_strings(list);
}

}  // namespace slab5::bench
