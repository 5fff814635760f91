// Strings, fixed and variable, to fixed ones and to those in memory.
#include "format/base/count.hpp"
#include "format/base/vectorize.hpp"
#include "lib/convert/stored_values.hpp"

namespace slab5::internal {
namespace {

using Word = std::uint64_t;

/// Copies `size` bytes, at least a word, with zeros in place of all after the first NUL. False if there is none.
bool copy_and_clear_after_nul(const std::byte* from, std::size_t size, std::byte* to) {
  Word before_end = ~Word{0};
  const auto cleared = [&](Word word) {
    const Word nuls = first_nul_in(word);
    const Word kept = word & (nuls - 1) & ~nuls & before_end;
    before_end &= Word{0} - static_cast<Word>(nuls == 0);
    return kept;
  };
  const std::size_t rest = size % sizeof(Word);
  Word word = 0;
  for (std::size_t at = 0; at < size - rest; at += sizeof(Word)) store(to + at, word = cleared(load<Word>(from + at)));
  if (rest != 0) {
    // The last word overlaps the one before it. Ones fill it up, since they are no NULs.
    const std::size_t overlap = 8 * (sizeof(Word) - rest);
    const Word last = cleared(load<Word>(from + size - sizeof(Word)) >> overlap | ~Word{0} << 8 * rest);
    store(to + size - sizeof(Word), word >> 8 * rest | last << overlap);
  }
  return before_end == 0;
}

std::string string_excerpt(std::string_view text) {
  constexpr std::size_t kShown = 40;
  if (kHasStaticErrors) return {};
  return join(
      {"\"", std::string_view(text.data(), std::min(text.size(), kShown)), text.size() > kShown ? "...\"" : "\""});
}

/// A null-terminated target keeps a byte for the terminator, except where the source has the same type, and where the
/// target has only one byte, as netCDF's `char` does.
bool needs_terminator(const ConversionTask& task) {
  return task.target.padding() == StringPadding::null_terminated && task.source != task.target &&
         task.target.size() > 1;
}

class FixedStringConversion final : public Conversion {
 public:
  explicit FixedStringConversion(const ConversionTask& task)
      : source_(facts_of(task.source)),
        size_(task.target.size()),
        capacity_(size_ - (needs_terminator(task) ? 1 : 0)),
        padding_(task.target.padding() == StringPadding::space_padded ? ' ' : '\0') {
    traits_.needs_context = source_.address_size != 0;
    const bool may_hold_nuls = !source_.is_variable && source_.padding == StringPadding::null_padded;
    keeps_nuls_ = may_hold_nuls && task.target.padding() == StringPadding::null_padded;
    refuses_nul_ =
        task.overflow == Overflow::error && (source_.is_variable || (may_hold_nuls && !keeps_nuls_ && task.writing));
    traits_.can_overflow = refuses_nul_ || (task.overflow == Overflow::error && source_.bits.size > capacity_);
  }

  Result<void> convert(const ConversionRun& run) const override {
    if (!kHas<Feature::variable_length> || !traits_.needs_context) {
      constexpr std::size_t kBlock = 256;
      for (std::size_t first = 0; first < run.count; first += kBlock) {
        const ConversionRun block = run.slice(first, kBlock);
        if (!kFavoursSpeed || !(source_.is_variable ? pack(block) : clear_tails(block)))
          SLAB5_TRY(convert_in_memory(block));
      }
      return {};
    }
    Buffer<> bytes(run.context->space().budget());
    for (std::size_t i = 0; i < run.count; ++i) {
      const StoredVariable stored = load_variable(run.from(i), source_.address_size);
      SLAB5_TRY(run.context->read_value(stored.id, stored.id.is_null() ? 0 : stored.length, bytes));
      SLAB5_TRY(put(before_nul(as_text(bytes.span())), run.to(i)));
    }
    return {};
  }

 private:
  Result<void> convert_in_memory(const ConversionRun& run) const {
    for (std::size_t i = 0; i < run.count; ++i) {
      const std::string_view text =
          keeps_nuls_ ? without_padding(source_, run.from(i)) : string_in(source_, run.from(i));
      if (refuses_nul_) SLAB5_TRY(check_has_no_nul(source_, run.from(i), text));
      SLAB5_TRY(put(text, run.to(i)));
    }
    return {};
  }

