// A datatype as the C API has it.
//
// Unlike a Datatype it describes C's layouts (char*, hvl_t and the three kinds of reference), and it may be unfinished:
// a compound without members, or a float whose fields are still being set.
#pragma once

#include <H5Tpublic.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <slab5/datatype.hpp>
#include <slab5/function_ref.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::capi {

struct Type;
/// A type that is shared never changes.
using TypePtr = std::shared_ptr<const Type>;

struct TypeMember {
  std::string name;
  std::size_t offset;
  TypePtr type;
};

struct EnumMember {
  std::string name;
  /// The bytes of an element of the base.
  std::string value;
};

/// Keeps a Datatype that any thread may be the first to make. A copy starts empty.
class DatatypeCache {
 public:
  DatatypeCache() = default;
  DatatypeCache(const DatatypeCache& /*other*/) noexcept {}
  DatatypeCache& operator=(const DatatypeCache&) = delete;
  ~DatatypeCache() { clear(); }

  [[nodiscard]] const Datatype* get() const { return kept_.load(std::memory_order_acquire); }
  /// Returns the one that was kept first.
  const Datatype& keep(Datatype type) const;
  void clear() { delete kept_.exchange(nullptr); }

 private:
  mutable std::atomic<const Datatype*> kept_{nullptr};
};

struct Type {
  /// A variable-length string counts as H5T_STRING.
  H5T_class_t type_class = H5T_NO_CLASS;
  std::size_t size = 0;
  /// Of an enumeration, an array, a sequence or a complex number. A variable-length string has its character.
  TypePtr base{};

  H5T_order_t order = H5T_ORDER_NONE;
  std::size_t precision = 0;
  std::size_t offset = 0;
  H5T_pad_t low_pad = H5T_PAD_ZERO;
  H5T_pad_t high_pad = H5T_PAD_ZERO;
  H5T_pad_t inner_pad = H5T_PAD_ZERO;
  bool is_signed = false;
  /// Its padding is not used; see `inner_pad`.
  FloatFields fields{};
  H5T_cset_t charset = H5T_CSET_ASCII;
  H5T_str_t padding = H5T_STR_NULLTERM;
  ReferenceFormat reference_format = ReferenceFormat::object;
  std::string tag{};
  std::vector<hsize_t> dimensions{};
  std::vector<TypeMember> members{};
  std::vector<EnumMember> enumerators{};

  /// Types within types: 1 for a number.
  std::size_t depth = 1;
  DatatypeCache cache{};

  [[nodiscard]] bool is_variable_string() const { return type_class == H5T_STRING && base != nullptr; }
  /// The elements of an array, the parts of a complex number, or else 1.
  [[nodiscard]] std::size_t repeats() const;
  /// Sets the size from that of the base, if it follows from that.
  void fit_to_base();
  /// Notes the depth of a base or a member. Fails if types nest too deep.
  void nest(const Type& inner);
};

/// The type that a program sees for one of slab5's, such as a dataset's.
TypePtr to_type(const Datatype& datatype);
/// The way back, which fails for an unfinished type. Sizes and offsets differ only if the type has_pointers().
const Datatype& to_datatype(const Type& type);
/// Tells most types of one program apart, without a look at their parts.
std::size_t rough_hash(const Datatype& datatype);

/// A sequence, an array or the like of `base`, without a check of its class.
Type derived_type(H5T_class_t type_class, TypePtr base, std::vector<hsize_t> dimensions = {});
/// What H5Tget_native_type() gives.
TypePtr native_type_of(const TypePtr& type);

/// As H5Tequal() has it: the order of members does not matter, nor the character set of a variable-length string.
bool are_equal(const Type& left, const Type& right);
/// Whether `test` holds for the type or for one inside it. It is not asked about a string's character.
bool any_part(const Type& type, FunctionRef<bool(const Type&)> test);
/// Whether a variable-length string, a sequence or a reference is anywhere inside.
bool has_pointers(const Type& type);
/// For each member of `wanted`, that of `others` with its name, or null.
template <class Named>
std::vector<const Named*> namesakes(const std::vector<Named>& wanted, const std::vector<Named>& others);

/// Sets the variables of the predefined types.
void open_datatypes();

}  // namespace slab5::capi
