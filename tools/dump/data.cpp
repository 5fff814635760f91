#include "dump/data.hpp"

#include <algorithm>
#include <set>

#include "dump/batches.hpp"
#include "dump/binary.hpp"
#include "dump/boxes.hpp"
#include "dump/data_lines.hpp"
#include "dump/references.hpp"
#include "frame/names.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

Output& target_of(const DumpSession& session, const Source& source) {
  return source.is_attribute() && !session.settings.attributes_to_output ? session.out : session.values;
}

/// Prints the elements of one DATA block.
class ValuePrinter {
 public:
  /// Lines after an element's first stand at `element_indent`.
  ValuePrinter(DumpSession& session, const Source& source, ElementFormat format, bool indices,
               std::size_t element_indent)
      : session_(session),
        source_(source),
        format_(std::move(format)),
        target_(target_of(session, source)),
        lines_(target_, {session.indent - kIndentStep, session.settings.width, indices, &target_ != &session.out}),
        element_indent_(element_indent),
        as_text_(session.settings.bytes_as_text && source.type().type_class() == TypeClass::integer &&
                 source.type().size() == 1) {}

  /// `more_follow` says that more elements follow this selection within the same DATA block.
  Result<void> print(const Selection& selection, GridPosition position, bool more_follow) {
    const std::size_t size = format_.memory_type().size();
    const auto print_batch = [&](std::span<const std::byte> bytes) {
      for (std::size_t at = 0; at < bytes.size(); at += size) {
        print_element(bytes.data() + at, position, more_follow);
        position.advance();
      }
    };
    return print_batches(session_, source_, selection, format_.memory_type(), target_, print_batch);
  }

 private:
  void print_element(const std::byte* element, const GridPosition& position, bool more_follow) {
    text_.clear();
    if (as_text_) {
      append_character(load<char>(element), session_.settings.style.text, text_);
      return lines_.add_character(text_, position);
    }
    format_.append(element, element_indent_, text_);
    if (more_follow || position.takes_comma()) text_ += ',';
    lines_.add(text_, position);
  }

  DumpSession& session_;
  const Source& source_;
  ElementFormat format_;
  Output& target_;
  DataLines lines_;
  std::size_t element_indent_;
  bool as_text_;
  std::string text_;
};

void warn_of_missing_sources(DumpSession& session, const Source& source) {
  if (source.is_attribute()) return;
  for (const Error& missing : source.object().as_dataset()->missing_sources().value_or(std::vector<Error>())) {
    session.out.warn(std::string(missing.message()) + "; what it lacks is filled or left out");
  }
}

Result<void> print_values(DumpSession& session, const Source& source, const Hyperslab* subset) {
  const Selection selection = subset != nullptr ? Selection(*subset) : Selection::all();
  warn_of_missing_sources(session, source);
  if (source.type().type_class() == TypeClass::reference) return print_references(session, source, selection);
  if (session.settings.binary) return write_binary(session, source, selection);
  if (contains_class(source.type(), TypeClass::time)) {
    session.out.warn(error_at(source.object(), ErrorCode::unsupported, "the DDL has no notation for times").message());
    return {};
  }

  SLAB5_TRY_ASSIGN(ElementFormat format, element_format(session, source.object(), source.type()));
  const std::uint64_t element_size = source.is_attribute() ? 0 : libhdf5_size(format.memory_type());
  ValuePrinter printer(session, source, std::move(format), session.settings.indices, session.indent);
  return printer.print(
      selection, subset != nullptr ? GridPosition(*subset) : GridPosition(source.space().shape, element_size), false);
}

void print_data_block(DumpSession& session, const Source& source, const Hyperslab* subset) {
  session.open("DATA {");
  session.check(print_values(session, source, subset));
  session.close_loosely();
}

Result<void> print_region_values(DumpSession& session, const Source& source, const Selection& region) {
  if (session.settings.binary) return write_binary(session, source, region);
  SLAB5_TRY_ASSIGN(std::uint64_t left, region.element_count(source.space()));
  SLAB5_TRY_ASSIGN(ElementFormat format, element_format(session, source.object(), source.type()));
  ValuePrinter printer(session, source, std::move(format), /*indices=*/false, session.indent + kIndentStep);
  Result<void> status;
  for_each_box(region, [&](const Shape& first, const Shape& last) {
    Shape count = last;
    for (std::size_t axis = 0; axis < count.rank(); ++axis) count[axis] += 1 - first[axis];
    left -= count.element_count();
    status = printer.print(Hyperslab{.start = first, .count = count}, GridPosition(count, 0), left != 0);
    return status ? Step::proceed : Step::stop;
  });
  return status;
}

}  // namespace

