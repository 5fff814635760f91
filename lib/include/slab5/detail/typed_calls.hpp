// The templates that the public classes declare.
#pragma once

#include <slab5/detail/state.hpp>

namespace slab5 {
namespace detail {

template <class T>
constexpr bool has_mutable_leaves() {
  if constexpr (Nest<std::remove_const_t<T>>::rank == 0) {
    return !std::is_const_v<T>;
  } else {
    using Access = std::iter_reference_t<LevelIterator<T>>;
    using Item = std::remove_reference_t<Access>;
    // What is no reference may be a proxy, as in std::vector<bool>, or only a copy.
    constexpr bool is_open = std::is_reference_v<Access> ? !std::is_const_v<Item> : !std::is_same_v<Item, ItemOf<T>>;
    return is_open && (Nest<std::remove_const_t<T>>::Inner::rank == 0 || has_mutable_leaves<Item>());
  }
}

template <class T>
concept ReadTarget = Nest<std::remove_const_t<T>>::readable && has_mutable_leaves<T>();

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

/// What a set or a map is made from.
template <class T>
struct KeyedRows {
  using type = std::vector<typename T::key_type>;
};
template <class T>
requires requires { typename T::mapped_type; }
struct KeyedRows<T> {
  using type = std::vector<std::pair<typename T::key_type, typename T::mapped_type>>;
};

[[gnu::cold]] SLAB5_API Error repeated_key_error();

/// The rows of a MATLAB `char` array. `refusal` is the result if the dataset is none.
SLAB5_API Result<std::vector<std::string>> read_matlab_rows(const Dataset& dataset, const Selection& selection,
                                                            const Error& refusal);
/// The same for an array of one row or column.
SLAB5_API Result<std::string> read_matlab_text(const Dataset& dataset, const Selection& selection,
                                               const Error& refusal);

template <class T>
Result<T> read_new(Reading&& reading) {
  if constexpr (Dimension<T> && requires { typename T::key_type; }) {
    SLAB5_TRY_ASSIGN(auto rows, read_new<typename KeyedRows<T>::type>(static_cast<Reading&&>(reading)));
    T keyed(std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end()));
    if (keyed.size() != rows.size() && is_pair<ItemOf<T>>) return reading.locate(repeated_key_error());
    return keyed;
  } else if constexpr (ReadTarget<T> && std::is_default_constructible_v<T> && !is_span<T>) {
    T value{};
    SLAB5_TRY(read_value<true>(reading, value));
    return value;
  } else {
    refuse<T, Nest<T>::writable>();
  }
}

/// Calls a visitor that returns nothing, a Step, or a Result of either.
template <class Visitor, class... Arguments>
Result<Step> take_step(Visitor& visit, const Arguments&... arguments) {
  using Returned = decltype(visit(arguments...));
  if constexpr (std::is_void_v<Returned>) {
    visit(arguments...);
  } else if constexpr (std::is_same_v<Returned, Result<void>>) {
    SLAB5_TRY(visit(arguments...));
  } else if constexpr (std::is_convertible_v<Returned, Result<Step>>) {
    return visit(arguments...);
  } else {
    static_assert(std::is_void_v<Returned>,
                  "slab5: a visitor returns nothing, a slab5::Step, or a slab5::Result of either");
  }
  return Step::proceed;
}

}  // namespace detail

template <class T>
Datatype Datatype::of() {
  using Each = detail::Element<std::remove_cv_t<T>>;
  if constexpr (Each::writable) {
    return Each::type();
  } else {
    detail::refuse<T>();
  }
}

template <class T>
requires(!std::is_same_v<T, Value>) Value::Value(const T& element) {
  using Each = detail::LeafElement<T>;
  if constexpr (Each::writable) {
    detail::Staging staging(true);
    std::array<std::byte, Each::size> bytes{};
    Each::put(element, bytes.data(), staging);
    staging.status().value();
    *this = Value(Each::type(), bytes, std::move(staging.arena()));
  } else {
    detail::refuse<T>();
  }
}

