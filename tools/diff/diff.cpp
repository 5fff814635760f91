// slab5 diff: what differs between two files, or between two objects.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <limits>
#include <set>
#include <utility>

#include "commands.hpp"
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
    Option{"verbose", 'v', "LEVEL", "the same, and name what is equal too; all levels print alike",
           Option::Presence::attached},
    Option{"quiet", 'q', "", "print nothing but errors"},
    Option{"compare", 'c', "", "name what is not comparable, which happens anyway"},
    Option{"strict", 0, "", "count what is not comparable, and apply -p to the tiniest numbers too"},
    kAllowDirOption,
    kRawDirOption,
};

/// A link in one of the files.
struct DiffPlace {
  Group parent;
  Link link;
  std::string path;
  /// The command line names it.
  bool is_operand = false;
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

/// Whether a dataset has never been written to.
Result<bool> is_unwritten(const Source& source) {
  if (source.is_attribute() || source.space().element_count() == 0) return false;
  const Dataset dataset = *source.object().as_dataset();
  SLAB5_TRY_ASSIGN(const std::uint64_t size, dataset.stored_size());
  if (size != 0) return false;
  SLAB5_TRY_ASSIGN(const DatasetOptions options, dataset.options());
  return options.layout != Layout::virtual_dataset;
}

class Differ {
 public:
  Differ(const Arguments& arguments, ValueComparer& values, Output& out)
      : files_{arguments.operands[0], arguments.operands[1]},
        quiet_(arguments.has("quiet")),
        verbose_(arguments.has("verbose")),
        report_(arguments.has("report") || verbose_),
        strict_(arguments.has("strict")),
        excluded_(arguments.values("exclude-path")),
        values_(values),
        out_(out) {}

  /// Says whether anything differs.
  bool run(const DiffPlace& left, const DiffPlace& right) {
    for (std::string& path : excluded_) path.insert(0, left.path == "/" ? "" : left.path);
    pending_.emplace_back(left, right);
    while (!pending_.empty() && !(quiet_ && differs_)) {
      const auto [one, other] = std::move(pending_.back());
      pending_.pop_back();
      out_.check(compare_links(one, other));
    }
    compare_referenced(left.parent.file(), right.parent.file());
    return differs_;
  }

 private:
  void note(const std::string& subject, const std::string& finding, bool is_difference) {
    differs_ |= is_difference;
    if (!quiet_) out_ << printable(subject) << ": " << printable(finding) << '\n';
  }
  void note_equal(const std::string& subject) {
    if (verbose_) note(subject, "equal", false);
  }
  void note_unpaired(const std::string& subject, bool is_left) {
    note(subject, "only in " + files_[is_left ? 0 : 1], true);
  }
  void note_types(const std::string& subject, const Datatype& left, const Datatype& right) {
    note(subject, "the types " + to_string(left) + " and " + to_string(right), true);
  }
  void note_incomparable(const std::string& subject, std::string_view left, std::string_view right) {
    note(subject, "not comparable: " + std::string(left) + " and " + std::string(right), strict_);
  }

  /// The links of a group that is, or is paired with, `left_path` in the first file.
  Result<std::vector<Link>> included_links(const Group& group, const std::string& left_path) const {
    SLAB5_TRY_ASSIGN(std::vector<Link> links, group.links());
    for (const std::string& path : excluded_) {
      std::erase_if(links, [&](const Link& link) { return join_path(left_path, link.name) == path; });
    }
    return links;
  }

  static std::string subject_of(const DiffPlace& left, const DiffPlace& right, const std::string& suffix = {}) {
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
      // To h5diff, an operand of that kind is missing from its file.
      differs_ |= left.is_operand && (is_user_defined(left.link) || is_user_defined(right.link));
      return note_members(left, right);
    }
    if (left.link.kind == LinkKind::hard) return compare_objects(left, right);
    if (left.link.file != right.link.file || left.link.target != right.link.target) {
      note(subject, link_text(left.link) + " and " + link_text(right.link), true);
    } else {
      note_equal(subject);
    }
    return {};
  }

