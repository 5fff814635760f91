// slab5 concat: joins the same dataset of several runs along an axis.
#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <utility>

#include "commands.hpp"
#include "concat/copy_run.hpp"
#include "frame/edit.hpp"
#include "frame/file_access.hpp"
#include "frame/interruption.hpp"
#include "frame/names.hpp"
#include "frame/progress.hpp"
#include "parts/tiling.hpp"
#include "values/element_json.hpp"

namespace slab5::tool {
namespace {

class Concatenation {
 public:
  Concatenation(const Arguments& arguments, Joining joining, const File& output, Output& out)
      : arguments_(arguments), joining_(joining), output_(output), out_(out) {}

  Result<void> run() {
    if (arguments_.has("virtual") && std::any_of(arguments_.operands.begin(), arguments_.operands.end(), names_url)) {
      return Error(ErrorCode::invalid_argument, "a virtual dataset cannot map a URL; leave --virtual out to copy");
    }
    for (const std::string& file : arguments_.operands) SLAB5_TRY(survey(file));
    SLAB5_TRY_ASSIGN(const Shape shape, line_up(runs_, joining_));
    const std::string path = arguments_.has("destination") ? arguments_.value("destination") : source_path_;
    SLAB5_TRY(require_within(output_, parent_path(path)));
    SLAB5_TRY_ASSIGN(const Dataset joined, arguments_.has("virtual") ? map_runs(path, shape) : copy_runs(path, shape));
    return copy_attributes(joined);
  }

 private:
  [[nodiscard]] bool is_output(const std::string& file) const {
    std::error_code ignored;
    return std::filesystem::equivalent(file, output_.name(), ignored);
  }

  /// One run is open at a time, since there may be more of them than descriptors.
  [[nodiscard]] Result<Dataset> open_run(const std::string& file) const {
    SLAB5_TRY_ASSIGN(const File input, is_output(file) ? output_ : open_input(file, file_options(arguments_)));
    return input.dataset(source_path_);
  }

  Result<void> survey(const std::string& file) {
    SLAB5_TRY_ASSIGN(const Dataset dataset, open_run(file));
    SLAB5_TRY_ASSIGN(DatasetOptions options, dataset.options());
    SLAB5_TRY_ASSIGN(const std::vector<std::string> names, dataset.attribute_names());
    for (const std::string& name : names) {
      SLAB5_TRY_ASSIGN(const Source attribute, Source::of_attribute(dataset, name));
      // These tie the run to its own dimension scales.
      if (attribute.type().has_references() || name == "_Netcdf4Dimid" || name == "_Netcdf4Coordinates") continue;
      SLAB5_TRY_ASSIGN(const std::string value, json_of(attribute, attribute.space().shape, JsonStyle::lossless, {}));
      SharedAttribute& shared = attributes_.try_emplace(name, SharedAttribute{value}).first->second;
      if (shared.value == value) ++shared.runs;
    }
    runs_.push_back({file, std::move(options)});
    return {};
  }

  Result<Dataset> create_copy(const std::string& path, const Shape& shape) {
    DatasetOptions options = options_for_copy(runs_[0].options, joining_, shape);
    SLAB5_TRY_ASSIGN(const Dataset joined, output_.create_dataset(path, runs_[0].type(), options));
    // Only now are the filters' parameters final.
    SLAB5_TRY_ASSIGN(const DatasetOptions made, joined.options());
    const auto passes = [&](const Run& run) { return passes_chunks(run, joining_, made); };
    const auto is_lossy = [](const Filter& filter) {
      return filter.id == FilterId::zfp || filter.id == FilterId::scaleoffset;
    };
    if (std::all_of(runs_.begin(), runs_.end(), passes) || std::erase_if(options.filters, is_lossy) == 0) return joined;
    out_.warn("the chunks do not line up, so a filter that would change the values again is left out");
    options.replace = true;
    return output_.create_dataset(path, runs_[0].type(), options);
  }

  Result<Dataset> copy_runs(const std::string& path, const Shape& shape) {
    SLAB5_TRY_ASSIGN(const Dataset joined, create_copy(path, shape));
    Progress progress;
    for (const Run& run : runs_) {
      SLAB5_TRY_ASSIGN(const Dataset source, open_run(run.file));
      SLAB5_TRY_ASSIGN(const Shape now, source.shape());
      if (now != run.options.shape) return error_at(source, ErrorCode::io, "it has changed since concat began");
      SLAB5_TRY(copy_run(source, run, joining_, joined, [&]() -> Result<void> {
        if (DeferredInterruption::is_pending()) return Error(ErrorCode::cancelled, "interrupted");
        progress.update(run.file, run.offset, shape[joining_.axis]);
        return {};
      }));
    }
    return joined;
  }