  /// The usual case, with one copy for each string and one search for NULs in all of them. False for any other.
  [[nodiscard]] bool pack(const ConversionRun block) const {
    constexpr std::size_t kLongest = 256;
    if (padding_ != '\0' || block.target_stride != size_ || size_ > kLongest) return false;
    const MutableBytes all(block.target, block.count * size_);
    std::memset(all.data(), 0, all.size());
    std::size_t characters = 0;
    for (std::size_t i = 0; i < block.count; ++i) {
      const auto text = load_native<VariableValue>(block.from(i));
      if (text.size > capacity_ || text.data == nullptr) return false;
      copy_short_bytes({static_cast<const std::byte*>(text.data), text.size}, block.to(i));
      characters += text.size;
    }
    return characters == vectorized([all] {
             std::uint32_t count = 0;
             // Sums of one byte each make the widest vectors.
             constexpr std::size_t kStep = 128;
             for (std::size_t first = 0; first < all.size(); first += kStep) {
               std::uint8_t some = 0;
               for (const std::byte byte : all.subspan(first, std::min(kStep, all.size() - first))) {
                 some = static_cast<std::uint8_t>(some + (byte != std::byte{} ? 1 : 0));
               }
               count += some;
             }
             return count;
           });
  }

  /// The usual case of a struct's array of characters, a word at a time. False for any other.
  [[nodiscard]] bool clear_tails(const ConversionRun block) const {
    constexpr std::size_t kLongest = 64;
    const std::size_t size = size_;
    if (source_.padding != StringPadding::null_terminated || padding_ != '\0' || source_.bits.size != size ||
        size < sizeof(Word) || size > kLongest || block.only_checks()) {
      return false;
    }
    bool all_end = true;
    for (std::size_t i = 0; i < block.count; ++i) all_end &= copy_and_clear_after_nul(block.from(i), size, block.to(i));
    return all_end;
  }

  Result<void> put(std::string_view text, std::byte* to) const {
    if (text.size() > capacity_ && traits_.can_overflow) {
      return fail(ErrorCode::out_of_range, {"the string ", string_excerpt(text), " has ", Count{text.size(), "byte"},
                                            ", and there is room for ", capacity_});
    }
    if (to == nullptr) return {};
    const std::size_t kept = std::min(text.size(), capacity_);
    copy_bytes(as_bytes(text).first(kept), to);
    std::memset(to + kept, padding_, size_ - kept);
    return {};
  }

  TypeFacts source_;
  std::size_t size_;
  std::size_t capacity_;
  char padding_;
  bool keeps_nuls_ = false;
  bool refuses_nul_ = false;
};

/// Copies a string up to its first NUL, and returns that length. Both sides have room for whole words.
std::size_t copy_before_nul(const std::byte* from, std::size_t size, std::byte* to) {
  for (std::size_t at = 0; at < size; at += sizeof(Word)) {
    const auto word = load<Word>(from + at);
    store(to + at, word);
    if (const Word nuls = first_nul_in(word); nuls != 0) {
      return std::min(size, at + static_cast<std::size_t>(std::countr_zero(nuls)) / 8);
    }
  }
  return size;
}

/// Describes strings of `size` bytes, which follow each other in an arena, and end at their first NUL or else before
/// those at their end. A branch on where that is would often be mispredicted.
template <std::size_t Masks>
void describe_short_strings(const std::byte* characters, std::size_t size, bool ends_at_nul,
                            const ConversionRun block) {
  static_assert(kBytesInMask - 1 <= detail::kArenaReach);
  const std::uint64_t own_bits = low_bits(size);
  for (std::size_t i = 0; i < block.count; ++i, characters += size) {
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < Masks * kBytesInMask; at += kBytesInMask)
      bits |= std::uint64_t{mask_of_nonzeros(characters + at)} << at;
    bits &= own_bits;
    const auto length =
        ends_at_nul ? static_cast<std::size_t>(std::countr_one(bits)) : static_cast<std::size_t>(std::bit_width(bits));
    store_native(block.to(i), VariableValue{characters, length});
  }
}

/// Puts the characters of stored strings in the arena.
class StringLoading final : public Conversion {
 public:
  explicit StringLoading(const Datatype& source) : Conversion({.needs_context = true}), source_(facts_of(source)) {}

  Result<void> convert(const ConversionRun& run) const override {
    constexpr std::size_t kBlock = 128;
    for (std::size_t first = 0; first < run.count; first += kBlock) {
      SLAB5_TRY(kHas<Feature::variable_length> && source_.is_variable ? load_from_heap(run.slice(first, kBlock))
                                                                      : load_fixed(run.slice(first, kBlock)));
    }
    return {};
  }

 private:
  /// Strings up to this length share an allocation, which is made before their objects are found.
  static constexpr std::uint32_t kShort = 256;

