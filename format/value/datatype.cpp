// Creates and frees the nodes behind Datatype, and implements its accessors.
#include <atomic>
#include <bit>

#include "format/base/arithmetic.hpp"
#include "format/base/failure.hpp"
#include "format/base/feature.hpp"
#include "format/value/type_form.hpp"
#include "format/value/type_node.hpp"
#include "format/value/type_rules.hpp"

namespace slab5 {
namespace internal {
namespace {

struct CountedNode : TypeNode {
  TypeParts owned_parts;
  mutable std::atomic<std::uint32_t> owners = 1;
};

constexpr TypeNode leaf_node(const TypeFacts& facts) {
  const BitLayout x87{facts.bits.size, ByteOrder::little, 8 * kX87Size};
  return {.facts = facts,
          .has_variable_parts = facts.is_variable,
          .has_references = facts.type_class == TypeClass::reference,
          .has_gaps = facts.float_fields == kX87Fields && facts.bits == x87};
}

// The common types have constant nodes, which need no allocation and no reference count. The table holds the native
// unsigned integers, signed integers and floats, each by the logarithm of its size; then variable-length strings, in
// memory and in a file with 8-byte addresses; then references in memory; and in a build for speed, the numbers again
// in the other byte order.
constexpr std::size_t kSizesOfNumbers = 4;
constexpr std::size_t kNumberNodes = 3 * kSizesOfNumbers;
constexpr std::size_t kFirstStringNode = kNumberNodes;
constexpr std::size_t kFirstReferenceNode = kFirstStringNode + 4;
constexpr std::size_t kFirstSwappedNode = kFirstReferenceNode + 3;
constexpr std::size_t kConstantNodeCount = kFavoursSpeed                    ? kFirstSwappedNode + kNumberNodes
                                           : kHas<Feature::variable_length> ? kFirstSwappedNode
                                                                            : kFirstStringNode + 2;

/// The only entry of the table that could match `facts`. The caller must still compare them.
constexpr std::size_t constant_node_index(const TypeFacts& facts) {
  if (facts.type_class == TypeClass::reference) {
    return kFirstReferenceNode + static_cast<std::size_t>(facts.reference_format);
  }
  if (facts.is_variable) {
    return kFirstStringNode + (facts.address_size != 0 ? 2 : 0) + (facts.charset == Charset::utf8 ? 1 : 0);
  }
  const std::size_t kind = facts.type_class == TypeClass::floating_point ? 2 : facts.is_signed ? 1 : 0;
  const std::size_t first = facts.bits.order == native_order ? 0 : kFirstSwappedNode;
  return first + kind * kSizesOfNumbers + std::countr_zero(facts.bits.size) % kSizesOfNumbers;
}

constexpr auto kConstantNodes = [] {
  std::array<TypeNode, kConstantNodeCount> nodes{};
  const auto add = [&](const TypeFacts& facts) {
    if (const std::size_t index = constant_node_index(facts); index < nodes.size()) nodes[index] = leaf_node(facts);
  };
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    for (const std::uint32_t size : {1U, 2U, 4U, 8U}) {
      add({.bits = whole_bytes(size, order)});
      add({.is_signed = true, .bits = whole_bytes(size, order)});
    }
    for (const FloatFields& fields : {ieee_fields(4, 3), ieee_fields(5, 10), ieee_fields(8, 23), ieee_fields(11, 52)}) {
      const BitLayout bits = whole_bytes(fields.sign_position / 8 + 1, order);
      add({.type_class = TypeClass::floating_point, .bits = bits, .float_fields = fields});
    }
  }
  for (const Charset charset : {Charset::ascii, Charset::utf8}) {
    TypeFacts facts{.type_class = TypeClass::string, .is_variable = true, .charset = charset};
    add(in_form(facts, 0));
    add(in_form(facts, sizeof(std::uint64_t)));
  }
  for (const auto format : {ReferenceFormat::object, ReferenceFormat::region, ReferenceFormat::revised}) {
    add(in_form({.type_class = TypeClass::reference, .reference_format = format}, 0));
  }
  return nodes;
}();

const TypeNode& byte_node() { return kConstantNodes[constant_node_index({.bits = whole_bytes(1)})]; }

void absorb_inner_type(TypeNode& node, const Datatype& type) {
  const TypeNode& inner = TypeNode::of(type);
  node.has_variable_parts |= inner.has_variable_parts;
  node.has_references |= inner.has_references;
  node.has_gaps |= inner.has_gaps;
  node.depth = std::max(node.depth, static_cast<std::uint16_t>(inner.depth + 1));
}

bool has_base(TypeClass type_class) { return type_class >= TypeClass::enumeration; }

}  // namespace

Datatype common_string(Charset charset, bool is_stored) {
  const TypeFacts facts{.is_variable = true, .charset = charset, .address_size = static_cast<std::uint8_t>(is_stored)};
  return kConstantNodes[constant_node_index(facts)].handle();
}

Result<Datatype> make_type(const TypeFacts& facts) {
  const std::size_t index = constant_node_index(facts);
  if (index < kConstantNodeCount && kConstantNodes[index].facts == facts) return kConstantNodes[index].handle();
  return make_type(facts, {});
}

Result<Datatype> make_type(const TypeFacts& facts, TypeParts parts) {
  SLAB5_TRY(check_type(facts, parts));
  auto* const node = new (std::nothrow) CountedNode{leaf_node(facts), std::move(parts)};
  if (node == nullptr) return fail(ErrorCode::limit, {"out of memory for a datatype"});
  node->parts = &node->owned_parts;
  node->counted = true;
  if (has_base(facts.type_class)) absorb_inner_type(*node, node->parts->base);
  std::uint64_t covered = 0;
  for (const Member& member : node->parts->members) {
    absorb_inner_type(*node, member.type);
    covered += member.type.size();
  }
  node->has_gaps |= facts.type_class == TypeClass::compound && covered < facts.bits.size;
  return node->handle();
}

Result<Datatype> make_type(TypeClass type_class, std::uint64_t size, TypeParts parts) {
  const TypeFacts facts{.type_class = type_class,
                        .is_variable = type_class == TypeClass::sequence,
                        .bits = {static_cast<std::uint32_t>(size)}};
  if (facts.bits.size != size) return fail(ErrorCode::invalid_argument, {"a datatype must be smaller than 4 GiB"});
  return make_type(facts, std::move(parts));
}

Result<Datatype> array_of(const Datatype& base, std::vector<std::uint32_t> dimensions) {
  std::uint64_t size = base.size();
  for (const std::uint32_t length : dimensions) size = checked_multiply(size, length);
  return make_type(TypeClass::array, size, {.base = base, .dimensions = std::move(dimensions)});
}

}  // namespace internal

