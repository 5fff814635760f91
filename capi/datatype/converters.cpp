#include "capi/datatype/converters.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/error/stack.hpp"

namespace slab5::capi {
namespace {

/// What is known of one pair of classes.
struct ClassConverters {
  std::atomic<bool> is_used{false};
  /// Oldest first.
  std::vector<Registration> soft;
  /// The hard converters, and the pairs of types that the soft ones have been offered. A path without a function is one
  /// that all refused.
  std::vector<std::shared_ptr<ConverterPath>> paths;
};

struct ConverterTable {
  /// Converters call the library.
  RecursiveMutex mutex;
  std::atomic<unsigned> revision{0};
  std::array<std::array<ClassConverters, H5T_NCLASSES>, H5T_NCLASSES> by_classes;
};

ConverterTable& converter_table() {
  static auto& table = *new ConverterTable;
  return table;
}

ClassConverters& converters_between(const Type& source, const Type& target) {
  const auto index = [](const Type& type) { return type.is_variable_string() ? H5T_VLEN : type.type_class; };
  return converter_table().by_classes[index(source)][index(target)];
}

bool run_converter(ConverterPath& path, H5T_cmd_t command, const TypePtr& source, const TypePtr& target,
                   const InPlaceRun& run = {}, hid_t transfer_list = 0) {
  const TemporaryTypeId source_id(source);
  const TemporaryTypeId target_id(target);
  path.state.command = command;
  return path.registration.function(source_id.get(), target_id.get(), &path.state, run.count, run.stride,
                                    run.background_stride, run.buffer, run.background, transfer_list) >= 0;
}

/// Null if the converter refuses its types.
std::shared_ptr<ConverterPath> open_path(const Registration& registration) {
  auto path = std::make_shared<ConverterPath>(ConverterPath{registration});
  return run_converter(*path, H5T_CONV_INIT, registration.source, registration.target) ? path : nullptr;
}

void close_paths(ClassConverters& converters, FunctionRef<bool(const Registration&)> is_closed) {
  auto& paths = converters.paths;
  const auto first = std::stable_partition(paths.begin(), paths.end(),
                                           [&](const auto& path) { return !is_closed(path->registration); });
  const std::vector<std::shared_ptr<ConverterPath>> closed(first, paths.end());
  paths.erase(first, paths.end());
  for (const auto& path : closed) {
    Registration& registration = path->registration;
    if (registration.function != nullptr) run_converter(*path, H5T_CONV_FREE, registration.source, registration.target);
    registration.function = nullptr;
  }
}

bool is_for_types(const Registration& registration, const Type& source, const Type& target) {
  return are_equal(*registration.source, source) && are_equal(*registration.target, target);
}

/// The newest converter that accepts the types.
std::shared_ptr<ConverterPath> open_soft_path(const ClassConverters& converters, const TypePtr& source,
                                              const TypePtr& target) {
  const std::vector<Registration> offered(converters.soft.rbegin(), converters.soft.rend());
  for (const Registration& soft : offered) {
    if (auto path = open_path({H5T_PERS_SOFT, soft.name, source, target, soft.function})) return path;
    clear_thread_errors();
  }
  return std::make_shared<ConverterPath>(ConverterPath{{H5T_PERS_SOFT, {}, source, target, nullptr}});
}

}  // namespace

void ConverterPath::convert(const TypePtr& source, const TypePtr& target, const InPlaceRun& run, hid_t transfer_list) {
  const std::lock_guard lock(converter_table().mutex);
  if (registration.function == nullptr || !run_converter(*this, H5T_CONV_CONV, source, target, run, transfer_list)) {
    fail(H5E_DATATYPE, H5E_CANTCONVERT, "the converter \"" + registration.name + "\" failed");
  }
}

void register_converter(Registration registration) {
  const Type& source = *registration.source;
  const Type& target = *registration.target;
  ClassConverters& converters = converters_between(source, target);
  const std::lock_guard lock(converter_table().mutex);
  converters.is_used = true;
  ++converter_table().revision;
  if (registration.kind == H5T_PERS_SOFT) {
    close_paths(converters, [](const Registration& old) { return old.kind == H5T_PERS_SOFT; });
    converters.soft.push_back(std::move(registration));
  } else if (!are_equal(source, target)) {
    auto path = open_path(registration);
    if (path == nullptr) fail(H5E_DATATYPE, H5E_CANTINIT, "the converter refuses its datatypes");
    close_paths(converters, [&](const Registration& old) { return is_for_types(old, source, target); });
    converters.paths.push_back(std::move(path));
  }
}

void unregister_converters(const Registration& pattern) {
  const auto is_named = [&](const Registration& old) {
    return (pattern.kind == H5T_PERS_DONTCARE || pattern.kind == old.kind) &&
           (pattern.name.empty() || pattern.name == old.name) &&
           (pattern.function == nullptr || pattern.function == old.function);
  };
  const auto matches = [&](const Registration& old) {
    if (!is_named(old)) return false;
    const TypePtr& source = pattern.source != nullptr ? pattern.source : old.source;
    const TypePtr& target = pattern.target != nullptr ? pattern.target : old.target;
    if (old.kind == H5T_PERS_HARD) return is_for_types(old, *source, *target);
    return &converters_between(*source, *target) == &converters_between(*old.source, *old.target);
  };
  const std::lock_guard lock(converter_table().mutex);
  ++converter_table().revision;
  for (auto& row : converter_table().by_classes) {
    for (ClassConverters& converters : row) {
      std::erase_if(converters.soft, matches);
      close_paths(converters, matches);
    }
  }
}

std::shared_ptr<ConverterPath> find_converter(const TypePtr& source, const TypePtr& target) {
  ClassConverters& converters = converters_between(*source, *target);
  if (!converters.is_used || are_equal(*source, *target)) return nullptr;
  const std::lock_guard lock(converter_table().mutex);
  for (const auto& path : converters.paths) {
    if (is_for_types(path->registration, *source, *target))
      return path->registration.function != nullptr ? path : nullptr;
  }
  if (converters.soft.empty() || are_native_numbers(source, target)) return nullptr;
  const std::shared_ptr<ConverterPath> path = open_soft_path(converters, source, target);
  converters.paths.push_back(path);
  return path->registration.function != nullptr ? path : nullptr;
}

unsigned converters_revision() { return converter_table().revision; }

bool are_native_numbers(const TypePtr& source, const TypePtr& target) {
  const auto is_native = [](const TypePtr& type) {
    const H5T_class_t kind = type->type_class;
    return (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_COMPLEX) && are_equal(*type, *native_type_of(type));
  };
  return is_native(source) && is_native(target);
}

}  // namespace slab5::capi
