// The listing for people.
#include <algorithm>

#include "frame/names.hpp"
#include "frame/text.hpp"
#include "ls/lister.hpp"
#include "values/element_format.hpp"

namespace slab5::tool {
namespace {

class TreeLister final : public Lister {
 public:
  TreeLister(ListOptions options, const Terminal& terminal, Output& out)
      : Lister(std::move(options), out), terminal_(terminal) {}

 private:
  static constexpr std::string_view kBranch = "|-- ";
  static constexpr std::size_t kMostValueCharacters = 100;

  void print(const ListedItem& item) override {
    const bool is_branch = item.entry != nullptr && !options_.is_flat();
    if (is_branch) {
      margin_.resize((item.entry->depth - 1) * kBranch.size());
      line_ = margin_;
      line_ += item.entry->is_last_in_group ? "`-- " : kBranch;
      margin_ += item.entry->is_last_in_group ? "    " : "|   ";
    } else if (options_.is_flat()) {
      margin_ = "    ";
    }
    const std::string& name = is_branch ? item.entry->link.name : item.path;
    if (item.object == nullptr) {
      add(name, Ink::cyan);
    } else if (item.object->kind() == ObjectKind::group) {
      add(name.ends_with('/') ? name : name + '/', Ink::blue);
    } else {
      add(name, Ink::bold);
    }
    const Result<void> described = describe(item);
    end_line();
    out_.check(described);
    for_each_attribute(item, [&](const Source& source) { return print_attribute(source); });
  }

  void add(std::string_view text, Ink ink = Ink::plain) { line_ += terminal_.paint(text, ink); }

  void end_line() {
    out_.write_styled(line_ += '\n');
    line_.clear();
  }

  Result<void> describe(const ListedItem& item) {
    if (item.same_as) {
      add(" = " + *item.same_as);
    } else if (item.object == nullptr) {
      add(describe_link(item.entry->link));
    } else if (item.object->kind() == ObjectKind::dataset) {
      SLAB5_TRY_ASSIGN(const DatasetSummary dataset, summarize(*item.object));
      describe_dataset(dataset);
    } else if (item.object->kind() == ObjectKind::datatype) {
      SLAB5_TRY_ASSIGN(const Datatype type, item.object->as_committed_type()->datatype());
      add("  datatype " + to_string(type));
    }
    return {};
  }

  static std::string describe_link(const Link& link) {
    if (link.kind == LinkKind::hard) return "  (unreadable)";
    if (link.kind == LinkKind::soft || link.kind == LinkKind::external) return " -> " + link_target(link);
    return "  (user-defined link of class " + std::to_string(static_cast<unsigned>(link.kind)) + ')';
  }

  void describe_dataset(const DatasetSummary& dataset) {
    const Dataspace& space = dataset.source.space();
    add("  " + extent_text(space) + (space.max_shape != space.shape ? " max " + to_string(space.max_shape) : ""));
    add("  " + to_string(dataset.source.type()));
    add(storage_text(dataset), Ink::faint);
    for (const std::vector<std::string>& paths : dataset.scales) {
      add(&paths == dataset.scales.data() ? "  scales (" : ", ");
      for (const std::string& path : paths) add(&path == paths.data() ? path : " and " + path);
      add(paths.empty() ? "-" : "");
      add(&paths == &dataset.scales.back() ? ")" : "");
    }
    // A listing needs no codec and verifies no values, so those that cannot be read are left out.
    if (const Result<std::string> values = dataset.shows_values ? values_text(dataset.source) : "";
        values && !values->empty()) {
      add("  " + *values, Ink::green);
    }
    describe_sources(dataset.options.virtual_mappings);
  }

  static std::string storage_text(const DatasetSummary& dataset) {
    const DatasetOptions& options = dataset.options;
    std::string text = options.layout == Layout::chunked ? "  chunks " + to_string(options.chunks) : "";
    for (const Filter& filter : options.filters) {
      text += (&filter == options.filters.data() ? "  " : "+") + filter_label(filter);
    }
    const bool lies_elsewhere = options.layout == Layout::virtual_dataset || !options.external_files.empty();
    return text + "  " + (lies_elsewhere ? std::string(dataset.layout_name()) : human_size(dataset.stored_size));
  }

  void describe_sources(const std::vector<VirtualMapping>& mappings) {
    constexpr std::size_t kMostSources = 5;
    std::vector<std::string> shown;
    std::uint64_t others = 0;
    for (const VirtualMapping& mapping : mappings) {
      const std::string name = mapping.file == "." ? mapping.dataset : mapping.file + ':' + mapping.dataset;
      if (std::find(shown.begin(), shown.end(), name) != shown.end()) continue;
      shown.size() < kMostSources ? shown.push_back(name) : void(++others);
    }
    if (others != 0) shown.push_back("and " + counted(others, "more mapping"));
    for (const std::string& name : shown) {
      end_line();
      add(margin_ + "<- ");
      add(name, Ink::cyan);
    }
  }

  Result<std::string> values_text(const Source& source) {
    SLAB5_TRY_ASSIGN(ElementFormat format,
                     ElementFormat::make(source.type(), ElementStyle::for_people(), paths_.namer(source.object())));
    std::string text;
    SLAB5_TRY(source.read(format.memory_type(), [&](const Elements& batch) {
      for (std::size_t at = 0; at < batch.bytes.size() && text.size() <= kMostValueCharacters;
           at += batch.type.size()) {
        if (!text.empty()) text += ", ";
        format.append(batch.bytes.data() + at, 0, text);
      }
      return Result<void>();
    }));
    text = shortened(std::move(text), kMostValueCharacters);
    if (source.space().is_scalar()) return text;
    return source.space().is_null ? "null" : '[' + text + ']';
  }

  Result<void> print_attribute(const Source& source) {
    SLAB5_TRY_ASSIGN(const std::string values, values_text(source));
    add(margin_);
    add('@' + source.attribute_name(), Ink::yellow);
    add(" = ");
    add(values, Ink::green);
    end_line();
    return {};
  }

  const Terminal& terminal_;
  /// What stands before the lines below the last item.
  std::string margin_;
  std::string line_;
};

}  // namespace

std::unique_ptr<Lister> tree_lister(ListOptions options, const Terminal& terminal, Output& out) {
  return std::make_unique<TreeLister>(std::move(options), terminal, out);
}

}  // namespace slab5::tool
