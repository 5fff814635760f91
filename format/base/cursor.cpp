#include "format/base/cursor.hpp"

namespace slab5::internal {

Bytes Cursor::checked_bytes(std::uint64_t count, Label field) {
  if (count > remaining()) stop(Failure::ends_early, field);
  if (!ok()) return {};
  const Bytes taken(begin_ + at_, static_cast<std::size_t>(count));
  if (context_->observer != nullptr && count > 0) context_->observer->on_field(field, here(), taken);
  at_ += taken.size();
  return taken;
}

std::uint64_t Cursor::checked_uint(std::size_t width, Label field) {
  // The last fields of a record come here only because a whole word cannot be loaded there.
  if (width - 1 < sizeof(std::uint64_t) && can_read_fast(width)) return load_uint(advance(width), width);
  require(width <= sizeof(std::uint64_t), "a field is wider than 64 bits");
  const Bytes taken = bytes(width, field);
  return load_uint(taken.data(), taken.size());
}

std::uint64_t Cursor::checked_length(Label field) { return checked_uint(sizes().length, field); }

std::uint64_t Cursor::checked_address(Label field) { return uint_or_unlimited(sizes().offset, field); }

std::uint64_t Cursor::uint_or_unlimited(std::size_t width, Label field) {
  const std::uint64_t value = uint(width, field);
  return value == all_ones(width) ? ~std::uint64_t{0} : value;
}

void Cursor::stop(Failure failure, Label detail) {
  if (!ok()) return;
  failure_ = failure;
  detail_ = detail;
  at_ = size_;
}

std::string_view Cursor::c_string(Label field) {
  const std::size_t size = as_text(all().subspan(at_)).find('\0');
  return text(size == std::string_view::npos ? std::uint64_t{remaining()} + 1 : size + 1, field);
}

void Cursor::checked_signature(std::string_view expected) {
  require(as_text(bytes(expected.size(), "signature")) == expected, "wrong signature");
}

std::uint8_t Cursor::checked_version(std::uint8_t lowest, std::uint8_t highest) {
  const std::uint8_t found = u8("version");
  if (ok() && (found < lowest || found > highest)) {
    version_ = found;
    stop(Failure::unknown_version, nullptr);
  }
  return found;
}

Error Cursor::damaged(Wording problem) const {
  switch (failure_) {
    case Failure::ends_early: return internal::damaged(kind_, owner_, {"it ends within the field \"", detail_, "\""});
    case Failure::broken_rule: return internal::damaged(kind_, owner_, {detail_});
    case Failure::unknown_version:
      return fail(ErrorCode::unsupported, {kind_, " at address ", owner_, ": unknown version ", version_});
    case Failure::none: break;
  }
  return internal::damaged(kind_, owner_, problem);
}

}  // namespace slab5::internal
