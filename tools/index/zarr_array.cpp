#include "index/zarr_array.hpp"

#include <algorithm>
#include <slab5/slab5.hpp>
#include <slab5/stored_chunks.hpp>

#include "index/json_text.hpp"
#include "index/zarr_format.hpp"
#include "parts/part.hpp"

namespace slab5::tool {
namespace {

/// The most bytes that the reference file takes for one dataset's unwritten chunks.
constexpr std::uint64_t kMostFillBytes = std::uint64_t{16} << 20U;

/// Pieces of contiguous elements for Dask's workers to share. The last must be whole too.
Shape contiguous_pieces(Shape shape, std::uint64_t element_size) {
  constexpr std::uint64_t kLargestPiece = std::uint64_t{64} << 20U;
  constexpr std::uint64_t kMostTried = 4096;
  if (shape.empty() || shape.element_count() <= kLargestPiece / element_size) return shape;
  const std::uint64_t fewest = std::min(shape.element_count() / (kLargestPiece / element_size + 1) + 1, shape[0]);
  for (std::uint64_t count = fewest; count < fewest + kMostTried; ++count) {
    if (shape[0] % count != 0) continue;
    shape[0] /= count;
    break;
  }
  return shape;
}

void append_le32(std::size_t number, std::string& bytes) {
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift & 0xFFU);
}

/// Adds the place and the size of each null-terminated string in an element that has room behind its terminator.
void find_terminated_strings(const Datatype& type, std::size_t offset,
                             std::vector<std::pair<std::size_t, std::size_t>>& found) {
  if (type.type_class() == TypeClass::string && type.padding() == StringPadding::null_terminated && type.size() > 1) {
    found.emplace_back(offset, type.size());
  }
  for (const Member& member : type.members()) find_terminated_strings(member.type, offset + member.offset, found);
  for (std::size_t at = 0; type.type_class() == TypeClass::array && at < type.size(); at += type.base().size()) {
    find_terminated_strings(type.base(), offset + at, found);
  }
}

/// NumPy drops only the nulls at a string's end, so Zarr would show whatever a writer has left behind a terminator.
Result<void> check_terminated_strings(const Dataset& dataset, const Datatype& type) {
  std::vector<std::pair<std::size_t, std::size_t>> strings;
  find_terminated_strings(type, 0, strings);
  if (strings.empty()) return {};
  const auto check = [&](const Elements& batch) -> Result<void> {
    for (std::size_t at = 0; at < batch.bytes.size(); at += type.size()) {
      for (const auto& [offset, size] : strings) {
        const std::string_view text(reinterpret_cast<const char*>(&batch.bytes[at + offset]), size);
        if (text.find_first_not_of('\0', text.find('\0')) != std::string_view::npos) {
          return beyond_zarr("strings that have other bytes behind their terminator");
        }
      }
    }
    return {};
  };
  SLAB5_TRY_ASSIGN(const Part part, Source::of_dataset(dataset).and_then(Part::of));
  return part.for_each_piece([&](const Part& piece, std::uint64_t /*repeats*/) { return piece.read(type, check); });
}

}  // namespace

ZarrArray::ZarrArray(Dataset dataset, DatasetOptions options, Datatype type)
    : dataset_(std::move(dataset)), options_(std::move(options)), type_(std::move(type)), item_type_(type_) {
  while (item_type_.type_class() == TypeClass::array) item_type_ = Datatype(item_type_.base());
}

Result<ZarrArray> ZarrArray::of(const Dataset& dataset) {
  SLAB5_TRY_ASSIGN(DatasetOptions options, dataset.options());
  SLAB5_TRY_ASSIGN(Datatype type, dataset.datatype());
  if (options.is_null) return beyond_zarr("a null dataspace");
  if (options.layout == Layout::virtual_dataset) return beyond_zarr("a virtual dataset");
  if (!options.external_files.empty()) return beyond_zarr("elements in external files");
  if (type.size() > kMostFillBytes) return beyond_zarr("elements of more than 16 MiB");
  ZarrArray array(dataset, std::move(options), std::move(type));
  SLAB5_TRY(array.shape().check("shape"));
  SLAB5_TRY(array.choose_chunks());
  if (array.type_.is_variable_string()) {
    array.dtype_ = R"("|O")";
    array.filters_ = R"([{"id":"vlen-utf8"}])";
    const Result<std::string> marker = attribute_json(dataset, "_FillValue");
    if (marker && marker->starts_with('"')) array.fill_value_ = *marker;
    return array;
  }
  SLAB5_TRY_ASSIGN(array.dtype_, zarr_dtype(array.item_type_));
  SLAB5_TRY_ASSIGN(array.filters_, zarr_filters(array.options_.filters));
  SLAB5_TRY(array.count_stored_chunks());
  SLAB5_TRY(array.choose_fill());
  SLAB5_TRY(check_terminated_strings(dataset, array.item_type_));
  return array;
}