  /// Relative to the output's directory, so that the files can move together.
  Result<std::string> source_name(const std::string& file) {
    namespace fs = std::filesystem;
    if (is_output(file)) return ".";
    std::error_code error;
    const fs::path directory = fs::absolute(output_.name(), error).parent_path();
    const fs::path relative = fs::is_regular_file(file, error) ? fs::relative(file, directory, error) : fs::path();
    if (relative.empty()) return Error(ErrorCode::unsupported, "a virtual source must be one local file").within(file);
    if (*relative.begin() == ".." && !std::exchange(has_outside_source_, true)) {
      out_.warn(file + " lies outside the directory of " + output_.name() +
                ", so slab5 will need --allow-dir to read it");
    }
    return VirtualMapping::literal(relative.generic_string());
  }

  Result<Dataset> map_runs(const std::string& path, const Shape& shape) {
    DatasetOptions options{.shape = shape, .fill = runs_[0].options.fill, .layout = Layout::virtual_dataset};
    for (const Run& run : runs_) {
      const Shape& own = run.options.shape;
      if (own.element_count() == 0) continue;
      SLAB5_TRY_ASSIGN(const std::string file, source_name(run.file));
      // A block, and not "all", stays right if the run grows later.
      const Hyperslab elements{.start = Shape::filled(own.rank(), 0), .count = own};
      options.virtual_mappings.push_back({run.place(joining_), file, VirtualMapping::literal(source_path_), elements});
    }
    return output_.create_dataset(path, runs_[0].type(), options);
  }

  /// An attribute on which the runs disagree, such as a scale factor, would be wrong for some of the values.
  Result<void> copy_attributes(const Dataset& joined) {
    SLAB5_TRY_ASSIGN(const Dataset first, open_run(runs_[0].file));
    Scratch scratch;
    for (const auto& [name, shared] : attributes_) {
      if (shared.runs != runs_.size()) {
        out_.warn("the attribute \"" + name + "\" is not the same in all runs, and is left out");
        continue;
      }
      SLAB5_TRY_ASSIGN(const Source attribute, Source::of_attribute(first, name));
      SLAB5_TRY_ASSIGN(const Part part, Part::of(attribute));
      SLAB5_TRY_ASSIGN(const Elements elements, scratch.read(part, part.type()));
      SLAB5_TRY(joined.set_attribute_elements(name, attribute.space(), {attribute.type(), elements.bytes}));
    }
    return {};
  }

  struct SharedAttribute {
    /// As JSON, in the first run that has it.
    std::string value;
    /// How many have that value.
    std::size_t runs = 0;
  };

  const Arguments& arguments_;
  Joining joining_;
  const File& output_;
  Output& out_;
  std::string source_path_ = absolute_path(arguments_.value("source"));
  std::vector<Run> runs_;
  std::map<std::string, SharedAttribute> attributes_;
  bool has_outside_source_ = false;
};

Result<int> run_concat(const Arguments& arguments, Output& out) {
  if (!arguments.has("source") || !arguments.has("output"))
    return Error(ErrorCode::invalid_argument, "concat needs -s and -o");
  SLAB5_TRY_ASSIGN(const std::uint64_t axis, arguments.number("axis", 0));
  if (axis >= max_rank) return arguments.find("axis")->needs("a number below " + std::to_string(max_rank));
  const Joining joining{static_cast<std::size_t>(axis), arguments.has("stack")};
  const DeferredInterruption interruption;
  SLAB5_TRY(edit_or_create_file(arguments.value("output"), file_options(arguments), [&](const File& output) {
    return Concatenation(arguments, joining, output, out).run();
  }));
  return 0;
}

constexpr std::array kConcatOptions{
    Option{"source", 's', "PATH", "the dataset in each FILE"},
    Option{"output", 'o', "FILE", "the file for the joined dataset; it is created if it is missing"},
    Option{"destination", 'd', "PATH", "the joined dataset's name, if it is not the same"},
    Option{"axis", 'a', "N", "the axis to join along (default 0)"},
    Option{"stack", 0, "", "make that a new axis, with one index for each FILE"},
    Option{"virtual", 'v', "", "make a virtual dataset, which leaves the values in their files"},
    kAllowDirOption,
    kRawDirOption,
};

}  // namespace

const Command kConcatCommand{
    .name = "concat",
    .summary = "join a dataset of several files along an axis, as a copy or a virtual dataset",
    .operands = "FILE...",
    .min_operands = 1,
    .options = kConcatOptions,
    .notes =
        "-s and -o are required. The types and the other axes must agree. A copy gets the first run's chunks and\n"
        "filters, and chunks that line up with those are not decoded. Attributes are kept if all runs agree on them.\n"
        "A concat that fails changes nothing.\n",
    .examples =
        "  slab5 concat -s /entry/data/frames -o all.h5 run_*.h5\n"
        "  slab5 concat --virtual --stack -s /spectrum -d /spectra -o scan.h5 point_*.h5\n",
    .run = run_concat,
};

}  // namespace slab5::tool