  /// `block` is passed by value, so that the compiler need not reload it after each store of characters.
  Result<void> load_from_heap(const ConversionRun block) const {
    const std::size_t address_size = source_.address_size;
    std::size_t shared_size = 0;
    for (std::size_t i = 0; i < block.count; ++i) {
      const auto length = load<std::uint32_t>(block.from(i));
      shared_size += length <= kShort ? length : 0;
    }
    SLAB5_TRY_ASSIGN(std::byte * shared, block.context->allocate(shared_size + sizeof(Word)));
    GlobalHeapReader& reader = block.context->reader();
    GlobalHeapRun run = reader.lend_run();
    for (std::size_t i = 0; i < block.count; ++i) {
      const auto [length, id] = load_variable(block.from(i), address_size);
      if (const std::byte* const next = length <= kShort ? run.take_if_next(id, length) : nullptr) [[likely]] {
        store_native(block.to(i), VariableValue{shared, copy_before_nul(next, length, shared)});
      } else {
        reader.take_back(run);
        SLAB5_TRY(find_and_load(*block.context, {length, id}, shared, block.to(i)));
        run = reader.lend_run();
      }
      if (length <= kShort) shared += length;
    }
    reader.take_back(run);
    return {};
  }

  static Result<void> find_and_load(ConversionContext& context, StoredVariable stored, std::byte* characters,
                                    std::byte* element) {
    if (stored.id.is_null()) {
      store_native(element, VariableValue());
      return {};
    }
    if (stored.length > 0) {
      SLAB5_TRY_BIND(const GlobalHeapObject& object, context.find_value(stored.id, stored.length));
      if (stored.length > kShort) {
        SLAB5_TRY_ASSIGN(characters, context.allocate(stored.length));
      }
      SLAB5_TRY(context.reader().read(object, {characters, stored.length}));
    }
    store_native(element, VariableValue{characters, before_nul(as_text({characters, stored.length})).size()});
    return {};
  }

  /// One allocation and, if the elements adjoin, one copy serve the whole block.
  Result<void> load_fixed(const ConversionRun& block) const {
    const std::size_t size = source_.bits.size;
    if (size > kShort) return load_long_fixed(block);
    SLAB5_TRY_ASSIGN(std::byte* const characters, block.context->allocate(block.count * size));
    copy_each({block.source, block.source_stride, characters, size, block.count}, size);
    constexpr std::array kByMasks{describe_short_strings<1>, describe_short_strings<2>, describe_short_strings<3>,
                                  describe_short_strings<4>};
    if (kFavoursSpeed && source_.padding != StringPadding::space_padded && size - 1 < kByMasks.size() * kBytesInMask) {
      kByMasks[(size - 1) / kBytesInMask](characters, size, source_.padding != StringPadding::null_padded, block);
      return {};
    }
    for (std::size_t i = 0; i < block.count; ++i) {
      const std::string_view text = without_padding(source_, characters + i * size);
      store_native(block.to(i), VariableValue{text.data(), text.size()});
    }
    return {};
  }

  /// Long elements are often mostly padding, which is not kept.
  Result<void> load_long_fixed(const ConversionRun& block) const {
    for (std::size_t i = 0; i < block.count; ++i) {
      const std::string_view text = without_padding(source_, block.from(i));
      SLAB5_TRY_ASSIGN(std::byte* const characters, block.context->allocate(text.size()));
      copy_bytes(as_bytes(text), characters);
      store_native(block.to(i), VariableValue{characters, text.size()});
    }
    return {};
  }

  TypeFacts source_;
};

}  // namespace

std::string_view fixed_string_in(const TypeFacts& type, const std::byte* element) {
  const std::string_view text = before_nul(as_text({element, type.bits.size}));
  return {text.data(), type.padding == StringPadding::space_padded ? text.find_last_not_of(' ') + 1 : text.size()};
}

std::string_view without_padding(const TypeFacts& type, const std::byte* element) {
  if (type.padding != StringPadding::null_padded) return fixed_string_in(type, element);
  std::size_t size = type.bits.size;
  for (; size >= sizeof(Word); size -= sizeof(Word)) {
    const auto last = load<Word>(element + size - sizeof(Word));
    if (last != 0) return as_text({element, size - static_cast<std::size_t>(std::countl_zero(last)) / 8});
  }
  while (size > 0 && element[size - 1] == std::byte{}) --size;
  return as_text({element, size});
}

Error nul_after(std::string_view text) {
  return fail(ErrorCode::out_of_range,
              {"a string has a NUL after ", string_excerpt(text), ", where readers would end it"});
}

ConversionPlan plan_strings(const ConversionTask& task) {
  if (!task.target.is_variable_string()) return make_plan<FixedStringConversion>(task);
  if (task.source.is_variable_string() && !is_stored_form(task.source)) return plan_copy(sizeof(VariableValue));
  return make_plan<StringLoading>(task.source);
}

}  // namespace slab5::internal
