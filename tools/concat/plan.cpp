#include "concat/plan.hpp"

#include <algorithm>

namespace slab5::tool {
namespace {

bool decodes_alike(const Filter& left, const Filter& right) {
  // The first parameters of these two are only the versions of their writers.
  const std::size_t versions = left.id == FilterId::bitshuffle ? 2 : left.id == FilterId::zfp ? 1 : 0;
  const std::size_t skipped = std::min(versions, left.parameters.size());
  return left.id == right.id && left.parameters.size() == right.parameters.size() &&
         std::equal(left.parameters.data() + skipped, left.parameters.data() + left.parameters.size(),
                    right.parameters.data() + skipped);
}

Result<void> check_run(const Run& run, const Run& first, const Joining& joining) {
  const auto misfit = [&](const std::string& problem) {
    return Error(ErrorCode::wrong_type, problem).within(run.file);
  };
  if (run.options.is_null) return misfit("its dataspace is null");
  if (run.type().has_references()) return misfit("its references would not hold in a joined dataset");
  if (run.type() != first.type()) {
    const std::string text = to_string(run.type());
    const std::string other = to_string(first.type());
    return misfit("its type " + text + " is not " + (text == other ? "laid out as" : other + ", as") + " in " +
                  first.file);
  }
  Shape shape = joining.lifted(run.options.shape, 1);
  const Shape wanted = joining.lifted(first.options.shape, 1);
  SLAB5_TRY(shape.check("joined shape"));
  if (joining.axis >= shape.rank()) {
    const std::string advice = joining.stacks ? "" : "; --stack adds one";
    return misfit("its shape " + to_string(run.options.shape) + " has no axis " + std::to_string(joining.axis) +
                  advice);
  }
  shape[joining.axis] = wanted[joining.axis];
  if (shape == wanted) return {};
  return misfit("its shape " + to_string(run.options.shape) + " does not fit " + to_string(first.options.shape) +
                " in " + first.file + " along axis " + std::to_string(joining.axis));
}

}  // namespace

Shape Joining::lifted(const Shape& numbers, std::uint64_t number) const {
  if (!stacks || axis > numbers.rank()) return numbers;
  std::vector<std::uint64_t> longer(numbers.begin(), numbers.end());
  longer.insert(longer.begin() + static_cast<std::ptrdiff_t>(axis), number);
  return longer;
}

Hyperslab Run::place(const Joining& joining) const {
  const Shape count = joining.lifted(options.shape, 1);
  Shape start = Shape::filled(count.rank(), 0);
  start[joining.axis] = offset;
  return {start, count};
}

Result<Shape> line_up(std::vector<Run>& runs, const Joining& joining) {
  std::uint64_t length = 0;
  for (Run& run : runs) {
    SLAB5_TRY(check_run(run, runs[0], joining));
    run.offset = length;
    const std::uint64_t more = run.place(joining).count[joining.axis];
    if (more >= unlimited - length) return Error(ErrorCode::limit, "the joined axis would be too long");
    length += more;
  }
  Shape shape = runs[0].place(joining).count;
  shape[joining.axis] = length;
  return shape;
}

DatasetOptions options_for_copy(const DatasetOptions& first, const Joining& joining, const Shape& shape) {
  DatasetOptions options{.shape = shape, .fill = first.fill};
  if (first.layout != Layout::chunked) return options;
  options.chunks = joining.lifted(first.chunks, 1);
  options.filters = first.filters;
  options.max_shape = joining.lifted(first.max_shape, 1);
  // An empty run may have chunks that are longer than its axis.
  options.max_shape[joining.axis] =
      std::max({options.max_shape[joining.axis], shape[joining.axis], options.chunks[joining.axis]});
  return options;
}

bool passes_chunks(const Run& run, const Joining& joining, const DatasetOptions& joined) {
  const DatasetOptions& own = run.options;
  if (own.layout != Layout::chunked || own.unfiltered_edge_chunks || run.type().has_variable_parts()) return false;
  if (joining.lifted(own.chunks, 1) != joined.chunks || !has_same_fill(run, joined) ||
      !std::equal(own.filters.begin(), own.filters.end(), joined.filters.begin(), joined.filters.end(),
                  decodes_alike)) {
    return false;
  }
  const std::uint64_t chunk = joined.chunks[joining.axis];
  const std::uint64_t end = run.offset + run.place(joining).count[joining.axis];
  return run.offset % chunk == 0 && (end % chunk == 0 || end == joined.shape[joining.axis]);
}

bool has_same_fill(const Run& run, const DatasetOptions& joined) {
  const auto bytes_of = [&](const Value& fill) {
    const ConstElements elements = fill.elements();
    return fill.has_value() ? std::vector(elements.bytes.begin(), elements.bytes.end())
                            : std::vector<std::byte>(run.type().size());
  };
  return bytes_of(run.options.fill) == bytes_of(joined.fill);
}

}  // namespace slab5::tool