using internal::CountedNode;

Datatype::Datatype() noexcept : node_(&internal::byte_node()) {}

void Datatype::add_owner() const noexcept {
  static_cast<const CountedNode*>(node_)->owners.fetch_add(1, std::memory_order_relaxed);
}

void Datatype::drop_owner() const noexcept {
  const auto* const node = static_cast<const CountedNode*>(node_);
  if (node->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete node;
}

Datatype detail::native_number(NumberKind kind, std::size_t size) noexcept {
  const internal::TypeFacts facts{
      .type_class = kind == NumberKind::floating_point ? TypeClass::floating_point : TypeClass::integer,
      .is_signed = kind == NumberKind::signed_integer,
      .bits = {static_cast<std::uint32_t>(size)}};
  return internal::kConstantNodes[internal::constant_node_index(facts)].handle();
}

Datatype detail::immortal(Result<Datatype> fresh) noexcept {
  if (!fresh) std::abort();
  Datatype type = *std::move(fresh);
  const internal::TypeNode& node = internal::TypeNode::of(type);
  if (node.counted) const_cast<internal::TypeNode&>(node).counted = false;
  return type;
}

TypeClass Datatype::type_class() const noexcept { return node_->facts.type_class; }
std::uint32_t Datatype::size() const noexcept { return node_->facts.bits.size; }
bool Datatype::is_variable_string() const noexcept {
  return node_->facts.is_variable && type_class() == TypeClass::string;
}
Charset Datatype::charset() const noexcept { return node_->facts.charset; }
StringPadding Datatype::padding() const noexcept { return node_->facts.padding; }
ReferenceFormat Datatype::reference_format() const noexcept { return node_->facts.reference_format; }
const BitLayout& Datatype::bits() const& noexcept { return node_->facts.bits; }
bool Datatype::is_signed() const noexcept { return node_->facts.is_signed; }
const FloatFields& Datatype::float_fields() const& noexcept { return node_->facts.float_fields; }
bool Datatype::has_variable_parts() const noexcept { return node_->has_variable_parts; }
bool Datatype::has_references() const noexcept { return node_->has_references; }

OwningView<std::string_view, Datatype> Datatype::tag() const&& noexcept { return {tag(), *this}; }

std::string_view Datatype::tag() const& noexcept {
  return node_->parts != nullptr ? node_->parts->tag : std::string_view();
}

OwningView<std::span<const Member>, Datatype> Datatype::members() const noexcept {
  return {node_->parts != nullptr ? node_->parts->members : std::span<const Member>(), *this};
}

OwningView<std::span<const Enumerator>, Datatype> Datatype::enumerators() const noexcept {
  return {node_->parts != nullptr ? node_->parts->enumerators : std::span<const Enumerator>(), *this};
}

const Datatype& Datatype::base() const& noexcept {
  return internal::has_base(type_class()) ? node_->parts->base : *this;
}

Shape Datatype::array_shape() const noexcept {
  return node_->parts != nullptr ? Shape(node_->parts->dimensions) : Shape();
}

bool Datatype::has_equal_node(const Datatype& other) const noexcept {
  // Each common type has exactly one node, so a constant node never equals a different node.
  return node_->facts == other.node_->facts && node_->parts != nullptr && other.node_->parts != nullptr &&
         *node_->parts == *other.node_->parts;
}

}  // namespace slab5
