// Values that are more than one dataset, or less: maps with string keys, SLAB5_GROUP structs and std::optional.
#pragma once

#include <slab5/detail/transfer.hpp>
#include <slab5/file.hpp>

namespace slab5::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept GroupStruct = requires(const T* value) {
  slab5_group_members(value);
};
template <class T>
concept GroupMap = Text<typename T::key_type> && requires(const T& map, const typename T::key_type& key) {
  map.at(key);
};

template <class T>
constexpr bool is_group() {
  if constexpr (Represented<T>) {  // NOLINT(bugprone-branch-clone): the order of the cases matters.
    return false;
  } else if constexpr (GroupStruct<T> || GroupMap<T>) {
    return true;
  } else if constexpr (Dimension<T> && !Described<T>) {
    return is_group<ItemOf<T>>();
  } else {
    return false;
  }
}

template <class T>
requires(is_group<T>()) struct Created<T> {
  using type = Group;
};
template <class T>
struct Created<std::optional<T>> {
  using type = void;
};

/// The file that a new name would lie in, which behind an external link or a mount is not that of `group`.
SLAB5_API Result<File> file_of_new_name(const Group& group, std::string_view path);
/// Makes the group for a value. A path that names no link, as "/" does, gives the group that is there.
SLAB5_API Result<Group> start_group(const Group& parent, std::string_view path, const DatasetOptions& options);
/// An error unless `key` is the name of one link.
SLAB5_API Result<void> check_key(const Group& group, std::string_view key);
/// write_new(), without the filters if the value is one that cannot have any.
SLAB5_API Result<Dataset> write_member(const Group& group, std::string_view name, const Shape& shape,
                                       const ConstElements& elements, const DatasetOptions& options);
SLAB5_API Result<void> write_absent(const Group& group, std::string_view path, bool replace);
SLAB5_API Result<void> remove_attribute_if_present(const Object& object, std::string_view name);

/// Bounds a read of nested groups, in which a file's links may form cycles or lead to one group in many ways.
class SLAB5_API GroupReading {
 public:
  GroupReading();
  ~GroupReading();

  Result<Group> enter(const Group& parent, std::string_view path);
  void leave() noexcept;
  [[gnu::cold]] static Error length_mismatch(const Group& group, std::uint64_t links, std::size_t items);

 private:
  struct State;
  State* state_;
};

/// Calls `visit(name, part)` for each member, or each item under its key or its number, until one fails.
template <class T, class Visit>
Result<void> for_each_part(T& value, Visit visit) {
  if constexpr (GroupStruct<std::remove_const_t<T>>) {
    return [&]<auto... Pointers>(const MemberList<false, Pointers...>& list) {
      Result<void> result;
      const char* const* name = list.names.data();
      (void)((result = visit(*name++, value.*Pointers)) && ...);
      return result;
    }
    (slab5_group_members(std::addressof(std::as_const(value))));
  } else if constexpr (GroupMap<std::remove_const_t<T>>) {
    for (auto&& item : value) SLAB5_TRY(visit(item.first, item.second));
    return {};
  } else {
    std::size_t number = 0;
    for (auto&& item : value) SLAB5_TRY(visit(std::to_string(number++), item));
    return {};
  }
}

/// Within a transaction.
template <class T>
Result<void> write_part(const Group& parent, std::string_view path, const T& value, const DatasetOptions& options) {
  if constexpr (is_optional<T>) {
    return value ? write_part(parent, path, *value, options) : write_absent(parent, path, options.replace);
  } else if constexpr (is_group<T>()) {
    SLAB5_TRY_ASSIGN(const Group group, start_group(parent, path, options));
    return for_each_part(value, [&](std::string_view name, const auto& part) -> Result<void> {
      SLAB5_TRY(check_key(group, name));
      return write_part(group, name, part, options);
    });
  } else {
    SLAB5_TRY(write_value<true>(value, parent, path, [&](const Shape& shape, const ConstElements& elements) {
      return write_member(parent, path, shape, elements, options);
    }));
    return {};
  }
}

/// Gives `target` a part for each of the group's links. The groups are `auto` here and below, so that only a program
/// that makes such a read compiles their calls.
template <class T>
Result<void> make_parts(const std::same_as<Group> auto& group, T& target) {
  if constexpr (GroupMap<T>) {
    SLAB5_TRY_ASSIGN(const auto links, group.links());
    target.clear();
    for (const auto& link : links) {
      SLAB5_TRY(check_key(group, link.name));
      if constexpr (AssignableText<typename T::key_type>) {
        target[typename T::key_type(link.name.data(), link.name.size())];
      } else {
        refuse<T, true>();
      }
    }
  } else if constexpr (!GroupStruct<T>) {
    SLAB5_TRY_ASSIGN(const auto links, group.links());
    Level<T>::resize(target, Shape{links.size()});
    if (std::size(target) != links.size()) return GroupReading::length_mismatch(group, links.size(), std::size(target));
  }
  return {};
}

template <class T>
Result<void> read_part(const std::derived_from<Group> auto& parent, std::string_view path, T& target,
                       GroupReading& reading) {
  if constexpr (is_optional<T>) {
    SLAB5_TRY_ASSIGN(const bool is_present, parent.contains(path));
    target.reset();
    return is_present ? read_part(parent, path, target.emplace(), reading) : Result<void>();
  } else if constexpr (is_group<T>()) {
    SLAB5_TRY_ASSIGN(const Group group, reading.enter(parent, path));
    SLAB5_TRY(make_parts(group, target));
    SLAB5_TRY(for_each_part(target,
                            [&](std::string_view name, auto& part) { return read_part(group, name, part, reading); }));
    reading.leave();
    return {};
  } else if constexpr (std::is_array_v<T>) {
    SLAB5_TRY_ASSIGN(const auto dataset, parent.dataset(path));
    return dataset.read_into(target);
  } else {
    SLAB5_TRY_ASSIGN(target, parent.template read<T>(path));
    return {};
  }
}

}  // namespace slab5::detail
