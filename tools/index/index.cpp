// slab5 index: prints where each chunk lies, so that Zarr reads the file with no HDF5 library.
#include <algorithm>
#include <filesystem>
#include <slab5/dimension_scales.hpp>
#include <slab5/prefetch.hpp>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"
#include "index/dimensions.hpp"
#include "index/zarr_array.hpp"
#include "index/zarr_format.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kIndexOptions{
    Option{"url", 'u', "URL", "where readers will find the file; by default its URL or its absolute path"},
    Option{"exclude", 'x', "PATH", "leave out this dataset or group; may be repeated"},
};

/// Those with which dimension scales and netCDF keep their books.
bool is_hidden_attribute(std::string_view name, bool of_scale) {
  constexpr std::array<std::string_view, 8> kHidden{"DIMENSION_LIST",    "DIMENSION_LABELS", "REFERENCE_LIST",
                                                    "_ARRAY_DIMENSIONS", "_NCProperties",    "_Netcdf4Coordinates",
                                                    "_Netcdf4Dimid",     "_nc3_strict"};
  return (of_scale && (name == "CLASS" || name == "NAME")) ||
         std::find(kHidden.begin(), kHidden.end(), name) != kHidden.end();
}

bool is_zarr_name(std::string_view name) {
  constexpr std::array<std::string_view, 6> kReserved{"..", ".zarray", ".zattrs", ".zgroup", ".zmetadata", "zarr.json"};
  return is_utf8(name) && name.find_first_of("/\\") == std::string_view::npos && name != "." &&
         std::find(kReserved.begin(), kReserved.end(), name) == kReserved.end();
}

class Indexer {
 public:
  Indexer(const File& file, const Arguments& arguments, ReferenceWriter& references, Output& out)
      : file_(file), references_(references), out_(out) {
    for (const std::string& path : arguments.values("exclude")) excluded_.push_back(absolute_path(path));
  }

  void run() {
    // A dataset may come before its dimension scales.
    paths_.run(file_);
    out_.check(add_group(file_, "/"));
    Walk().run(
        file_, "/", [&](const WalkEntry& entry) { visit(entry); },
        [&](const Error& error) {
          if (!is_in_excluded_) out_.report(error);
        });
  }

 private:
  void visit(const WalkEntry& entry) {
    const auto holds_it = [&](const std::string& path) { return (entry.path + '/').starts_with(path + '/'); };
    is_in_excluded_ = std::any_of(excluded_.begin(), excluded_.end(), holds_it);
    dimensions_.resize(entry.depth);
    if (is_in_excluded_) return;
    const Result<void> added = add_link(entry);
    if (added) return;
    // The library's errors name the file and the object already.
    const std::string_view message = added.error().message();
    const std::size_t cause = message.find("Zarr cannot express ");
    if (cause == std::string_view::npos) return out_.report(added.error());
    out_.report(Error(ErrorCode::unsupported, std::string(message.substr(cause)) + "; --exclude leaves it out")
                    .within(entry.path)
                    .within(file_.name()));
  }

  Result<void> add_link(const WalkEntry& entry) {
    if (!is_zarr_name(entry.link.name)) return beyond_zarr("this name");
    if (entry.link.kind == LinkKind::hard && entry.object == nullptr) return {};
    const bool is_soft = entry.link.kind == LinkKind::soft;
    const Result<Object> object = entry.object != nullptr ? *entry.object
                                  : is_soft               ? file_.object(entry.path)
                                                          : beyond_zarr("a link to another file");
    if (!object && !(is_soft && object.error().code() == ErrorCode::not_found)) return object.error();
    if (object && !object->shares_file_with(file_)) return beyond_zarr("a link to another file");
    if (object && object->kind() == ObjectKind::dataset) return add_dataset(*object->as_dataset(), entry);
    if (object && object->kind() != ObjectKind::group) return {};
    if (object && !is_soft && !entry.is_repeat) return add_group(*object, entry.path);
    out_.warn(printable(entry.path) +
              (object ? " is left out: it is another name of a group" : " is left out: it leads nowhere"));
    return {};
  }

