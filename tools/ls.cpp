// slab5 ls: a file's objects as a tree, or as JSON.
#include <array>
#include <filesystem>
#include <optional>
#include <slab5/file.hpp>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/json.hpp"
#include "frame/names.hpp"
#include "frame/progress.hpp"
#include "frame/text.hpp"
#include "frame/walk.hpp"
#include "values/element_format.hpp"
#include "values/element_json.hpp"
#include "values/source.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kLsOptions{
    Option{"depth", 'd', "N", "go N levels down; 0 shows PATH alone"},
    Option{"attributes", 'a', "", "show the attributes and their values"},
    Option{"json", 'j', "", "print a JSON array with one entry for each path"},
    kAllowDirOption,
};

/// One line of the listing.
struct ListedItem {
  const std::string& path;
  /// Null for the object where the listing starts.
  const WalkEntry* entry;
  const Object* object;
  /// Where the object has been listed already, if it has.
  std::optional<std::string> same_as{};
};

struct DatasetSummary {
  Datatype type;
  Dataspace space;
  DatasetOptions options;
  std::uint64_t stored_size;
};

Result<DatasetSummary> summarize_dataset(const Object& object) {
  SLAB5_TRY_ASSIGN(const Dataset dataset, object.as_dataset());
  SLAB5_TRY_ASSIGN(Datatype type, dataset.datatype());
  SLAB5_TRY_ASSIGN(const Dataspace space, dataset.dataspace());
  SLAB5_TRY_ASSIGN(DatasetOptions options, dataset.options());
  SLAB5_TRY_ASSIGN(const std::uint64_t stored_size, dataset.stored_size());
  return DatasetSummary{std::move(type), space, std::move(options), stored_size};
}

std::string_view layout_label(const DatasetOptions& options) {
  if (!options.external_files.empty()) return "external";
  if (options.layout == Layout::compact) return "compact";
  if (options.layout == Layout::chunked) return "chunked";
  return options.layout == Layout::virtual_dataset ? "virtual" : "contiguous";
}

std::string filter_label(const Filter& filter) {
  const std::string_view name = filter_name(filter.id);
  return name.empty() ? "filter " + std::to_string(static_cast<unsigned>(filter.id)) : std::string(name);
}

class Lister {
 public:
  Lister(Output& out, bool with_attributes) : out_(out), with_attributes_(with_attributes) {}
  virtual ~Lister() = default;

  void list(const Object& top, const std::string& path, std::uint64_t depth) {
    print({path, nullptr, &top});
    Walk walk({}, depth);
    Progress progress;
    const auto visit = [&](const WalkEntry& entry) {
      if (out_.is_file()) progress.update(entry.path);
      print({entry.path, &entry, entry.object, entry.is_repeat ? walk.path_of(entry.link.address) : std::nullopt});
    };
    if (top.kind() != ObjectKind::group) return;
    walk.run(*top.as_group(), path, visit, [&](const Error& error) { out_.report(error); });
  }

 protected:
  virtual void print(const ListedItem& item) = 0;

  /// Does nothing unless attributes are asked for.
  void for_each_attribute(const ListedItem& item, FunctionRef<Result<void>(const std::string&, const Source&)> visit) {
    if (!with_attributes_ || item.object == nullptr || item.same_as) return;
    const Result<std::vector<std::string>> names = item.object->attribute_names();
    if (!out_.check(names)) return;
    for (const std::string& name : *names) {
      const Result<Source> source = Source::of_attribute(*item.object, name);
      if (out_.check(source)) out_.check(visit(name, *source));
    }
  }

  Output& out_;
  bool with_attributes_;
};

class TreeLister final : public Lister {
 public:
  using Lister::Lister;

 private:
  static constexpr std::string_view kBranch = "|-- ";
  static constexpr std::size_t kMostValueCharacters = 100;

