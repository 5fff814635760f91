#include "format/header/message/dataspace.hpp"

namespace slab5::internal {
namespace {

enum class SpaceClass : std::uint8_t { scalar = 0, simple = 1, null = 2 };
constexpr std::uint8_t kHasMaxShape = 0x01;
/// The whole message of a scalar dataspace, which most attributes have.
constexpr std::string_view kScalarMessage("\2\0\0\0", 4);
constexpr std::string_view kOldScalarMessage("\1\0\0\0\0\0\0\0", 8);

}  // namespace

Result<void> decode_dataspace(Cursor& in, Dataspace& space) {
  if (in.recognise(kScalarMessage) || in.recognise(kOldScalarMessage)) return {};
  const std::uint8_t version = in.version(1, 2);
  const std::uint8_t rank = in.u8("dimensionality");
  const std::uint8_t flags = in.u8("flags");
  in.require(rank <= kFormatMaxRank, "a dataspace has more than 32 dimensions");
  if (version == 1) {
    in.skip(5);
  } else {
    const auto type = SpaceClass{in.u8("type")};
    in.require(type <= SpaceClass::null, "unknown dataspace type");
    in.require(type == SpaceClass::simple || rank == 0, "a scalar or null dataspace has dimensions");
    space.is_null = type == SpaceClass::null;
  }
  for (std::size_t axis = 0; axis < rank && in.ok(); ++axis) space.shape.push_back(in.length("dimension size"));
  for (const std::uint64_t size : space.shape) {
    std::uint64_t maximum = (flags & kHasMaxShape) != 0 ? in.length_or_unlimited("maximum size") : size;
    // If the current size is all ones in a narrow field, an equal maximum means that size and not unlimited.
    if (size == all_ones(in.sizes().length) && maximum == unlimited) maximum = size;
    in.require(size <= maximum, "a dimension is larger than its maximum");
    space.max_shape.push_back(maximum);
  }
  in.require(space.element_count() != kOverflow, "a dataspace has more than 2^64 elements");
  SLAB5_TRY(in.status());
  return space.shape.check("dataspace");
}

#if SLAB5_WRITE

Result<void> complete_dataspace(Dataspace& space) {
  SLAB5_TRY(space.shape.check("shape"));
  SLAB5_TRY(space.max_shape.check("maximum shape"));
  if (space.max_shape.empty()) space.max_shape = space.shape;
  const Shape& maximum = space.max_shape;
  if (space.is_null && !maximum.empty()) return fail(ErrorCode::invalid_argument, {"a null dataspace has no shape"});
  if (space.element_count() == kOverflow || std::count(space.shape.begin(), space.shape.end(), unlimited) != 0) {
    return fail(ErrorCode::invalid_argument, {"the shape ", space.shape, " has too many elements"});
  }
  if (!std::equal(space.shape.begin(), space.shape.end(), maximum.begin(), maximum.end(), std::less_equal())) {
    return fail(ErrorCode::invalid_argument, {"the shape ", space.shape, " does not fit the maximum shape ", maximum});
  }
  return {};
}

namespace {

void encode_dataspace_fields(Encoder& out, const Dataspace& space, Format format, bool has_max_shape) {
  const std::uint8_t version = format == Format::earliest && !space.is_null ? 1 : 2;
  out.u8(version).u8(space.rank()).u8(has_max_shape ? kHasMaxShape : 0);
  if (version == 1) {
    out.zeros(5);
  } else {
    const SpaceClass type = space.is_null       ? SpaceClass::null
                            : space.is_scalar() ? SpaceClass::scalar
                                                : SpaceClass::simple;
    out.u8(static_cast<std::uint8_t>(type));
  }
  for (const std::uint64_t size : space.shape) out.length(size);
  if (!has_max_shape) return;
  for (const std::uint64_t size : space.max_shape) out.length(size);
}

}  // namespace

void encode_dataspace(Encoder& out, const Dataspace& space, Format format) {
  encode_dataspace_fields(out, space, format, !space.max_shape.empty() && space.max_shape != space.shape);
}

void encode_resizable_dataspace(Encoder& out, const Dataspace& space, Format format) {
  encode_dataspace_fields(out, space, format, !space.max_shape.empty());
}

#endif

}  // namespace slab5::internal
