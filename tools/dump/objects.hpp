// Groups, datasets, committed types, attributes and links in the DDL.
#pragma once

#include <string_view>

#include "dump/session.hpp"

namespace slab5::tool {

/// Prints the object under the name `title`, with all that it holds. Only a dataset takes a subset.
void print_object(DumpSession& session, std::string_view title, const Object& object,
                  const Hyperslab* subset = nullptr);
void print_attribute(DumpSession& session, const Object& owner, std::string_view name);
/// A soft, external or user-defined link. `followed_from` is its group, if an external link's object is to be shown.
void print_link(DumpSession& session, std::string_view title, const Link& link, const Group* followed_from);

}  // namespace slab5::tool
