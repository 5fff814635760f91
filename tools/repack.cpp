// slab5 repack: writes a file anew, in another format or with other filters and chunks.
#include <algorithm>
#include <slab5/copy.hpp>

#include "commands.hpp"
#include "frame/copy_reporter.hpp"
#include "frame/file_access.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::array kRepackOptions{
    Option{"format", 0, "F", "the oldest structures to write: earliest, v18, v110 or latest"},
    Option{"filter", 0, "NAME[=LEVEL]", "replace the filters; repeat it for a pipeline, or give none"},
    Option{"chunks", 0, "AxB", "the chunk shape for datasets of that rank"},
    Option{kRawDirOption.name, 0, "DIR", "move external raw storage, which lies in DIR, into OUT"},
    Option{"overwrite", 0, "", "replace OUT if it exists; it may then be IN"},
    Option{"no-sync", 0, "", "do not wait for the disk; a power cut may then leave OUT damaged"},
};

Result<std::optional<Format>> repack_format(const Arguments& arguments) {
  constexpr std::array<std::string_view, 4> kNames{"earliest", "v18", "v110", "latest"};
  const GivenOption* const given = arguments.find("format");
  if (given == nullptr) return std::nullopt;
  const auto* const found = std::find(kNames.begin(), kNames.end(), given->value);
  if (found == kNames.end()) return given->needs("earliest, v18, v110 or latest");
  return static_cast<Format>(found - kNames.begin());
}

Result<Filter> repack_filter(const GivenOption& given) {
  const std::string_view text = given.value;
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return make_filter(text);
  const auto level = parse_as<std::int32_t>(text.substr(equals + 1));
  if (!level) return given.needs("a whole number for its level");
  return make_filter(text.substr(0, equals), level);
}

Result<std::optional<std::vector<Filter>>> repack_filters(const Arguments& arguments) {
  if (!arguments.has("filter")) return std::nullopt;
  std::vector<Filter> filters;
  for (const GivenOption& given : arguments.options) {
    if (given.name != "filter" || given.value == "none") continue;
    Result<Filter> filter = repack_filter(given);
    // An unknown name is wrong usage too.
    if (!filter) return Error(ErrorCode::invalid_argument, filter.error().message());
    filters.push_back(*std::move(filter));
  }
  if (!filters.empty() && filters.size() != arguments.values("filter").size()) {
    return Error(ErrorCode::invalid_argument, "--filter=none cannot go with another filter");
  }
  return filters;
}

Result<Shape> repack_chunks(const Arguments& arguments) {
  Shape chunks;
  const GivenOption* const given = arguments.find("chunks");
  for (std::size_t at = 0; given != nullptr && at <= given->value.size();) {
    const std::string size = given->value.substr(at, given->value.find('x', at) - at);
    const std::uint64_t number = parse_number(size).value_or(0);
    if (number == 0) return given->needs("sizes above 0 with an x between them, such as 1x256x256");
    chunks.push_back(number);
    at += size.size() + 1;
  }
  SLAB5_TRY(chunks.check("chunk shape"));
  return chunks;
}

class Repacker final : public CopyReporter {
 public:
  Repacker(Output& out, std::optional<std::vector<Filter>> filters, const Shape& chunks, bool gathers_raw_files)
      : CopyReporter(out), filters_(std::move(filters)), chunks_(chunks), gathers_raw_files_(gathers_raw_files) {}

  [[nodiscard]] bool chunks_went_unused() const { return !chunks_.empty() && !has_used_chunks_; }

  Result<void> adjust(const Dataset& /*source*/, DatasetOptions& options) noexcept override {
    if (gathers_raw_files_ && !options.external_files.empty()) {
      options.external_files.clear();
      options.layout.reset();
      options.allocation_time.reset();
    }
    // Scalars can have no chunks, and elements that lie in other files stay there.
    if (options.max_shape.empty() || options.max_shape.element_count() == 0) return {};
    if (options.layout == Layout::virtual_dataset || !options.external_files.empty()) return {};
    if (filters_) options.filters = *filters_;
    if (chunks_.rank() == options.shape.rank()) {
      options.chunks = chunks_;
      for (std::size_t axis = 0; axis < chunks_.rank(); ++axis) {
        options.chunks[axis] = std::min(chunks_[axis], options.max_shape[axis]);
      }
      has_used_chunks_ = true;
    }
    if (options.layout != Layout::chunked && !(options.filters.empty() && options.chunks.empty())) {
      options.layout = Layout::chunked;
      options.allocation_time.reset();
    }
    return {};
  }

 private:
  std::optional<std::vector<Filter>> filters_;
  Shape chunks_;
  bool gathers_raw_files_;
  bool has_used_chunks_ = false;
};

Result<int> run_repack(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const std::optional<Format> format, repack_format(arguments));
  SLAB5_TRY_ASSIGN(auto filters, repack_filters(arguments));
  SLAB5_TRY_ASSIGN(const Shape chunks, repack_chunks(arguments));
  const DeferredInterruption interruption;
  SLAB5_TRY_ASSIGN(const File source, open_input(arguments.operands[0], file_options(arguments)));
  Repacker repacker(out, std::move(filters), chunks, arguments.has(kRawDirOption.name));
  const FileOptions creation{.overwrite = arguments.has("overwrite"),
                             .format = format,
                             .durability = arguments.has("no-sync") ? Durability::kill : Durability::power_cut};
  SLAB5_TRY(repack(source, arguments.operands[1], creation, {.hook = &repacker, .skip_unsuitable_filters = true}));
  if (repacker.chunks_went_unused()) out.warn("no dataset has the rank of --chunks");
  return 0;
}

}  // namespace

const Command kRepackCommand{
    .name = "repack",
    .summary = "write a file anew, without unused space, or in another format or with other filters",
    .operands = "IN OUT",
    .min_operands = 2,
    .max_operands = 2,
    .options = kRepackOptions,
    .notes =
        "Unless told otherwise it keeps the format, layouts, chunk shapes, filters, fill values, comments, the user\n"
        "block, pages, objects' times and creation order. OUT appears only when it is whole and synced.\n"
        "\n"
        "The filters are deflate, shuffle, fletcher32, nbit, scaleoffset, szip, lzf, lz4, zstd, bitshuffle, blosc,\n"
        "blosc2, bzip2, vbz, zfp and the lossy zfp-rate=BITS, zfp-precision=BITS and zfp-accuracy=DIGITS;\n"
        "slab5 --version lists those of this build. A filter is left out where it does not suit a dataset's\n"
        "type. Scalars, virtual datasets and external storage that stays outside get neither filters nor chunks.\n",
    .examples =
        "  slab5 repack run.h5 small.h5 --filter=shuffle --filter=deflate=6\n"
        "  slab5 repack --format=earliest --filter=none run.h5 plain.h5\n"
        "  slab5 repack --chunks=1x256x256 --overwrite run.h5 run.h5\n",
    .run = run_repack,
};

}  // namespace slab5::tool
