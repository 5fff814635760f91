// Reads a netCDF variable's values as they are meant: unpacked, and with NaN where they are missing.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <slab5/convert.hpp>
#include <slab5/selected_runs.hpp>

#include "format/base/count.hpp"
#include "format/base/result_limit.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/netcdf_model.hpp"
#include "lib/object/target_shape.hpp"

namespace slab5::internal {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// What a variable's attributes say of its stored values.
struct Packing {
  static Result<Packing> of(const Dataset& variable);

  /// Turns a batch of `Number`s into doubles in place, with NaN for the markers.
  template <class Number>
  static void mark_missing(MutableBytes batch, const std::vector<Number>& markers) {
    static_assert(sizeof(Number) == sizeof(double));
    for (std::byte* at = batch.data(); at != batch.data() + batch.size(); at += sizeof(double)) {
      Number stored{};
      std::memcpy(&stored, at, sizeof stored);
      const bool is_missing = std::find(markers.begin(), markers.end(), stored) != markers.end();
      const double value = is_missing ? kMissing : static_cast<double>(stored);
      std::memcpy(at, &value, sizeof value);
    }
  }

  void unpack(std::span<double> values) const {
    if (unsigned_range != 0) {
      for (double& value : values) value += value < 0 ? unsigned_range : 0;
    }
    if (scale == 1 && offset == 0) return;
    for (double& value : values) value = value * scale + offset;
  }

