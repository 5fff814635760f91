#include <atomic>
#include <new>
#include <slab5/error.hpp>
#include <slab5/memory_block.hpp>

namespace slab5 {

/// The message follows it in the same allocation.
struct Error::Record {
  /// Returns the state of an Error that owns a new record.
  static std::uintptr_t make(ErrorCode code, std::string_view context, std::string_view message,
                             int system_code) noexcept;
  static const Record& at(std::uintptr_t state) noexcept {
    return *reinterpret_cast<const Record*>(state);  // NOLINT(performance-no-int-to-ptr)
  }

  ErrorCode code;
  int system_code;
  std::string_view message;
  /// 0 for the one record that is not allocated.
  mutable std::atomic<std::uint32_t> owners;
};

namespace {

/// C0, DEL, and both bytes of a C1 control in UTF-8.
bool is_control_byte(std::string_view text, std::size_t at) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  const auto is_c1 = [&](std::size_t i) { return byte(i) == 0xC2 && byte(i + 1) >= 0x80 && byte(i + 1) < 0xA0; };
  return byte(at) < 0x20 || byte(at) == 0x7F || is_c1(at) || is_c1(at - 1);
}

/// Returns the escaped size, and writes nothing if `out` is null.
std::size_t escape_controls(std::string_view text, char* out) {
  std::size_t size = 0;
  const auto put = [&](unsigned character) {
    if (out != nullptr) out[size] = static_cast<char>(character);
    ++size;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned byte = static_cast<unsigned char>(text[at]);
    if (is_control_byte(text, at)) {
      put('\\'), put('0' + (byte >> 6U)), put('0' + (byte >> 3U & 7U)), put('0' + (byte & 7U));
    } else {
      put(byte);
    }
  }
  return size;
}

}  // namespace

std::uintptr_t Error::Record::make(ErrorCode code, std::string_view context, std::string_view message,
                                   int system_code) noexcept {
  static constinit const Record kOutOfMemory{ErrorCode::limit, 0, "out of memory", 0};
  const std::initializer_list<std::string_view> parts{context, context.empty() ? "" : ": ", message};
  std::size_t size = 0;
  for (const std::string_view part : parts) size += escape_controls(part, nullptr);
  void* const memory = MemoryBlock::allocate(sizeof(Record) + size + 1);
  if (memory == nullptr) return reinterpret_cast<std::uintptr_t>(&kOutOfMemory);

  char* const text = static_cast<char*>(memory) + sizeof(Record);
  char* end = text;
  for (const std::string_view part : parts) end += escape_controls(part, end);
  *end = '\0';
  return reinterpret_cast<std::uintptr_t>(::new (memory) Record{code, system_code, {text, size}, 1});
}

void Error::add_owner(std::uintptr_t record) noexcept {
  if (Record::at(record).owners != 0) ++Record::at(record).owners;
}

void Error::drop_owner(std::uintptr_t record) noexcept {
  const Record& shared = Record::at(record);
  if (shared.owners != 0 && --shared.owners == 0) MemoryBlock::release(const_cast<Record*>(&shared));
}

Error::Error(ErrorCode code, std::string_view message) noexcept : state_(Record::make(code, {}, message, 0)) {}

Error Error::unsupported(const char* const& message) noexcept { return {ErrorCode::unsupported, message}; }

ErrorCode Error::code() const noexcept { return has_record() ? Record::at(state_).code : ErrorCode::invalid_argument; }

std::string_view Error::message() const& noexcept {
  if (has_record()) return Record::at(state_).message;
  return state_ == kMovedFrom ? "the error has been moved from" : "no error";
}

Error Error::within(std::string_view context) const noexcept {
  Error outer;
  outer.state_ = Record::make(code(), context, message(), system_code());
  return outer;
}

int Error::system_code() const noexcept { return has_record() ? Record::at(state_).system_code : 0; }

Error Error::with_system_code(int number) const noexcept {
  Error marked;
  marked.state_ = Record::make(code(), {}, message(), number);
  return marked;
}

}  // namespace slab5
