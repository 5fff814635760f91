// The macros that make a struct or an enum an element, or a struct a group.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

/// Names the members of a struct that are stored, as in `SLAB5_COMPOUND(Hit, time, energy, label);`. It stands in the
/// struct's own namespace. Members are matched with a file's by name, and those that are not named are left alone.
/// A std::array or a C array is an array type, a std::vector a sequence, and `char name[16]` a fixed string.
#define SLAB5_COMPOUND(Type, ...)                                                                            \
  template <std::same_as<Type> Slab5Type>                                                                    \
  constexpr auto slab5_members(const Slab5Type*) {                                                           \
    constexpr bool has_others = !SLAB5_DETAIL_TAKES(, __VA_ARGS__) || SLAB5_DETAIL_TAKES({}, __VA_ARGS__) || \
                                SLAB5_DETAIL_TAKES(::slab5::detail::AnyMember(), __VA_ARGS__);               \
    return ::slab5::detail::MemberList<has_others SLAB5_DETAIL_EACH(SLAB5_DETAIL_MEMBER, __VA_ARGS__)>{      \
        {SLAB5_DETAIL_EACH(SLAB5_DETAIL_NAME, __VA_ARGS__)}};                                                \
  }                                                                                                          \
  static_assert(true)

/// Makes a struct a group, with a dataset or a further group for each member that it names, as in
/// `SLAB5_GROUP(State, step, field);`. It stands in the struct's own namespace.
#define SLAB5_GROUP(Type, ...)                                                                     \
  template <std::same_as<Type> Slab5Type>                                                          \
  constexpr auto slab5_group_members(const Slab5Type*) {                                           \
    return ::slab5::detail::MemberList<false SLAB5_DETAIL_EACH(SLAB5_DETAIL_MEMBER, __VA_ARGS__)>{ \
        {SLAB5_DETAIL_EACH(SLAB5_DETAIL_NAME, __VA_ARGS__)}};                                      \
  }                                                                                                \
  static_assert(true)

/// Names the values of an enum, as in `SLAB5_ENUM(Phase, solid, liquid, gas);`. It stands in the enum's own namespace.
/// Values are matched with a file's by name.
#define SLAB5_ENUM(Type, ...)                                                                        \
  template <std::same_as<Type> Slab5Type>                                                            \
  constexpr auto slab5_enumerators(const Slab5Type*) {                                               \
    return std::array{SLAB5_DETAIL_EACH(SLAB5_DETAIL_ENUMERATOR, __VA_ARGS__)};                      \
  }                                                                                                  \
  static_assert(::slab5::detail::are_distinct(slab5_enumerators(static_cast<const Type*>(nullptr))), \
                "slab5: SLAB5_ENUM names one value twice")

namespace slab5::detail {

template <bool HasOthers, auto... Pointers>
struct MemberList {
  std::array<const char*, sizeof...(Pointers)> names;
};

/// Stands for the initialiser of a member that `{}` will not do for.
struct AnyMember {
  template <class T>
  operator T() const;
};

struct NamedValue {
  const char* name;
  std::int64_t value;
};

constexpr bool are_distinct(const auto& values) {
  for (const NamedValue& value : values) {
    for (const NamedValue* earlier = values.data(); earlier != &value; ++earlier) {
      if (earlier->value == value.value) return false;
    }
  }
  return true;
}

}  // namespace slab5::detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLAB5_DETAIL_BRACES(name) {},
// Whether the struct takes an initialiser for each name, and then `last`.
#define SLAB5_DETAIL_TAKES(last, ...) \
  (requires { Slab5Type{SLAB5_DETAIL_EACH(SLAB5_DETAIL_BRACES, __VA_ARGS__) last}; })
#define SLAB5_DETAIL_MEMBER(name) , &Slab5Type::name
#define SLAB5_DETAIL_NAME(name) #name,
#define SLAB5_DETAIL_ENUMERATOR(name) ::slab5::detail::NamedValue{#name, static_cast<std::int64_t>(Slab5Type::name)},

// `apply(name)` for each of some 340 names at most: every scan of the expansion takes one more.
#define SLAB5_DETAIL_EACH(apply, ...) SLAB5_DETAIL_SCAN(SLAB5_DETAIL_STEP(apply, __VA_ARGS__))
#define SLAB5_DETAIL_STEP(apply, name, ...) \
  apply(name) __VA_OPT__(SLAB5_DETAIL_AGAIN SLAB5_DETAIL_CALL(apply, __VA_ARGS__))
#define SLAB5_DETAIL_AGAIN() SLAB5_DETAIL_STEP
#define SLAB5_DETAIL_CALL ()
#define SLAB5_DETAIL_SCAN(...) \
  SLAB5_DETAIL_SCAN3(SLAB5_DETAIL_SCAN3(SLAB5_DETAIL_SCAN3(SLAB5_DETAIL_SCAN3(__VA_ARGS__))))
#define SLAB5_DETAIL_SCAN3(...) \
  SLAB5_DETAIL_SCAN2(SLAB5_DETAIL_SCAN2(SLAB5_DETAIL_SCAN2(SLAB5_DETAIL_SCAN2(__VA_ARGS__))))
#define SLAB5_DETAIL_SCAN2(...) \
  SLAB5_DETAIL_SCAN1(SLAB5_DETAIL_SCAN1(SLAB5_DETAIL_SCAN1(SLAB5_DETAIL_SCAN1(__VA_ARGS__))))
#define SLAB5_DETAIL_SCAN1(...) \
  SLAB5_DETAIL_SCAN0(SLAB5_DETAIL_SCAN0(SLAB5_DETAIL_SCAN0(SLAB5_DETAIL_SCAN0(__VA_ARGS__))))
#define SLAB5_DETAIL_SCAN0(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)
