#include "parts/notation.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace slab5::tool {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_name_character(char character) {
  const auto lower = static_cast<char>(character | 0x20);
  return is_digit(character) || (lower >= 'a' && lower <= 'z') || character == '_' || (character & 0x80) != 0;
}

class SubscriptParser {
 public:
  explicit SubscriptParser(std::string_view text) : whole_(text), rest_(text) {}

  Result<std::vector<Subscript>> run() {
    std::vector<Subscript> subscripts;
    while (take("[")) {
      SLAB5_TRY_ASSIGN(subscripts.emplace_back(), subscript());
    }
    if (!rest_.empty()) return expected("\"[\" or nothing more");
    return subscripts;
  }

 private:
  using Kind = SubscriptItem::Kind;

  /// Skips spaces, and then `token` if it comes next.
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[nodiscard]] char next() const { return rest_.empty() ? '\0' : rest_[0]; }

  [[nodiscard]] Error refusal(const std::string& problem) const {
    return Error(ErrorCode::invalid_argument, problem).within(whole_);
  }
  [[nodiscard]] Error expected(const std::string& what) const {
    return refusal("expected " + what + (rest_.empty() ? " at the end" : " at \"" + std::string(rest_) + '"'));
  }

  Result<Subscript> subscript() {
    Subscript items;
    if (take("()")) return take("]") ? Result<Subscript>(items) : expected("\"]\"");
    for (;;) {
      SLAB5_TRY_ASSIGN(items.emplace_back(), item());
      const bool has_comma = take(",");
      if (take("]")) return items;
      if (!has_comma) return expected(R"("," or "]")");
    }
  }

  Result<SubscriptItem> item() {
    if (take("...")) return SubscriptItem{.kind = Kind::ellipsis};
    if (next() == '[') return refusal("lists are not supported; give an index, a slice or names between commas");
    if (next() == '\'' || next() == '"') return quoted_column();
    if (is_name_character(next()) && !is_digit(next())) {
      const std::string name(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_name_character));
      rest_.remove_prefix(name.size());
      return SubscriptItem{.kind = Kind::column, .column = name};
    }
    return index_or_slice();
  }

  Result<SubscriptItem> quoted_column() {
    const std::size_t end = rest_.find(next(), 1);
    if (end == std::string_view::npos) return refusal("a column's name lacks its closing quote");
    SubscriptItem column{.kind = Kind::column, .column = std::string(rest_.substr(1, end - 1))};
    rest_.remove_prefix(end + 1);
    return column;
  }

  Result<SubscriptItem> index_or_slice() {
    SubscriptItem item;
    SLAB5_TRY_ASSIGN(item.start, number());
    if (!take(":")) {
      if (!item.start) return expected("an index, a slice, \"...\" or a column's name");
      item.kind = Kind::index;
      return item;
    }
    SLAB5_TRY_ASSIGN(item.stop, number());
    if (!take(":")) return item;
    SLAB5_TRY_ASSIGN(const std::optional<std::int64_t> step, number());
    if (step == 0) return refusal("a step cannot be 0");
    item.step = step.value_or(1);
    return item;
  }

  /// Nothing if no number comes next. As in Python, a huge one acts as the largest.
  Result<std::optional<std::int64_t>> number() {
    const bool is_negative = take("-");
    const bool has_sign = is_negative || take("+");
    if (!is_digit(next())) return has_sign ? expected("a digit") : Result<std::optional<std::int64_t>>(std::nullopt);
    std::int64_t value = std::numeric_limits<std::int64_t>::max();
    const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    if (next() == '0' && value != 0) return expected("a number without a leading 0");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return std::optional(is_negative ? -value : value);
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Result<std::vector<Subscript>> parse_subscripts(std::string_view text) { return SubscriptParser(text).run(); }

}  // namespace slab5::tool
