// The half of the typed calls that does not depend on the C++ type: it fits the shapes of containers to those of files.
#include <slab5/detail/typed_calls.hpp>

#include "format/base/count.hpp"
#include "format/base/result_limit.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/convert/stored_values.hpp"
#include "lib/dataset/batches.hpp"
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/store/growing_target.hpp"
#include "lib/object/attribute.hpp"
#include "lib/object/expected_growth.hpp"
#include "lib/object/fit_value.hpp"
#include "lib/object/target_shape.hpp"

namespace slab5::detail {

using namespace internal;

namespace {

/// The type of a member, or the whole type if `column` is empty or the conversion is going to miss it.
const Datatype& column_type(const Datatype& type, std::string_view column) {
  for (const Member& member : column.empty() ? std::span<const Member>() : type.members()) {
    if (member.name == column) return member.type;
  }
  return type;
}

Result<Datatype> as_column(Datatype type, std::string_view column) {
  return column.empty() ? type : Datatype::compound({{std::string(column), std::move(type)}});
}

/// An array type in the file goes with further axes of the caller's containers. Adds them to `shape`, and gives
/// the array of `element` that the conversion needs. An opaque type counts as an array of bytes.
Result<Datatype> unfold_arrays(const Datatype& stored, const Datatype& element, Shape& shape) {
  if (!kHas<Feature::conversions>) return element;
  if (stored.type_class() == TypeClass::opaque && element.type_class() == TypeClass::integer && element.size() == 1) {
    shape.push_back(stored.size());
    SLAB5_TRY(shape.check("shape with the size of the opaque type"));
    return stored;
  }
  if (stored.type_class() != TypeClass::array || element.type_class() == TypeClass::array) return element;
  for (const std::uint64_t length : stored.array_shape()) shape.push_back(length);
  SLAB5_TRY(shape.check("shape with that of the array type"));
  SLAB5_TRY_BIND(const Datatype& base, unfold_arrays(stored.base(), element, shape));
  return Datatype::array(base, stored.array_shape());
}

/// Imaris and netCDF store a text as one row of strings that have one character each.
bool is_row_of_characters(const Datatype& type, const Shape& shape) {
  return type.type_class() == TypeClass::string && !type.is_variable_string() && type.size() == 1 &&
         shape.element_count() != 1 &&
         std::count(shape.begin(), shape.end(), 1) + 1 == static_cast<std::ptrdiff_t>(shape.rank());
}

/// Empty containers cannot show the shape of their items.
bool shapes_agree(const Shape& value, const Shape& wanted) {
  const auto* const end = std::find(value.begin(), value.end(), 0);
  return value.rank() == wanted.rank() && std::equal(value.begin(), end == value.end() ? end : end + 1, wanted.begin());
}

/// Against a selection, axes of length 1 do not count.
bool shapes_agree_loosely(const Shape& value, const Shape& wanted) {
  const auto without_ones = [](const Shape& shape) {
    Shape kept;
    for (const std::uint64_t length : shape) {
      if (length != 1) kept.push_back(length);
    }
    return kept;
  };
  return value.rank() <= wanted.rank() && shapes_agree(without_ones(value), without_ones(wanted));
}

/// Before the strings and sequences that have been read become the caller's containers.
Result<void> require_copies(const Datatype& type, const Arena& read) {
  // A container and the header of its memory are larger than the element that stands for it.
  constexpr std::size_t kGrowth = 3;
  return type.has_variable_parts() ? Memory::require(kGrowth * static_cast<std::size_t>(read.size())) : Result<void>();
}

/// Nested containers are axes, unless the caller says otherwise.
Error with_sequence_hint(const Error& error, const Datatype& stored) {
  if (stored.type_class() != TypeClass::sequence) return error;
  return reworded(error, {error.message(), "; its elements are sequences, for which there is slab5::Sequence"});
}

Error shape_mismatch(const char* role, const Shape& own, const char* other, const Shape& wanted) {
  if (own.rank() > 1) {
    return fail(ErrorCode::invalid_argument, {role, " has the shape ", own, ", but ", other, " has ", wanted});
  }
  return fail(ErrorCode::invalid_argument,
              {role, " has ", Count{own.element_count(), "element"}, ", but ", other, " has ", wanted.element_count()});
}

/// Takes the axes that an array or an opaque type adds off the end of a container's shape.
Result<void> drop_type_axes(Shape& shape, const Shape& type_axes) {
  if (shape.rank() < type_axes.rank() ||
      !std::equal(type_axes.begin(), type_axes.end(), shape.end() - type_axes.rank())) {
    return fail(ErrorCode::invalid_argument,
                {"the value's shape ", shape, " does not end in that of its datatype, ", type_axes});
  }
  shape = Shape(std::span(shape.begin(), shape.rank() - type_axes.rank()));
  return {};
}

/// The same for a hyperslab in memory, which must take all of those axes.
Result<void> drop_type_axes(Selection& selection, const Shape& type_axes) {
  Hyperslab slab = selection.hyperslab();
  const std::size_t kept = selection.rank() - type_axes.rank();
  for (std::size_t axis = kept; axis < selection.rank(); ++axis) {
    const bool has_no_gaps = slab.count[axis] == 1 || slab.stride[axis] == slab.block[axis];
    if (slab.start[axis] != 0 || !has_no_gaps ||
        checked_multiply(slab.count[axis], slab.block[axis]) != type_axes[axis - kept]) {
      return fail(ErrorCode::invalid_argument, {"the selection in memory cuts elements of the shape ", type_axes});
    }
  }
  for (Shape* const numbers : {&slab.start, &slab.count, &slab.stride, &slab.block}) {
    *numbers = Shape(std::span(numbers->begin(), kept));
  }
  selection = slab;
  return {};
}

/// Runs `transfer` with `options`, or where a selection in memory needs the container's shape, with a copy that has it.
Result<void> with_memory_shape(const Dataset& dataset, const TransferOptions& options, const Shape& shape,
                               const Shape& type_axes, FunctionRef<Result<void>(const TransferOptions&)> transfer) {
  const bool is_flat = shape.rank() <= 1 && !type_axes.empty();
  if (!kHas<Feature::scattered_selections> || !selects_in_memory(options) || !options.memory_shape.empty() || is_flat)
    return transfer(options);
  TransferOptions changed = options;
  changed.memory_shape = shape;
  Result<void> fitted = type_axes.empty() ? Result<void>() : drop_type_axes(changed.memory_shape, type_axes);
  if (fitted && !type_axes.empty() && options.memory.kind() == Selection::Kind::hyperslab &&
      options.memory.rank() == shape.rank()) {
    fitted = drop_type_axes(changed.memory, type_axes);
  }
  return fitted ? transfer(changed) : locate(dataset, fitted.error());
}

/// Whether a transfer is faster in pieces than with one copy of all. `in_order` says that it asks for them by windows.
template <class Byte>
bool pays_in_pieces(const Pieces<Byte>& pieces, bool in_order) {
  return pieces.size > share::kPieceStage.ceiling &&
         (pieces.stripe == 0 || (in_order && pieces.stripe <= share::kStripedWindow.ceiling));
}

bool goes_in_order(const Dataset& dataset, const Selection& selection) {
  return selection.kind() == Selection::Kind::all && dataset.layout().value_or(Layout::chunked) == Layout::contiguous;
}

/// Runs `use(MutableBytes)` with room for all elements.
template <class Use>
auto with_room(std::size_t size, Use use, FunctionRef<Error(const Error&)> locate_error)
    -> decltype(use(MutableBytes())) {
  if (std::array<std::byte, 256> few; size <= few.size()) return use(MutableBytes(few.data(), size));
  Staging staging;
  std::byte* const bytes = staging.allocate(size, 1);
  if (bytes == nullptr) return locate_error(staging.status().error());
  return use(MutableBytes(bytes, size));
}

/// Dataset::read_elements(), into one of Destination's stand-ins for `size` bytes.
Result<void> read_without_buffer(const Dataset& dataset, const Datatype& type, std::size_t size,
                                 const Selection& selection, const TransferOptions& options, const TakenPieces* pieces,
                                 GrowingTarget* growing) {
  const Handle& handle = Handles::of(dataset);
  return handle.read([&] {
    return handle.dataset().select_and_place(
        size, type, selection, options, [&](const Region& region, const Placement& placement) {
          return handle.dataset().read(region,
                                       {Elements{type}, placement, options.overflow, kOverflow, pieces, growing});
        });
  });
}

#if SLAB5_THREADS && SLAB5_FAVOURS_SPEED

/// Under the file's lock: whether any thread can read the elements without taking that, while the caller's code runs.
bool can_read_ahead(const Handle& handle) {
#if SLAB5_WRITE
  if (handle.file->is_in_edit()) return false;
#endif
  const StoredDataset& stored = handle.dataset();
  const ChunkedStore* const chunks = stored.chunked_store();
  return stored.virtual_store() == nullptr && !stored.store().is_external() &&
         stored.context().storage().prefetcher() == nullptr && (chunks == nullptr || chunks->filters_on_any_thread()) &&
         !Memory::is_block();
}

Result<void> read_batches_ahead(const Handle& handle, const Datatype& type, Batches::Receive receive,
                                const Selection& selection, Overflow overflow) {
  return handle.read([&]() -> Result<void> {
    const StoredDataset& stored = handle.dataset();
    SLAB5_TRY_BIND(const Region& region, Region::select(selection, stored.dataspace()));
    const auto read = [&](const Region& batch, const Destination& destination) {
      return stored.read(batch, destination);
    };
    return Batches(stored.description(), stored.context().budget(), type, overflow)
        .run_ahead(stored.context(), region, read, receive);
  });
}

#endif

}  // namespace

Error locate(const Object& object, const Error& error, std::string_view below) {
  return Handles::of(object).locate(error, below);
}

Error ragged_error(const Shape& shape, const Shape& found) {
  return fail(ErrorCode::invalid_argument,
              {"the containers are ragged: the first have the shape ", shape, ", and a later one has ", found,
               "; rows of differing lengths need slab5::Sequence"});
}

Result<void> require_first_use(const Object& object, std::size_t size, bool& has_passed) {
  if (!Memory::is_block() || __atomic_load_n(&has_passed, __ATOMIC_RELAXED)) return {};
  const Handle& handle = Handles::of(object);
  SLAB5_TRY(handle.read([&] {
    handle.file->budget().reclaim_all();
    return Memory::require(size);
  }));
  __atomic_store_n(&has_passed, true, __ATOMIC_RELAXED);
  return {};
}

Error repeated_key_error() { return fail(ErrorCode::invalid_argument, {"two rows have the same key"}); }

SharedFileLock::SharedFileLock(const Object& object) noexcept {
  static_assert(sizeof(FileLock) <= sizeof lock_);
  ::new (lock_.data()) FileLock(*Handles::of(object).file, FileLock::Kind::shared);
}

SharedFileLock::~SharedFileLock() { std::destroy_at(std::launder(reinterpret_cast<FileLock*>(lock_.data()))); }

Error Reading::locate(const Error& error) const {
  if (dataset_ != nullptr) return detail::locate(*dataset_, error);
  return detail::locate(attribute_->owner(), about_attribute(error, attribute_->name()));
}

Result<void> Reading::read(std::span<std::byte> bytes, const Shape& target, Arena* arena) const {
  // h5py stores an empty list as floats, whatever it was a list of.
  if (bytes.empty() && !fills_part()) return {};
  SLAB5_TRY(read_(*this, {memory_type_, bytes, arena}, target));
  const Result<void> room = arena != nullptr ? require_copies(memory_type_, *arena) : Result<void>();
  return room ? room : locate(room.error());
}

Result<void> Reading::read(const TakenPieces& pieces, const Shape& target) const {
  if (fills_part() ||
      (dataset_ != nullptr && pays_in_pieces(pieces, pieces.stripe != 0 && goes_in_order(*dataset_, *selection_)))) {
    return with_memory_shape(*dataset_, *options_, target, type_axes_, [&](const TransferOptions& options) {
      return read_without_buffer(*dataset_, memory_type_, pieces.size, *selection_, options, &pieces, nullptr);
    });
  }
  const auto read_all = [&](MutableBytes bytes) -> Result<void> {
    SLAB5_TRY(read(bytes, target, nullptr));
    if (!bytes.empty()) pieces.move(0, bytes);
    return {};
  };
  return with_room(pieces.size, read_all, [&](const Error& error) { return locate(error); });
}

Result<void> Reading::read_growing(void* first, std::size_t size, FunctionRef<void(std::size_t)> grow) const {
  const MutableBytes bytes(static_cast<std::byte*>(first), size);
  prefer_huge_pages(first, size);
  if (size < 2 * kHugePage || dataset_ == nullptr || fills_part() ||
      (selection_->kind() != Selection::Kind::all && selection_->kind() != Selection::Kind::hyperslab)) {
    grow(size);
    return read(bytes, shape_, nullptr);
  }
  GrowingTarget target(bytes.data(), size, grow);
  SLAB5_TRY(read_without_buffer(*dataset_, memory_type_, size, *selection_, *options_, nullptr, &target));
  target.reach(size);
  return {};
}

bool Reading::fills_part() const noexcept {
  return kHas<Feature::scattered_selections> && options_ != nullptr && selects_in_memory(*options_);
}

bool Reading::suits_batches() const noexcept {
  constexpr std::uint64_t kFewElements = 256;
  return dataset_ != nullptr && !fills_part() && shape_.element_count() > kFewElements;
}

Result<void> Reading::describe_source() {
  const Handle& handle = Handles::of(object());
  size_limit_ = largest_result(handle.file->options().limits);
  if (dataset_ == nullptr) {
    const Dataspace& space = attribute_->dataspace();
    found_type_ = attribute_->datatype();
    shape_ = space.is_null ? Shape{0} : space.shape;
    return {};
  }
  return handle.read([&]() -> Result<void> {
    SLAB5_TRY(handle.dataset().store().status());
    found_type_ = column_type(handle.dataset().description().type, column_);
    SLAB5_TRY_ASSIGN(shape_, selection_->shape(handle.dataset().dataspace()));
    if (fills_part() && !options_->memory_shape.empty()) shape_ = options_->memory_shape;
    return shape_.check("memory shape");
  });
}

Result<void> Reading::fit_to_target(const Datatype& element, std::size_t rank) {
  if (kHas<Feature::conversions> && rank == 0 && element.is_variable_string() && !fills_part() &&
      is_row_of_characters(found_type_, shape_)) {
    character_count_ = std::exchange(shape_, Shape()).element_count();
    read_each_character_ = std::exchange(read_, &read_characters);
  }
  Result<Datatype> type = unfold_arrays(found_type_, element, type_axes_);
  for (const std::uint64_t length : type_axes_) shape_.push_back(length);
  if (const Result<void> valid = shape_.check("shape with that of the datatype"); !valid) type = valid.error();
  if (type && !column_.empty()) type = as_column(*type, column_);
  if (!type) return locate(type.error());
  memory_type_ = *std::move(type);
  if (rank == any_rank) return {};
  if (rank == 1 && shape_.rank() != 1) shape_ = {shape_.element_count()};
  if (rank > 1 && selection_ != nullptr && selection_->kind() != Selection::Kind::all) squeeze(shape_, rank);
  return {};
}

Error Reading::refuse_target(const Error& error) const {
  const Datatype& stored = dataset_ != nullptr ? Handles::of(*dataset_).dataset().description().type : found_type_;
  const Result<Converter> converter = Converter::for_reading(stored, memory_type_, overflow_);
  return locate(with_sequence_hint(converter ? error : converter.error(), found_type_));
}

Result<void> Reading::check_new_target(std::size_t rank, std::size_t element_size) const {
  if (rank != any_rank && rank != 0 && rank != shape_.rank()) {
    return refuse_target(rank_mismatch(rank, shape_));
  }
  // Rows take room even where they are empty.
  const bool has_only_rows = shape_.element_count() == 0;
  if (rank == 0 || (has_only_rows && rank == any_rank)) return {};
  std::uint64_t size = has_only_rows ? sizeof(std::vector<char>) : element_size;
  for (const auto* length = shape_.begin(); length != shape_.end() && *length != 0; ++length) {
    size = checked_multiply(size, *length);
  }
  if (rank > 1 && rank != any_rank && !has_only_rows && Memory::is_block()) {
    // Each row is a container, and its memory has a header.
    constexpr std::uint64_t kRowSize = 2 * sizeof(std::vector<char>);
    size = checked_add(size, checked_multiply(shape_.element_count() / shape_[rank - 1], kRowSize * (rank - 1)));
  }
  if (size <= size_limit_) return {};
  return refuse_target(result_too_large({shape_, " elements of ", element_size, " bytes"}, size, size_limit_));
}

Result<void> Reading::check_target(const Shape& target) const {
  // A selection in memory is checked against the target when it is used.
  if (fills_part() || shapes_agree(target, shape_)) return {};
  if (target.rank() <= 1 && target.element_count() == shape_.element_count()) return {};
  if (selection_ != nullptr && selection_->kind() != Selection::Kind::all && shapes_agree_loosely(target, shape_))
    return {};
  return refuse_target(
      shape_mismatch("the target", target, dataset_ != nullptr ? "the selection" : "the attribute", shape_));
}

Result<void> Reading::read_dataset(const Reading& reading, const Elements& elements, const Shape& target) {
  const Dataset& dataset = *reading.dataset_;
  return with_memory_shape(dataset, *reading.options_, target, reading.type_axes_, [&](const TransferOptions& options) {
    return dataset.read_elements(elements, *reading.selection_, options);
  });
}

Result<void> Reading::read_attribute(const Reading& reading, const Elements& elements, const Shape& /*target*/) {
  return reading.attribute_->read_elements(elements, reading.overflow_);
}

Result<void> Reading::read_characters(const Reading& reading, const Elements& elements, const Shape& /*target*/) {
  const std::uint64_t count = reading.character_count_;
  const std::uint64_t limit = std::min<std::uint64_t>(reading.size_limit_, UINT32_MAX);
  if (count > limit) return reading.locate(result_too_large({Count{count, "character"}}, count, limit));
  const Result<std::byte*> characters = elements.arena->allocate(count);
  if (!characters) return reading.locate(characters.error());
  SLAB5_TRY_BIND(const Datatype& type, as_column(reading.found_type_, reading.column_));
  SLAB5_TRY(reading.read_each_character_(reading, {type, {*characters, static_cast<std::size_t>(count)}}, {count}));
  TypeFacts whole = facts_of(reading.found_type_);
  whole.bits.size = static_cast<std::uint32_t>(count);
  const std::string_view text = without_padding(whole, *characters);
  store_native(elements.bytes.data(), VariableValue{text.data(), text.size()});
  return {};
}

Result<void> Reading::read_batches(FunctionRef<Result<void>(std::span<const std::byte>)> receive) const {
  std::uint64_t parts = 0;
  const auto pass_on = [&](const Elements& batch) -> Result<void> {
    parts += batch.arena->size();
    SLAB5_TRY(require_copies(memory_type_, *batch.arena));
    if (parts <= size_limit_) return receive(batch.bytes);
    return locate(result_too_large({"the elements' variable parts"}, parts, size_limit_));
  };
#if SLAB5_THREADS && SLAB5_FAVOURS_SPEED
  if (const Handle& handle = Handles::of(*dataset_); can_read_ahead(handle))
    return read_batches_ahead(handle, memory_type_, pass_on, *selection_, overflow_);
#endif
  return dataset_->read_batches(memory_type_, pass_on, *selection_, overflow_);
}

#if SLAB5_WRITE

namespace {

/// For something new whose type in the file is given: takes the axes of an array type off the end of `shape`.
/// A flat value takes the shape that is `given`, if one is.
Result<void> fold_arrays(std::optional<Datatype> stored, const CommittedType* committed, const Shape& given,
                         Shape& shape, ConstElements& elements) {
  if (committed != nullptr) {
    SLAB5_NEEDS(shared_messages);
    SLAB5_TRY_ASSIGN(stored, committed->datatype());
  }
  if (!stored) return {};
  Shape inner;
  SLAB5_TRY_ASSIGN(elements.type, unfold_arrays(*stored, elements.type, inner));
  if (inner.empty() || (shape.rank() == 1 && !given.empty())) return {};
  return drop_type_axes(shape, inner);
}

/// The shortest type that holds each of these strings, for a build that cannot store them with a variable length.
Result<Datatype> fixed_string_for(const ConstElements& strings) {
  std::size_t longest = 1;
  for (std::size_t at = 0; at < strings.bytes.size(); at += sizeof(VariableValue)) {
    longest = std::max(longest, string_in(facts_of(strings.type), strings.bytes.data() + at).size());
  }
  return Datatype::fixed_string(static_cast<std::uint32_t>(std::min<std::size_t>(longest, UINT32_MAX)));
}

/// Under the file's lock, with `wanted` the shape of the elements that are written.
Result<void> fit_value(const Dataset& dataset, const Shape& shape, Shape wanted, bool may_squeeze,
                       std::string_view column, ConstElements& elements) {
  const Datatype& stored = Handles::of(dataset).dataset().description().type;
  SLAB5_TRY_BIND(const Datatype& type, unfold_arrays(column_type(stored, column), elements.type, wanted));
  SLAB5_TRY_ASSIGN(elements.type, as_column(type, column));
  if (shape.rank() <= 1) return {};
  if (shapes_agree(shape, wanted) || (may_squeeze && shapes_agree_loosely(shape, wanted))) return {};
  return with_sequence_hint(shape_mismatch("the value", shape, "its place", wanted), column_type(stored, column));
}

inline Result<void> fit_new(Shape& shape, ConstElements& elements, const DatasetOptions& options) {
  SLAB5_TRY(fold_arrays(options.datatype, options.committed_type, options.shape, shape, elements));
  if (shape.rank() <= 1 || options.shape.empty() || shapes_agree(shape, options.shape)) return {};
  return shape_mismatch("the value", shape, "the dataset", options.shape);
}

/// Runs `write(ConstElements)` with a copy of all pieces.
template <class Write>
auto with_all_pieces(const Datatype& type, const MadePieces& pieces, const Object& object, std::string_view below,
                     Write write) {
  const auto write_all = [&](MutableBytes bytes) {
    if (!bytes.empty()) pieces.move(0, bytes);
    return write(ConstElements{type, bytes});
  };
  return with_room(pieces.size, write_all, [&](const Error& error) { return locate(object, error, below); });
}

}  // namespace

Result<Dataset> write_new(const Group& group, std::string_view path, Shape shape, ConstElements elements,
                          const DatasetOptions& options) {
  if (const Result<void> fitted = fit_new(shape, elements, options); !fitted)
    return locate(group, fitted.error(), path);
  return group.write_elements(path, shape, elements, options);
}

Result<Dataset> write_new(const Group& group, std::string_view path, const Shape& shape, const Datatype& type,
                          const MadePieces& pieces, const DatasetOptions& options) {
  const bool is_contiguous = options.chunks.empty() && options.filters.empty() && options.max_shape.empty() &&
                             options.layout.value_or(Layout::contiguous) == Layout::contiguous;
  if (!pays_in_pieces(pieces, is_contiguous)) {
    return with_all_pieces(type, pieces, group, path,
                           [&](const ConstElements& all) { return write_new(group, path, shape, all, options); });
  }
  Shape folded = shape;
  ConstElements elements{type};
  if (const Result<void> fitted = fit_new(folded, elements, options); !fitted)
    return locate(group, fitted.error(), path);
  return write_pieces(group, path, folded, elements, pieces, options);
}

Result<void> write_attribute(const Object& object, std::string_view name, Shape shape, ConstElements elements,
                             const AttributeOptions& options) {
  if (const Result<void> fitted = fold_arrays(options.datatype, options.committed_type, {}, shape, elements); !fitted) {
    return locate(object, about_attribute(fitted.error(), name));
  }
  Dataspace space;
  space.shape = shape;
  if (!kHas<Feature::variable_length> && elements.type.is_variable_string() && !options.datatype) {
    AttributeOptions fixed = options;
    SLAB5_TRY_ASSIGN(fixed.datatype, fixed_string_for(elements));
    return object.set_attribute_elements(name, space, elements, fixed);
  }
  return object.set_attribute_elements(name, space, elements, options);
}

Result<void> write_selected(const Dataset& dataset, const Shape& shape, ConstElements elements,
                            const Selection& selection, const TransferOptions& options, std::string_view column) {
#if SLAB5_FAVOURS_SPEED
  if (shape.rank() <= 1 && column.empty() && write_in_memory(dataset, elements, selection, options)) return {};
#endif
  return fit_selected(dataset, shape, elements, selection, options, column, [&](const TransferOptions& fitted) {
    return dataset.write_elements(elements, selection, fitted);
  });
}

Result<void> write_selected(const Dataset& dataset, const Shape& shape, const Datatype& type, const MadePieces& pieces,
                            const Selection& selection, const TransferOptions& options, std::string_view column) {
  if (!pays_in_pieces(pieces, pieces.stripe != 0 && goes_in_order(dataset, selection))) {
    return with_all_pieces(type, pieces, dataset, {}, [&](const ConstElements& all) {
      return write_selected(dataset, shape, all, selection, options, column);
    });
  }
  const Handle& handle = Handles::of(dataset);
  ConstElements elements{type};
  return fit_selected(dataset, shape, elements, selection, options, column, [&](const TransferOptions& fitted) {
    return handle.edit_dataset([&](StoredDataset& stored) {
      handle.file->expect_growth(expected_growth(elements, &pieces));
      return stored.write(elements.type, pieces, selection, fitted);
    });
  });
}

Result<void> append_shaped(const Dataset& dataset, const Shape& shape, ConstElements elements, Overflow overflow) {
  SLAB5_TRY(fit_appended(dataset, shape, elements));
  return dataset.append_elements(elements, overflow);
}

#endif

}  // namespace slab5::detail

