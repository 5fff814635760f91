// How one C++ value stands as an element in memory form.
#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <slab5/describe.hpp>
#include <slab5/detail/level.hpp>
#include <slab5/elements.hpp>
#include <slab5/stored.hpp>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace slab5::detail {

/// The size of a string on its way to a file, if that is still to be found.
inline constexpr std::size_t kUpToNul = SIZE_MAX;

/// Holds what elements need beside their own bytes while they are on their way to the library.
class SLAB5_API Staging {
 public:
  /// With `copies`, nothing is borrowed from the caller's values.
  explicit Staging(bool copies = false) noexcept : copies_(copies) {}

  /// Null after a failure.
  std::byte* allocate(std::uint64_t count, std::size_t size);
  VariableValue borrow(const void* items, std::size_t count, std::size_t size) {
    return {copies_ && items != nullptr ? copy(items, count, size) : items, count};
  }
  /// The library reads the characters anyway, so it can measure them then.
  VariableValue borrow(const char* text) {
    if (text == nullptr) return {};
    return copies_ ? borrow(text, std::strlen(text), 1) : VariableValue{text, kUpToNul};
  }
  const Reference* borrow(const Reference& reference);
  /// Returns the setting that it replaces.
  bool set_copies(bool copies) noexcept {
    const bool before = copies_;
    copies_ = copies;
    return before;
  }

  Result<void> status() const { return status_; }
  /// `type`, with its references in the oldest format that holds all that were borrowed.
  Result<Datatype> fit_references(const Datatype& type) const;
  Arena& arena() noexcept { return arena_; }

 private:
  const void* copy(const void* items, std::size_t count, std::size_t size);

  Arena arena_;
  Result<void> status_;
  ReferenceFormat reference_format_{};
  bool has_references_ = false;
  bool copies_;
};

/// Tells the system of a large result that is about to be filled.
SLAB5_API void expect_filling(void* memory, std::size_t size) noexcept;

/// So many bytes may be read past the end of anything in an Arena, in a build for speed.
inline constexpr std::size_t kArenaReach = 15;

/// Copies `bytes` to `bools`, which may be the same place, as 0 and 1, since a file may hold any other byte.
SLAB5_API void normalize_bools(std::span<const std::byte> bytes, void* bools) noexcept;

/// libstdc++'s iterator over a std::vector<bool>. The standard offers only one bit at a time, which takes ten times as
/// long as the transfer.
template <class Iterator>
concept BitIterator = requires(Iterator bit) {
  requires std::is_same_v<decltype(bit._M_p), unsigned long*>;
  bit._M_offset;
};
/// Between bytes and the bits of `words` from number `first` on. Other threads may pack other bits meanwhile.
SLAB5_API void pack_bools(std::span<const std::byte> bytes, unsigned long* words, std::size_t first) noexcept;
SLAB5_API void unpack_bools(const unsigned long* words, std::size_t first, std::span<std::byte> bytes) noexcept;

/// An enumeration of FALSE and TRUE, as h5py has it.
SLAB5_API Datatype boolean_type();
/// A compound of `r` and `i`, as h5py has it.
SLAB5_API Result<Datatype> complex_type(const Datatype& part);
SLAB5_API Result<Datatype> enum_type(const Datatype& base, std::span<const NamedValue> values);
/// That of `char[size]`. What follows the terminator is often uninitialised, and is written as zeros.
SLAB5_API Result<Datatype> character_array_type(std::uint32_t size);
/// If `item` is an array itself, the result is one array with one more dimension.
SLAB5_API Result<Datatype> array_type(const Datatype& item, std::size_t length);
/// A compound whose members are called `first` and `second`, or else `f0`, `f1` and so on, as NumPy calls them.
SLAB5_API Result<Datatype> tuple_type(std::span<const Datatype> members, bool is_pair);
/// `type`, which Stored::datatype() has given for `size` plain bytes. The program ends if it does not describe them.
SLAB5_API Result<Datatype> checked_stored_type(Result<Datatype> type, std::size_t size);

