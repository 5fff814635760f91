#include "values/reference_paths.hpp"

#include "frame/names.hpp"

namespace slab5::tool {

std::optional<std::string> ReferencePaths::find(const Object& holder, Address address) {
  const File file = holder.file();
  const auto [walk, is_new] = walks_.try_emplace(file.name());
  if (is_new) walk->second.run(file);
  return walk->second.path_of(address);
}

std::string ReferencePaths::path_of(const Object& holder, Address address) {
  return find(holder, address).value_or(address_name(address));
}

ReferenceNamer ReferencePaths::namer(const Object& holder) {
  return [this, holder](const Reference& reference, ReferenceFormat /*format*/) {
    if (reference.file.empty()) return reference_text(path_of(holder, reference.address), reference);
    const Result<Object> target = holder.follow(reference);
    const std::string path = target ? path_of(*target, target->address()) : address_name(reference.address);
    return reference_text(reference.file + ':' + path, reference);
  };
}

}  // namespace slab5::tool