  Result<void> compare_objects(const DiffPlace& left, const DiffPlace& right) {
    if (!compared_.emplace(left.link.address, right.link.address).second) return {};
    SLAB5_TRY_ASSIGN(const Object one, left.parent.object(left.link));
    SLAB5_TRY_ASSIGN(const Object other, right.parent.object(right.link));
    const std::string subject = subject_of(left, right);
    if (one.kind() != other.kind()) {
      note_incomparable(subject, kind_name(one.kind()), kind_name(other.kind()));
      return note_members(left, right);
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

  /// For two members of which at most one is a group: its own members have no counterparts.
  Result<void> note_members(const DiffPlace& left, const DiffPlace& right) {
    for (const DiffPlace* place : {&left, &right}) {
      if (place->is_operand || place->link.kind != LinkKind::hard) continue;
      SLAB5_TRY_ASSIGN(const Object object, place->parent.object(place->link));
      if (object.kind() != ObjectKind::group) continue;
      SLAB5_TRY_ASSIGN(const std::vector<Link> links, included_links(*object.as_group(), left.path));
      for (const Link& link : links) note_unpaired(join_path(place->path, link.name), place == &left);
    }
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

  /// As in h5diff, the values of the datasets that references lead to count too, wherever those lie.
  void compare_referenced(const File& left, const File& right) {
    for (const auto& [first, second] : std::set(values_.referenced())) {
      if (compared_.contains({first, second})) continue;
      const Result<Source> one = left.object_at(first).and_then(Source::of_dataset);
      const Result<Source> other = right.object_at(second).and_then(Source::of_dataset);
      if (one && other) out_.check(compare_sources(values_.referenced_path(left, first), one, other));
    }
  }

  Result<void> compare_types(const std::string& subject, const Object& left, const Object& right) {
    SLAB5_TRY_ASSIGN(const Datatype one, left.as_committed_type()->datatype());
    SLAB5_TRY_ASSIGN(const Datatype other, right.as_committed_type()->datatype());
    one == other ? note_equal(subject) : note_types(subject, one, other);
    return {};
  }

  Result<void> compare_sources(const std::string& subject, const Result<Source>& left, const Result<Source>& right) {
    if (!left || !right) return left ? right.error() : left.error();
    SLAB5_TRY_ASSIGN(const bool left_is_unwritten, is_unwritten(*left));
    SLAB5_TRY_ASSIGN(const bool right_is_unwritten, is_unwritten(*right));
    const TypeMatch match = match_types(left->type(), right->type());
    if (match == TypeMatch::not_comparable) {
      note_incomparable(subject, to_string(left->type()), to_string(right->type()));
    } else if (left->space().shape != right->space().shape || left->space().is_null != right->space().is_null) {
      note_incomparable(subject, extent_text(left->space()), extent_text(right->space()));
    } else if (match == TypeMatch::different) {
      note_types(subject, left->type(), right->type());
    } else if (strict_ || (!left_is_unwritten && !right_is_unwritten)) {
      return compare_values(subject, *left, *right);
    } else {
      note_incomparable(subject, left_is_unwritten ? "unwritten" : "written",
                        right_is_unwritten ? "unwritten" : "written");
    }
    return {};
  }

  Result<void> compare_values(const std::string& subject, const Source& left, const Source& right) {
    const std::string label = printable(subject);
    const auto print = [&](const Shape& position, const std::string& one, const std::string& other) {
      out_ << label << ' ' << to_string(position) << ": " << one << " | " << other << '\n';
    };
    const ValueComparer::Reporter report = print;
    SLAB5_TRY_ASSIGN(const std::uint64_t count, values_.compare(left, right, report_ ? &report : nullptr));
    count == 0 ? note_equal(subject) : note(subject, counted(count, "difference"), true);
    return {};
  }

  std::array<std::string, 2> files_;
  bool quiet_;
  bool verbose_;
  bool report_;
  bool strict_;
  /// Once run() has begun, they are whole paths in the first file.
  std::vector<std::string> excluded_;
  ValueComparer& values_;
  Output& out_;
  /// A stack, so that no depth of groups can exhaust the real one.
  std::vector<std::pair<DiffPlace, DiffPlace>> pending_;
  std::set<AddressPair> compared_;
  bool differs_ = false;
};

Result<double> parse_bound(const GivenOption* option) {
  if (option == nullptr) return 0.0;
  char* end = nullptr;
  const double bound = std::strtod(option->value.c_str(), &end);
  if (option->value.empty() || *end != '\0' || !(bound >= 0)) return option->needs("a number that is not negative");
  return bound;
}

Result<Tolerance> parse_tolerance(const Arguments& arguments) {
  Tolerance tolerance{.ignores_epsilon = arguments.has("use-system-epsilon")};
  SLAB5_TRY_ASSIGN(tolerance.absolute, parse_bound(arguments.find("delta")));
  SLAB5_TRY_ASSIGN(tolerance.relative, parse_bound(arguments.find("relative")));
  // h5diff takes what is smaller for 0, to which nothing is relative.
  if (tolerance.relative > 0 && !arguments.has("strict")) tolerance.negligible = std::numeric_limits<double>::epsilon();
  return tolerance;
}

Result<void> check_verbosity(const Arguments& arguments) {
  if (!arguments.has("quiet") || (!arguments.has("verbose") && !arguments.has("report"))) return {};
  return Error(ErrorCode::invalid_argument, "--quiet cannot go with --report or --verbose");
}

/// The link at `path` is not followed, but those before it are.
Result<DiffPlace> open_place(const std::string& file_name, const std::string& path, const FileOptions& options) {
  SLAB5_TRY_ASSIGN(const File file, File::open(file_name, options));
  if (path == "/") return DiffPlace{file, {.address = file.address()}, path, true};
  SLAB5_TRY_ASSIGN(Group parent, file.group(path.substr(0, path.rfind('/') + 1)));
  SLAB5_TRY_ASSIGN(Link link, file.link(path));
  return DiffPlace{std::move(parent), std::move(link), path, true};
}

Result<int> run_diff(const Arguments& arguments, Output& out) {
  SLAB5_TRY(check_verbosity(arguments));
  SLAB5_TRY_ASSIGN(const Tolerance tolerance, parse_tolerance(arguments));
  SLAB5_TRY_ASSIGN(const std::uint64_t most, arguments.number("count", unlimited));
  if (most == 0) return arguments.find("count")->needs("a number above 0");

  const std::vector<std::string>& words = arguments.operands;
  const bool names_objects = words.size() > 2;
  const FileOptions options = file_options(arguments);
  SLAB5_TRY_ASSIGN(const DiffPlace left, open_place(words[0], absolute_path(names_objects ? words[2] : "/"), options));
  SLAB5_TRY_ASSIGN(const DiffPlace right,
                   open_place(words[1], absolute_path(names_objects ? words.back() : "/"), options));
  ValueComparer values(tolerance, arguments.has("quiet") ? 1 : most);
  return Differ(arguments, values, out).run(left, right) ? 1 : 0;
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
        "The exit status is h5diff's: 0 for no differences, 1 for some, 2 for an error. As there, objects of\n"
        "different kinds, shapes or classes of type are \"not comparable\" and leave it 0, and -p takes numbers\n"
        "within 2.2e-16 of 0 for 0. --strict does neither.\n",
    .examples =
        "  slab5 diff --strict old.h5 new.h5           two whole files\n"
        "  slab5 diff -r -n 10 -d 1e-6 a.h5 b.h5 /fit  the first ten values of /fit that are over 1e-6 apart\n"
        "  slab5 diff run.h5 run.h5 /before /after     two objects of one file\n",
    .failure_status = kDiffErrorStatus,
    .run = run_diff,
};

}  // namespace slab5::tool
