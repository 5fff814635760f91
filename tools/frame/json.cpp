#include "frame/json.hpp"

#include <nlohmann/json.hpp>

namespace slab5::tool {
namespace {

std::string json_text(const nlohmann::json& value) {
  return value.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string json_string(std::string_view text) { return json_text(text); }

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name).out_ << ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) { return literal(json_text(text)); }

JsonWriter& JsonWriter::number(double value) { return literal(json_text(value)); }

JsonWriter& JsonWriter::literal(std::string_view text) {
  if (needs_comma_) out_ << ',';
  out_ << text;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  literal({&bracket, 1});
  ++depth_;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ << bracket;
  needs_comma_ = true;
  if (--depth_ == 0) out_ << '\n';
  return *this;
}

}  // namespace slab5::tool
