// Takes C++ values to and from the untyped calls. All that does not depend on their type is in the library.
#pragma once

#include <slab5/detail/exception_guard.hpp>
#include <slab5/detail/pieces.hpp>
#include <slab5/group.hpp>

namespace slab5::detail {

/// Stands in place of a call's body for a type that will not do, and so gives one error and no more.
template <class T, bool Writable = false>
[[noreturn]] void refuse() {
  static_assert(Writable,
                "slab5: unsupported type. Elements are numbers, bool, strings, std::complex, pairs, tuples, times, "
                "slab5::Reference, slab5::Sequence, enums with SLAB5_ENUM, structs with SLAB5_COMPOUND and types with "
                "a slab5::Stored; containers of them are standard ones, slab5::Array and those with a "
                "slab5::Container. Eigen needs <slab5/eigen.hpp>, and xtensor <slab5/xtensor.hpp>. A struct that holds "
                "maps, optionals or matrices of any size needs SLAB5_GROUP.");
  static_assert(!Writable,
                "slab5: cannot read into this type. It must not be const, and must own what it holds: std::string and "
                "std::vector, not std::string_view, a pointer or std::span.");
  std::abort();
}

[[gnu::cold]] SLAB5_API Error ragged_error(const Shape& shape, const Shape& found);

/// The shape that the first item of each container has.
template <class Levels, class T>
Shape shape_of(const T& value) {
  Shape shape;
  Levels::add_axes(std::addressof(value), shape);
  return shape;
}

template <class Levels, class T>
Result<void> check_shape([[maybe_unused]] const T& value, [[maybe_unused]] const Shape& shape) {
  if constexpr (Levels::rank > 1) {
    SLAB5_TRY(shape.check("shape of the value"));
    if (Shape found; !Levels::is_regular(value, shape, found)) return ragged_error(shape, found);
  }
  return {};
}

SLAB5_API Result<void> require_first_use(const Object& object, std::size_t size, bool& has_passed);

/// Comes before Each::type(). Its first call builds the type, and could not report that a MemoryBlock has run out.
template <class Each>
Result<void> require_type([[maybe_unused]] const Object& object) {
  if constexpr (Each::type_memory == 0) {
    return {};
  } else {
    static bool has_passed = false;
    return require_first_use(object, Each::type_memory, has_passed);
  }
}

/// The commonest attributes, in one step. False if it is any other, or if anything fails.
SLAB5_API bool read_one_number(const Object& object, std::string_view name, const Elements& target);
SLAB5_API bool read_one_number(const Attribute& attribute, const Elements& target);
SLAB5_API bool read_one_string(const Object& object, std::string_view name, std::string& target);
SLAB5_API bool read_one_string(const Attribute& attribute, std::string& target);

template <class T>
inline constexpr bool is_read_in_one_step =
    internal::kFavoursSpeed &&
    (std::is_same_v<T, std::string> || (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_const_v<T>));

/// `source` is an attribute, or an object and a name.
template <class T, class... Source>
bool read_in_one_step(T& target, const Source&... source) {
  if constexpr (std::is_same_v<T, std::string>) {
    return read_one_string(source..., target);
  } else {
    return read_one_number(source..., {Datatype::of<T>(), std::as_writable_bytes(std::span(&target, 1))});
  }
}

/// The same for one short string of a dataset.
SLAB5_API bool read_one_string(const Dataset& dataset, const Selection& selection, std::string& target);

inline bool may_be_shape_mismatch(const Error& error) {
  return error.code() == ErrorCode::wrong_type || error.code() == ErrorCode::invalid_argument;
}

/// Keeps other threads' changes out of a read that takes several steps.
class SLAB5_API SharedFileLock {
 public:
  explicit SharedFileLock(const Object& object) noexcept;
  SharedFileLock(const SharedFileLock&) = delete;
  SharedFileLock& operator=(const SharedFileLock&) = delete;
  ~SharedFileLock();

 private:
  alignas(void*) std::array<std::byte, 5 * sizeof(void*)> lock_;
};

/// A dataset's selection or an attribute, about to be read.
class SLAB5_API Reading {
 public:
  /// `column` names the one member that is read, if it is not empty.
  Reading(const Dataset& dataset, const Selection& selection, const TransferOptions& options,
          std::string_view column = {}) noexcept
      : dataset_(&dataset),
        selection_(&selection),
        options_(&options),
        column_(column),
        overflow_(options.overflow),
        read_(&read_dataset) {}
  Reading(const Attribute& attribute, Overflow overflow) noexcept
      : attribute_(&attribute), overflow_(overflow), read_(&read_attribute) {}