template <class T>
Result<T> Value::as() const {
  using Each = detail::LeafElement<T>;
  if constexpr (Each::readable) {
    Arena arena;
    std::array<std::byte, Each::size> bytes{};
    SLAB5_TRY(read_elements({Each::type(), bytes, &arena}));
    T value{};
    Each::get(value, bytes.data());
    return value;
  } else {
    detail::refuse<T, Each::writable>();
  }
}

template <class T>
Result<T> Attribute::read(Overflow overflow) const {
  if constexpr (detail::is_read_in_one_step<T>) {
    if (T value{}; detail::read_in_one_step(value, *this)) return value;
  }
  return detail::read_new<T>({*this, overflow});
}

template <class T>
Result<T> Object::attribute(std::string_view name) const {
  if constexpr (detail::is_read_in_one_step<T>) {
    if (T value{}; detail::read_in_one_step(value, *this, name)) return value;
  }
  const detail::SharedFileLock lock(*this);
  if constexpr (detail::is_optional<T>) {
    SLAB5_TRY_ASSIGN(const bool is_present, has_attribute(name));
    if (!is_present) return T();
    SLAB5_TRY_ASSIGN(auto value, attribute<typename T::value_type>(name));
    return T(std::move(value));
  } else {
    SLAB5_TRY_ASSIGN(const Attribute opened, open_attribute(name));
    return opened.read<T>();
  }
}

template <class T>
Result<void> Object::set_attribute(std::string_view name, const T& value, const AttributeOptions& options) const {
  if constexpr (detail::is_optional<T>) {
    return value ? set_attribute(name, *value, options) : detail::remove_attribute_if_present(*this, name);
  } else {
    return detail::write_value<true>(value, *this, {}, [&](const Shape& shape, const ConstElements& elements) {
      return detail::write_attribute(*this, name, shape, elements, options);
    });
  }
}

template <class T>
Result<T> Dataset::read(const Selection& selection, const TransferOptions& options) const {
  if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<std::string>>) {
    const bool fills_all = options.memory.kind() == Selection::Kind::all && options.memory_shape.empty();
    if constexpr (internal::kFavoursSpeed && std::is_same_v<T, std::string>) {
      if (T text; fills_all && detail::read_one_string(*this, selection, text)) return text;
    }
    Result<T> text = detail::read_new<T>({*this, selection, options});
    if (text || !fills_all) return text;
    if constexpr (std::is_same_v<T, std::string>) {
      return detail::read_matlab_text(*this, selection, text.error());
    } else {
      return detail::read_matlab_rows(*this, selection, text.error());
    }
  } else {
    return detail::read_new<T>({*this, selection, options});
  }
}

template <class T>
Result<T> Dataset::read_column(std::string_view member, const Selection& selection,
                               const TransferOptions& options) const {
  return detail::read_new<T>({*this, selection, options, member});
}

template <class Target>
Result<void> Dataset::read_into(Target&& target, const Selection& selection, const TransferOptions& options) const {
  using T = std::remove_reference_t<Target>;
  // What passed the check and is const is a view, which leaves its elements open to change.
  if constexpr (detail::ReadTarget<T>) {
    using Levels = detail::Nest<std::remove_const_t<T>>;
    auto& values = const_cast<std::remove_const_t<T>&>(target);
    if constexpr (internal::kFavoursSpeed && Levels::rank == 1 && Levels::is_dense) {
      SLAB5_TRY(detail::require_type<typename Levels::Each>(*this));
      // A flat buffer has no shape to fit, unless the dataset has an array type or the call is wrong.
      Result<void> result =
          read_elements({Levels::Each::type(), std::as_writable_bytes(Levels::items(values))}, selection, options);
      if (result || !detail::may_be_shape_mismatch(result.error())) return result;
    }
    detail::Reading reading(*this, selection, options);
    return detail::read_value<false>(reading, values);
  } else {
    detail::refuse<T, detail::Nest<std::remove_const_t<T>>::writable>();
  }
}

