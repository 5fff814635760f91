#include "ls/lister.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <slab5/codec.hpp>
#include <slab5/dimension_scales.hpp>

#include "frame/names.hpp"
#include "frame/progress.hpp"

namespace slab5::tool {
namespace {

bool has_few_values(const DatasetSummary& dataset) {
  constexpr std::uint64_t kMostValues = 8;
  constexpr std::uint64_t kMostDecodedBytes = std::uint64_t{64} << 10U;
  const std::uint64_t count = dataset.source.space().element_count();
  const std::uint64_t decoded = std::max(count, dataset.options.chunks.element_count());
  // Those of a virtual dataset or of external storage take no bytes here, and would open other files.
  return count != 0 && count <= kMostValues && dataset.stored_size != 0 && dataset.options.external_files.empty() &&
         dataset.options.layout != Layout::virtual_dataset &&
         decoded <= kMostDecodedBytes / dataset.source.type().size();
}

}  // namespace

std::string_view DatasetSummary::layout_name() const {
  if (!options.external_files.empty()) return "external";
  if (options.layout == Layout::compact) return "compact";
  if (options.layout == Layout::chunked) return "chunked";
  return options.layout == Layout::virtual_dataset ? "virtual" : "contiguous";
}

std::string filter_label(const Filter& filter) {
  const std::string_view name = filter_name(filter.id);
  return name.empty() ? "filter " + std::to_string(static_cast<unsigned>(filter.id)) : std::string(name);
}

void Lister::list(const Object& top, const std::string& path) {
  if (!options_.sorts_by_size) return walk(top, path, [&](const ListedItem& item) { print(item); });
  struct Sized {
    std::uint64_t size;
    std::string path;
    Address address;
  };
  std::vector<Sized> datasets;
  walk(top, path, [&](const ListedItem& item) {
    if (item.object == nullptr || item.object->kind() != ObjectKind::dataset) return;
    if (item.same_as && matches(*item.same_as)) return;
    datasets.push_back({item.object->as_dataset()->stored_size().value_or(0), item.path, item.object->address()});
  });
  std::stable_sort(datasets.begin(), datasets.end(),
                   [](const Sized& left, const Sized& right) { return left.size > right.size; });
  for (const Sized& dataset : datasets) {
    const Result<Object> object = top.file().object_at(dataset.address);
    if (out_.check(object)) print({dataset.path, nullptr, &*object});
  }
}

bool Lister::matches(const std::string& path) const {
  const auto fits = [&](const std::string& pattern) {
    const bool is_for_path = pattern.find('/') != std::string::npos;
    return fnmatch(pattern.c_str(), (is_for_path ? path : last_name(path)).c_str(), 0) == 0;
  };
  return options_.patterns.empty() || std::any_of(options_.patterns.begin(), options_.patterns.end(), fits);
}

void Lister::walk(const Object& top, const std::string& path, FunctionRef<void(const ListedItem&)> visit) {
  if (matches(path)) visit({path, nullptr, &top});
  if (top.kind() != ObjectKind::group) return;
  Walk links({}, options_.depth);
  Progress progress;
  const auto visit_entry = [&](const WalkEntry& entry) {
    if (out_.is_file()) progress.update(entry.path);
    if (!matches(entry.path)) return;
    visit({entry.path, &entry, entry.object, entry.is_repeat ? links.path_of(entry.link.address) : std::nullopt});
  };
  links.run(*top.as_group(), path, visit_entry, [&](const Error& error) { out_.report(error); });
}

Result<DatasetSummary> Lister::summarize(const Object& object) {
  SLAB5_TRY_ASSIGN(const Dataset dataset, object.as_dataset());
  SLAB5_TRY_ASSIGN(Source source, Source::of_dataset(dataset));
  SLAB5_TRY_ASSIGN(DatasetOptions options, dataset.options());
  SLAB5_TRY_ASSIGN(const std::uint64_t stored_size, dataset.stored_size());
  DatasetSummary summary{std::move(source), std::move(options), stored_size};
  summary.shows_values = options_.with_values && has_few_values(summary);
  if (!dataset.has_attribute("DIMENSION_LIST").value_or(false)) return summary;
  for (std::size_t axis = 0; axis < summary.source.space().rank(); ++axis) {
    std::vector<std::string>& paths = summary.scales.emplace_back();
    for (const Dataset& scale : attached_scales(dataset, axis).value_or(std::vector<Dataset>())) {
      paths.push_back(paths_.path_of(scale, scale.address()));
    }
  }
  return summary;
}

void Lister::for_each_attribute(const ListedItem& item, FunctionRef<Result<void>(const Source&)> visit) {
  if (!options_.with_attributes || item.object == nullptr || item.same_as) return;
  const Result<std::vector<std::string>> names = item.object->attribute_names();
  if (!out_.check(names)) return;
  for (const std::string& name : *names) {
    const Result<Source> source = Source::of_attribute(*item.object, name);
    if (out_.check(source)) out_.check(visit(*source));
  }
}

}  // namespace slab5::tool
