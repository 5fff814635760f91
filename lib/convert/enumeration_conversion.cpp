// Enumerations to one another by name, to numbers by value, and numbers to bool.
#include "format/base/sort.hpp"
#include "format/base/vectorize.hpp"
#include "format/value/number_bits.hpp"
#include "lib/convert/conversion.hpp"
#include "lib/convert/enumeration_names.hpp"
#include "lib/convert/name_index.hpp"

namespace slab5::internal {
namespace {

/// The enumeration that h5py makes of bool.
bool is_boolean(const Datatype& type) {
  const auto has = [&](std::string_view name, std::int64_t value) {
    return std::any_of(type.enumerators().begin(), type.enumerators().end(),
                       [&](const Enumerator& item) { return item.name == name && item.value == value; });
  };
  return type.enumerators().size() == 2 && has("FALSE", 0) && has("TRUE", 1);
}

/// The host's integer that holds an enumeration's values as Enumerator does.
Datatype value_holder(const Datatype& base) {
  return detail::native_number(
      base.is_signed() ? detail::NumberKind::signed_integer : detail::NumberKind::unsigned_integer,
      sizeof(std::int64_t));
}

/// Converts the values of an enumeration by looking them up, where they lie within a small range.
class EnumerationTable {
 public:
  /// Empty unless both base types have a size of the host's, and the source is the host's integer.
  EnumerationTable(const Datatype& source, const Datatype& target, std::int64_t lowest, std::int64_t highest)
      : target_(target), lowest_(static_cast<std::uint64_t>(lowest)) {
    constexpr std::uint64_t kMostEntries = 1024;
    const std::uint64_t range = static_cast<std::uint64_t>(highest) - lowest_;
    const BitLayout& bits = source.bits();
    if (range >= kMostEntries || !fills_its_bytes(bits) || (bits.size > 1 && bits.order != native_order)) return;
    loop_ = for_size(bits.size, [&]<class From>(From) {
      return for_size(target.size(), []<class To>(To) -> Loop { return &look_up<From, To>; });
    });
    if (loop_ != nullptr) elements_.assign(static_cast<std::size_t>(range) + 1, kAbsent);
  }

  void add(std::int64_t from, std::int64_t to) {
    if (loop_ == nullptr) return;
    std::array<std::byte, sizeof(std::uint64_t)> element{};
    store_integer(element.data(), target_, to);
    elements_[static_cast<std::size_t>(static_cast<std::uint64_t>(from) - lowest_)] =
        load<std::uint64_t>(element.data());
  }

  /// Converts up to the first value that it lacks, and returns how many it has converted.
  [[nodiscard]] std::size_t convert(const ConversionRun& run) const {
    return loop_ != nullptr ? loop_(run, lowest_, elements_) : 0;
  }

 private:
  using Loop = std::size_t (*)(ConversionRun, std::uint64_t, std::span<const std::uint64_t>);
  static constexpr std::uint64_t kAbsent = UINT64_MAX;

  template <class Choose>
  static Loop for_size(std::uint32_t size, Choose choose) {
    switch (size) {
      case 1: return choose(std::uint8_t{});
      case 2: return choose(std::uint16_t{});
      case 4: return choose(std::uint32_t{});
      case 8: return choose(std::uint64_t{});
      default: return nullptr;
    }
  }

