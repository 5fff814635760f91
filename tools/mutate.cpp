// slab5 mutate: makes a damaged copy of a file whose checksums still hold.
#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <slab5/drivers.hpp>
#include <slab5/mutate.hpp>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/names.hpp"
#include "frame/new_file.hpp"
#include "frame/parallel.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

constexpr std::uint64_t kLargestImage = std::uint64_t{1} << 30U;

Result<std::vector<std::byte>> read_image(const std::string& path) {
  SLAB5_TRY_ASSIGN(const DriverChoice factory, input_driver(path, sec2()));
  SLAB5_TRY_ASSIGN(const auto driver, factory->open(path, Access::read));
  SLAB5_TRY_ASSIGN(const std::uint64_t size, driver->size());
  if (size > kLargestImage) return Error(ErrorCode::limit, "it is over 1 GiB, and would have to lie in memory");
  std::vector<std::byte> image(static_cast<std::size_t>(size));
  SLAB5_TRY(driver->read(0, image));
  return image;
}

/// Small numbers read best in decimal, and addresses and bit patterns that are far off in hexadecimal.
std::string field_value_text(std::uint64_t value) {
  constexpr std::uint64_t kLargestDecimal = 0xFFFFFFF;
  if (value <= kLargestDecimal) return std::to_string(value);
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr);
}

struct Mutant {
  std::vector<std::byte> image;
  /// One for each change.
  std::vector<std::string> lines{};
};

Result<void> apply_mutations(std::uint64_t seed, std::uint64_t count, Mutant& mutant) {
  for (std::uint64_t step = 0; step < count; ++step) {
    const Result<Mutation> mutation = mutate(mutant.image, seed ^ step << 32U);
    // After the first step, it is an earlier change that has broken the superblock.
    if (!mutation) return step == 0 ? mutation.error() : Result<void>();
    const Extent& extent = mutation->structure.extent;
    std::string& line = mutant.lines.emplace_back(to_string(extent.kind));
    line.append(" at address ").append(std::to_string(extent.address.value)).append(": changed \"");
    line.append(mutation->field.name).append("\" at address ").append(std::to_string(mutation->address.value));
    line.append(" (").append(counted(mutation->size, "byte")).append(") from ");
    line.append(field_value_text(mutation->old_value)).append(" to ").append(field_value_text(mutation->new_value));
  }
  return {};
}

Result<void> write_mutant(const Mutant& mutant, const std::string& path, const Arguments& arguments, Output& out) {
  NewFile file(path, out);
  SLAB5_TRY(file.open(arguments.has(kOverwriteOption.name)));
  SLAB5_TRY(file.write(0, mutant.image));
  SLAB5_TRY(file.finish());
  for (const std::string& line : mutant.lines)
    out << (arguments.has("mutants") ? printable(path) + ": " : "") << line << '\n';
  return {};
}

Result<int> run_mutate(const Arguments& arguments, Output& out) {
  const std::string& source = arguments.operands[0];
  const std::string& target = arguments.operands[1];
  SLAB5_TRY_ASSIGN(const std::uint64_t seed, arguments.number("seed", 0));
  SLAB5_TRY_ASSIGN(const std::uint64_t count, arguments.positive_number("count", 1));
  SLAB5_TRY_ASSIGN(const std::uint64_t total, arguments.positive_number("mutants", 1));
  if (target == "-") return Error(ErrorCode::invalid_argument, "OUT must be a file's or a directory's name");
  const auto image = read_image(source);
  if (!image) return image.error().within(source);
  const bool is_directory = arguments.has("mutants");
  if (std::error_code error; is_directory && !std::filesystem::create_directories(target, error) && error) {
    return Error(ErrorCode::io, error.message()).within(target);
  }
  const std::string prefix = join_path(target, std::filesystem::path(source).stem().string() + '-');
  // As many are made side by side as keep the cores busy and fit in memory.
  const auto batch =
      static_cast<std::size_t>(std::clamp<std::uint64_t>(kLargestImage / (image->size() + 1), 1, 16 * core_count()));
  for (std::uint64_t first = 0; first < total; first += batch) {
    std::vector mutants(static_cast<std::size_t>(std::min<std::uint64_t>(batch, total - first)), Mutant{*image});
    const Result<void> made = run_parallel(mutants.size(), core_count(), [&](std::size_t task, std::size_t /*worker*/) {
      return apply_mutations(seed + first + task, count, mutants[task]);
    });
    if (!made) return made.error().within(source);
    for (std::size_t task = 0; task < mutants.size(); ++task) {
      const std::string path = is_directory ? prefix + std::to_string(seed + first + task).append(".h5") : target;
      SLAB5_TRY(write_mutant(mutants[task], path, arguments, out));
    }
  }
  return 0;
}

constexpr std::array kMutateOptions{
    Option{"seed", 's', "N", "choose the change; the same seed gives the same file (default 0)"},
    Option{"count", 'n', "N", "change up to N fields, one after another (default 1)"},
    Option{"mutants", 'm', "N", "make N copies in the directory OUT, with the seeds from --seed on"},
    kOverwriteOption,
};

}  // namespace

const Command kMutateCommand{
    .name = "mutate",
    .summary = "copy a file with one field changed and its checksums repaired",
    .operands = "IN OUT",
    .min_operands = 2,
    .max_operands = 2,
    .options = kMutateOptions,
    .notes =
        "It prints each field that it changes, with its old and its new value. With --mutants, a copy of run.h5\n"
        "is named OUT/run-SEED.h5. IN is one file, not a family or a split set.\n",
    .examples =
        "  slab5 mutate --seed 7 run.h5 bad.h5\n"
        "  slab5 mutate --mutants 1000 run.h5 corpus\n",
    .run = run_mutate,
};

}  // namespace slab5::tool
