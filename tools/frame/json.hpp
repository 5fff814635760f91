// JSON output that streams.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "frame/output.hpp"

namespace slab5::tool {

/// A JSON string in ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// Writes one value, in ASCII, with a newline after it: `json.begin_object().key("size").number(3).end_object()`.
class JsonWriter {
 public:
  explicit JsonWriter(Output& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view text);
  JsonWriter& null() { return literal("null"); }
  /// NaN and the infinities, which JSON lacks, become null.
  JsonWriter& number(double value);
  template <std::integral Integer>
  JsonWriter& number(Integer value) {
    literal("").out_ << value;
    return *this;
  }
  /// A value that is JSON already.
  JsonWriter& literal(std::string_view text);

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  Output& out_;
  std::size_t depth_ = 0;
  bool needs_comma_ = false;
};

}  // namespace slab5::tool
