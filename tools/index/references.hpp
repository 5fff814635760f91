// Writes a reference file: version 1 of kerchunk's JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "frame/output.hpp"
#include "index/json_text.hpp"

namespace slab5::tool {

/// One line for each key. Keys are in two parts, of which the first is from prefix_of() and the second needs no
/// escapes.
class ReferenceWriter {
 public:
  /// `base` is the offset in the file at `url` from which its addresses count.
  ReferenceWriter(Output& out, std::string_view url, std::uint64_t base)
      : out_(out), url_(json_string(url)), base_(base) {
    out_ << R"({"version":1,"refs":{)";
  }

  /// For the keys of the object at an absolute path.
  static std::string prefix_of(std::string_view path) {
    std::string prefix = json_string(path == "/" ? "" : std::string(path.substr(1)) + '/');
    prefix.pop_back();
    return prefix;
  }

  void add_text(std::string_view prefix, std::string_view name, std::string_view text) {
    key(prefix, name) << json_string(text);
  }
  void add_base64(std::string_view prefix, std::string_view name, std::string_view letters) {
    key(prefix, name) << "\"base64:" << letters << '"';
  }
  void add_range(std::string_view prefix, std::string_view name, Address address, std::uint64_t size) {
    key(prefix, name) << '[' << url_ << ',' << base_ + address.value << ',' << size << ']';
  }
  /// Without it the output is no JSON, so nothing takes it for a whole index.
  void finish() { out_ << "\n}}\n"; }

 private:
  Output& key(std::string_view prefix, std::string_view name) {
    return out_ << (std::exchange(is_first_, false) ? "\n" : ",\n") << prefix << name << "\":";
  }

  Output& out_;
  std::string url_;
  std::uint64_t base_;
  bool is_first_ = true;
};

}  // namespace slab5::tool
