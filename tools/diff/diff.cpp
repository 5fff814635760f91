// slab5 diff: what differs between two files, or between two objects.
//
// docs/h5dump.md says what counts. The exit status also departs from that of h5diff 2.2.0 in these cases:
// - -p applies to numbers within 2.2e-16 of 0, to an infinite first number, and to a distance that overflows 64 bits.
// - Sequences of different lengths, and arrays of different shapes, differ even if they start alike.
// - Two soft links that are named as PATH1 and PATH2 differ by their texts, even if they reach one object.
// - Opaque types of different sizes, arrays of different sizes in a compound or an attribute, and a user-defined link
//   beside a group or another such link are compared, where h5diff reports an error.
// - "group/" is the same as "group".
// - Wrong usage gives 2, not 1. That includes an --exclude-path without a leading slash, which h5diff ignores.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "commands.hpp"
#include "diff/types.hpp"
#include "diff/values.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr int kDiffErrorStatus = 2;

constexpr std::array kDiffOptions{
    Option{"delta", 'd', "D", "numbers differ only if |a - b| > D"},
    Option{"relative", 'p', "R", "numbers differ only if |a - b| / |a| > R"},
    Option{"use-system-epsilon", 0, "", "floats differ only if |a - b| reaches their type's epsilon"},
    Option{"exclude-path", 0, "/PATH", "leave out this member of the groups being compared; it may be repeated"},
    Option{"count", 'n', "N", "stop at N differences in each dataset or attribute"},
    Option{"report", 'r', "", "print each value that differs"},
    Option{"verbose", 'v', "LEVEL", "the same, and name what is equal too; levels 0, 1 and 2 print alike",
           Option::Presence::attached},
    Option{"quiet", 'q', "", "print nothing but errors"},
    Option{"compare", 'c', "", "do nothing; h5diff needs it to name what is not comparable"},
    kAllowDirOption,
    kRawDirOption,
};

/// A link in one of the files.
struct DiffPlace {
  Group parent;
  Link link;
  std::string path;
};

/// An object in one of the files, and what to call it.
struct DiffObject {
  Object object;
  std::string path;
};

/// Calls `visit(left, right)` for each name in two sorted lists, with null for the side that lacks it.
template <class Item, class Name, class Visitor>
void merge_by_name(const std::vector<Item>& left, const std::vector<Item>& right, Name name, Visitor visit) {
  auto one = left.begin();
  auto other = right.begin();
  while (one != left.end() || other != right.end()) {
    const int order = one == left.end() ? 1 : other == right.end() ? -1 : name(*one).compare(name(*other));
    visit(order <= 0 ? &*one++ : nullptr, order >= 0 ? &*other++ : nullptr);
  }
}

bool is_user_defined(const Link& link) {
  return link.kind != LinkKind::hard && link.kind != LinkKind::soft && link.kind != LinkKind::external;
}

std::string one_line(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char one, char other) { return one == ' ' && other == ' '; }),
             text.end());
  return text;
}

/// Nothing for a link that leads nowhere.
Result<std::optional<Object>> follow_link(const DiffPlace& place) {
  Result<Object> object = place.parent.object(place.link.name);
  if (!object && object.error().code() == ErrorCode::not_found) return std::optional<Object>();
  return std::move(object).transform([](const Object& found) { return std::optional(found); });
}

class Differ {
 public:
  /// `excluded` holds paths that start at the groups being compared.
  Differ(const Arguments& arguments, std::vector<std::string> excluded, ValueComparer& values, Output& out)
      : names_{shown_name(arguments.operands[0]), shown_name(arguments.operands[1])},
        quiet_(arguments.has("quiet")),
        verbose_(arguments.has("verbose")),
        report_(arguments.has("report") || verbose_),
        excluded_(std::move(excluded)),
        values_(values),
        out_(out) {}

  /// Says whether anything differs.
  Result<bool> run(const DiffPlace& left, const DiffPlace& right) {
    for (std::string& path : excluded_) path.insert(0, left.path == "/" ? "" : left.path);
    if (left.link.kind == LinkKind::hard && right.link.kind == LinkKind::hard) {
      SLAB5_TRY_ASSIGN(const Object one, left.parent.object(left.link));
      SLAB5_TRY_ASSIGN(const Object other, right.parent.object(right.link));
      compare_trees({one, left.path}, {other, right.path});
      return differs_;
    }
    SLAB5_TRY(compare_links(left, right));
    if (differs_ || is_user_defined(left.link)) return differs_;
    // Whoever names a link means what it leads to as well.
    SLAB5_TRY_ASSIGN(const std::optional<Object> one, follow_link(left));
    SLAB5_TRY_ASSIGN(const std::optional<Object> other, follow_link(right));
    if (one && other) {
      compare_trees({*one, left.path}, {*other, right.path});
    } else if (one || other) {
      note(subject_of(left, right), "the link leads nowhere in " + names_[one ? 1 : 0]);
    }
    return differs_;
  }

