// Elements in memory, as the untyped calls take them. The typed calls are thin templates over these.
#pragma once

#include <cstddef>
#include <memory>
#include <slab5/datatype.hpp>
#include <slab5/owning_view.hpp>
#include <slab5/reference.hpp>
#include <span>
#include <vector>

namespace slab5 {

/// What happens to a value that does not fit its target.
enum class Overflow : std::uint8_t {
  error,
  clip,  ///< As in libhdf5: numbers clip, fractions and long strings are cut.
};

/// Owns what the VariableValues and reference pointers of read elements point to.
class SLAB5_API Arena {
 public:
  Arena() noexcept = default;
  Arena(Arena&& other) noexcept;
  Arena& operator=(Arena&& other) noexcept;
  ~Arena();

  /// Aligned for any element.
  Result<std::byte*> allocate(std::uint64_t size);
  /// Keeps a reference at an address that does not change.
  Result<Reference*> add(Reference reference);
  /// Every reference that it holds, so that a copy can point them elsewhere.
  [[nodiscard]] std::span<Reference* const> references() const noexcept;
  /// Bytes handed out.
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// Ends the life of all that it holds, and keeps some memory for the next use.
  void clear() noexcept;

 private:
  struct State;
  /// Owned. A std::unique_ptr is slow to compile.
  State* state_ = nullptr;
};

/// Elements to be written, one after another.
struct ConstElements {
  Datatype type{};
  std::span<const std::byte> bytes{};
};

/// Room for elements to be read.
struct Elements {
  Datatype type{};
  std::span<std::byte> bytes{};
  /// Needed if the type has variable parts or references.
  Arena* arena = nullptr;
};

/// One element of any type, such as a fill value. It owns all its parts; copies share them.
class SLAB5_API Value {
 public:
  /// No value.
  Value() noexcept = default;
  /// From a C++ element: `-99`, `"n/a"`, a struct.
  template <class T>
  requires(!std::is_same_v<T, Value>) Value(const T& element);
  /// Takes one element, and the arena that its parts lie in.
  Value(Datatype type, std::span<const std::byte> element, Arena arena = {});

  [[nodiscard]] bool has_value() const noexcept { return state() != nullptr; }
  /// No bytes, if there is no value.
  [[nodiscard]] ConstElements elements() const& noexcept;
  [[nodiscard]] OwningView<ConstElements, Value> elements() const&& noexcept;
  /// Converted to a C++ element.
  template <class T>
  Result<T> as() const;
  /// Converted to any type. The result may point to this value's variable parts.
  Result<void> read_elements(const Elements& target, Overflow overflow = Overflow::error) const;

 private:
  struct State;
  [[nodiscard]] const State* state() const noexcept { return static_cast<const State*>(state_.get()); }

  detail::SharedState state_;
};

}  // namespace slab5
