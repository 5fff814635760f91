// Groups, links, attributes and whole files.
#include "everyday.hpp"

namespace slab5::bench {
namespace {

using Samples = std::array<double, 16>;

std::string name_at(std::size_t at) { return "item" + std::to_string(at); }
Samples samples_at(std::size_t at) { return {1, static_cast<double>(at)}; }

/// A small dataset with an attribute.
void add_item(hid_t parent, std::size_t at) {
  static const hid_t kSpace = H5Scopy(h5::space({Samples().size()}));
  const Id dataset = h5::create_dataset(parent, name_at(at), H5T_NATIVE_DOUBLE, kSpace);
  h5::write(dataset, H5T_NATIVE_DOUBLE, samples_at(at).data());
  h5::create_attribute(dataset, "gain", H5T_NATIVE_DOUBLE, &samples_at(at)[1]);
}
void add_item(const Group& parent, std::size_t at) {
  parent.write(name_at(at), samples_at(at)).value().set_attribute("gain", samples_at(at)[1]).value();
}

void see_item(const Trial& trial, hid_t parent, const std::string& path) {
  Samples samples{};
  h5::read(h5::dataset(parent, path), H5T_NATIVE_DOUBLE, samples.data());
  trial.see(samples);
}
void see_item(const Trial& trial, const Group& parent, const std::string& path) {
  trial.see(parent.read<Samples>(path).value());
}

Id add_group(hid_t parent, const std::string& name) { return h5::create_group(parent, name); }
Group add_group(const Group& parent, const std::string& name) { return parent.create_group(name).value(); }

/// The groups "item0", ... each have as many items.
Job making_tree(std::size_t groups, std::size_t items) {
  return both([=](const auto& trial) {
    const auto file = trial.create();
    for (std::size_t at = 0; at < groups; ++at) {
      const auto group = add_group(file, name_at(at));
      for (std::size_t item = 0; item < items; ++item) add_item(group, item);
    }
  });
}

/// Sees each object's path and number of attributes, and a dataset's shape.
Job visiting() {
  return {
      [](const Libhdf5Trial& trial) {
        const auto see = [](hid_t root, const char* path, const H5O_info2_t* info, void* context) -> herr_t {
          if (std::string_view(path) == ".") return 0;
          Shape shape = Shape::filled(info->type == H5O_TYPE_DATASET ? 1 : 0, 0);
          if (!shape.empty()) H5Sget_simple_extent_dims(Id(H5Dget_space(h5::dataset(root, path))), &shape[0], nullptr);
          const Trial& seer = *static_cast<const Trial*>(context);
          seer.see(std::string_view(path)), seer.see(info->num_attrs), seer.see(shape.element_count());
          return 0;
        };
        Trial seer = trial;
        checked(H5Ovisit3(trial.open(), H5_INDEX_NAME, H5_ITER_INC, see, &seer, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS));
      },
      [](const Slab5Trial& trial) {
        const auto see = [&](std::string_view path, const Object& object) {
          const Shape shape =
              object.kind() == ObjectKind::dataset ? object.as_dataset().value().shape().value() : Shape();
          trial.see(path), trial.see(object.info().value().attribute_count), trial.see(shape.element_count());
        };
        trial.open().visit(see).value();
      }};
}

/// The names in the root, in order.
Job listing() {
  return {[](const Libhdf5Trial& trial) {
            std::vector<std::string> names;
            const auto add = [](hid_t, const char* name, const H5L_info2_t*, void* list) -> herr_t {
              return static_cast<std::vector<std::string>*>(list)->emplace_back(name), 0;
            };
            checked(H5Literate2(trial.open(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
            for (const std::string& name : names) trial.see(name);
          },
          [](const Slab5Trial& trial) {
            for (const Link& link : trial.open().links().value()) trial.see(link.name);
          }};
}

void add_trees(Everyday& list) {
  const std::size_t items = list.scaled(500);
  const Job tree = making_tree(10, items);
  list.add_read("visit_objects", tree, visiting());
  list.add_read("open_by_path", tree, both([=](const auto& trial) {
                  const auto file = trial.open();
                  for (std::size_t at = 0; at < 10 * items; ++at) {
                    see_item(trial, file, name_at(at % 10) + "/" + name_at(scrambled(at) % items));
                  }
                }));
  const std::size_t groups = list.scaled(10000);
  list.add_write("create_groups", making_tree(groups, 0), listing());
  list.add_read("list_links", making_tree(groups, 0), listing());

  /// Every `step`th item of each group.
  const auto removing = [=](std::size_t step, std::size_t count) {
    const auto path = [=](std::size_t at) { return name_at(at % 10) + "/" + name_at(at / 10 * step); };
    return Job{[=](const Libhdf5Trial& trial) {
                 const Id file = trial.edit();
                 for (std::size_t at = 0; at < count; ++at) checked(H5Ldelete(file, path(at).c_str(), H5P_DEFAULT));
               },
               [=](const Slab5Trial& trial) {
                 const File file = trial.edit();
                 for (std::size_t at = 0; at < count; ++at) file.remove(path(at)).value();
               }};
  };
  list.add_edit("delete_objects", tree, removing(2, 10 * (items / 2)), visiting());
  list.add_edit("delete_one_object", tree, removing(1, 1), visiting());
  list.add_edit("add_one_object", tree, both([=](const auto& trial) { add_item(trial.edit(), 10); }), visiting());
  list.add_edit(
      "rename_links", making_tree(groups / 4, 0),
      {[=](const Libhdf5Trial& trial) {
         const Id file = trial.edit();
         for (std::size_t at = 0; at < groups / 4; ++at) {
           checked(H5Lmove(file, name_at(at).c_str(), file, name_at(groups + at).c_str(), H5P_DEFAULT, H5P_DEFAULT));
         }
       },
       [=](const Slab5Trial& trial) {
         const File file = trial.edit();
         for (std::size_t at = 0; at < groups / 4; ++at) file.move(name_at(at), name_at(groups + at)).value();
       }},
      listing());
  list.add_edit("copy_objects", making_tree(1, 4 * items),
                {[](const Libhdf5Trial& trial) {
                   const Id file = trial.edit();
                   checked(H5Ocopy(file, "item0", file, "copy", H5P_DEFAULT, H5P_DEFAULT));
                 },
                 [](const Slab5Trial& trial) {
                   const File file = trial.edit();
                   copy_object(file.group("item0").value(), file, "copy").value();
                 }},
                visiting());
  list.add_edit(
      "edit_one_attribute", tree,
      {[](const Libhdf5Trial& trial) {
         const double gain = 0.5;
         const Id dataset = h5::dataset(trial.edit(), "item7/item0");
         checked(H5Awrite(Id(H5Aopen(dataset, "gain", H5P_DEFAULT)), H5T_NATIVE_DOUBLE, &gain));
       },
       [](const Slab5Trial& trial) { trial.edit().dataset("item7/item0").value().set_attribute("gain", 0.5).value(); }},
      {[](const Libhdf5Trial& trial) {
         double gain = 0;
         h5::read_attribute(h5::dataset(trial.open(), "item7/item0"), "gain", H5T_NATIVE_DOUBLE, &gain);
         trial.see(gain);
       },
       [](const Slab5Trial& trial) {
         trial.see(trial.open().dataset("item7/item0").value().attribute<double>("gain").value());
       }});
}

/// Each of the groups gets `count` attributes, which are numbers and strings in turn.
Job making_attributes(std::size_t groups, std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.create();
            const Id text_type = h5::string_type();
            for (std::size_t owner = 0; owner < groups; ++owner) {
              const Id group = h5::create_group(file, name_at(owner));
              for (std::uint64_t at = 0; at < count; ++at) {
                const std::string name = name_at(at);
                const char* const text = name.c_str();
                at % 2 == 0 ? h5::create_attribute(group, name, H5T_NATIVE_UINT64, &at)
                            : h5::create_attribute(group, name, text_type, static_cast<const void*>(&text));
              }
            }
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.create();
            for (std::size_t owner = 0; owner < groups; ++owner) {
              const Group group = file.create_group(name_at(owner)).value();
              for (std::uint64_t at = 0; at < count; ++at) {
                const std::string name = name_at(at);
                (at % 2 == 0 ? group.set_attribute(name, at) : group.set_attribute(name, name)).value();
              }
            }
          }};
}

herr_t see_attribute(hid_t owner, const char* name, const H5A_info_t* /*info*/, void* context) {
  const Trial& trial = *static_cast<const Trial*>(context);
  const Id attribute = H5Aopen(owner, name, H5P_DEFAULT);
  const Id type = H5Aget_type(attribute);
  if (std::uint64_t number = 0; H5Tget_class(type) != H5T_STRING) {
    checked(H5Aread(attribute, H5T_NATIVE_UINT64, &number));
    trial.see(number);
  } else {
    char* text = nullptr;
    checked(H5Aread(attribute, type, static_cast<void*>(&text)));
    trial.see(std::string(text));
    H5free_memory(text);
  }
  return 0;
}

/// Lists the attributes, and reads each by its type.
Job reading_attributes(std::size_t groups) {
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.open();
            Trial seer = trial;
            for (std::size_t owner = 0; owner < groups; ++owner) {
              const Id group = H5Gopen2(file, name_at(owner).c_str(), H5P_DEFAULT);
              checked(H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, see_attribute, &seer));
            }
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.open();
            for (std::size_t owner = 0; owner < groups; ++owner) {
              const Group group = file.group(name_at(owner)).value();
              for (const std::string& name : group.attribute_names().value()) {
                const Attribute attribute = group.open_attribute(name).value();
                attribute.datatype().type_class() != TypeClass::string
                    ? trial.see(attribute.read<std::uint64_t>().value())
                    : trial.see(attribute.read<std::string>().value());
              }
            }
          }};
}