  double scale = 1;
  double offset = 0;
  /// The classic formats lack unsigned types, so `_Unsigned` marks a signed one that stands for one.
  double unsigned_range = 0;
};

/// The stored values that stand for a missing one.
template <class Number>
Result<std::vector<Number>> missing_markers(const Dataset& variable, const Datatype& type, const Packing& packing) {
  using Numbers = std::optional<std::vector<Number>>;
  SLAB5_TRY_ASSIGN(const Numbers fill, variable.attribute<Numbers>(kFillValueAttribute));
  std::vector<Number> markers = fill.value_or(std::vector<Number>());
  // Any value of a byte is likely to be meant, and a signed type's default lies amid the unsigned values.
  const bool takes_default = !fill && type.size() > 1 && packing.unsigned_range == 0;
  if (const Value usual = default_netcdf_fill(type); takes_default && usual.has_value()) {
    SLAB5_TRY_ASSIGN(markers.emplace_back(), usual.as<Number>());
  }
  // netCDF's other readers pass over a missing_value that is text, or that the type cannot hold.
  const Result<Numbers> missing = variable.attribute<Numbers>("missing_value");
  if (!missing && missing.error().code() != ErrorCode::wrong_type &&
      missing.error().code() != ErrorCode::out_of_range) {
    return missing.error();
  }
  if (missing && *missing) markers.insert(markers.end(), (*missing)->begin(), (*missing)->end());
  return markers;
}

/// The stored value that a marker of a wider type stands for: 1e20 means the nearest float.
double as_stored(double marker, const Datatype& type, double unsigned_range) {
  const bool is_float = type.type_class() == TypeClass::floating_point && type.size() == sizeof(float);
  if (is_float && std::abs(marker) <= std::numeric_limits<float>::max()) return static_cast<float>(marker);
  return marker >= unsigned_range / 2 ? marker - unsigned_range : marker;
}

Result<Packing> Packing::of(const Dataset& variable) {
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  SLAB5_TRY_ASSIGN(const auto scale, variable.attribute<std::optional<double>>("scale_factor"));
  SLAB5_TRY_ASSIGN(const auto offset, variable.attribute<std::optional<double>>("add_offset"));
  SLAB5_TRY_ASSIGN(const auto is_unsigned, variable.attribute<std::optional<std::string>>("_Unsigned"));
  Packing packing{scale.value_or(1), offset.value_or(0), 0};
  if (type.type_class() == TypeClass::integer && type.is_signed() && (is_unsigned == "true" || is_unsigned == "True")) {
    packing.unsigned_range = std::ldexp(1.0, static_cast<int>(type.bits().precision));
  }
  return packing;
}

/// `Number` holds each stored value exactly.
template <class Number>
Result<void> read_through(const Dataset& variable, const Datatype& type, const Selection& selection, Elements target) {
  SLAB5_TRY_ASSIGN(const Packing packing, Packing::of(variable));
  SLAB5_TRY_ASSIGN(std::vector<Number> markers, missing_markers<Number>(variable, type, packing));
  if constexpr (std::is_floating_point_v<Number>) {
    for (double& marker : markers) marker = as_stored(marker, type, packing.unsigned_range);
  }
  const Datatype exact = Datatype::of<double>();
  return variable.read_batches(
      Datatype::of<Number>(),
      [&](const Elements& batch) -> Result<void> {
        Packing::mark_missing(batch.bytes, markers);
        const std::span values(reinterpret_cast<double*>(batch.bytes.data()), batch.bytes.size() / sizeof(double));
        packing.unpack(values);
        const std::size_t size = values.size() * target.type.size();
        const Result<void> converted = convert_elements({exact, batch.bytes}, {target.type, target.bytes.first(size)});
        target.bytes = target.bytes.subspan(size);
        return converted ? converted : detail::locate(variable, converted.error());
      },
      selection);
}

/// `target` has room for exactly the selected values.
Result<void> read_stored_values(const Dataset& variable, const Selection& selection, const Elements& target) {
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  if (type.type_class() != TypeClass::integer || type.size() != sizeof(std::int64_t)) {
    return read_through<double>(variable, type, selection, target);
  }
  // As doubles, a marker of 64 bits would equal its neighbours.
  return type.is_signed() ? read_through<std::int64_t>(variable, type, selection, target)
                          : read_through<std::uint64_t>(variable, type, selection, target);
}

/// What of `selection` lies within `shape`, in the same order.
Selection part_within(const Selection& selection, const Shape& shape) {
  if (shape.element_count() == 0) return Selection::none();
  if (selection.kind() != Selection::Kind::points) return selection & Selection(Hyperslab{.count = shape});
  std::vector<std::uint64_t> kept;
  for (std::span rest = selection.coordinates(); !rest.empty(); rest = rest.subspan(shape.rank())) {
    if (std::equal(shape.begin(), shape.end(), rest.begin(), std::greater())) {
      kept.insert(kept.end(), rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(shape.rank()));
    }
  }
  return kept.empty() ? Selection::none() : Selection::points(shape.rank(), std::move(kept));
}

/// How many elements from number `offset` of `whole` on lie in one row, and how many of those lie within `own`.
std::pair<std::uint64_t, std::uint64_t> rest_of_row(std::uint64_t offset, const Shape& whole, const Shape& own) {
  const std::size_t last = whole.rank() - 1;
  const std::uint64_t column = offset % whole[last];
  bool is_within = column < own[last];
  for (std::size_t axis = last; axis-- > 0;) {
    offset /= whole[axis + 1];
    is_within = is_within && offset % whole[axis] < own[axis];
  }
  return {whole[last] - column, is_within ? own[last] - column : 0};
}

/// Reads a selection of `whole` from a variable that has only reached `own`. `read` gives the values that it has, and
/// `padding` stands for each of the others.
Result<void> read_padded(const Selection& selection, const Shape& whole, const Dataspace& own,
                         std::span<const std::byte> padding, std::span<std::byte> target,
                         FunctionRef<Result<void>(const Selection&, std::span<std::byte>)> read) {
  const std::size_t size = padding.size();
  if (selection.element_count(own).value_or(unlimited) == target.size() / size) return read(selection, target);
  const Selection reached = part_within(selection, own.shape);
  SLAB5_TRY_ASSIGN(const std::uint64_t count, reached.element_count(own));
  // They are read into the target's end, and move forward to their places.
  std::span<std::byte> values = target.last(static_cast<std::size_t>(count) * size);
  SLAB5_TRY(read(reached, values));
  SLAB5_TRY_ASSIGN(const SelectedRuns runs, SelectedRuns::make(selection, {whole}));
  std::byte* to = target.data();
  return runs.for_each([&](std::uint64_t offset, std::uint64_t length) {
    for (const std::uint64_t end = offset + length; offset < end;) {
      const auto [in_row, within] = rest_of_row(offset, whole, own.shape);
      const std::uint64_t taken = std::min(in_row, end - offset);
      const auto present = static_cast<std::size_t>(std::min(within, taken));
      std::memmove(std::exchange(to, to + present * size), values.data(), present * size);
      values = values.subspan(present * size);
      for (std::uint64_t left = taken - present; left > 0; --left) to = std::copy(padding.begin(), padding.end(), to);
      offset += taken;
    }
    return Result<void>();
  });
}

Result<void> check_result_size(const Dataset& variable, const Shape& shape, std::uint64_t element_size) {
  std::uint64_t size = element_size;
  // Rows take room even where they are empty.
  for (const std::uint64_t length : shape) size = checked_multiply(size, std::max<std::uint64_t>(length, 1));
  const std::uint64_t limit = largest_result(Handles::of(variable).file->options().limits);
  if (size <= limit) return {};
  return detail::locate(variable, result_too_large({shape, " elements"}, size, limit));
}

}  // namespace
}  // namespace slab5::internal