  /// The dataset, or the owner of the attribute.
  [[nodiscard]] const Object& object() const noexcept { return dataset_ != nullptr ? *dataset_ : attribute_->owner(); }
  /// Finds the type and the shape of what is there.
  Result<void> describe_source();
  [[nodiscard]] bool finds_sequences() const noexcept { return found_type_.type_class() == TypeClass::sequence; }
  /// netCDF and PyTables store an empty string as an attribute with the null dataspace.
  [[nodiscard]] bool finds_empty_string() const noexcept {
    return attribute_ != nullptr && attribute_->dataspace().is_null && found_type_.type_class() == TypeClass::string;
  }
  /// Makes shape() that of a target with this element and rank.
  Result<void> fit_to_target(const Datatype& element, std::size_t rank);
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  /// Before containers of that shape are made.
  Result<void> check_new_target(std::size_t rank, std::size_t element_size) const;
  Result<void> check_target(const Shape& target) const;
  /// Whether only a selection of the target is filled.
  [[nodiscard]] bool fills_part() const noexcept;
  [[nodiscard]] bool suits_batches() const noexcept;

  Result<void> read(std::span<std::byte> bytes, const Shape& target, Arena* arena) const;
  Result<void> read(const TakenPieces& pieces, const Shape& target) const;
  /// Into an empty container that has room for `size` bytes at `first`. `grow` makes it hold at least so many of them.
  /// It is called on any thread, one at a time, shortly before they are read.
  Result<void> read_growing(void* first, std::size_t size, FunctionRef<void(std::size_t)> grow) const;
  Result<void> read_batches(FunctionRef<Result<void>(std::span<const std::byte>)> receive) const;
  [[nodiscard, gnu::cold]] Error locate(const Error& error) const;

 private:
  /// A wrong type is the first thing to mend, so its error stands in place of one about the shape.
  [[nodiscard, gnu::cold]] Error refuse_target(const Error& error) const;
  static Result<void> read_dataset(const Reading& reading, const Elements& elements, const Shape& target);
  static Result<void> read_attribute(const Reading& reading, const Elements& elements, const Shape& target);
  static Result<void> read_characters(const Reading& reading, const Elements& elements, const Shape& target);