template <class T>
T load_bytes(const std::byte* from) noexcept {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
concept Compound = requires(const T* value) {
  slab5_members(value);
};
template <class T>
concept NamedEnum = requires(const T* value) {
  slab5_enumerators(value);
};
template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>;
/// std::complex, without its header, which is slow to compile.
template <class T>
concept Complex = std::is_floating_point_v<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                  requires(T value) {
  value.real(value.imag());
};
template <class T>
concept SizedRange = requires(const T& range) {
  *std::begin(range), std::size(range);
};
/// One of Eigen's or xtensor's. They have begin() and size(), but would lose their shapes without their own headers.
template <class T>
concept NeedsOwnHeader = (requires { T::SizeAtCompileTime; }) || (requires { T::static_layout; });
template <class T>
concept Represented = requires(const T& value) {
  Stored<T>::store(value);
};

template <class T>
inline constexpr bool is_pair = false;
template <class First, class Second>
inline constexpr bool is_pair<std::pair<First, Second>> = true;
template <class T>
inline constexpr bool is_tuple = is_pair<T>;
template <class First, class... Others>
inline constexpr bool is_tuple<std::tuple<First, Others...>> = true;

template <class T>
inline constexpr bool is_sequence = false;
template <class T>
inline constexpr bool is_sequence<Sequence<T>> = true;
template <class T>
inline constexpr bool is_vector = is_sequence<T>;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

/// Items that are made as they are asked for would be gone before the characters in them are written.
template <class Iterator>
concept LastingItems =
    std::is_reference_v<std::iter_reference_t<Iterator>> || std::is_trivially_copyable_v<std::iter_value_t<Iterator>>;

enum class Form : std::uint8_t {
  unsupported,
  represented,
  number,
  boolean,
  named_enum,
  complex,
  fixed_text,
  text,
  reference,
  compound,
  tuple,
  array,
  sequence
};

template <class T>
constexpr Form form_of() {
  if constexpr (Represented<T>) return Form::represented;
  if constexpr (std::is_same_v<T, bool>) return Form::boolean;
  if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, std::byte>) return Form::number;
  // Text of these would otherwise be stored as an array of integers.
  if constexpr (std::is_same_v<T, wchar_t> || std::is_same_v<T, char8_t> || std::is_same_v<T, char16_t> ||
                std::is_same_v<T, char32_t>) {
    return Form::unsupported;
  }
  if constexpr (std::is_integral_v<T>) return sizeof(T) <= sizeof(std::uint64_t) ? Form::number : Form::unsupported;
  if constexpr (NamedEnum<T>) return Form::named_enum;
  if constexpr (Compound<T>) return Form::compound;
  if constexpr (is_tuple<T>) return Form::tuple;
  if constexpr (Complex<T>) return Form::complex;
  if constexpr (Text<T>) return std::is_array_v<T> ? Form::fixed_text : Form::text;
  if constexpr (std::is_same_v<T, Reference>) return Form::reference;
  if constexpr (fixed_length<T> != 0) return Form::array;
  if constexpr (Described<T>) return Level<T>::rank == 1 ? Form::sequence : Form::unsupported;
  return SizedRange<T> && !NeedsOwnHeader<T> ? Form::sequence : Form::unsupported;
}

/// Each form has `size` bytes in memory form, and type(), put() and get(). Those of a `plain` one are the value's own.
/// With `puts_anywhere` and `gets_anywhere`, that function runs none of the caller's code and allocates nothing, so the
/// library may call it on any thread.
template <class T, Form = form_of<T>()>
struct Element {
  static constexpr bool writable = false;
  static constexpr bool readable = false;
  static constexpr bool plain = false;
  static constexpr bool puts_anywhere = false;
  static constexpr bool gets_anywhere = false;
  static constexpr std::size_t size = 1;
  static constexpr std::size_t type_memory = 0;
};

/// A type that is built once. Without a destructor to run, a small program needs no atexit().
template <auto build>
const Datatype& cached_type() {
  alignas(Datatype) static std::array<std::byte, sizeof(Datatype)> room;
  static const Datatype* const type = ::new (room.data()) Datatype(immortal(build()));
  return *type;
}