namespace slab5::internal {

void squeeze(Shape& shape, std::size_t rank) {
  if (shape.rank() <= rank) return;
  Shape kept;
  std::size_t excess = shape.rank() - rank;
  for (const std::uint64_t length : shape) {
    if (length == 1 && excess > 0) {
      --excess;
    } else {
      kept.push_back(length);
    }
  }
  if (excess == 0) shape = kept;
}

Error rank_mismatch(std::size_t rank, const Shape& shape) {
  return fail(ErrorCode::invalid_argument,
              {"the target has ", Count{rank, "dimension"}, ", but the shape ", shape, " has ", shape.rank()});
}

#if SLAB5_WRITE

Result<void> fit_selected(const Dataset& dataset, const Shape& shape, ConstElements& elements,
                          const Selection& selection, const TransferOptions& options, std::string_view column,
                          FittedWrite write) {
  using namespace detail;
  const Handle& handle = Handles::of(dataset);
  Shape type_axes;
  SLAB5_TRY(handle.read([&]() -> Result<void> {
    if (selects_in_memory(options)) {
      SLAB5_TRY(unfold_arrays(column_type(handle.dataset().description().type, column), elements.type, type_axes));
    }
    if (shape.rank() <= 1 || selects_in_memory(options)) return fit_value(dataset, {}, {}, false, column, elements);
    SLAB5_TRY_ASSIGN(const Shape& wanted, selection.shape(handle.dataset().dataspace()));
    return fit_value(dataset, shape, wanted, selection.kind() != Selection::Kind::all, column, elements);
  }));
  return with_memory_shape(dataset, options, shape, type_axes, write);
}

Result<void> fit_appended(const Dataset& dataset, const Shape& shape, ConstElements& elements) {
  using namespace detail;
  const Handle& handle = Handles::of(dataset);
  return handle.read([&]() -> Result<void> {
    const Dataspace& space = handle.dataset().dataspace();
    const std::size_t axis = append_axis(space.max_shape);
    if (axis == space.rank()) return fit_value(dataset, {}, {}, false, {}, elements);
    // The value is one slice without that axis, or any number of them with it.
    Shape array_axes;
    SLAB5_TRY(unfold_arrays(handle.dataset().description().type, elements.type, array_axes));
    const bool has_axis = shape.rank() >= space.rank() + array_axes.rank();
    Shape wanted;
    for (std::size_t at = 0; at < space.rank(); ++at) {
      if (at != axis || has_axis) wanted.push_back(at == axis ? shape[at] : space.shape[at]);
    }
    return fit_value(dataset, shape, wanted, false, {}, elements);
  });
}

#endif

}  // namespace slab5::internal