  /// For a few values, comparing a vector with each in turn is faster than looking them up one by one. It converts
  /// whole blocks, up to one with a value that it lacks.
  template <class From, class To>
  static std::size_t choose_among_few(ConversionRun run, std::uint64_t lowest,
                                      std::span<const std::uint64_t> elements) {
    constexpr std::size_t kFewValues = 16;
    constexpr std::size_t kBlock = 256;
    if (elements.size() > kFewValues || run.source_stride != sizeof(From) || run.target_stride != sizeof(To) ||
        std::any_of(elements.begin(), elements.end(), [](std::uint64_t element) { return element > UINT8_MAX; })) {
      return 0;
    }
    return vectorized([=] {
      std::size_t first = 0;
      for (; first + kBlock <= run.count; first += kBlock) {
        std::array<std::uint8_t, kBlock> indexes;
        From highest = 0;
        for (std::size_t i = 0; i < kBlock; ++i) {
          const auto index =
              static_cast<From>(load_native<From>(run.source + (first + i) * sizeof(From)) - static_cast<From>(lowest));
          highest = std::max(highest, index);
          indexes[i] = static_cast<std::uint8_t>(index);
        }
        if (highest >= elements.size()) break;
        std::array<std::uint8_t, kBlock> chosen{};
        for (std::size_t entry = 0; entry < elements.size(); ++entry) {
          const auto index = static_cast<std::uint8_t>(entry);
          const auto element = static_cast<std::uint8_t>(elements[entry]);
          for (std::size_t i = 0; i < kBlock; ++i) chosen[i] = indexes[i] == index ? element : chosen[i];
        }
        for (std::size_t i = 0; i < kBlock; ++i) store(run.target + (first + i) * sizeof(To), To{chosen[i]});
      }
      return first;
    });
  }

  template <class From, class To>
  static std::size_t look_up(ConversionRun run, std::uint64_t lowest, std::span<const std::uint64_t> elements) {
    for (std::size_t i = choose_among_few<From, To>(run, lowest, elements); i < run.count; ++i) {
      const auto index = static_cast<From>(load_native<From>(run.from(i)) - lowest);
      const std::uint64_t element = index < elements.size() ? elements[static_cast<std::size_t>(index)] : kAbsent;
      if (element == kAbsent) return i;
      if (!run.only_checks()) store(run.to(i), static_cast<To>(element));
    }
    return run.count;
  }

  Datatype target_;
  std::uint64_t lowest_;
  Loop loop_ = nullptr;
  /// The target's bytes for each value from the lowest on, read as little-endian.
  std::vector<std::uint64_t> elements_;
};

class EnumerationConversion final : public Conversion {
 public:
  EnumerationConversion(const ConversionTask& task, ConversionPlan load, ConversionPlan store)
      : Conversion({.can_overflow = task.overflow == Overflow::error}),
        source_(task.source),
        target_(task.target),
        load_(std::move(load)),
        store_(std::move(store)),
        entries_(source_.enumerators().size()) {
    const NameIndex<Enumerator> targets(target_.enumerators());
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Enumerator& item = source_.enumerators()[i];
      entries_[i] = {item.value, &item, targets.find(item.name)};
    }
    sort_items(entries_, [](const Entry& a, const Entry& b) { return a.value < b.value; });
    const Datatype& base = target_.base();
    nameless_ = base.is_signed() ? -1 : static_cast<std::int64_t>(low_bits(base.bits().precision));
    keeps_nameless_ = !task.writing && !is_boolean(target_) &&
                      std::none_of(target_.enumerators().begin(), target_.enumerators().end(),
                                   [&](const Enumerator& item) { return item.value == nameless_; });
    if (kFavoursSpeed && !entries_.empty()) fill_table();
  }

  Result<void> convert(const ConversionRun& run) const override {
    std::array<std::int64_t, 64> values{};
    auto* const scratch = reinterpret_cast<std::byte*>(values.data());
    for (std::size_t first = 0; first < run.count; first += values.size()) {
      if (kFavoursSpeed && table_) first += table_->convert(run.slice(first, run.count));
      const ConversionRun block = run.slice(first, values.size());
      SLAB5_TRY(load_->convert({block.source, block.source_stride, scratch, sizeof values[0], block.count}));
      for (std::int64_t& value : std::span(values).first(block.count)) {
        const Entry* const entry = find(value);
        const bool is_named = entry != nullptr && entry->target != nullptr;
        if (!is_named && traits_.can_overflow && (entry != nullptr || !keeps_nameless_)) return unmatched(entry, value);
        value = is_named ? entry->target->value : nameless_;
      }
      SLAB5_TRY(store_->convert({scratch, sizeof values[0], block.target, block.target_stride, block.count}));
    }
    return {};
  }