/// What such a type takes from operator new at most, for each node and for each name. A form's `type_memory` has the
/// sum.
inline constexpr std::size_t kNodeMemory = 96 + 24 * sizeof(void*);
constexpr std::size_t name_memory(std::string_view name) { return 2 * (sizeof(Member) + 16 + name.size()); }
/// For the forms whose types have a node or two, and two short names.
inline constexpr std::size_t kSmallTypeMemory = 2 * (kNodeMemory + name_memory("FALSE"));

template <class T>
struct PlainElement {
  static constexpr bool writable = true;
  static constexpr bool readable = true;
  static constexpr bool plain = true;
  static constexpr bool puts_anywhere = true;
  static constexpr bool gets_anywhere = true;
  static constexpr std::size_t size = sizeof(T);

  static void put(const T& value, std::byte* to, Staging& /*staging*/) { std::memcpy(to, &value, size); }
  static void get(T& value, const std::byte* from) { std::memcpy(static_cast<void*>(&value), from, size); }
};

template <std::size_t Size, bool Writable = true, bool Readable = true>
struct StagedElement {
  static constexpr bool writable = Writable;
  static constexpr bool readable = Writable && Readable;
  static constexpr bool plain = false;
  static constexpr bool puts_anywhere = false;
  static constexpr bool gets_anywhere = false;
  static constexpr std::size_t size = Size;
};

template <class T>
struct Element<T, Form::number> : PlainElement<T> {
  static constexpr std::size_t type_memory = std::is_same_v<T, long double> ? kNodeMemory : 0;

  static Datatype type() {
    if constexpr (std::is_same_v<T, long double>) return cached_type<native_long_double>();
    return native_number(std::is_floating_point_v<T> ? NumberKind::floating_point
                         : std::is_signed_v<T>       ? NumberKind::signed_integer
                                                     : NumberKind::unsigned_integer,
                         sizeof(T));
  }
};

/// Not plain, since a file's byte may be neither 0 nor 1.
template <class T>
struct Element<T, Form::boolean> : StagedElement<1> {
  static constexpr bool puts_anywhere = true;
  static constexpr bool gets_anywhere = true;
  static constexpr std::size_t type_memory = kSmallTypeMemory;

  static Datatype type() { return boolean_type(); }
  static void put(bool value, std::byte* to, Staging& /*staging*/) { *to = static_cast<std::byte>(value); }
  static void get(auto&& value, const std::byte* from) { value = *from != std::byte{0}; }
};

template <class T>
struct Element<T, Form::named_enum> : PlainElement<T> {
  static constexpr auto values = slab5_enumerators(static_cast<const T*>(nullptr));
  static constexpr std::size_t type_memory = [] {
    std::size_t sum = kNodeMemory;
    for (const NamedValue& value : values) sum += name_memory(value.name);
    return sum;
  }();

  static Result<Datatype> build() {
    return enum_type(Element<std::underlying_type_t<T>, Form::number>::type(), values);
  }
  static Datatype type() { return cached_type<build>(); }
};

template <class T>
struct Element<T, Form::complex> : PlainElement<T> {
  static constexpr std::size_t type_memory = kSmallTypeMemory;

  static Result<Datatype> build() { return complex_type(Element<typename T::value_type>::type()); }
  static Datatype type() { return cached_type<build>(); }
};

/// With a terminator, as C programs declare theirs.
template <class T>
struct Element<T, Form::fixed_text> : PlainElement<T> {
  static constexpr std::size_t type_memory = kSmallTypeMemory;

  static Result<Datatype> build() { return character_array_type(sizeof(T)); }
  static Datatype type() { return cached_type<build>(); }
};

/// A null string is an empty one.
inline std::string_view text_in(const std::byte* element) noexcept {
  const auto text = load_bytes<VariableValue>(element);
  return {text.data != nullptr ? static_cast<const char*>(text.data) : "", text.size};
}

template <class T>
concept AssignableText = requires(T& text, const char* characters) {
  text.assign(characters, std::size_t{1});
};

template <class T>
struct Element<T, Form::text> : StagedElement<sizeof(VariableValue), true, AssignableText<T>> {
  static constexpr bool puts_anywhere =
      !std::is_class_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
  static constexpr std::size_t type_memory = 0;

