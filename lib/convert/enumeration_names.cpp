#include "lib/convert/enumeration_names.hpp"

#include <algorithm>

#include "format/base/sort.hpp"

namespace slab5::internal {
namespace {

class EnumerationNames final : public Conversion {
 public:
  EnumerationNames(const ConversionTask& task, ConversionPlan load)
      : Conversion({.needs_context = true, .can_overflow = task.overflow == Overflow::error}),
        source_(task.source),
        load_(std::move(load)),
        by_value_(source_.enumerators().size()) {
    for (std::size_t i = 0; i < by_value_.size(); ++i) by_value_[i] = &source_.enumerators()[i];
    sort_items(by_value_, [](const Enumerator* a, const Enumerator* b) { return a->value < b->value; });
  }

  Result<void> convert(const ConversionRun& run) const override {
    std::array<std::int64_t, 64> values{};
    for (std::size_t first = 0; first < run.count; first += values.size()) {
      const ConversionRun block = run.slice(first, values.size());
      SLAB5_TRY(load_->convert({block.source, block.source_stride, reinterpret_cast<std::byte*>(values.data()),
                                sizeof values[0], block.count}));
      for (std::size_t i = 0; i < block.count; ++i) SLAB5_TRY(put_name(values[i], *run.context, block.to(i)));
    }
    return {};
  }

 private:
  /// The name is copied, since the type may be gone before the string is.
  Result<void> put_name(std::int64_t value, const ConversionContext& context, std::byte* to) const {
    const auto found = std::partition_point(by_value_.begin(), by_value_.end(),
                                            [&](const Enumerator* item) { return item->value < value; });
    const bool is_named = found != by_value_.end() && (*found)->value == value;
    if (!is_named && traits_.can_overflow) return nameless_value(value, source_);
    const std::string_view name = is_named ? (*found)->name : std::string_view();
    SLAB5_TRY_ASSIGN(std::byte* const characters, context.allocate(name.size()));
    copy_bytes(as_bytes(name), characters);
    store_native(to, VariableValue{characters, name.size()});
    return {};
  }

  Datatype source_;
  ConversionPlan load_;
  std::vector<const Enumerator*> by_value_;
};

}  // namespace

Error nameless_value(std::int64_t value, const Datatype& enumeration) {
  return fail(ErrorCode::out_of_range, {"the value ", value, " has no name in ", enumeration});
}

ConversionPlan plan_enumeration_names(const ConversionTask& task, ConversionPlan load) {
  return make_plan<EnumerationNames>(task, std::move(load));
}

}  // namespace slab5::internal
