// The public calls of <slab5/mutate.hpp>.
#include <algorithm>
#include <slab5/mutate.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/checksum.hpp"
#include "format/base/failure.hpp"

namespace slab5 {
namespace internal {
namespace {

/// SplitMix64, whose numbers are the same with every standard library.
class MutationDice {
 public:
  explicit MutationDice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31U;
  }
  std::size_t below(std::size_t bound) { return static_cast<std::size_t>(next() % bound); }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

Result<Inspector> inspect_unverified(Bytes image) {
  // Enough for any image that a fuzzer keeps, and little enough that a damaged one stays cheap.
  const Limits limits{.memory = 64 * kMiB + 64 * std::uint64_t{image.size()}, .chunk_size = 16 * kMiB};
  return Inspector::open_image(image, {.limits = limits, .threads = 1, .verify_checksums = false});
}

/// Empty unless the image has all of it.
MutableBytes part_of_image(MutableBytes image, std::uint64_t base, Address address, std::uint64_t size) {
  const std::uint64_t start = checked_add(base, address.value);
  if (!fits_within(start, size, image.size())) return {};
  return image.subspan(static_cast<std::size_t>(start), static_cast<std::size_t>(size));
}

void seal_in_image(MutableBytes image, std::uint64_t base, const Extent& extent) {
  const MutableBytes bytes = part_of_image(image, base, extent.address, extent.size);
  if (fits_within(extent.checksum.offset, Checksum::size, bytes.size())) seal(extent.checksum, bytes);
}

class Mutator {
 public:
  Mutator(MutableBytes image, std::uint64_t seed) : image_(image), dice_(seed) {}

  Result<Mutation> run() {
    {
      SLAB5_TRY_ASSIGN(const Inspector inspector, inspect_unverified(image_));
      SLAB5_TRY_ASSIGN(map_, inspector.map());
      SLAB5_TRY_ASSIGN(const std::vector<Field> fields, inspector.fields());
      list_candidates(fields);
    }
    if (candidates_.empty()) return fail(ErrorCode::damaged, {"the image has no structure to change"});
    // Each kind of field is as likely as any other, however often the file has it.
    const Mutation& example = candidates_[dice_.pick(kind_starts_)];
    const auto [first, last] = std::equal_range(candidates_.begin(), candidates_.end(), example, by_kind);
    Mutation chosen = first[static_cast<std::ptrdiff_t>(dice_.below(static_cast<std::size_t>(last - first)))];
    change(chosen, first->field.size == chosen.field.size ? first->field : chosen.field);
    seal_in_image(image_, map_.base, chosen.structure.extent);
    // A count or a size moves a checksum. It is no failure if the change has broken the superblock.
    static_cast<void>(repair_checksums(image_));
    return chosen;
  }

 private:
  static bool by_kind(const Mutation& left, const Mutation& right) {
    return std::tie(left.structure.extent.kind, left.field.name) <
           std::tie(right.structure.extent.kind, right.field.name);
  }

  [[nodiscard]] MutableBytes bytes_of(const Field& field) const {
    return part_of_image(image_, map_.base, field.address, field.size);
  }

  /// Besides its fields, a structure offers all of its content, which covers what no decoder names.
  void list_candidates(const std::vector<Field>& fields) {
    auto field = fields.begin();
    for (const MappedStructure& structure : map_.structures) {
      const Extent& extent = structure.extent;
      const bool ends_in_checksum = extent.checksum.covers == Checksum::Covers::preceding;
      add({structure, {"content", extent.address, ends_in_checksum ? extent.checksum.offset : extent.size}});
      for (; field != fields.end() && field->address < extent.address + extent.size; ++field) {
        if (field->address >= extent.address && field->name != "checksum") add({structure, *field});
      }
    }
    std::stable_sort(candidates_.begin(), candidates_.end(), by_kind);
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
      if (index == 0 || by_kind(candidates_[index - 1], candidates_[index])) kind_starts_.push_back(index);
    }
  }

  void add(const Mutation& candidate) {
    if (!bytes_of(candidate.field).empty()) candidates_.push_back(candidate);
  }

  /// `peer` is a field of the same kind and size. A long field changes in one word.
  void change(Mutation& mutation, const Field& peer) {
    const Field& field = mutation.field;
    const bool is_long = field.size > sizeof(std::uint64_t);
    const std::size_t width = is_long ? std::size_t{1} << dice_.below(4) : bytes_of(field).size();
    const std::size_t offset = dice_.below(bytes_of(field).size() - width + 1);
    std::byte* const word = bytes_of(field).data() + offset;
    const std::uint64_t old = load_uint(word, width);
    const std::uint64_t other = load_uint(bytes_of(peer).data() + offset, width);
    std::uint64_t value = old;
    while (value == old) value = new_value(old, other, width) & all_ones(width);
    store_uint(word, value, width);
    mutation = {mutation.structure, field, field.address + offset, static_cast<std::uint32_t>(width), old, value};
  }

  std::uint64_t new_value(std::uint64_t old, std::uint64_t peer, std::size_t width) {
    constexpr std::size_t kNear = 16;
    const std::uint64_t bit = std::uint64_t{1} << dice_.below(8 * width);
    switch (dice_.below(10)) {
      case 0: return 0;
      case 1: return all_ones(width) - dice_.below(2);
      case 2: return old ^ bit;
      case 3: return bit - dice_.below(2);
      case 4: return old + 1 + dice_.below(kNear);
      case 5: return old - 1 - dice_.below(kNear);
      case 6: return dice_.below(kNear);
      case 7: return peer;
      case 8: return address_like(old);
      default: return dice_.next();
    }
  }

  /// That of another structure of the same kind, if `old` is an address, which makes cycles and shared subtrees.
  std::uint64_t address_like(std::uint64_t old) {
    const std::vector<MappedStructure>& all = map_.structures;
    const auto target = std::find_if(all.begin(), all.end(),
                                     [&](const MappedStructure& each) { return each.extent.address.value == old; });
    std::vector<std::uint64_t> addresses;
    for (const MappedStructure& each : all) {
      if (target == all.end() || each.extent.kind == target->extent.kind)
        addresses.push_back(each.extent.address.value);
    }
    return dice_.pick(addresses);
  }

  MutableBytes image_;
  MutationDice dice_;
  StructureMap map_;
  /// Sorted by_kind(), and where each kind starts among them.
  std::vector<Mutation> candidates_;
  std::vector<std::size_t> kind_starts_;
};

}  // namespace
}  // namespace internal

Result<Mutation> mutate(std::span<std::byte> image, std::uint64_t seed) { return internal::Mutator(image, seed).run(); }

Result<void> repair_checksums(std::span<std::byte> image) {
  SLAB5_TRY_ASSIGN(const StructureMap map,
                   internal::inspect_unverified(image).and_then([](const Inspector& file) { return file.map(); }));
  for (const MappedStructure& structure : map.structures) internal::seal_in_image(image, map.base, structure.extent);
  return {};
}

std::size_t mutate_for_fuzzer(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed,
                              ByteMutator mutate_bytes) {
  constexpr unsigned kOneByBytesIn = 3;
  if (seed % kOneByBytesIn != 0 && mutate(std::as_writable_bytes(std::span(data, size)), seed)) return size;
  size = mutate_bytes(data, size, max_size);
  // What is no HDF5 file is an input too.
  static_cast<void>(repair_checksums(std::as_writable_bytes(std::span(data, size))));
  return size;
}

}  // namespace slab5