std::string join_numbers(const Shape& numbers, std::string_view separator) {
  std::string text;
  for (const std::uint64_t number : numbers) {
    text.append(text.empty() ? "" : separator).append(number == unlimited ? "H5S_UNLIMITED" : std::to_string(number));
  }
  return text;
}

Result<ElementFormat> element_format(DumpSession& session, const Object& holder, const Datatype& type) {
  const auto name_reference = [&](const Reference& reference, ReferenceFormat form) {
    return nested_reference_text(session, holder, reference, form);
  };
  SLAB5_TRY_ASSIGN(ElementFormat format, ElementFormat::make(type, session.settings.style, name_reference));
  format.on_hidden_value([&, reported = std::set<std::string>()](const std::string& value) mutable {
    constexpr std::size_t kMostWarnings = 10;
    if (reported.size() == kMostWarnings || !reported.insert(value).second) return;
    session.out.warn(holder.path() + ": the value " + value +
                     " has no name, and prints as all ones, as in h5dump; 'slab5 show' prints it as it is");
  });
  return format;
}

std::string type_text(const DumpSession& session, const Datatype& type, std::size_t indent) {
  std::string ddl = type.ddl(indent);
  if (!contains_class(type, TypeClass::enumeration)) return ddl;
  std::string text;
  for (std::string_view rest = ddl; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const std::size_t margin = line.find_first_not_of(' ');
    if (session.overflows(line.size()) && margin < line.size() && line[margin] == '"') text.append(margin, ' ') += '\n';
    text += rest.substr(0, line.size() + 1);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return text;
}

void print_datatype(DumpSession& session, const Source& source) {
  const Address committed = source.committed_type();
  const std::string path =
      committed.defined() ? session.catalog(source.object()).path_of(source.object(), committed) : "";
  if (path.empty()) return session.line("DATATYPE  ", type_text(session, source.type(), session.indent));
  session.line("DATATYPE  \"", path, '"');
}

void print_dataspace(DumpSession& session, const Source& source) {
  Dataspace space = source.space();
  if (std::count(space.max_shape.begin(), space.max_shape.end(), unlimited) > 0) {
    // In a file whose lengths are narrower than 8 bytes, h5dump shows an unlimited size as the stored number.
    const unsigned unused_bits = 64U - 8U * source.object().file().file_info().value_or(FileInfo{}).size_of_lengths;
    std::replace(space.max_shape.begin(), space.max_shape.end(), unlimited, unlimited >> unused_bits);
  }
  if (space.rank() == 0) return session.line("DATASPACE  ", space.is_null ? "NULL" : "SCALAR");
  session.line("DATASPACE  SIMPLE { ( ", join_numbers(space.shape, ", "), " ) / ( ",
               join_numbers(space.max_shape, ", "), " ) }");
}

void print_data(DumpSession& session, const Source& source) { print_data_block(session, source, nullptr); }

Result<Hyperslab> complete_subset(Hyperslab subset, const Source& source) {
  const std::size_t rank = source.space().rank();
  for (Shape* const part : {&subset.start, &subset.stride, &subset.count, &subset.block}) {
    if (!part->empty() && part->rank() != rank) {
      return error_at(
          source.object(), ErrorCode::invalid_argument,
          "the subset has rank " + std::to_string(part->rank()) + ", but the dataset has rank " + std::to_string(rank));
    }
    while (part->rank() < rank) part->push_back(part == &subset.start ? 0 : 1);
  }
  const Result<std::uint64_t> count = Selection(subset).element_count(source.space());
  if (!count) return error_at(source.object(), count.error().code(), count.error().message());
  return subset;
}

void print_subset(DumpSession& session, const Source& source, const Hyperslab& subset) {
  session.open("SUBSET {");
  session.line("START ( ", join_numbers(subset.start, ", "), " );");
  session.line("STRIDE ( ", join_numbers(subset.stride, ", "), " );");
  session.line("COUNT ( ", join_numbers(subset.count, ", "), " );");
  session.line("BLOCK ( ", join_numbers(subset.block, ", "), " );");
  print_data_block(session, source, &subset);
  session.close_loosely();
}

void print_region_data(DumpSession& session, const Source& source, const Selection& region) {
  session.open("DATA {");
  session.check(print_region_values(session, source, region));
  session.close();
}

}  // namespace slab5::tool
