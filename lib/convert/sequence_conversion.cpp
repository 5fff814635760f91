// Sequences, stored or in memory, to sequences in the arena.
#include "lib/convert/stored_values.hpp"

namespace slab5::internal {
namespace {

class SequenceLoading final : public Conversion {
 public:
  /// `base` is null if the elements stay as they are.
  SequenceLoading(const ConversionTask& task, ConversionPlan base)
      : Conversion({.needs_context = true}),
        base_(std::move(base)),
        address_size_(facts_of(task.source).address_size),
        source_step_(task.source.base().size()),
        target_step_(task.target.base().size()),
        nests_(task.source.base().has_variable_parts()) {}

  Result<void> convert(const ConversionRun& run) const override {
    constexpr std::size_t kBlock = 128;
    const bool copies = kFavoursSpeed && address_size_ != 0 && base_ == nullptr;
    for (std::size_t first = 0; first < run.count; first += copies ? kBlock : 1) {
      SLAB5_TRY(copies ? copy_from_heap(run.slice(first, kBlock)) : convert_one(run, first));
    }
    return {};
  }

 private:
  /// Sequences of up to this many bytes share an allocation.
  static constexpr std::uint32_t kShort = 1024;

  Result<void> convert_one(const ConversionRun& run, std::size_t i) const {
    SLAB5_TRY_ASSIGN(const VariableValue value,
                     address_size_ != 0 ? load_from_heap(load_variable(run.from(i), address_size_), *run.context)
                                        : converted(load_native<VariableValue>(run.from(i)), *run.context));
    store_native(run.to(i), value);
    return {};
  }

  /// Takes the short sequences that follow each other in the heap without a search.
  Result<void> copy_from_heap(const ConversionRun block) const {
    const auto short_size = [&, step = source_step_](std::size_t i) {
      const std::uint64_t size = std::uint64_t{load<std::uint32_t>(block.from(i))} * step;
      return size <= kShort ? static_cast<std::uint32_t>(size) : 0;
    };
    std::size_t total = 0;
    for (std::size_t i = 0; i < block.count; ++i) total += short_size(i);
    SLAB5_TRY_ASSIGN(std::byte * shared, block.context->allocate(total));
    GlobalHeapReader& reader = block.context->reader();
    GlobalHeapRun run = reader.lend_run();
    for (std::size_t i = 0; i < block.count; ++i) {
      const auto [length, id] = load_variable(block.from(i), address_size_);
      const std::uint32_t size = id.is_null() ? 0 : short_size(i);
      if (const std::byte* const next = size != 0 ? run.take_if_next(id, size) : nullptr) [[likely]] {
        copy_short_bytes({next, size}, shared);
      } else {
        reader.take_back(run);
        SLAB5_TRY(size != 0 ? read_object(id, {shared, size}, *block.context) : convert_one(block, i));
        run = reader.lend_run();
      }
      if (size != 0) store_native(block.to(i), VariableValue{std::exchange(shared, shared + size), length});
    }
    reader.take_back(run);
    return {};
  }

  static Result<void> read_object(GlobalHeapId id, MutableBytes target, ConversionContext& context) {
    SLAB5_TRY_BIND(const GlobalHeapObject& object, context.find_value(id, target.size()));
    return context.reader().read(object, target);
  }

  Result<VariableValue> load_from_heap(StoredVariable stored, ConversionContext& context) const {
    if (stored.id.is_null()) return VariableValue();
    if (stored.length == 0) return VariableValue{"", 0};
    const std::uint64_t size = std::uint64_t{stored.length} * source_step_;
    if (base_ != nullptr) {
      Buffer<> elements(context.space().budget());
      SLAB5_TRY(context.read_value(stored.id, size, elements));
      VariableValue value{elements.data(), stored.length};
      const auto convert_elements = [&]() -> Result<void> {
        SLAB5_TRY_ASSIGN(value, converted(value, context));
        return {};
      };
      SLAB5_TRY(nests_ ? context.within_sequence(stored.id, convert_elements) : convert_elements());
      return value;
    }
    SLAB5_TRY_BIND(const GlobalHeapObject& object, context.find_value(stored.id, size));
    SLAB5_TRY_ASSIGN(std::byte* const elements, context.allocate(size));
    SLAB5_TRY(context.reader().read(object, {elements, static_cast<std::size_t>(size)}));
    return VariableValue{elements, stored.length};
  }

  Result<VariableValue> converted(VariableValue source, ConversionContext& context) const {
    if (source.data == nullptr || base_ == nullptr) return source;
    SLAB5_TRY_ASSIGN(std::byte* const elements, context.allocate(checked_multiply(source.size, target_step_)));
    SLAB5_TRY(base_->convert(
        {static_cast<const std::byte*>(source.data), source_step_, elements, target_step_, source.size, &context}));
    return VariableValue{elements, source.size};
  }

  ConversionPlan base_;
  std::size_t address_size_;
  std::size_t source_step_;
  std::size_t target_step_;
  bool nests_;
};

}  // namespace

Result<ConversionPlan> plan_sequences(const ConversionTask& task) {
  const ConversionTask inner = task.between(task.source.base(), task.target.base());
  SLAB5_TRY_BIND(ConversionPlan && base, inner.is_plain_copy() ? ConversionPlan() : plan_conversion(inner));
  return make_plan<SequenceLoading>(task, std::move(base));
}

}  // namespace slab5::internal