 private:
  void note(const std::string& subject, const std::string& difference) {
    differs_ = true;
    if (!quiet_) out_ << printable(subject) << ": " << printable(difference) << '\n';
  }
  void note_equal(const std::string& subject) {
    if (verbose_) out_ << printable(subject) << ": equal\n";
  }
  void note_unpaired(const std::string& subject, bool is_left) { note(subject, "only in " + names_[is_left ? 0 : 1]); }
  void note_types(const std::string& subject, const Datatype& left, const Datatype& right) {
    // The short form of a type leaves out such things as the values of enumerators.
    const bool look_alike = to_string(left) == to_string(right);
    const auto text = [&](const Datatype& type) { return look_alike ? one_line(type.ddl()) : to_string(type); };
    note_incomparable(subject, text(left), text(right));
  }
  void note_incomparable(const std::string& subject, std::string_view left, std::string_view right) {
    note(subject, "not comparable: " + std::string(left) + " and " + std::string(right));
  }
  [[nodiscard]] bool is_decided() const { return quiet_ && differs_; }

  /// Compares two objects, all below them, and what their references lead to.
  void compare_trees(const DiffObject& left, const DiffObject& right) {
    out_.check(compare_objects(left, right));
    compare_pending();
    std::set<ReferencedPair> followed;
    for (auto pairs = values_.take_referenced(); !pairs.empty() && !is_decided(); pairs = values_.take_referenced()) {
      for (const ReferencedPair& pair : pairs) {
        if (followed.insert(pair).second) out_.check(compare_referenced(left.object.file(), right.object.file(), pair));
        compare_pending();
      }
    }
  }

  void compare_pending() {
    while (!pending_.empty() && !is_decided()) {
      const auto [one, other] = std::move(pending_.back());
      pending_.pop_back();
      out_.check(compare_links(one, other));
    }
  }

  /// The links of a group that is, or is paired with, `left_path` in the first file.
  Result<std::vector<Link>> included_links(const Group& group, const std::string& left_path) const {
    SLAB5_TRY_ASSIGN(std::vector<Link> links, group.links());
    for (const std::string& path : excluded_) {
      std::erase_if(links, [&](const Link& link) { return join_path(left_path, link.name) == path; });
    }
    return links;
  }

  template <class Named>
  static std::string subject_of(const Named& left, const Named& right, const std::string& suffix = {}) {
    return left.path == right.path ? left.path + suffix : left.path + suffix + " and " + right.path + suffix;
  }

  static std::string link_text(const Link& link) {
    if (link.kind == LinkKind::hard) return "an object";
    if (is_user_defined(link)) return "a user-defined link";
    return "a link to " + link_target(link);
  }

  Result<void> compare_links(const DiffPlace& left, const DiffPlace& right) {
    const std::string subject = subject_of(left, right);
    if (left.link.kind != right.link.kind) {
      note_incomparable(subject, link_text(left.link), link_text(right.link));
    } else if (left.link.kind == LinkKind::hard) {
      if (compared_.contains({left.link.address, right.link.address})) return {};
      SLAB5_TRY_ASSIGN(const Object one, left.parent.object(left.link));
      SLAB5_TRY_ASSIGN(const Object other, right.parent.object(right.link));
      return compare_objects({one, left.path}, {other, right.path});
    } else if (left.link.file != right.link.file || left.link.target != right.link.target) {
      note(subject, link_text(left.link) + " and " + link_text(right.link));
    } else {
      note_equal(subject);
    }
    return {};
  }

  /// The members of two groups are left in `pending_`.
  Result<void> compare_objects(const DiffObject& left, const DiffObject& right) {
    const Object& one = left.object;
    const Object& other = right.object;
    // A group of which a part is excluded must be compared again if it has another name.
    const auto lies_within = [&](const std::string& path) { return path.starts_with(join_path(left.path, "")); };
    if (std::none_of(excluded_.begin(), excluded_.end(), lies_within))
      compared_.emplace(one.address(), other.address());
    const std::string subject = subject_of(left, right);
    if (one.kind() != other.kind()) {
      note_incomparable(subject, kind_name(one.kind()), kind_name(other.kind()));
      return {};
    }
    switch (one.kind()) {
      case ObjectKind::group:
        out_.check(queue_members(left.path, *one.as_group(), right.path, *other.as_group()));
        break;
      case ObjectKind::dataset:
        out_.check(compare_sources(subject, Source::of_dataset(one), Source::of_dataset(other)));
        break;
      case ObjectKind::datatype: out_.check(compare_types(subject, one, other));
    }
    SLAB5_TRY_ASSIGN(const std::vector<std::string> left_names, one.attribute_names());
    SLAB5_TRY_ASSIGN(const std::vector<std::string> right_names, other.attribute_names());
    merge_by_name(left_names, right_names, std::identity(), [&](const std::string* first, const std::string* second) {
      if (first == nullptr) return note_unpaired(right.path + '@' + *second, false);
      if (second == nullptr) return note_unpaired(left.path + '@' + *first, true);
      out_.check(compare_sources(subject_of(left, right, '@' + *first), Source::of_attribute(one, *first),
                                 Source::of_attribute(other, *first)));
    });
    return {};
  }