Result<void> ZarrArray::choose_chunks() {
  constexpr std::uint64_t kStringsInChunk = 65536;
  const Shape& shape = options_.shape;
  chunk_ = options_.layout == Layout::chunked ? options_.chunks : contiguous_pieces(shape, type_.size());
  if (type_.is_variable_string()) {
    // They go into the reference file, so there must not be far more of them than the file stores.
    SLAB5_TRY_ASSIGN(const std::uint64_t stored, dataset_.stored_size());
    if (!could_hold(stored * kStringsInChunk, shape.element_count())) return beyond_zarr("so many unwritten strings");
    chunk_ = shape;
    std::uint64_t left = kStringsInChunk;
    for (std::size_t axis = shape.rank(); axis-- > 0; left /= std::max<std::uint64_t>(shape[axis], 1)) {
      chunk_[axis] = std::min(shape[axis], left);
    }
  }
  grid_ = shape;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    chunk_[axis] = std::max<std::uint64_t>(chunk_[axis], 1);
    const bool has_edge = shape[axis] % chunk_[axis] != 0;
    grid_[axis] = shape[axis] / chunk_[axis] + (has_edge ? 1 : 0);
    if (has_edge && options_.unfiltered_edge_chunks && !options_.filters.empty() && !type_.is_variable_string()) {
      return beyond_zarr("edge chunks that skip the filters");
    }
  }
  return grid_.element_count() == unlimited ? beyond_zarr("so many chunks") : Result<void>();
}

Result<void> ZarrArray::count_stored_chunks() {
  if (options_.layout != Layout::chunked) {
    SLAB5_TRY_ASSIGN(const Address address, dataset_.data_address());
    stored_chunks_ = options_.layout == Layout::compact || address.defined() ? grid_.element_count() : 0;
    return {};
  }
  const std::size_t filters = std::min<std::size_t>(options_.filters.size(), 32);
  return for_each_chunk(dataset_, [&](const ChunkInfo& chunk) -> Result<void> {
    if ((chunk.filter_mask & ((std::uint64_t{1} << filters) - 1)) != 0) {
      return beyond_zarr("that chunk " + json_list(chunk.offset) + " skips a filter");
    }
    if (filters == 0 && chunk.size != chunk_size()) return beyond_zarr("the size of chunk " + json_list(chunk.offset));
    ++stored_chunks_;
    return {};
  });
}

// Zarr has one value for what unwritten chunks hold and, as xarray reads it, for what marks missing data. HDF5 and
// netCDF have two. Where they differ, the unwritten chunks are spelled out.
Result<void> ZarrArray::choose_fill() {
  const std::vector<std::byte> marker = missing_value();
  if (!marker.empty()) {
    SLAB5_TRY_ASSIGN(fill_value_, zarr_fill_value(item_type_, marker));
  }
  if (stored_chunks_ >= grid_.element_count()) return {};
  std::vector<std::byte> fill(type_.size());
  if (options_.fill.has_value() && options_.fill_time != FillTime::never)
    SLAB5_TRY(options_.fill.read_elements({type_, fill}));
  if (fill == marker) return {};

  constexpr std::uint64_t kKeySize = 64;
  const Result<std::vector<std::byte>> chunk = encode_fill_chunk(fill);
  if (chunk && grid_.element_count() - stored_chunks_ <= kMostFillBytes / (chunk->size() + kKeySize)) {
    fill_chunk_ = base64_of(*chunk);
    return {};
  }
  const std::span<const std::byte> item = std::span(fill).first(item_type_.size());
  if (!std::equal(fill.begin() + item_type_.size(), fill.end(), fill.begin())) return beyond_zarr("the fill value");
  if (std::equal(item.begin(), item.end(), marker.begin(), marker.end())) return {};
  return beyond_zarr("many unwritten chunks that differ from _FillValue");
}

std::vector<std::byte> ZarrArray::missing_value() const {
  std::vector<std::byte> marker(item_type_.size());
  const Result<Attribute> attribute = dataset_.open_attribute("_FillValue");
  return attribute && attribute->read_elements({item_type_, marker}) ? marker : std::vector<std::byte>();
}

Result<std::vector<std::byte>> ZarrArray::encode_fill_chunk([[maybe_unused]] std::span<const std::byte> fill) const {
#if SLAB5_WRITE
  if (chunk_.element_count() <= 4 * kMostFillBytes / type_.size()) {
    std::vector<std::byte> plain;
    while (plain.size() < chunk_size()) plain.insert(plain.end(), fill.begin(), fill.end());
    if (options_.filters.empty()) return plain;
    SLAB5_TRY_ASSIGN(const File scratch, File::create(std::make_shared<MemoryDriver>()));
    SLAB5_TRY_ASSIGN(const Dataset one, scratch.write_elements("fill", chunk_, {type_, plain},
                                                               {.chunks = chunk_, .filters = options_.filters}));
    SLAB5_TRY_ASSIGN(RawChunk chunk, one.read_chunk(Shape::filled(chunk_.rank(), 0)));
    if (chunk.filter_mask == 0) return std::move(chunk.bytes);
  }
#endif
  return Error(ErrorCode::unsupported, "no chunk of fill values can be made");
}