  static Datatype type() { return Datatype::variable_string(); }
  static void put(const T& value, std::byte* to, Staging& staging) {
    VariableValue borrowed;
    if constexpr (std::is_array_v<T>) {
      const std::size_t length = std::string_view(value, std::extent_v<T>).find('\0');
      borrowed = staging.borrow(value, length < std::extent_v<T> ? length : std::extent_v<T>, 1);
    } else if constexpr (std::is_pointer_v<T>) {
      borrowed = staging.borrow(value);
    } else {
      const std::string_view text = value;
      borrowed = staging.borrow(text.empty() ? "" : text.data(), text.size(), 1);
    }
    std::memcpy(to, &borrowed, sizeof borrowed);
  }
  static void get(T& value, const std::byte* from) {
    const std::string_view text = text_in(from);
    if constexpr (std::is_same_v<T, std::string>) {
      // Growing would take up to twice the room that the characters need.
      if (text.size() > value.capacity()) return void(value = std::string(text));
      // Unlike assign(), it need not ask whether the characters are the string's own.
      if (internal::kFavoursSpeed && value.empty()) return void(value.append(text.data(), text.size()));
    }
    value.assign(text.data(), text.size());
  }
};

template <class T>
struct Element<T, Form::reference> : StagedElement<sizeof(void*)> {
  static constexpr std::size_t type_memory = 0;

  static Datatype type() { return Datatype::reference(); }
  static void put(const Reference& value, std::byte* to, Staging& staging) {
    const void* const borrowed = staging.borrow(value);
    std::memcpy(to, &borrowed, sizeof borrowed);
  }
  static void get(Reference& value, const std::byte* from) {
    const void* const kept = load_bytes<const void*>(from);
    value = kept != nullptr ? *static_cast<const Reference*>(kept) : Reference();
  }
};

/// The items of an array or a sequence.
template <class T>
struct Items {
  using Item = Element<ItemOf<T>>;
  static constexpr bool writable = Item::writable && LastingItems<LevelIterator<const T>>;
  static constexpr bool lie_plain = Item::plain && std::contiguous_iterator<LevelIterator<T>>;
  static constexpr std::size_t type_memory = kSmallTypeMemory + Item::type_memory;

  static void put(const T& items, std::byte* to, Staging& staging) {
    for_each_item(items, [&](const auto& item) { Item::put(item, std::exchange(to, to + Item::size), staging); });
  }
  static void get(T& items, const std::byte* from) {
    for_each_item(items, [&](auto&& item) { Item::get(item, std::exchange(from, from + Item::size)); });
  }
};

template <class T>
struct Element<T, Form::array> : Items<T> {
  using Item = typename Items<T>::Item;
  static constexpr std::size_t size = fixed_length<T> * Item::size;
  static constexpr bool readable = Item::readable;
  static constexpr bool plain = Items<T>::lie_plain && Level<T>::holds_items && size == sizeof(T);
  static constexpr bool puts_anywhere = Item::puts_anywhere && !Described<T>;
  static constexpr bool gets_anywhere = Item::gets_anywhere && !Described<T>;

  static Result<Datatype> build() {
    if constexpr (Described<T>) {
      Result<Datatype> type = Item::type();
      for (std::size_t axis = Level<T>::rank; type && axis-- > 0;) {
        type = array_type(*type, Container<T>::fixed_shape[axis]);
      }
      return type;
    }
    return array_type(Item::type(), fixed_length<T>);
  }
  static Datatype type() { return cached_type<build>(); }
};

