// The formats that a part can be exported to.
#pragma once

#include "frame/new_file.hpp"
#include "parts/part.hpp"

namespace slab5::tool {

struct ExportJob {
  const Part& part;
  const Arguments& arguments;
  NewFile& file;
  /// For warnings.
  Output& out;
};

Result<void> export_npy(const ExportJob& job);
Result<void> export_csv(const ExportJob& job);
Result<void> export_json(const ExportJob& job);
/// ErrorCode::unsupported in a build without libpng.
Result<void> export_png(const ExportJob& job);

/// Appends the text of the element that is the `ordinal`th in row-major order.
using ElementWriter = FunctionRef<void(std::uint64_t ordinal, const std::byte* element, std::string& text)>;

/// Reads the part as `type` and appends the texts to the file. They are made on all cores unless the type has
/// references.
Result<void> write_element_texts(const ExportJob& job, const Datatype& type, ElementWriter write);

}  // namespace slab5::tool
