// The content of a message between ranks. They run the same program on the same kind of machine, so values travel as
// their bytes, and a rank trusts what it receives.
#pragma once

#include <slab5/result.hpp>
#include <type_traits>
#include <vector>

#include "format/base/bytes.hpp"

namespace slab5::internal {

template <class T>
concept SentAsBytes = std::is_trivially_copyable_v<T>;

class Packet {
 public:
  Packet() = default;
  explicit Packet(Bytes bytes) : bytes_(bytes.begin(), bytes.end()) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  /// Adds room for the caller to fill.
  MutableBytes extend(std::size_t size) {
    bytes_.resize(bytes_.size() + size);
    return MutableBytes(bytes_).last(size);
  }

  /// Without their size.
  void append(Bytes bytes) { copy_bytes(bytes, extend(bytes.size()).data()); }
  void reserve(std::size_t size) { bytes_.reserve(size); }

  template <SentAsBytes T>
  void put(const T& value) {
    append(std::as_bytes(std::span(&value, 1)));
  }
  template <SentAsBytes T>
  void put_all(const std::vector<T>& values) {
    put_bytes(std::as_bytes(std::span(values)));
  }
  void put_bytes(Bytes bytes) {
    put(bytes.size());
    append(bytes);
  }
  void put_text(std::string_view text) { put_bytes(as_bytes(text)); }
  void put_result(const Result<void>& result) {
    put(result.has_value());
    if (result) return;
    put(result.error().code());
    put(result.error().system_code());
    put_text(result.error().message());
  }

 private:
  std::vector<std::byte> bytes_;
};

/// Takes values in the order in which they were put. It borrows the bytes.
class PacketReader {
 public:
  explicit PacketReader(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  Bytes take(std::size_t size) { return std::exchange(rest_, rest_.subspan(size)).first(size); }

  template <SentAsBytes T>
  T get() {
    T value{};
    copy_bytes(take(sizeof value), reinterpret_cast<std::byte*>(&value));
    return value;
  }
  template <SentAsBytes T>
  std::vector<T> get_all() {
    const Bytes bytes = get_bytes();
    std::vector<T> values(bytes.size() / sizeof(T));
    copy_bytes(bytes, reinterpret_cast<std::byte*>(values.data()));
    return values;
  }
  Bytes get_bytes() { return take(get<std::size_t>()); }
  std::string_view get_text() { return as_text(get_bytes()); }
  Result<void> get_result() {
    if (get<bool>()) return {};
    const auto code = get<ErrorCode>();
    const auto system_code = get<int>();
    return Error(code, get_text()).with_system_code(system_code);
  }

 private:
  Bytes rest_;
};

}  // namespace slab5::internal