 private:
  struct Entry {
    std::int64_t value = 0;
    const Enumerator* source = nullptr;
    const Enumerator* target = nullptr;
  };

  void fill_table() {
    table_.emplace(source_.base(), target_.base(), entries_.front().value, entries_.back().value);
    for (const Entry& entry : entries_) {
      if (entry.target != nullptr && find(entry.value) == &entry) table_->add(entry.value, entry.target->value);
    }
  }

  [[nodiscard]] const Entry* find(std::int64_t value) const {
    if (entries_.empty()) return nullptr;
    // Most enumerations count up from their first value.
    const std::uint64_t guess = static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(entries_[0].value);
    const Entry* const found = guess < entries_.size() && entries_[static_cast<std::size_t>(guess)].value == value
                                   ? &entries_[static_cast<std::size_t>(guess)]
                                   : std::partition_point(&entries_.front(), &entries_.back(),
                                                          [&](const Entry& at) { return at.value < value; });
    return found->value == value ? found : nullptr;
  }

  [[nodiscard]] Error unmatched(const Entry* entry, std::int64_t value) const {
    if (entry != nullptr) return fail(ErrorCode::not_found, {"no name \"", entry->source->name, "\" in ", target_});
    return nameless_value(value, source_);
  }

  Datatype source_;
  Datatype target_;
  ConversionPlan load_;
  ConversionPlan store_;
  /// By value.
  std::vector<Entry> entries_;
  std::optional<EnumerationTable> table_;
  /// libhdf5 converts a value that has no name to all ones, and R stores missing values without a name. So reading
  /// gives all ones too, unless the target has a name for that value.
  std::int64_t nameless_ = 0;
  bool keeps_nameless_ = false;
};

}  // namespace

bool are_equal_enumerations(const Datatype& left, const Datatype& right) {
  if (left.type_class() != TypeClass::enumeration || right.type_class() != TypeClass::enumeration ||
      left.base() != right.base() || left.enumerators().size() != right.enumerators().size()) {
    return false;
  }
  // A file may repeat a name, so each list is looked for in the other.
  const auto includes = [](std::span<const Enumerator> all, std::span<const Enumerator> some) {
    const NameIndex<Enumerator> index(all);
    return std::all_of(some.begin(), some.end(), [&](const Enumerator& item) {
      const Enumerator* const found = index.find(item.name);
      return found != nullptr && found->value == item.value;
    });
  };
  return includes(left.enumerators(), right.enumerators()) && includes(right.enumerators(), left.enumerators());
}

Result<ConversionPlan> plan_enumerations(const ConversionTask& task) {
  const Datatype& from = task.source.base();
  const Datatype& to = task.target.base();
  const bool wants_names = task.target.is_variable_string() && !task.writing;
  if (task.source.type_class() == task.target.type_class() || wants_names) {
    SLAB5_TRY_BIND(ConversionPlan && load, plan_conversion({from, value_holder(from), Overflow::clip}));
    if (wants_names) return plan_enumeration_names(task, std::move(load));
    SLAB5_TRY_BIND(ConversionPlan && store, plan_conversion({value_holder(to), to, Overflow::clip}));
    return make_plan<EnumerationConversion>(task, std::move(load), std::move(store));
  }
  if (is_number(task.target)) return plan_conversion(task.between(from, to));
  const bool is_whole =
      task.source.type_class() == TypeClass::integer || task.source.type_class() == TypeClass::bitfield;
  if (!is_whole || !is_boolean(task.target)) return task.refusal();
  // PyTables keeps bools as bitfields, and others as integers.
  SLAB5_TRY_BIND(const Datatype& one_bit, make_type({.bits = {to.size(), to.bits().order, 1, to.bits().offset}}));
  return plan_conversion(task.between(from, one_bit));
}

}  // namespace slab5::internal