  const Dataset* dataset_ = nullptr;
  const Selection* selection_ = nullptr;
  const TransferOptions* options_ = nullptr;
  const Attribute* attribute_ = nullptr;
  std::string_view column_;
  Overflow overflow_;
  /// One of the two, so that a program links only the kind of reading that it does.
  decltype(&read_dataset) read_;
  /// Where `read_` joins an array of one-character strings into one string: how to read them, and their number.
  decltype(&read_dataset) read_each_character_ = nullptr;
  std::uint64_t character_count_ = 0;
  std::uint64_t size_limit_ = 0;
  Datatype found_type_;
  Datatype memory_type_;
  Shape shape_;
  /// Those of the axes that an array or an opaque type adds.
  Shape type_axes_;
};

/// `take(from)` gets each element, and moves `from` past it.
template <class Take>
Result<void> read_in_batches(const Reading& reading, Take take) {
  ExceptionGuard guard;
  return guard.finish(reading.read_batches([&](std::span<const std::byte> bytes) {
    return guard.run([&] {
      for (const std::byte* from = bytes.data(); from != bytes.data() + bytes.size();) take(from);
      return Result<void>();
    });
  }));
}

/// Makes each item once, where it stays.
template <class Leaf>
Result<void> append_items(const Reading& reading, std::vector<Leaf>& target) {
  return read_in_batches(reading, [&](const std::byte*& from) {
    if constexpr (std::is_same_v<Leaf, std::string>) {
      const auto text = load_bytes<VariableValue>(std::exchange(from, from + sizeof(VariableValue)));
      const auto* const characters = static_cast<const char*>(text.data);
      if (characters == nullptr) return void(target.emplace_back());
      if (text.size > kArenaReach) return void(target.emplace_back(characters, text.size));
      // So many fit within a string, and copying a fixed number takes neither a call nor a branch.
      target.emplace_back(characters, kArenaReach).erase(text.size);
    } else {
      Nest<Leaf, Leaf>::get(target.emplace_back(), from);
    }
  });
}

template <class Leaf>
Result<void> read_growing(const Reading& reading, std::vector<Leaf>& target) {
  const auto count = static_cast<std::size_t>(reading.shape().element_count());
  target.reserve(count);
  return reading.read_growing(target.data(), count * sizeof(Leaf),
                              [&](std::size_t size) { target.resize((size + sizeof(Leaf) - 1) / sizeof(Leaf)); });
}

template <class Levels, class T>
Result<void> read_staged(const Reading& reading, T& target, const Shape& shape) {
  if constexpr (Levels::rank != 0 && !Levels::is_strided) {
    if constexpr (Levels::Inner::rank == 0) {
      auto take = [item = Levels::Own::begin(target)](const std::byte*& from) mutable {
        Levels::Inner::get(*item, from);
        ++item;
      };
      if (reading.suits_batches()) return read_in_batches(reading, take);
    }
  }
  Staging staging;
  std::byte* const bytes = staging.allocate(shape.element_count(), Levels::Each::size);
  // Elements that are not selected go there and back.
  if (std::byte* to = bytes; to != nullptr && reading.fills_part()) Levels::put(target, to, staging);
  if (const Result<void> staged = staging.status(); !staged) return reading.locate(staged.error());
  SLAB5_TRY(reading.read({bytes, static_cast<std::size_t>(shape.element_count()) * Levels::Each::size}, shape,
                         &staging.arena()));
  const std::byte* from = bytes;
  Levels::get(target, from);
  return {};
}

/// Into a target that has its shape.
template <class Levels, class T>
Result<void> fill_leaves(const Reading& reading, T& target) {
  const Shape shape = shape_of<Levels>(target);
  if (const Result<void> regular = check_shape<Levels>(target, shape); !regular) return reading.locate(regular.error());
  SLAB5_TRY(reading.check_target(shape));
  if constexpr (Levels::is_strided) {
    if (const auto first = Levels::Own::begin(target); first.is_row_major()) {
      return reading.read(std::as_writable_bytes(first.items()), shape, nullptr);
    }
  }
  if constexpr (Levels::is_dense) {
    return reading.read(std::as_writable_bytes(Levels::items(target)), shape, nullptr);
  } else if constexpr (moves_in_pieces<Levels, T, true>()) {
    return with_pieces<Levels, const std::byte>(target, shape,
                                                [&](const TakenPieces& pieces) { return reading.read(pieces, shape); });
  } else if constexpr (Levels::is_bool_row) {
    const std::span<std::byte> bytes = std::as_writable_bytes(Levels::items(target));
    Result<void> result = reading.read(bytes, shape, nullptr);
    normalize_bools(bytes, bytes.data());
    return result;
  } else {
    return read_staged<Levels>(reading, target, shape);
  }
}

template <bool Resizes, class Leaf, class T>
Result<void> read_leaves(Reading& reading, T& target) {
  using Levels = Nest<T, Leaf>;
  constexpr bool kIsNew = Resizes && internal::kFavoursSpeed && !std::is_same_v<Leaf, bool>;
  constexpr bool kIsNewVector = kIsNew && std::is_same_v<T, std::vector<Leaf>>;
  constexpr bool kGrowsAnywhere =
      Levels::is_dense && (std::is_trivially_default_constructible_v<Leaf> || Complex<Leaf>);
  SLAB5_TRY(reading.fit_to_target(Levels::Each::type(), Levels::rank));
  if constexpr (Resizes) SLAB5_TRY(reading.check_new_target(Levels::rank, sizeof(Leaf)));
  if constexpr (kIsNewVector && kGrowsAnywhere) {
    return read_growing(reading, target);
  } else if constexpr (kIsNew && kGrowsAnywhere && std::is_same_v<T, Array<Leaf>>) {
    std::vector<Leaf> elements;
    SLAB5_TRY(read_growing(reading, elements));
    SLAB5_TRY_ASSIGN(target, T::from(reading.shape(), std::move(elements)));
    return {};
  } else {
    if constexpr (kIsNewVector) {
      target.reserve(static_cast<std::size_t>(reading.shape().element_count()));
      expect_filling(target.data(), target.capacity() * sizeof(Leaf));
      if constexpr (!Levels::is_dense && !Levels::Each::gets_anywhere) {
        if (reading.suits_batches()) return append_items(reading, target);
      }
    }
    if constexpr (Resizes) Levels::resize(target, reading.shape());
    return fill_leaves<Levels>(reading, target);
  }
}

template <bool Resizes, class T>
Result<void> read_value(Reading& reading, T& target) {
  using Levels = Nest<T>;
  const SharedFileLock lock(reading.object());
  SLAB5_TRY(require_type<typename Levels::Each>(reading.object()));
  SLAB5_TRY(reading.describe_source());
  if constexpr (Resizes && form_of<T>() == Form::text) {
    if (reading.finds_empty_string()) return {};
  }
  if constexpr (Levels::rank > 1 && Levels::rank != any_rank && form_of<typename Levels::Row>() == Form::sequence) {
    // Rows that can grow also take sequences.
    if constexpr (Nest<T, typename Levels::Row>::readable) {
      if (reading.finds_sequences() && Levels::Each::type().type_class() != TypeClass::sequence) {
        return read_leaves<Resizes, typename Levels::Row>(reading, target);
      }
    }
  }
  return read_leaves<Resizes, LeafOf<T>>(reading, target);
}

/// A value as elements in memory form. It borrows the value.
template <class T>
class Written {
 public:
  using Levels = Nest<T>;