Result<void> ZarrArray::write(ReferenceWriter& references, const std::string& prefix) const {
  const std::vector<std::string> members{json_member("zarr_format", "2"),
                                         json_member("shape", json_list(shape())),
                                         json_member("chunks", json_list(with_element_axes(chunk_))),
                                         json_member("dtype", dtype_),
                                         json_member("order", R"("C")"),
                                         json_member("fill_value", fill_value_),
                                         json_member("filters", filters_),
                                         json_member("compressor", "null")};
  references.add_text(prefix, ".zarray", json_list(members, "{}"));
  if (type_.is_variable_string()) return write_strings(references, prefix);
  if (options_.layout == Layout::chunked) return write_stored_chunks(references, prefix);
  if (options_.layout == Layout::compact && grid_.element_count() > 0) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(chunk_size()));
    SLAB5_TRY(dataset_.read_elements({type_, bytes}));
    references.add_base64(prefix, chunk_key(0), base64_of(bytes));
    return {};
  }
  SLAB5_TRY_ASSIGN(const Address address, dataset_.data_address());
  for (std::uint64_t number = 0; number < grid_.element_count() && (address.defined() || !fill_chunk_.empty());
       ++number) {
    if (address.defined())
      references.add_range(prefix, chunk_key(number), address + number * chunk_size(), chunk_size());
    if (!address.defined()) references.add_base64(prefix, chunk_key(number), fill_chunk_);
  }
  return {};
}

Result<void> ZarrArray::write_stored_chunks(ReferenceWriter& references, const std::string& prefix) const {
  std::vector<bool> is_missing(fill_chunk_.empty() ? 0 : static_cast<std::size_t>(grid_.element_count()), true);
  SLAB5_TRY(for_each_chunk(dataset_, [&](const ChunkInfo& chunk) {
    const std::uint64_t number = chunk_number(chunk.offset);
    if (number < is_missing.size()) is_missing[static_cast<std::size_t>(number)] = false;
    references.add_range(prefix, chunk_key(number), chunk.address, chunk.size);
    return Result<void>();
  }));
  for (std::size_t number = 0; number < is_missing.size(); ++number) {
    if (is_missing[number]) references.add_base64(prefix, chunk_key(number), fill_chunk_);
  }
  return {};
}

// A chunk of numcodecs' "vlen-utf8" has the number of strings, and each with its length. These chunks are cut so that
// their strings follow each other in the dataset, and only the end of one can lie outside.
Result<void> ZarrArray::write_strings(ReferenceWriter& references, const std::string& prefix) const {
  const auto count = static_cast<std::size_t>(chunk_.element_count());
  for (std::uint64_t number = 0; number < grid_.element_count(); ++number) {
    Hyperslab box{.start = chunk_, .count = chunk_};
    std::uint64_t rest = number;
    for (std::size_t axis = grid_.rank(); axis-- > 0; rest /= grid_[axis]) {
      box.start[axis] *= rest % grid_[axis];
      box.count[axis] = std::min(chunk_[axis], options_.shape[axis] - box.start[axis]);
    }
    SLAB5_TRY_ASSIGN(auto strings, dataset_.read<std::vector<std::string>>(chunk_.empty() ? Selection() : box));
    strings.resize(count);
    std::string bytes;
    append_le32(count, bytes);
    for (const std::string& text : strings) {
      if (!is_utf8(text)) return beyond_zarr("a string that is not UTF-8");
      append_le32(text.size(), bytes);
      bytes += text;
    }
    references.add_base64(prefix, chunk_key(number), base64_of(std::as_bytes(std::span(bytes))));
  }
  return {};
}

Shape ZarrArray::with_element_axes(Shape shape) const {
  for (const Datatype* type = &type_; type->type_class() == TypeClass::array; type = &type->base()) {
    for (const std::uint64_t length : type->array_shape()) shape.push_back(length);
  }
  return shape;
}

std::uint64_t ZarrArray::chunk_number(const Shape& offset) const {
  std::uint64_t number = 0;
  for (std::size_t axis = 0; axis < grid_.rank(); ++axis) number = number * grid_[axis] + offset[axis] / chunk_[axis];
  return number;
}

std::string ZarrArray::chunk_key(std::uint64_t number) const {
  Shape position = Shape::filled(shape().rank(), 0);
  for (std::size_t axis = grid_.rank(); axis-- > 0; number /= grid_[axis]) position[axis] = number % grid_[axis];
  std::string key;
  for (const std::uint64_t coordinate : position) key.append(key.empty() ? "" : ".").append(std::to_string(coordinate));
  return key.empty() ? "0" : key;
}

}  // namespace slab5::tool