template <class Receiver>
Result<void> Dataset::read_batches(const Datatype& type, Receiver&& receive, const Selection& selection,
                                   Overflow overflow) const {
  detail::ExceptionGuard guard;
  const auto guarded = [&](const Elements& batch) {
    return guard.run([&]() -> Result<void> { return receive(batch); });
  };
  return guard.finish(stream_batches(type, guarded, selection, overflow));
}

template <class T>
Result<void> Dataset::write(const T& values, const Selection& selection, const TransferOptions& options) const {
  return write_column({}, values, selection, options);
}

template <class T>
Result<void> Dataset::write_column(std::string_view member, const T& values, const Selection& selection,
                                   const TransferOptions& options) const {
  return detail::write_large_value<false>(values, *this, {}, [&](const Shape& shape, const auto&... elements) {
    return detail::write_selected(*this, shape, elements..., selection, options, member);
  });
}

template <class T>
Result<void> Dataset::append(const T& values, Overflow overflow) const {
  if constexpr (detail::Nest<T>::writable) {
    SLAB5_TRY(detail::require_type<typename detail::Nest<T>::Each>(*this));
    detail::Written<T> written;
    if (const Result<void> staged = written.stage(values); !staged) return detail::locate(*this, staged.error());
    if constexpr (detail::Nest<T>::rank <= 1) {
      // Only a dataset of an array type, which takes its items too, needs more than this.
      Result<void> appended = append_elements(written.elements(), overflow);
      if (!SLAB5_CONVERSIONS || appended || appended.error().code() != ErrorCode::wrong_type) return appended;
    }
    return detail::append_shaped(*this, detail::shape_of<detail::Nest<T>>(values), written.elements(), overflow);
  } else {
    detail::refuse<T>();
  }
}

template <class T>
Result<T> Group::read(std::string_view path) const {
  if constexpr (detail::is_optional<T> || detail::is_group<T>()) {
    const detail::SharedFileLock lock(*this);
    detail::GroupReading reading;
    T value{};
    SLAB5_TRY(detail::read_part(*this, path, value, reading));
    return value;
  } else {
    SLAB5_TRY_ASSIGN(const Dataset& opened, dataset(path));
    return opened.read<T>();
  }
}

template <class T>
auto Group::write(std::string_view path, const T& value, const DatasetOptions& options) const
    -> Result<typename detail::Created<T>::type> {
  if constexpr (detail::is_optional<T>) {
    if (!value) return detail::write_absent(*this, path, options.replace);
    SLAB5_TRY(write(path, *value, options));
    return {};
  } else if constexpr (detail::is_group<T>()) {
    SLAB5_TRY_ASSIGN(const File holder, detail::file_of_new_name(*this, path));
    SLAB5_TRY(holder.transaction([&] { return detail::write_part(*this, path, value, options); }));
    return group(path);
  } else {
    return detail::write_large_value<true>(value, *this, path, [&](const Shape& shape, const auto&... elements) {
      return detail::write_new(*this, path, shape, elements..., options);
    });
  }
}

template <class Element>
Result<Dataset> Group::create_dataset(std::string_view path, const DatasetOptions& options) const {
  SLAB5_TRY(detail::require_type<detail::Element<std::remove_cv_t<Element>>>(*this));
  return create_dataset(path, Datatype::of<Element>(), options);
}

template <class Visitor>
Result<void> Group::for_each_link(Visitor&& visit) const {
  detail::ExceptionGuard guard;
  return guard.finish(
      stream_links([&](const Link& link) { return guard.run([&] { return detail::take_step(visit, link); }); }));
}

template <class Visitor>
Result<void> Group::visit(Visitor&& visit) const {
  detail::ExceptionGuard guard;
  return guard.finish(stream_objects([&](std::string_view path, const Object& object) {
    return guard.run([&] { return detail::take_step(visit, path, object); });
  }));
}

}  // namespace slab5
