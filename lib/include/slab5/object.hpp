// What groups, datasets and committed datatypes have in common: attributes, a comment, references.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <slab5/dataspace.hpp>
#include <slab5/elements.hpp>
#include <slab5/object_kind.hpp>
#include <slab5/object_options.hpp>
#include <slab5/structure.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace slab5 {
namespace internal {
struct AttributeSnapshot;
struct Handle;
struct Handles;

/// A shared pointer that is never null. Once it has been moved from it points to `State::moved_from()`, which belongs
/// to a closed file, so calls fail as they do after File::close().
template <class State>
class StatePointer {
 public:
  template <class Given>
  requires std::is_same_v<const Given, const State>
  explicit StatePointer(std::shared_ptr<Given> state) noexcept : state_(std::move(state)) {}

  const State& operator*() const noexcept {
    return state_ ? *static_cast<const State*>(state_.get()) : State::moved_from();
  }
  const State* operator->() const noexcept { return &**this; }

 private:
  detail::SharedState state_;
};

}  // namespace internal

class Attribute;
class CommittedType;
class Dataset;
class File;
class Group;

/// Seconds since 1970, or 0 where the file does not say. slab5 stores only times that it is given, and a copy keeps
/// them.
struct ObjectTimes {
  std::int64_t access = 0;
  std::int64_t modification = 0;
  std::int64_t change = 0;
  std::int64_t birth = 0;
};

struct ObjectInfo {
  ObjectKind kind = ObjectKind::group;
  Address address{};
  /// Hard links to it, and for a committed datatype its users too.
  std::uint32_t link_count = 0;
  std::uint64_t attribute_count = 0;
  bool tracks_link_order = false;
  bool tracks_attribute_order = false;
  ObjectTimes times{};
  StoragePolicy attribute_storage{};
  /// Of a group.
  StoragePolicy link_storage{};
};

struct AttributeInfo {
  std::string name{};
  Charset charset = Charset::ascii;
  /// Present if the object tracks it.
  std::optional<std::uint32_t> creation_order{};
  /// Bytes that its elements take in the file, without their variable parts.
  std::uint64_t stored_size = 0;
};

/// A list that does not change, whatever becomes of the file.
template <class Item>
using SharedList = std::shared_ptr<const std::vector<Item>>;

struct AttributeOptions {
  /// The type in the file, if it is not that of the value.
  std::optional<Datatype> datatype{};
  Overflow overflow = Overflow::error;
  /// Stores the attribute with this datatype of the same file, whatever `datatype` says. It is borrowed for the call.
  const CommittedType* committed_type = nullptr;
  /// How the name is marked. By default as UTF-8 unless it is ASCII.
  std::optional<Charset> charset{};
};

/// A handle: cheap to copy, and it keeps its file open. After File::close(), once the object has been deleted, or once
/// the handle has been moved from, its calls fail cleanly. Any number of threads may read at once; calls that change a
/// file take turns. A call that fails leaves the file as it was.
class SLAB5_API Object {
 public:
  [[nodiscard]] ObjectKind kind() const noexcept;
  /// The path that led to it within file(), or "#" and its address if a reference or an address did.
  [[nodiscard]] std::string path() const;
  /// Identifies the object within its file.
  [[nodiscard]] Address address() const noexcept;
  /// The file that holds it, which behind an external link or a mount is not the one that was opened.
  [[nodiscard]] File file() const;
  [[nodiscard]] bool shares_file_with(const Object& other) const noexcept;
  /// What its header says, with a count of its attributes.
  Result<ObjectInfo> info() const;
  /// Whether both are handles of one object.
  bool operator==(const Object& other) const noexcept;

  /// ErrorCode::wrong_type for another kind of object.
  Result<Group> as_group() const;
  Result<Dataset> as_dataset() const;
  Result<CommittedType> as_committed_type() const;

