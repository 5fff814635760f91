// The steps that a converter's plan is made of. Each works on a whole run of elements.
#pragma once

#include "format/value/type_node.hpp"
#include "lib/convert/converter.hpp"

namespace slab5::internal {

/// Elements at even distances: whole ones, or one member of each.
struct ConversionRun {
  const std::byte* source = nullptr;
  std::size_t source_stride = 0;
  /// Null, with a stride of 0, if the values are only checked.
  std::byte* target = nullptr;
  std::size_t target_stride = 0;
  std::size_t count = 0;
  ConversionContext* context = nullptr;

  [[nodiscard]] bool only_checks() const { return target == nullptr; }
  [[nodiscard]] const std::byte* from(std::size_t index) const { return source + index * source_stride; }
  [[nodiscard]] std::byte* to(std::size_t index) const { return target + index * target_stride; }
  /// At most `most` elements, from `first` on.
  [[nodiscard]] ConversionRun slice(std::size_t first, std::size_t most) const {
    return {from(first), source_stride, to(first), target_stride, std::min(most, count - first), context};
  }
  [[nodiscard]] ConversionRun member(std::size_t source_offset, std::size_t target_offset) const {
    return {source + source_offset, source_stride, only_checks() ? nullptr : target + target_offset,
            target_stride,          count,         context};
  }
};

class Conversion {
 public:
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;
  virtual ~Conversion() = default;

  virtual Result<void> convert(const ConversionRun& run) const = 0;
  [[nodiscard]] const Converter::Traits& traits() const { return traits_; }

 protected:
  explicit Conversion(Converter::Traits traits = {}) : traits_(traits) {}

  Converter::Traits traits_;
};

using ConversionPlan = std::unique_ptr<const Conversion>;

template <class Step, class... Arguments>
ConversionPlan make_plan(Arguments&&... arguments) {
  return ConversionPlan(new Step(std::forward<Arguments>(arguments)...));
}

/// Whether both are enumerations of one base type that give the same names to the same values, in any order.
bool are_equal_enumerations(const Datatype& left, const Datatype& right);

/// What is to be converted to what.
struct ConversionTask {
  const Datatype& source;
  const Datatype& target;
  Overflow overflow = Overflow::error;
  /// Towards a file: members that the source lacks are kept, and no byte of a gap is copied.
  bool writing = false;

  [[nodiscard]] ConversionTask between(const Datatype& from, const Datatype& to) const {
    return {from, to, overflow, writing};
  }
  [[nodiscard]] bool is_plain_copy() const {
    return (writing ? is_written_as_it_is(source, target) : source == target) ||
           (kHas<Feature::conversions> && are_equal_enumerations(source, target));
  }
  [[nodiscard, gnu::cold]] Error refusal(const char* reason = "") const;
};

inline bool is_number(const Datatype& type) {
  const TypeClass kind = type.type_class();
  return kind == TypeClass::integer || kind == TypeClass::floating_point || kind == TypeClass::time ||
         kind == TypeClass::bitfield;
}

/// For any two types. It chooses among those below, each of which has a file of its own.
Result<ConversionPlan> plan_conversion(const ConversionTask& task);

/// Copies `size` bytes, and adds zeros up to `padded_size`.
ConversionPlan plan_copy(std::size_t size, std::size_t padded_size = 0);
/// Integers, floats, times and bitfields.
Result<ConversionPlan> plan_numbers(const ConversionTask& task);
/// Either side is an enumeration.
Result<ConversionPlan> plan_enumerations(const ConversionTask& task);
/// Either side is a compound or a complex number.
Result<ConversionPlan> plan_compounds(const ConversionTask& task);
Result<ConversionPlan> plan_arrays(const ConversionTask& task);
/// These three are for targets that are no heap ids or stored references.
ConversionPlan plan_strings(const ConversionTask& task);
Result<ConversionPlan> plan_sequences(const ConversionTask& task);
ConversionPlan plan_reference_loading(const Datatype& stored);
#if SLAB5_WRITE
Result<ConversionPlan> plan_storing(const ConversionTask& task);
#endif

/// `size` bytes of each element.
void copy_each(const ConversionRun& run, std::size_t size);
void zero_each(const ConversionRun& run, std::size_t size);

template <class T>
T load_native(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store_native(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace slab5::internal
