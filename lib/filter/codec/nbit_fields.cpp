#include "lib/filter/codec/nbit_fields.hpp"

#include <algorithm>

namespace slab5::internal {
namespace {

/// Each node starts with its class and its size.
struct NbitClass {
  enum Code : std::uint32_t { atomic = 1, array = 2, compound = 3, copied = 4 };
};

/// Walks the tree, through each element of its arrays. Every node yields a field and an element has no more fields
/// than bytes, which bounds the work. Without a target it only counts.
class NbitTreeWalk {
 public:
  NbitTreeWalk(const CodecCall& call, NbitField* target) : call_(call), target_(target) {}

  Result<NbitElement> run() {
    element_.size = call_.parameter(NbitParameter::tree + 1);
    if (!node(0, element_.size, 0)) return invalid_filter_parameters();
    if (target_ != nullptr) element_.fields = {target_, count_};
    return element_;
  }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  static constexpr unsigned kMostDepth = 64;

  std::uint32_t next() { return call_.parameter(at_++); }

  /// The node must lie within [position, end).
  bool node(std::uint64_t position, std::uint64_t end, unsigned depth) {
    const std::uint32_t kind = next();
    const std::uint32_t size = next();
    if (size == 0 || !fits_within(position, size, end) || depth > kMostDepth) return false;
    switch (kind) {
      case NbitClass::atomic: return atomic(position, size);
      case NbitClass::array: return array(position, size, depth);
      case NbitClass::compound: return compound(position, size, depth);
      case NbitClass::copied: return number(position, size, true, 0, std::uint64_t{8} * size);
      default: return false;
    }
  }

  bool atomic(std::uint64_t position, std::uint32_t size) {
    const bool is_big_endian = next() != 0;
    const std::uint32_t precision = next();
    const std::uint32_t offset = next();
    return precision != 0 && at_ <= call_.parameters.size() &&
           fits_within(offset, precision, std::uint64_t{8} * size) &&
           number(position, size, is_big_endian, offset, std::uint64_t{offset} + precision);
  }

  /// Bits [low, high) of a number, as fields from its most significant 8 bytes down.
  bool number(std::uint64_t position, std::uint32_t size, bool is_big_endian, std::uint64_t low, std::uint64_t high) {
    element_.bits += high - low;
    while (high > low) {
      const std::uint64_t first_byte = (high - 1) / 64 * 8;
      const std::uint64_t bytes = std::min<std::uint64_t>(size - first_byte, 8);
      const std::uint64_t bottom = std::max(low, 8 * first_byte);
      const std::uint64_t start = position + (is_big_endian ? size - first_byte - bytes : first_byte);
      if (count_ == element_.size) return false;
      if (target_ != nullptr) {
        target_[count_] = {static_cast<std::uint32_t>(start), static_cast<std::uint8_t>(bytes),
                           static_cast<std::uint8_t>(high - bottom), static_cast<std::uint8_t>(bottom % 64),
                           is_big_endian};
      }
      ++count_;
      high = bottom;
    }
    return true;
  }

  bool array(std::uint64_t position, std::uint32_t size, unsigned depth) {
    const std::size_t base = at_;
    const std::uint32_t base_class = call_.parameter(base);
    const std::uint32_t base_size = call_.parameter(base + 1);
    for (std::uint64_t offset = 0; offset < size; offset += base_size) {
      at_ = base;
      if (!node(position + offset, position + size, depth + 1)) return false;
    }
    const bool is_nested = base_class == NbitClass::array || base_class == NbitClass::compound;
    if (is_nested && at_ < call_.parameters.size()) element_.confuses_libhdf5 = true;
    return true;
  }

  bool compound(std::uint64_t position, std::uint32_t size, unsigned depth) {
    const std::uint32_t members = next();
    for (std::uint32_t member = 0; member < members; ++member) {
      if (!node(position + next(), position + size, depth + 1)) return false;
    }
    return members != 0;
  }

  const CodecCall& call_;
  NbitField* target_;
  std::size_t at_ = NbitParameter::tree;
  std::size_t count_ = 0;
  NbitElement element_{};
};

}  // namespace

Result<NbitElement> nbit_element(CodecCall& call, std::size_t most_bytes) {
  const std::uint64_t elements = call.parameter(NbitParameter::elements);
  if (elements == 0 || elements * call.parameter(NbitParameter::tree + 1) > most_bytes) {
    return invalid_filter_parameters();
  }
  NbitTreeWalk census(call, nullptr);
  SLAB5_TRY(census.run());
  SLAB5_TRY_ASSIGN(const MutableBytes room, call.scratch(std::uint64_t{census.count()} * sizeof(NbitField)));
  return NbitTreeWalk(call, static_cast<NbitField*>(static_cast<void*>(room.data()))).run();
}

#if SLAB5_WRITE

namespace {

/// Appends the type's node. True if it leaves out any bit of a number.
bool append_nbit_node(std::vector<std::uint32_t>& tree, const Datatype& type) {
  const auto append = [&](std::initializer_list<std::uint32_t> values) {
    for (const std::uint32_t value : values) tree.push_back(value);
  };
  const TypeClass type_class = type.type_class();
  if (type_class == TypeClass::array) {
    append({NbitClass::array, type.size()});
    return append_nbit_node(tree, type.base());
  }
  if (type_class == TypeClass::compound) {
    append({NbitClass::compound, type.size(), static_cast<std::uint32_t>(type.members().size())});
    bool saves = false;
    for (const Member& member : type.members()) {
      append({member.offset});
      saves |= append_nbit_node(tree, member.type);
    }
    return saves;
  }
  const BitLayout& bits = type.bits();
  if ((type_class != TypeClass::integer && type_class != TypeClass::floating_point) || bits.order == ByteOrder::vax) {
    append({NbitClass::copied, type.size()});
    return false;
  }
  append({NbitClass::atomic, bits.size, bits.order == ByteOrder::big ? 1U : 0U, bits.precision, bits.offset});
  return bits.precision < 8 * bits.size;
}

}  // namespace

Result<std::vector<std::uint32_t>> nbit_parameters(const ChunkDescription& chunk) {
  constexpr std::size_t kMostParameters = 4096;
  std::vector<std::uint32_t> parameters(NbitParameter::tree);
  const Datatype& type = chunk.datatype;
  // A Datatype has the members' offsets in memory, which are not those in the file when it has such parts.
  const bool saves = !type.has_variable_parts() && !type.has_references() && append_nbit_node(parameters, type);
  if (parameters.size() > kMostParameters) return fail(ErrorCode::wrong_type, {"the datatype has too many members"});
  parameters[NbitParameter::count] = static_cast<std::uint32_t>(parameters.size());
  parameters[NbitParameter::passes_through] = saves ? 0 : 1;
  SLAB5_TRY_ASSIGN(parameters[NbitParameter::elements], as_parameter(chunk.shape.element_count()));
  return parameters;
}

#endif

}  // namespace slab5::internal
