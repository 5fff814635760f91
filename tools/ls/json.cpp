// The listing for scripts.
#include "frame/json.hpp"

#include "frame/names.hpp"
#include "ls/lister.hpp"
#include "values/element_json.hpp"

namespace slab5::tool {
namespace {

class JsonLister final : public Lister {
 public:
  JsonLister(ListOptions options, Output& out) : Lister(std::move(options), out), json_(out) { json_.begin_array(); }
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
    if (options_.with_attributes) {
      json_.key("attributes").begin_array();
      for_each_attribute(item, [&](const Source& source) { return print_attribute(source); });
      json_.end_array();
    }
    if (object.kind() == ObjectKind::dataset) {
      SLAB5_TRY_ASSIGN(const DatasetSummary dataset, summarize(object));
      print_dataset(dataset);
    } else if (object.kind() == ObjectKind::datatype) {
      SLAB5_TRY_ASSIGN(const Datatype type, object.as_committed_type()->datatype());
      json_.key("type").string(to_string(type));
    }
    return {};
  }

  void print_dataset(const DatasetSummary& dataset) {
    const Dataspace& space = dataset.source.space();
    json_.key("type").string(to_string(dataset.source.type()));
    print_shape("shape", space.shape, space.is_null);
    print_shape("max_shape", space.max_shape, space.is_null);
    json_.key("layout").string(dataset.layout_name());
    print_shape("chunks", dataset.options.chunks, dataset.options.layout != Layout::chunked);
    json_.key("filters").begin_array();
    for (const Filter& filter : dataset.options.filters) {
      json_.begin_object().key("id").number(static_cast<unsigned>(filter.id)).key("name").string(filter_label(filter));
      json_.key("parameters").begin_array();
      for (const std::uint32_t parameter : filter.parameters) json_.number(parameter);
      json_.end_array().end_object();
    }
    json_.end_array().key("stored_size").number(dataset.stored_size);
    if (dataset.shows_values) {
      if (const Result<std::string> values = values_json(dataset.source)) json_.key("values").literal(*values);
    }
    if (!dataset.scales.empty()) print_scales(dataset.scales);
    if (dataset.options.layout == Layout::virtual_dataset) print_sources(dataset.options.virtual_mappings);
  }

  void print_scales(const std::vector<std::vector<std::string>>& scales) {
    json_.key("scales").begin_array();
    for (const std::vector<std::string>& paths : scales) {
      json_.begin_array();
      for (const std::string& path : paths) json_.string(path);
      json_.end_array();
    }
    json_.end_array();
  }

  void print_sources(const std::vector<VirtualMapping>& mappings) {
    json_.key("sources").begin_array();
    for (const VirtualMapping& mapping : mappings) {
      json_.begin_object().key("file").string(mapping.file).key("dataset").string(mapping.dataset).end_object();
    }
    json_.end_array();
  }

  Result<std::string> values_json(const Source& source) {
    return json_of(source, {source.space().element_count()}, JsonStyle::summary, paths_.namer(source.object()));
  }

  void print_shape(std::string_view key, const Shape& shape, bool is_null) {
    json_.key(key);
    if (is_null) return void(json_.null());
    json_.begin_array();
    for (const std::uint64_t extent : shape) extent == unlimited ? json_.null() : json_.number(extent);
    json_.end_array();
  }

  Result<void> print_attribute(const Source& source) {
    const Result<std::string> values = values_json(source);
    json_.begin_object().key("name").string(source.attribute_name()).key("type").string(to_string(source.type()));
    print_shape("shape", source.space().shape, source.space().is_null);
    json_.key("values").literal(values.value_or("[]")).end_object();
    return values ? Result<void>() : values.error();
  }

  JsonWriter json_;
};

}  // namespace

std::unique_ptr<Lister> json_lister(ListOptions options, Output& out) {
  return std::make_unique<JsonLister>(std::move(options), out);
}

}  // namespace slab5::tool