  Result<void> stage(const T& value) {
    if constexpr (Levels::rank > 1 || (Levels::rank == 1 && !Levels::is_dense)) {
      const Shape shape = shape_of<Levels>(value);
      SLAB5_TRY(check_shape<Levels>(value, shape));
      count_ = shape.element_count();
    }
    if constexpr (Levels::is_strided) {
      if (const auto first = Levels::Own::begin(value); first.is_row_major()) {
        elements_.bytes = std::as_bytes(first.items());
        return {};
      }
    }
    if constexpr (Levels::is_dense || Levels::is_bool_row) {
      elements_.bytes = std::as_bytes(Levels::items(value));
      return {};
    } else {
      std::byte* const bytes = Levels::rank == 0 ? single_.data() : staging_.allocate(count_, Levels::Each::size);
      if (std::byte* to = bytes; to != nullptr) Levels::put(value, to, staging_);
      elements_.bytes = {bytes, bytes != nullptr ? static_cast<std::size_t>(count_) * Levels::Each::size : 0};
      return staging_.status();
    }
  }

  [[nodiscard]] const ConstElements& elements() const noexcept { return elements_; }

  /// For a new dataset or attribute, which takes its type from the value.
  Result<void> fit_references() {
    if constexpr (!Levels::is_dense) {
      SLAB5_TRY_ASSIGN(elements_.type, staging_.fit_references(elements_.type));
    }
    return {};
  }

 private:
  struct Nothing {};

  ConstElements elements_{Levels::Each::type()};
  std::uint64_t count_ = 1;
  [[no_unique_address]] std::conditional_t<Levels::is_dense, Nothing, Staging> staging_;
  std::array<std::byte, Levels::rank == 0 && !Levels::is_dense ? Levels::Each::size : 1> single_;
};

// The library's halves of the typed calls that write. A shape of one axis or none only counts the elements.
SLAB5_API Result<Dataset> write_new(const Group& group, std::string_view path, Shape shape, ConstElements elements,
                                    const DatasetOptions& options);
SLAB5_API Result<void> write_attribute(const Object& object, std::string_view name, Shape shape, ConstElements elements,
                                       const AttributeOptions& options);
SLAB5_API Result<void> write_selected(const Dataset& dataset, const Shape& shape, ConstElements elements,
                                      const Selection& selection, const TransferOptions& options,
                                      std::string_view column);
/// The same for elements of `type` that come in pieces.
SLAB5_API Result<Dataset> write_new(const Group& group, std::string_view path, const Shape& shape, const Datatype& type,
                                    const MadePieces& pieces, const DatasetOptions& options);
SLAB5_API Result<void> write_selected(const Dataset& dataset, const Shape& shape, const Datatype& type,
                                      const MadePieces& pieces, const Selection& selection,
                                      const TransferOptions& options, std::string_view column);
SLAB5_API Result<void> append_shaped(const Dataset& dataset, const Shape& shape, ConstElements elements,
                                     Overflow overflow);
/// Puts the file and the path in front; `below` extends that path.
[[gnu::cold]] SLAB5_API Error locate(const Object& object, const Error& error, std::string_view below = {});

/// Stages `values`, and runs `write(shape, elements)`.
template <bool Creates, class T, class Write>
auto write_value(const T& values, const Object& object, std::string_view below, Write write)
    -> decltype(write(Shape(), ConstElements())) {
  if constexpr (Nest<T>::writable) {
    SLAB5_TRY(require_type<typename Nest<T>::Each>(object));
    Written<T> written;
    Result<void> staged = written.stage(values);
    if (Creates && staged) staged = written.fit_references();
    if (!staged) return locate(object, staged.error(), below);
    return write(shape_of<Nest<T>>(values), written.elements());
  } else {
    refuse<T>();
  }
}

/// The same, or where that would take a copy of the value, `write(shape, type, pieces)`.
template <bool Creates, class T, class Write>
auto write_large_value(const T& values, const Object& object, std::string_view below, Write write)
    -> decltype(write(Shape(), ConstElements())) {
  using Levels = Nest<T>;
  if constexpr (Levels::writable && moves_in_pieces<Levels, const T, false>()) {
    SLAB5_TRY(require_type<typename Levels::Each>(object));
    const Shape shape = shape_of<Levels>(values);
    if (const Result<void> regular = check_shape<Levels>(values, shape); !regular)
      return locate(object, regular.error(), below);
    if constexpr (Levels::is_strided) {
      if (const auto first = Levels::Own::begin(values); first.is_row_major()) {
        return write(shape, ConstElements{Levels::Each::type(), std::as_bytes(first.items())});
      }
    }
    return with_pieces<Levels, std::byte>(
        values, shape, [&](const MadePieces& pieces) { return write(shape, Levels::Each::type(), pieces); });
  } else {
    return write_value<Creates>(values, object, below, write);
  }
}

}  // namespace slab5::detail