  Result<void> queue_members(const std::string& left_path, const Group& left, const std::string& right_path,
                             const Group& right) {
    SLAB5_TRY_ASSIGN(const std::vector<Link> left_links, included_links(left, left_path));
    SLAB5_TRY_ASSIGN(const std::vector<Link> right_links, included_links(right, left_path));
    const auto first_queued = static_cast<std::ptrdiff_t>(pending_.size());
    merge_by_name(left_links, right_links, std::mem_fn(&Link::name), [&](const Link* one, const Link* other) {
      if (one == nullptr) return note_unpaired(join_path(right_path, other->name), false);
      if (other == nullptr) return note_unpaired(join_path(left_path, one->name), true);
      pending_.emplace_back(DiffPlace{left, *one, join_path(left_path, one->name)},
                            DiffPlace{right, *other, join_path(right_path, other->name)});
    });
    std::reverse(pending_.begin() + first_queued, pending_.end());
    return {};
  }

  /// Objects that only references reach are compared in full. Of others, which lie outside what is being compared,
  /// only the values count, as in h5diff.
  Result<void> compare_referenced(const File& left, const File& right, const ReferencedPair& pair) {
    const Address first{pair.left};
    const Address second{pair.right};
    if (compared_.contains({first, second})) return {};
    const std::optional<std::string> path = values_.left_path(left, first);
    const Result<Object> one = left.object_at(first);
    const Result<Object> other = right.object_at(second);
    // Two references that dangle alike are the same value.
    if (!one && !other && first == second) return {};
    if (!one || !other) return one ? other.error() : one.error();
    if (!path) return compare_objects({*one, address_name(first)}, {*other, address_name(second)});
    if (!pair.attribute.empty()) {
      return compare_sources(*path + '@' + pair.attribute, Source::of_attribute(*one, pair.attribute),
                             Source::of_attribute(*other, pair.attribute));
    }
    if (one->kind() != other->kind()) {
      note_incomparable(*path, kind_name(one->kind()), kind_name(other->kind()));
    } else if (one->kind() == ObjectKind::dataset) {
      return compare_sources(*path, Source::of_dataset(*one), Source::of_dataset(*other));
    } else if (one->kind() == ObjectKind::datatype) {
      return compare_types(*path, *one, *other);
    }
    return {};
  }

  Result<void> compare_types(const std::string& subject, const Object& left, const Object& right) {
    SLAB5_TRY_ASSIGN(const Datatype one, left.as_committed_type()->datatype());
    SLAB5_TRY_ASSIGN(const Datatype other, right.as_committed_type()->datatype());
    one == other ? note_equal(subject) : note_types(subject, one, other);
    return {};
  }

  Result<void> compare_sources(const std::string& subject, const Result<Source>& left, const Result<Source>& right) {
    if (!left || !right) return left ? right.error() : left.error();
    if (!are_comparable(left->type(), right->type())) {
      note_types(subject, left->type(), right->type());
    } else if (left->space().shape != right->space().shape || left->space().is_null != right->space().is_null) {
      note_incomparable(subject, extent_text(left->space()), extent_text(right->space()));
    } else {
      return compare_values(subject, *left, *right);
    }
    return {};
  }

  Result<void> compare_values(const std::string& subject, const Source& left, const Source& right) {
    const std::string label = printable(subject);
    const auto print = [&](const Shape& position, const std::string& one, const std::string& other) {
      out_ << label << ' ' << to_string(position) << ": " << one << " | " << other << '\n';
      return out_.status();
    };
    const ValueComparer::Reporter report = print;
    SLAB5_TRY_ASSIGN(const std::uint64_t count, values_.compare(left, right, report_ ? &report : nullptr));
    count == 0 ? note_equal(subject) : note(subject, counted(count, "difference"));
    return {};
  }

