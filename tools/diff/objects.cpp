#include "diff/objects.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "diff/types.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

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
  Differ(DiffSettings settings, ValueComparer& values, Output& out)
      : settings_(std::move(settings)), values_(values), out_(out) {}

  Result<bool> run(const DiffPlace& left, const DiffPlace& right) {
    for (std::string& path : settings_.excluded) path.insert(0, left.path == "/" ? "" : left.path);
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
      note(subject_of(left, right), "the link leads nowhere in " + settings_.names[one ? 1 : 0]);
    }
    return differs_;
  }

 private:
  void note(const std::string& subject, const std::string& difference) {
    differs_ = true;
    if (!settings_.quiet) out_ << printable(subject) << ": " << printable(difference) << '\n';
  }
  void note_equal(const std::string& subject) {
    if (settings_.verbose) out_ << printable(subject) << ": equal\n";
  }
  void note_unpaired(const std::string& subject, bool is_left) {
    note(subject, "only in " + settings_.names[is_left ? 0 : 1]);
  }
  void note_types(const std::string& subject, const Datatype& left, const Datatype& right) {
    // The short form of a type leaves out such things as the values of enumerators.
    const bool look_alike = to_string(left) == to_string(right);
    const auto text = [&](const Datatype& type) { return look_alike ? one_line(type.ddl()) : to_string(type); };
    note_incomparable(subject, text(left), text(right));
  }
  void note_incomparable(const std::string& subject, std::string_view left, std::string_view right) {
    note(subject, "not comparable: " + std::string(left) + " and " + std::string(right));
  }
  [[nodiscard]] bool is_decided() const { return settings_.quiet && differs_; }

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
    for (const std::string& path : settings_.excluded) {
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
    if (std::none_of(settings_.excluded.begin(), settings_.excluded.end(), lies_within))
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
    SLAB5_TRY_ASSIGN(const std::uint64_t count, values_.compare(left, right, settings_.report ? &report : nullptr));
    count == 0 ? note_equal(subject) : note(subject, counted(count, "difference"));
    return {};
  }

  /// Once run() has begun, its excluded paths are whole paths in the first file.
  DiffSettings settings_;
  ValueComparer& values_;
  Output& out_;
  /// A stack, so that no depth of groups can exhaust the real one.
  std::vector<std::pair<DiffPlace, DiffPlace>> pending_;
  std::set<std::pair<Address, Address>> compared_;
  bool differs_ = false;
};

}  // namespace

Result<bool> compare_places(const DiffPlace& left, const DiffPlace& right, DiffSettings settings, ValueComparer& values,
                            Output& out) {
  return Differ(std::move(settings), values, out).run(left, right);
}

}  // namespace slab5::tool