void add_attributes(Everyday& list) {
  const std::size_t groups = list.scaled(1000);
  list.add_both("few_attributes", making_attributes(groups, 6), reading_attributes(groups));
  list.add_both("many_attributes", making_attributes(2, list.scaled(2000)), reading_attributes(2));
  const Job old =
      both([make = making_attributes(2, list.scaled(1000))](const auto& trial) { run(make, trial.earliest()); });
  list.add_both("old_header_attributes", old, reading_attributes(2));
}

void add_link(hid_t parent, const std::string& name, const std::string& file) {
  checked(H5Lcreate_external(file.c_str(), name.c_str(), parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}
void add_link(const Group& parent, const std::string& name, const std::string& file) {
  parent.create_external_link(name, file, name).value();
}

void add_files(Everyday& list) {
  const std::size_t count = list.scaled(300);
  const Job make = both([=](const auto& trial) {
    const auto index = trial.create();
    for (std::size_t at = 1; at <= count; ++at) {
      add_item(trial.create(at), at);
      add_link(index, name_at(at), trial.file_name(at));
    }
  });
  const Job follow = both([=](const auto& trial) {
    const auto index = trial.open();
    for (std::size_t at = 1; at <= count; ++at) see_item(trial, index, name_at(at));
  });
  list.add_write("create_small_files", make, follow);
  list.add_read("follow_external_links", make, follow);
}

}  // namespace

void add_object_workloads(Everyday& list) {
  add_trees(list);
  add_attributes(list);
  add_files(list);
}

}  // namespace slab5::bench