  std::array<std::string, 2> names_;
  bool quiet_;
  bool verbose_;
  bool report_;
  /// Once run() has begun, they are whole paths in the first file.
  std::vector<std::string> excluded_;
  ValueComparer& values_;
  Output& out_;
  /// A stack, so that no depth of groups can exhaust the real one.
  std::vector<std::pair<DiffPlace, DiffPlace>> pending_;
  std::set<std::pair<Address, Address>> compared_;
  bool differs_ = false;
};

Result<double> parse_bound(const GivenOption* option) {
  if (option == nullptr) return 0.0;
  const char* const end = option->value.data() + option->value.size();
  double bound = 0;
  const auto [stop, error] = std::from_chars(option->value.data(), end, bound);
  if (error == std::errc{} && stop == end && bound >= 0 && std::isfinite(bound)) return bound;
  return option->needs("a finite number that is not negative");
}

Result<Tolerance> parse_tolerance(const Arguments& arguments) {
  Tolerance tolerance{.ignores_epsilon = arguments.has("use-system-epsilon")};
  SLAB5_TRY_ASSIGN(tolerance.absolute, parse_bound(arguments.find("delta")));
  SLAB5_TRY_ASSIGN(tolerance.relative, parse_bound(arguments.find("relative")));
  return tolerance;
}

Result<std::vector<std::string>> parse_excluded(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const GivenOption& option : arguments.options) {
    if (option.name != "exclude-path") continue;
    paths.push_back(absolute_path(option.value));
    if (!option.value.starts_with('/') || paths.back() == "/")
      return option.needs("a member's path that starts with /");
  }
  return paths;
}

Result<void> check_verbosity(const Arguments& arguments) {
  for (const GivenOption& option : arguments.options) {
    if (option.name != "verbose" || option.value.empty()) continue;
    if (option.value != "0" && option.value != "1" && option.value != "2") return option.needs("0, 1 or 2");
  }
  if (!arguments.has("quiet") || (!arguments.has("verbose") && !arguments.has("report"))) return {};
  return Error(ErrorCode::invalid_argument, "--quiet cannot go with --report or --verbose");
}

/// The link at `path` is not followed, but those before it are.
Result<DiffPlace> open_place(const std::string& file_name, const std::string& path, const FileOptions& options) {
  SLAB5_TRY_ASSIGN(const File file, open_input(file_name, options));
  if (path == "/") return DiffPlace{file, {.address = file.address()}, path};
  SLAB5_TRY_ASSIGN(Group parent, file.group(path.substr(0, path.rfind('/') + 1)));
  SLAB5_TRY_ASSIGN(Link link, file.link(path));
  return DiffPlace{std::move(parent), std::move(link), path};
}

Result<int> run_diff(const Arguments& arguments, Output& out) {
  SLAB5_TRY(check_verbosity(arguments));
  SLAB5_TRY_ASSIGN(const Tolerance tolerance, parse_tolerance(arguments));
  SLAB5_TRY_ASSIGN(std::vector<std::string> excluded, parse_excluded(arguments));
  SLAB5_TRY_ASSIGN(const std::uint64_t most, arguments.number("count", unlimited));
  if (most == 0) return arguments.find("count")->needs("a number above 0");

  const std::vector<std::string>& words = arguments.operands;
  const bool names_objects = words.size() > 2;
  const FileOptions options = file_options(arguments);
  SLAB5_TRY_ASSIGN(const DiffPlace left, open_place(words[0], absolute_path(names_objects ? words[2] : "/"), options));
  SLAB5_TRY_ASSIGN(const DiffPlace right,
                   open_place(words[1], absolute_path(names_objects ? words.back() : "/"), options));
  ValueComparer values(tolerance, arguments.has("quiet") ? 1 : most);
  SLAB5_TRY_ASSIGN(const bool differs, Differ(arguments, std::move(excluded), values, out).run(left, right));
  return differs ? 1 : 0;
}

}  // namespace

const Command kDiffCommand{
    .name = "diff",
    .summary = "compare the objects, attributes and values of two files",
    .operands = "FILE1 FILE2 [PATH1 [PATH2]]",
    .min_operands = 2,
    .max_operands = 4,
    .options = kDiffOptions,
    .notes =
        "The exit status is 0 for no differences, 1 for some, 2 for an error. Unlike in h5diff, objects of\n"
        "different kinds, shapes or types differ, and so do members and enumerators with different names.\n",
    .examples =
        "  slab5 diff old.h5 new.h5                    two whole files\n"
        "  slab5 diff -r -n 10 -d 1e-6 a.h5 b.h5 /fit  the first ten values of /fit that are over 1e-6 apart\n"
        "  slab5 diff run.h5 run.h5 /before /after     two objects of one file\n",
    .failure_status = kDiffErrorStatus,
    .run = run_diff,
};

}  // namespace slab5::tool
