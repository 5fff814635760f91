#include "format/base/failure.hpp"

namespace slab5::internal {
namespace {

std::string damaged_place(Structure kind, Address address) {
  std::string place = join({"damaged ", kind});
  if (address.defined()) PieceList(" at address ", address).append_to(place);
  return place;
}

}  // namespace

#if SLAB5_SHORT_ERRORS

Error fail(ErrorCode code, Wording /*cause*/) { return {code, cause_of(code)}; }

Error damaged(Structure kind, Address address, Wording /*problem*/) {
  return {ErrorCode::damaged, damaged_place(kind, address)};
}

Error within(const Error& error, Wording /*part*/) { return error; }

#else

Error fail(ErrorCode code, Wording cause) { return {code, join(cause)}; }

Error damaged(Structure kind, Address address, Wording problem) {
  return fail(ErrorCode::damaged, problem).within(damaged_place(kind, address));
}

Error within(const Error& error, Wording part) { return error.within(join(part)); }

#endif

}  // namespace slab5::internal