template <class T>
struct Element<T, Form::sequence>
    : StagedElement<sizeof(VariableValue), Items<T>::writable, Items<T>::Item::readable && Level<T>::grows> {
  using Item = typename Items<T>::Item;
  static constexpr bool puts_anywhere = Items<T>::lie_plain && is_vector<T>;
  static constexpr std::size_t type_memory = Items<T>::type_memory;

  static Result<Datatype> build() { return Datatype::sequence(Item::type()); }
  static Datatype type() { return cached_type<build>(); }
  static void put(const T& value, std::byte* to, Staging& staging) {
    VariableValue items{nullptr, Level<T>::count(value)};
    if constexpr (Items<T>::lie_plain) {
      items = staging.borrow(std::to_address(Level<T>::begin(value)), items.size, Item::size);
    } else if (std::byte* const staged = staging.allocate(items.size, Item::size)) {
      Items<T>::put(value, staged, staging);
      items.data = staged;
    }
    std::memcpy(to, &items, sizeof items);
  }
  static void get(T& value, const std::byte* from) {
    const auto items = load_bytes<VariableValue>(from);
    if constexpr (internal::kFavoursSpeed && Items<T>::lie_plain && is_vector<T> &&
                  alignof(ItemOf<T>) <= alignof(std::max_align_t)) {
      const auto* const first = static_cast<const ItemOf<T>*>(items.data);
      if (value.empty() && items.size != 0) return value.assign(first, first + items.size);
    }
    const std::uint64_t length = items.size;
    Level<T>::resize(value, {&length, 1});
    if constexpr (Items<T>::lie_plain) {
      if (items.size != 0)
        std::memmove(static_cast<void*>(std::to_address(Level<T>::begin(value))), items.data, items.size * Item::size);
    } else {
      Items<T>::get(value, static_cast<const std::byte*>(items.data));
    }
  }
};

/// False for a member of a base class, whose others cannot be counted.
template <class Pointer, class T>
inline constexpr bool is_own_member = false;
template <class Type, class T>
inline constexpr bool is_own_member<Type T::*, T> = true;

template <class T, class List>
struct Members;

/// A struct that holds nothing but plain members keeps its layout. Any other is packed.
template <class T, bool HasOthers, auto... Pointers>
struct Members<T, MemberList<HasOthers, Pointers...>> {
  template <auto Pointer>
  using Of = Element<std::remove_cvref_t<decltype(std::declval<T&>().*Pointer)>>;

  static constexpr bool writable = (Of<Pointers>::writable && ...);
  static constexpr bool readable =
      ((Of<Pointers>::readable &&
        !std::is_const_v<std::remove_reference_t<decltype(std::declval<T&>().*Pointers)>>)&&...);
  static constexpr bool plain = (Of<Pointers>::plain && ...) && (is_own_member<decltype(Pointers), T> && ...) &&
                                !HasOthers && std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
                                std::is_standard_layout_v<T>;
  static constexpr bool puts_anywhere = plain || (Of<Pointers>::puts_anywhere && ...);
  static constexpr bool gets_anywhere = plain || (Of<Pointers>::gets_anywhere && ...);
  static constexpr std::size_t size = plain ? sizeof(T) : (Of<Pointers>::size + ...);
  static constexpr std::size_t type_memory = [] {
    std::size_t sum = (kNodeMemory + ... + Of<Pointers>::type_memory);
    const auto list = slab5_members(static_cast<const T*>(nullptr));
    for (const char* const name : list.names) sum += name_memory(name);
    return sum;
  }();

  static Result<Datatype> build() {
    const auto list = slab5_members(static_cast<const T*>(nullptr));
    const char* const* name = list.names.data();
    return Datatype::compound({Member{*name++, Of<Pointers>::type(), offset_of(Pointers)}...}, size);
  }
  static Datatype type() { return cached_type<build>(); }

  static void put(const T& value, std::byte* to, Staging& staging) {
    if constexpr (plain) {
      PlainElement<T>::put(value, to, staging);
    } else {
      (Of<Pointers>::put(value.*Pointers, std::exchange(to, to + Of<Pointers>::size), staging), ...);
    }
  }
  static void get(T& value, const std::byte* from) {
    if constexpr (plain) {
      PlainElement<T>::get(value, from);
    } else {
      (Of<Pointers>::get(value.*Pointers, std::exchange(from, from + Of<Pointers>::size)), ...);
    }
  }

 private:
  static std::uint32_t offset_of([[maybe_unused]] auto pointer) {
    if constexpr (plain) {
      // A pointer to a member does not give its offset, so it is measured in an object. A plain struct is trivially
      // copyable, so an array of bytes holds one without running a constructor.
      alignas(T) std::array<std::byte, sizeof(T)> storage{};
      const T* const object = std::launder(reinterpret_cast<const T*>(storage.data()));
      const auto* const member = reinterpret_cast<const std::byte*>(std::addressof(object->*pointer));
      return static_cast<std::uint32_t>(member - storage.data());
    }
    return Member::packed;
  }
};

