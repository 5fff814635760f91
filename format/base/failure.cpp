#include "format/base/failure.hpp"

#include "format/base/memory.hpp"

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

namespace {

/// It may come from a MemoryBlock's reserve, so a name that is too long for that is cut.
std::string worded(Wording wording) {
  std::string text;
  wording.append_to(text, Memory::longest_path());
  return text;
}

}  // namespace

Error fail(ErrorCode code, Wording cause) { return {code, worded(cause)}; }

Error damaged(Structure kind, Address address, Wording problem) {
  return fail(ErrorCode::damaged, problem).within(damaged_place(kind, address));
}

Error within(const Error& error, Wording part) { return error.within(worded(part)); }

#endif

}  // namespace slab5::internal