  void print(const ListedItem& item) override {
    const bool is_group = item.object != nullptr && item.object->kind() == ObjectKind::group;
    if (item.entry != nullptr) {
      margin_.resize((item.entry->depth - 1) * kBranch.size());
      out_ << margin_ << (item.entry->is_last_in_group ? "`-- " : kBranch);
      margin_ += item.entry->is_last_in_group ? "    " : "|   ";
    }
    const std::string& name = item.entry != nullptr ? item.entry->link.name : item.path;
    const Result<std::string> details = describe(item);
    out_ << printable(name) << (is_group && !name.ends_with('/') ? "/" : "") << printable(details.value_or("")) << '\n';
    out_.check(details);
    for_each_attribute(
        item, [&](const std::string& attribute, const Source& source) { return print_attribute(attribute, source); });
  }

  static Result<std::string> describe(const ListedItem& item) {
    if (item.same_as) return " = " + *item.same_as;
    if (item.object == nullptr) return describe_link(item.entry->link);
    if (item.object->kind() == ObjectKind::group) return "";
    if (item.object->kind() == ObjectKind::dataset) return summarize_dataset(*item.object).transform(describe_dataset);
    SLAB5_TRY_ASSIGN(const Datatype type, item.object->as_committed_type()->datatype());
    return "  datatype " + to_string(type);
  }

  static std::string describe_link(const Link& link) {
    if (link.kind == LinkKind::hard) return "  (unreadable)";
    if (link.kind == LinkKind::soft || link.kind == LinkKind::external) return " -> " + link_target(link);
    return "  (user-defined link of class " + std::to_string(static_cast<unsigned>(link.kind)) + ')';
  }

  static std::string describe_dataset(const DatasetSummary& dataset) {
    const auto& [type, space, options, stored_size] = dataset;
    std::string text = "  " + extent_text(space);
    if (space.max_shape != space.shape) text += " max " + to_string(space.max_shape);
    text += "  " + to_string(type);
    if (options.layout == Layout::chunked) text += "  chunks " + to_string(options.chunks);
    for (const Filter& filter : options.filters) {
      text += (&filter == options.filters.data() ? "  " : "+") + filter_label(filter);
    }
    const bool lies_elsewhere = options.layout == Layout::virtual_dataset || !options.external_files.empty();
    return text + "  " + (lies_elsewhere ? std::string(layout_label(options)) : human_size(stored_size));
  }

  Result<void> print_attribute(const std::string& name, const Source& source) {
    SLAB5_TRY_ASSIGN(ElementFormat format,
                     ElementFormat::make(source.type(), ElementStyle::for_people(), brief_reference_text));
    std::string text;
    SLAB5_TRY(source.read(format.memory_type(), [&](const Elements& batch) {
      for (std::size_t at = 0; at < batch.bytes.size() && text.size() <= kMostValueCharacters;
           at += batch.type.size()) {
        if (at != 0) text += ", ";
        format.append(batch.bytes.data() + at, 0, text);
      }
      return Result<void>();
    }));
    text = shortened(std::move(text), kMostValueCharacters);
    if (!source.space().is_scalar()) text = source.space().is_null ? "null" : '[' + text + ']';
    out_ << margin_ << '@' << printable(name) << " = " << printable(text) << '\n';
    return {};
  }

  /// What stands before the lines below the last item.
  std::string margin_;
};

class JsonLister final : public Lister {
 public:
  JsonLister(Output& out, bool with_attributes) : Lister(out, with_attributes), json_(out) { json_.begin_array(); }
  ~JsonLister() override { json_.end_array(); }

 private:
  void print(const ListedItem& item) override {
    json_.begin_object().key("path").string(item.path);
    if (item.object == nullptr) {
      print_link(item.entry->link);
    } else {
      out_.check(print_object(item));
    }
    json_.end_object();
  }

  void print_link(const Link& link) {
    json_.key("kind");
    if (link.kind == LinkKind::hard) {
      json_.string("unreadable");
    } else if (link.kind == LinkKind::soft) {
      json_.string("soft_link").key("target").string(link.target);
    } else if (link.kind == LinkKind::external) {
      json_.string("external_link").key("file").string(link.file).key("target").string(link.target);
    } else {
      json_.string("user_link").key("class").number(static_cast<unsigned>(link.kind));
    }
  }

