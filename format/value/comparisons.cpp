// Comparisons of the public structs, which would be slow to compile in their headers.
#include <slab5/filter.hpp>
#include <slab5/link.hpp>
#include <slab5/reference.hpp>

namespace slab5 {

bool Filter::operator==(const Filter& other) const = default;

bool Link::operator==(const Link& other) const {
  return name == other.name && kind == other.kind && address == other.address && target == other.target &&
         file == other.file && creation_order == other.creation_order;
}

bool Reference::operator==(const Reference& other) const {
  return kind == other.kind && address == other.address && file == other.file && selection == other.selection &&
         attribute == other.attribute;
}

}  // namespace slab5