template <class T>
struct Element<T, Form::compound> : Members<T, decltype(slab5_members(static_cast<const T*>(nullptr)))> {};

/// An element that stands alone or in containers. There an array of characters is a string like any other.
template <class T>
using LeafElement = Element<T, form_of<T>() == Form::fixed_text ? Form::text : form_of<T>()>;

template <class T, class Indexes>
struct TupleMembers;

template <class T, std::size_t... Indexes>
struct TupleMembers<T, std::index_sequence<Indexes...>> {
  template <std::size_t Index>
  using Part = std::remove_reference_t<std::tuple_element_t<Index, T>>;
  template <std::size_t Index>
  using Of = Element<std::remove_cv_t<Part<Index>>>;

  static constexpr bool writable = (Of<Indexes>::writable && ...);
  static constexpr bool readable = ((Of<Indexes>::readable && !std::is_const_v<Part<Indexes>>)&&...);
  static constexpr bool plain = false;
  static constexpr bool puts_anywhere = (Of<Indexes>::puts_anywhere && ...);
  static constexpr bool gets_anywhere = (Of<Indexes>::gets_anywhere && ...);
  static constexpr std::size_t size = (Of<Indexes>::size + ...);
  static constexpr std::size_t type_memory = (kNodeMemory + ... + (name_memory("second") + Of<Indexes>::type_memory));

  static Result<Datatype> build() {
    return tuple_type(std::array<Datatype, sizeof...(Indexes)>{Of<Indexes>::type()...}, is_pair<T>);
  }
  static Datatype type() { return cached_type<build>(); }
  static void put(const T& value, std::byte* to, Staging& staging) {
    (Of<Indexes>::put(std::get<Indexes>(value), std::exchange(to, to + Of<Indexes>::size), staging), ...);
  }
  static void get(T& value, const std::byte* from) {
    (Of<Indexes>::get(std::get<Indexes>(value), std::exchange(from, from + Of<Indexes>::size)), ...);
  }
};

template <class T>
struct Element<T, Form::tuple> : TupleMembers<T, std::make_index_sequence<std::tuple_size_v<T>>> {};

template <class T>
struct Element<T, Form::represented> {
  using Given = std::remove_cvref_t<decltype(Stored<T>::store(std::declval<const T&>()))>;
  /// Text is read into a string of its own, even if store() gives a view.
  using Taken = std::conditional_t<Text<Given> && !AssignableText<Given>, std::string, Given>;
  using Out = LeafElement<Given>;
  using In = LeafElement<Taken>;

  static constexpr bool writable = Out::writable;
  static constexpr bool readable = In::readable && requires(Taken taken) { Stored<T>::load(std::move(taken)); };
  static constexpr bool plain = requires { requires Stored<T>::same_bytes; };
  static constexpr bool puts_anywhere = false;
  static constexpr bool gets_anywhere = false;
  static constexpr std::size_t size = Out::size;
  static constexpr std::size_t type_memory = kSmallTypeMemory + Out::type_memory;
  static_assert(!plain || (Out::plain && sizeof(T) == size && std::is_trivially_copyable_v<T>),
                "slab5: same_bytes needs a trivially copyable type, and plain bytes of its size from store()");

  static Result<Datatype> build() {
    if constexpr (requires { Stored<T>::datatype(); }) {
      static_assert(Out::plain, "slab5: with datatype(), store() must return plain bytes, such as an integer or array");
      return checked_stored_type(Stored<T>::datatype(), size);
    }
    return Out::type();
  }
  static Datatype type() { return cached_type<build>(); }
  static void put(const T& value, std::byte* to, Staging& staging) {
    // What store() returns may be gone before it is written.
    const bool copied = staging.set_copies(true);
    Out::put(Stored<T>::store(value), to, staging);
    staging.set_copies(copied);
  }
  static void get(T& value, const std::byte* from) {
    Taken taken{};
    In::get(taken, from);
    value = Stored<T>::load(std::move(taken));
  }
};

}  // namespace slab5::detail