  /// The attribute's value, as Dataset::read() would give it.
  template <class T>
  Result<T> attribute(std::string_view name) const;
  /// Creates the attribute or replaces it. It takes what a dataset does, and an empty std::optional removes it.
  template <class T>
  Result<void> set_attribute(std::string_view name, const T& value, const AttributeOptions& options = {}) const;
  /// The same for a type that is known only at run time, or for the null dataspace.
  Result<void> set_attribute_elements(std::string_view name, const Dataspace& dataspace, const ConstElements& elements,
                                      const AttributeOptions& options = {}) const;
  /// Makes one whose elements are zero bytes, for Attribute::write_elements(). Fails if the name is taken.
  Result<Attribute> create_attribute(std::string_view name, const Datatype& type, const Dataspace& dataspace,
                                     const AttributeOptions& options = {}) const;
  /// These three read no values.
  Result<bool> has_attribute(std::string_view name) const;
  Result<std::vector<std::string>> attribute_names(Order order = Order::name) const;
  /// The list is kept until the attributes change, so asking again for each position costs nothing.
  Result<SharedList<AttributeInfo>> attribute_list(Order order = Order::name) const;
  /// For an attribute's type and shape. Here and below, one that is not there is ErrorCode::not_found.
  Result<Attribute> open_attribute(std::string_view name) const;
  Result<void> remove_attribute(std::string_view name) const;
  /// Fails if another attribute has the name `to`.
  Result<void> rename_attribute(std::string_view from, std::string_view to) const;

  /// Empty if it has none.
  Result<std::string> comment() const;
  /// Replaces it; an empty one removes it. It must hold no NUL.
  Result<void> set_comment(std::string_view comment) const;

  /// Catches up with a SWMR writer, or with the sources of a virtual dataset.
  Result<void> refresh() const;
  /// Counts one link more or fewer without making or removing any, for a program that has its own ways to name objects.
  /// It is deleted when none is left. Uncounting a link that exists leaves that link dangling.
  Result<void> count_link() const;
  Result<void> uncount_link() const;

  /// A reference to this object. Making one cannot fail.
  [[nodiscard]] Reference reference() const;
  /// A reference to one of its attributes. Only ReferenceFormat::revised holds it.
  Result<Reference> attribute_reference(std::string_view name) const;
  /// Opens the object that a reference names: in the file that it came from, or in this object's file once that is
  /// closed. A null or a dangling one is ErrorCode::not_found. The reference itself has the region or the attribute's
  /// name.
  Result<Object> follow(const Reference& reference) const;

 protected:
  friend struct internal::Handles;
  explicit Object(internal::StatePointer<internal::Handle> handle) noexcept : handle_(std::move(handle)) {}

 private:
  internal::StatePointer<internal::Handle> handle_;
};

/// A datatype that is an object of its file.
class SLAB5_API CommittedType : public Object {
 public:
  Result<Datatype> datatype() const;

 private:
  using Object::Object;
};

/// Its name, type and shape are as they were when it was opened, and reads give its present values. They fail once it
/// has been removed, or replaced by one of another type or shape.
class SLAB5_API Attribute {
 public:
  [[nodiscard]] const std::string& name() const& noexcept;
  [[nodiscard]] std::string name() const&& { return name(); }
  [[nodiscard]] const Datatype& datatype() const& noexcept;
  [[nodiscard]] Datatype datatype() const&& noexcept { return datatype(); }
  [[nodiscard]] const Dataspace& dataspace() const& noexcept;
  [[nodiscard]] Dataspace dataspace() const&& noexcept { return dataspace(); }
  /// The address of its datatype, if that is a committed one.
  [[nodiscard]] Address committed_type() const noexcept;
  [[nodiscard]] const AttributeInfo& info() const& noexcept;
  [[nodiscard]] AttributeInfo info() const&& { return info(); }
  /// The object that has it.
  [[nodiscard]] const Object& owner() const& noexcept;
  [[nodiscard]] Object owner() const&& noexcept { return owner(); }

  /// All its elements, as Dataset::read() would give them.
  template <class T>
  Result<T> read(Overflow overflow = Overflow::error) const;
  /// `target` has room for exactly the attribute's elements.
  Result<void> read_elements(const Elements& target, Overflow overflow = Overflow::error) const;
  /// Overwrites all its elements in place. Members of a compound that `source` lacks keep their values.
  Result<void> write_elements(const ConstElements& source, Overflow overflow = Overflow::error) const;

 private:
  friend struct internal::Handles;
  explicit Attribute(internal::StatePointer<internal::AttributeSnapshot> snapshot) noexcept
      : snapshot_(std::move(snapshot)) {}

  internal::StatePointer<internal::AttributeSnapshot> snapshot_;
};

}  // namespace slab5
