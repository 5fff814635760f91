#include "values/columns.hpp"

namespace slab5::tool {
namespace {

void add_columns(const Column& whole, Splitting splitting, std::vector<Column>& columns) {
  const auto& [name, stored, native, offset] = whole;
  const std::string prefix = name.empty() ? "" : name + '.';
  const auto add_item = [&](const std::string& item_name, std::uint32_t index) {
    const Datatype& item = whole.native.base();
    add_columns({item_name, whole.stored.base(), item, whole.offset + index * item.size()}, splitting, columns);
  };
  if (!stored.members().empty()) {
    for (std::size_t i = 0; i < stored.members().size(); ++i) {
      const Member& member = native.members()[i];
      add_columns({prefix + member.name, stored.members()[i].type, member.type, offset + member.offset}, splitting,
                  columns);
    }
  } else if (splitting == Splitting::all && stored.type_class() == TypeClass::complex) {
    add_item(prefix + "real", 0);
    add_item(prefix + "imag", 1);
  } else if (splitting == Splitting::all && stored.type_class() == TypeClass::array) {
    const auto count = static_cast<std::uint32_t>(stored.array_shape().element_count());
    for (std::uint32_t index = 0; index < count; ++index) add_item(name + '[' + std::to_string(index) + ']', index);
  } else {
    columns.push_back(whole);
  }
}

}  // namespace

std::vector<Column> columns_of(const Datatype& stored, const Datatype& native, Splitting splitting) {
  std::vector<Column> columns;
  add_columns({"", stored, native, 0}, splitting, columns);
  return columns;
}

}  // namespace slab5::tool
