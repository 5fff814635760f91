// The nbit filter, which stores only the significant bits of each element.
#include <algorithm>

#include "lib/filter/bit_packing.hpp"
#include "lib/filter/codec/nbit_fields.hpp"

namespace slab5::internal {
namespace {

/// The layout of the numbers, if an element is nothing but equal ones of a size that the packer takes in bulk.
std::optional<LaneLayout> uniform_lanes(const NbitElement& element) {
  const NbitField& first = element.fields[0];
  std::size_t position = 0;
  for (const NbitField& field : element.fields) {
    if (field.position != position || field.size != first.size || field.precision != first.precision ||
        field.offset != first.offset || field.is_big_endian != first.is_big_endian) {
      return {};
    }
    position += field.size;
  }
  if (position != element.size || !std::has_single_bit(first.size)) return {};
  return LaneLayout{first.size, first.precision, first.offset,
                    first.is_big_endian ? std::endian::big : std::endian::little};
}

/// Turns a number's little-endian reading into its value, and back.
std::uint64_t in_order_of(const NbitField& field, std::uint64_t number) {
  return field.is_big_endian ? byte_swap(number) >> (64U - 8U * field.size) : number;
}

class NbitCodec final : public Codec {
  FilterId id() const override { return FilterId::nbit; }
  Output decode(CodecCall& call) const override {
    if (call.parameter(NbitParameter::passes_through) != 0) return call.input;
    SLAB5_TRY_ASSIGN(const NbitElement element, nbit_element(call, call.output.size()));
    const std::size_t count = call.parameter(NbitParameter::elements);
    if (divide_up(checked_multiply(count, element.bits), 8) > call.input.size()) return damaged_stream();
    const MutableBytes plain = call.output.first(count * element.size);
    if (const auto lanes = uniform_lanes(element)) {
      unpack_lanes(call.input, *lanes, plain);
      return plain;
    }
    std::fill(plain.begin(), plain.end(), std::byte{});
    BitReader in(call.input);
    for (std::size_t at = 0; at < plain.size(); at += element.size) {
      for (const NbitField& field : element.fields) {
        const std::uint64_t number = in.take(field.precision) << field.offset;
        store_uint(plain.data() + at + field.position, in_order_of(field, number), field.size);
      }
    }
    return plain;
  }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override {
    if (call.parameter(NbitParameter::passes_through) != 0) return call.input;
    if (!call.holds_elements) return cannot_encode("it would lose data after another filter");
    SLAB5_TRY_ASSIGN(const NbitElement element, nbit_element(call, call.input.size()));
    const std::size_t count = call.parameter(NbitParameter::elements);
    if (count * element.size != call.input.size() || element.bits > std::uint64_t{8} * element.size) {
      return invalid_filter_parameters();
    }
    if (element.confuses_libhdf5) return cannot_encode("libhdf5 would misread the members after a nested array");
    if (const auto lanes = uniform_lanes(element)) {
      return call.output.first(pack_lanes(call.input, *lanes, call.output.data()));
    }
    BitWriter out(call.output.data());
    for (std::size_t at = 0; at < call.input.size(); at += element.size) {
      for (const NbitField& field : element.fields) {
        const std::uint64_t number = in_order_of(field, load_uint(call.input.data() + at + field.position, field.size));
        out.put(number >> field.offset & low_bits(field.precision), field.precision);
      }
    }
    out.finish();
    return call.output.first(packed_size(count * element.bits));
  }

  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    SLAB5_TRY_ASSIGN(filter.parameters, nbit_parameters(chunk));
    return {};
  }
#endif
};

}  // namespace

const Codec& nbit_codec() {
  static constexpr NbitCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