  Result<void> print_object(const ListedItem& item) {
    const Object& object = *item.object;
    json_.key("kind").string(kind_name(object.kind()));
    if (item.same_as) {
      json_.key("same_as").string(*item.same_as);
      return {};
    }
    if (with_attributes_) {
      json_.key("attributes").begin_array();
      for_each_attribute(item,
                         [&](const std::string& name, const Source& source) { return print_attribute(name, source); });
      json_.end_array();
    }
    if (object.kind() == ObjectKind::dataset) {
      SLAB5_TRY_ASSIGN(const DatasetSummary dataset, summarize_dataset(object));
      print_dataset(dataset);
    } else if (object.kind() == ObjectKind::datatype) {
      SLAB5_TRY_ASSIGN(const Datatype type, object.as_committed_type()->datatype());
      json_.key("type").string(to_string(type));
    }
    return {};
  }

  void print_dataset(const DatasetSummary& dataset) {
    json_.key("type").string(to_string(dataset.type));
    print_shape("shape", dataset.space.shape, dataset.space.is_null);
    print_shape("max_shape", dataset.space.max_shape, dataset.space.is_null);
    json_.key("layout").string(layout_label(dataset.options));
    print_shape("chunks", dataset.options.chunks, dataset.options.layout != Layout::chunked);
    json_.key("filters").begin_array();
    for (const Filter& filter : dataset.options.filters) {
      json_.begin_object().key("id").number(static_cast<unsigned>(filter.id)).key("name").string(filter_label(filter));
      json_.key("parameters").begin_array();
      for (const std::uint32_t parameter : filter.parameters) json_.number(parameter);
      json_.end_array().end_object();
    }
    json_.end_array().key("stored_size").number(dataset.stored_size);
  }

  void print_shape(std::string_view key, const Shape& shape, bool is_null) {
    json_.key(key);
    if (is_null) return void(json_.null());
    json_.begin_array();
    for (const std::uint64_t extent : shape) extent == unlimited ? json_.null() : json_.number(extent);
    json_.end_array();
  }

  Result<void> print_attribute(const std::string& name, const Source& source) {
    json_.begin_object().key("name").string(name).key("type").string(to_string(source.type()));
    print_shape("shape", source.space().shape, source.space().is_null);
    json_.key("values").begin_array();
    Result<void> status = write_json_values(source, json_);
    json_.end_array().end_object();
    return status;
  }

  JsonWriter json_;
};

Result<int> run_ls(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const std::uint64_t depth, arguments.number("depth", unlimited));
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0], file_options(arguments)));
  const std::string path = absolute_path(arguments.operands.size() > 1 ? arguments.operands[1] : "/");
  const Result<Object> found = file.object(path);
  if (std::error_code unknown; !found && found.error().code() == ErrorCode::not_found &&
                               std::filesystem::is_regular_file(arguments.operands.back(), unknown)) {
    return Error(ErrorCode::invalid_argument, '"' + arguments.operands.back() + "\" is a file, not a path within " +
                                                  arguments.operands[0] + "; ls lists one file at a time");
  }
  SLAB5_TRY_ASSIGN(const Object top, found);
  if (arguments.has("json")) {
    JsonLister(out, arguments.has("attributes")).list(top, path, depth);
  } else {
    TreeLister(out, arguments.has("attributes")).list(top, path, depth);
  }
  return 0;
}

}  // namespace

const Command kLsCommand{
    .name = "ls",
    .summary = "show a file's objects as a tree, with each dataset's shape, type, filters and size",
    .operands = "FILE [PATH]",
    .min_operands = 1,
    .max_operands = 2,
    .options = kLsOptions,
    .notes = "\"->\" marks a soft or an external link, and \"=\" one more name of an object listed above.\n",
    .examples =
        "  slab5 ls run.h5                 the whole file\n"
        "  slab5 ls -a -d 1 run.h5 /entry  one group and its members, with attributes\n"
        "  slab5 ls --json run.h5          for scripts\n",
    .run = run_ls,
};

}  // namespace slab5::tool
