#include "format/base/cursor.hpp"

namespace slab5::internal {

Bytes Cursor::take_slowly(std::uint64_t count, Label field) {
  if (count > remaining()) stop(Failure::ends_early, field);
  if (!ok()) return {};
  const Bytes taken(begin_ + at_, static_cast<std::size_t>(count));
  if (context_->observer != nullptr && count > 0) context_->observer->on_field(field, here(), taken);
  at_ += taken.size();
  return taken;
}

void Cursor::stop(Failure failure, Label detail) {
  if (!ok()) return;
  failure_ = failure;
  detail_ = detail;
  at_ = size_;
}

std::string_view Cursor::text(std::uint64_t count, Label field) {
  const std::string_view padded = as_text(bytes(count, field));
  return {padded.data(), std::min(padded.find('\0'), padded.size())};
}

std::string_view Cursor::c_string(Label field) {
  const std::size_t size = as_text(all().subspan(at_)).find('\0');
  return text(size == std::string_view::npos ? std::uint64_t{remaining()} + 1 : size + 1, field);
}

void Cursor::signature(std::string_view expected) {
  require(as_text(bytes(expected.size(), "signature")) == expected, "wrong signature");
}

std::uint8_t Cursor::version(std::uint8_t lowest, std::uint8_t highest) {
  const std::uint8_t found = u8("version");
  if (ok() && (found < lowest || found > highest)) {
    version_ = found;
    stop(Failure::unknown_version, nullptr);
  }
  return found;
}

void Cursor::seek(std::uint64_t position) {
  require(position <= size_, "an offset points outside it");
  if (ok()) at_ = static_cast<std::size_t>(position);
}

Cursor Cursor::slice(std::uint64_t count, Label field) {
  if (count > remaining()) stop(Failure::ends_early, field);
  Cursor part = *this;
  if (!ok()) return part;
  part.begin_ += at_;
  part.size_ = static_cast<std::size_t>(count);
  part.quick_size_ = context_->observer == nullptr ? part.size_ : 0;
  part.at_ = 0;
  part.address_ = here();
  at_ += part.size_;
  return part;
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
