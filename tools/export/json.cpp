// Nested arrays, as NumPy's tolist() gives them.
#include <algorithm>

#include "export/formats.hpp"
#include "values/element_json.hpp"
#include "values/reference_paths.hpp"

namespace slab5::tool {
namespace {

/// The axes before the first empty one still give arrays.
Result<void> write_empty_arrays(const Shape& shape, NewFile& file) {
  constexpr std::uint64_t kMostArrays = std::uint64_t{1} << 24U;
  const Shape outer(std::span(shape.begin(), std::find(shape.begin(), shape.end(), 0)));
  if (outer.element_count() > kMostArrays) return Error(ErrorCode::limit, "it would be over 16 million empty arrays");
  const JsonNesting nesting(outer);
  std::string text;
  for (std::uint64_t ordinal = 0; ordinal < outer.element_count(); ++ordinal, text += "[]") {
    nesting.append_before(ordinal, text);
  }
  nesting.append_before(outer.element_count(), text);
  return file.append(text + '\n');
}

}  // namespace

Result<void> export_json(const ExportJob& job) {
  const Part& part = job.part;
  if (part.is_null()) return job.file.append("null\n");
  if (part.size() == 0) return write_empty_arrays(part.shape(), job.file);
  ReferencePaths paths;
  SLAB5_TRY_ASSIGN(const JsonFormat format,
                   JsonFormat::make(part.type(), JsonStyle::lossless, paths.namer(part.source().object())));
  const JsonNesting nesting(part.shape());
  SLAB5_TRY(write_element_texts(job, format.memory_type(),
                                [&](std::uint64_t ordinal, const std::byte* element, std::string& text) {
                                  nesting.append_before(ordinal, text);
                                  format.append(element, text);
                                }));
  std::string end;
  nesting.append_before(part.size(), end);
  return job.file.append(end + '\n');
}

}  // namespace slab5::tool