namespace slab5 {

using namespace internal;

Result<Shape> detail::unpacked_shape(const Dataset& variable, const Selection& selection, std::size_t rank) {
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  const Datatype number = Datatype::of<double>();
  if (const Result<void> converts = convert_elements({type}, {number}); !converts) {
    return locate(variable, converts.error());
  }
  SLAB5_TRY_ASSIGN(const Shape whole, netcdf_shape(variable));
  Result<Shape> selected = selection.shape({whole});
  if (!selected) return locate(variable, selected.error());
  Shape& shape = *selected;
  SLAB5_TRY(check_result_size(variable, shape, sizeof(double)));
  if (rank == 1) return Shape{shape.element_count()};
  squeeze(shape, rank);
  if (rank == any_rank || rank == shape.rank()) return selected;
  return locate(variable, rank_mismatch(rank, shape));
}

Result<void> detail::read_unpacked(const Dataset& variable, const Selection& selection, const Shape& wanted,
                                   const Shape& found, const Elements& target) {
  if (wanted.element_count() == 0 && found.element_count() == 0) return {};
  if (found != wanted) {
    return locate(variable, fail(ErrorCode::invalid_argument,
                                 {"the target has the shape ", found, ", but the selection has ", wanted}));
  }
  SLAB5_TRY_ASSIGN(const Shape whole, netcdf_shape(variable));
  SLAB5_TRY_ASSIGN(const Dataspace own, variable.dataspace());
  const Value padding = target.type.size() == sizeof(float) ? Value(static_cast<float>(kMissing)) : Value(kMissing);
  return read_padded(selection, whole, own, padding.elements().bytes, target.bytes,
                     [&](const Selection& part, std::span<std::byte> bytes) {
                       return read_stored_values(variable, part, {target.type, bytes});
                     });
}

Result<std::vector<std::string>> netcdf::read_text(const Dataset& variable) {
  const detail::SharedFileLock lock(variable);
  SLAB5_TRY(require_char_variable(variable));
  SLAB5_TRY_ASSIGN(const Datatype type, variable.datatype());
  SLAB5_TRY_ASSIGN(const Dataspace own, variable.dataspace());
  SLAB5_TRY_ASSIGN(const Shape whole, netcdf_shape(variable));
  const Shape rows(std::span(whole.begin(), std::max<std::size_t>(whole.rank(), 1) - 1));
  SLAB5_TRY(check_result_size(variable, whole, 1));
  SLAB5_TRY(check_result_size(variable, rows, sizeof(std::string)));
  std::string characters(static_cast<std::size_t>(whole.element_count()), '\0');
  SLAB5_TRY(read_padded({}, whole, own, std::array{std::byte{0}}, std::as_writable_bytes(std::span(characters)),
                        [&](const Selection& part, std::span<std::byte> bytes) {
                          return variable.read_elements({type, bytes}, part);
                        }));
  std::vector<std::string> texts(static_cast<std::size_t>(rows.element_count()));
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::size_t width = characters.size() / texts.size();
    const std::string_view padded(characters.data() + row * width, width);
    texts[row] = padded.substr(0, padded.find_last_not_of('\0') + 1);
  }
  return texts;
}

}  // namespace slab5