  Result<void> add_group(const Object& group, const std::string& path) {
    SLAB5_TRY_ASSIGN(const std::vector<std::string> attributes, attributes_of(group, false));
    const std::string prefix = ReferenceWriter::prefix_of(path);
    references_.add_text(prefix, ".zgroup", R"({"zarr_format":2})");
    references_.add_text(prefix, ".zattrs", json_list(attributes, "{}"));
    return {};
  }

  Result<void> add_dataset(const Dataset& dataset, const WalkEntry& entry) {
    const bool of_scale = is_scale(dataset).value_or(false);
    if (of_scale &&
        scale_name(dataset).value_or("").starts_with("This is a netCDF dimension but not a netCDF variable"))
      return {};
    SLAB5_TRY_ASSIGN(const ZarrArray array, ZarrArray::of(dataset));
    SLAB5_TRY_ASSIGN(std::vector<std::string> attributes, attributes_of(dataset, of_scale));
    std::vector<std::string> names = dimensions_.back().of(dataset, entry.link.name, array.shape(), paths_);
    std::transform(names.begin(), names.end(), names.begin(), json_string);
    attributes.push_back(json_member("_ARRAY_DIMENSIONS", json_list(names)));
    const std::string prefix = ReferenceWriter::prefix_of(entry.path);
    references_.add_text(prefix, ".zattrs", json_list(attributes, "{}"));
    return array.write(references_, prefix);
  }

  /// As members of a JSON object.
  static Result<std::vector<std::string>> attributes_of(const Object& object, bool of_scale) {
    SLAB5_TRY_ASSIGN(const std::vector<std::string> names, object.attribute_names());
    std::vector<std::string> members;
    for (const std::string& name : names) {
      if (is_hidden_attribute(name, of_scale) || (name == "_FillValue" && object.kind() == ObjectKind::dataset))
        continue;
      SLAB5_TRY_ASSIGN(const std::string value, attribute_json(object, name));
      members.push_back(json_member(name, value));
    }
    return members;
  }

  const File& file_;
  ReferenceWriter& references_;
  Output& out_;
  std::vector<std::string> excluded_;
  /// Whether the link that the walk has come to last is. What fails to open is reported after its visit.
  bool is_in_excluded_ = false;
  Walk paths_;
  /// For each group that the walk is inside.
  std::vector<DimensionNames> dimensions_;
};

Result<std::string> indexed_url(const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  if (arguments.has("url")) return arguments.value("url");
  if (shown_name(name) != name) {
    return Error(ErrorCode::invalid_argument, "the URL has a query or a password, which could be a secret; give --url");
  }
  std::error_code error;
  return names_url(name) ? name : std::filesystem::absolute(name, error).string();
}

Result<int> run_index(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const std::string url, indexed_url(arguments));
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0]));
  SLAB5_TRY_ASSIGN(const FileInfo info, file.file_info());
  SLAB5_TRY_ASSIGN(const std::shared_ptr<const Driver> driver, file.driver());
  if (std::const_pointer_cast<Driver>(driver)->file_set() != nullptr) {
    return beyond_zarr("a family, split or multi file; repack makes one file of it").within(file.name());
  }
  SLAB5_TRY(prefetch_tree(file, {.chunk_indexes = true}));
  ReferenceWriter references(out, url, info.user_block);
  Indexer(file, arguments, references, out).run();
  if (!out.has_reported()) references.finish();
  return 0;
}

}  // namespace

const Command kIndexCommand{
    .name = "index",
    .summary = "print kerchunk's references, with which Zarr, xarray and Dask read the file",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .options = kIndexOptions,
    .notes =
        "Each dataset that Zarr cannot express is reported. The JSON is then left unfinished, and the exit\n"
        "status is 1.\n",
    .examples =
        "  slab5 index s3://bucket/cube.nc > cube.json\n"
        "  slab5 index -u https://example.org/run.h5 -x /entry/notes run.h5 > run.json\n",
    .run = run_index,
};

}  // namespace slab5::tool
