// Strings, sequences and references to their stored form, with what they hold in the global heap.
#include <limits>

#include "format/header/message/selection.hpp"
#include "lib/convert/reference_origin.hpp"
#include "lib/convert/stored_values.hpp"

namespace slab5::internal {
namespace {

/// Collects the heap objects of a run's elements, so that they are inserted together.
class HeapBatch {
 public:
  explicit HeapBatch(ConversionContext& context) : context_(context), lists_(context.space().budget()) {}

  /// Makes room for the objects of `count` elements, or as many as the budget allows. Call it before add().
  Result<void> reserve(std::size_t count) {
    capacity_ = std::min(count, lists_.budget().share(share::kHeapInsertBatch) / kBytesEach + 1);
    if (capacity_ > 1) SLAB5_TRY(lists_.resize(capacity_ * kBytesEach));
    std::byte* const lists = capacity_ > 1 ? lists_.data() : single_.data();
    ids_ = reinterpret_cast<GlobalHeapId*>(lists);
    objects_ = reinterpret_cast<Bytes*>(ids_ + capacity_);
    places_ = reinterpret_cast<std::byte**>(objects_ + capacity_);
    return {};
  }

  /// The object must live until the next flush, which writes its id at `place`. Returns true if the batch is full.
  bool add(Bytes object, std::byte* place) {
    objects_[count_] = object;
    places_[count_] = place;
    return ++count_ == capacity_;
  }

  Result<void> flush() {
    const std::span<GlobalHeapId> ids(ids_, std::exchange(count_, 0));
    if (ids.empty()) return {};
    context_.reader().reset();
    SLAB5_TRY(context_.heap().insert({objects_, ids.size()}, ids));
    const std::size_t address_size = context_.space().sizes().offset;
    std::byte* const* place = places_;
    for (const GlobalHeapId id : ids) store_heap_id(*place++, id, address_size);
    return {};
  }

 private:
  static constexpr std::size_t kBytesEach = sizeof(GlobalHeapId) + sizeof(Bytes) + sizeof(void*);

  ConversionContext& context_;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
  /// The three lists lie in one of these two, so that a single element needs no allocation.
  Buffer<> lists_;
  alignas(GlobalHeapId) std::array<std::byte, kBytesEach> single_;
  GlobalHeapId* ids_ = nullptr;
  Bytes* objects_ = nullptr;
  std::byte** places_ = nullptr;
};

Result<void> check_stored_length(std::size_t length) {
  constexpr std::uint64_t kLongest = std::numeric_limits<std::uint32_t>::max();
  if (length <= kLongest) [[likely]]
    return {};
  return fail(ErrorCode::out_of_range,
              {"a variable-length value has ", length, " items, and the format allows ", kLongest});
}

/// Returns the place of the heap id.
std::byte* store_length(std::byte* element, std::size_t length) {
  store(element, static_cast<std::uint32_t>(length));
  return element + sizeof(std::uint32_t);
}

/// It needs no check() beforehand: writes of heap ids are deferred to the commit, so a failed call undoes them.
class StringStoring final : public Conversion {
 public:
  explicit StringStoring(const ConversionTask& task)
      : Conversion({.needs_context = true}),
        source_(facts_of(task.source)),
        size_(task.target.size()),
        refuses_nul_(task.overflow == Overflow::error) {}

  Result<void> convert(const ConversionRun& run) const override {
    HeapBatch batch(*run.context);
    SLAB5_TRY(batch.reserve(run.count));
    zero_each(run, size_);
    // Copies, which the compiler need not load again after each store of bytes.
    const ConversionRun strings = run;
    const TypeFacts source = source_;
    for (std::size_t i = 0; i < strings.count; ++i) {
      prefetch(strings, i + kLookAhead);
      const std::string_view text = string_in(source, strings.from(i));
      if (text.data() == nullptr) continue;
      if (refuses_nul_) SLAB5_TRY(check_has_no_nul(source, strings.from(i), text));
      SLAB5_TRY(check_stored_length(text.size()));
      if (batch.add(as_bytes(text), store_length(strings.to(i), text.size()))) SLAB5_TRY(batch.flush());
    }
    return batch.flush();
  }

 private:
  static constexpr std::size_t kLookAhead = 64;

  /// The caller's strings are scattered in memory, and cache misses would otherwise take most of the time.
  void prefetch(const ConversionRun& run, std::size_t i) const {
    if (source_.is_variable && i < run.count) {
      __builtin_prefetch(load_native<VariableValue>(run.from(i)).data);
    }
  }

  TypeFacts source_;
  std::size_t size_;
  bool refuses_nul_;
};

class SequenceStoring final : public Conversion {
 public:
  /// `base` is null if the elements stay as they are.
  SequenceStoring(const ConversionTask& task, ConversionPlan base)
      : Conversion({.needs_context = true, .can_overflow = base != nullptr && base->traits().can_overflow}),
        base_(std::move(base)),
        size_(task.target.size()),
        source_step_(task.source.base().size()),
        target_step_(task.target.base().size()) {}

  Result<void> convert(const ConversionRun& run) const override {
    if (run.only_checks()) return check(run);
    HeapBatch batch(*run.context);
    SLAB5_TRY(batch.reserve(base_ != nullptr ? 1 : run.count));
    Buffer<> converted(run.context->space().budget());
    zero_each(run, size_);
    for (std::size_t i = 0; i < run.count; ++i) {
      const Bytes elements = elements_of(run.from(i));
      const std::size_t length = elements.size() / source_step_;
      // As in libhdf5, an empty sequence is stored as a null one.
      if (length == 0) continue;
      SLAB5_TRY(check_stored_length(length));
      if (base_ != nullptr) {
        SLAB5_TRY(converted.resize(checked_multiply(length, target_step_)));
        SLAB5_TRY(base_->convert({elements.data(), source_step_, converted.data(), target_step_, length, run.context}));
      }
      const Bytes object = base_ != nullptr ? Bytes(converted.span()) : elements;
      if (batch.add(object, store_length(run.to(i), length))) SLAB5_TRY(batch.flush());
    }
    return batch.flush();
  }

 private:
  [[nodiscard]] Bytes elements_of(const std::byte* sequence) const {
    const auto value = load_native<VariableValue>(sequence);
    return {static_cast<const std::byte*>(value.data), value.data != nullptr ? value.size * source_step_ : 0};
  }

  Result<void> check(const ConversionRun& run) const {
    for (std::size_t i = 0; i < run.count && traits_.can_overflow; ++i) {
      const Bytes elements = elements_of(run.from(i));
      SLAB5_TRY(base_->convert({elements.data(), source_step_, nullptr, 0, elements.size() / source_step_}));
    }
    return {};
  }

  ConversionPlan base_;
  std::size_t size_;
  std::size_t source_step_;
  std::size_t target_step_;
};

void encode_revised_body(Encoder& out, const Reference& reference, Format format) {
  out.u8(out.sizes().offset).address(reference.address);
  if (!reference.file.empty()) out.u16(reference.file.size()).text(reference.file);
  if (reference.kind == Reference::Kind::attribute) out.u16(reference.attribute.size()).text(reference.attribute);
  if (reference.kind != Reference::Kind::region) return;
  const std::size_t size_position = out.size();
  const std::size_t start = out.u32(0).u32(reference.selection.rank()).size();
  encode_selection(out, reference.selection, format);
  out.patch(size_position, out.size() - start, sizeof(std::uint32_t));
}

class ReferenceStoring final : public Conversion {
 public:
  explicit ReferenceStoring(Datatype stored)
      : Conversion({.needs_context = true, .can_overflow = true}), stored_(std::move(stored)) {}

  Result<void> convert(const ConversionRun& run) const override {
    zero_each(run, stored_.size());
    for (std::size_t i = 0; i < run.count; ++i) {
      const auto* const reference = static_cast<const Reference*>(load_native<const void*>(run.from(i)));
      if (reference == nullptr || reference->is_null()) continue;
      SLAB5_TRY(check(*reference));
      if (!run.only_checks()) SLAB5_TRY(store_one(*reference, run.to(i), *run.context));
    }
    return {};
  }

 private:
  Result<void> check(const Reference& reference) const {
    const ReferenceFormat format = stored_.reference_format();
    if (!reference.address.defined()) return fail(ErrorCode::invalid_argument, {"a reference has no address"});
    if (format == ReferenceFormat::revised || format == reference.oldest_format()) return {};
    const char* const kind = !reference.file.empty()                     ? "an object of another file"
                             : reference.kind == Reference::Kind::object ? "a whole object"
                             : reference.kind == Reference::Kind::region ? "a region"
                                                                         : "an attribute";
    return fail(ErrorCode::wrong_type,
                {"the type \"", stored_, "\" cannot name ", kind, "; ReferenceFormat::revised holds every kind"});
  }

  Result<void> store_one(const Reference& reference, std::byte* element, ConversionContext& context) const {
    const auto* const here = static_cast<const ReferenceOrigin*>(context.heap().origin().get());
    if (reference.file.empty() && here != nullptr && !here->accepts(reference)) {
      return fail(ErrorCode::invalid_argument,
                  {"the reference is to an object of another file; set its `file` to store it here"});
    }
    const AddressSpace& space = context.space();
    Encoder out({element, stored_.size()}, space.sizes());
    if (stored_.reference_format() == ReferenceFormat::object) return out.address(reference.address).status();
    GrowingEncoder body(space.budget(), space.sizes());
    if (stored_.reference_format() == ReferenceFormat::region) {
      encode_selection(body.address(reference.address), reference.selection, space.format());
    } else {
      const RevisedKind kind = reference.kind == Reference::Kind::object   ? RevisedKind::object
                               : reference.kind == Reference::Kind::region ? RevisedKind::region
                                                                           : RevisedKind::attribute;
      out.u8(static_cast<std::uint8_t>(kind)).u8(reference.file.empty() ? 0 : kExternalReference);
      encode_revised_body(body, reference, space.format());
    }
    SLAB5_TRY_ASSIGN(const Bytes encoded, body.finish());
    const std::optional<std::size_t> id_offset = heap_id_offset(stored_, element);
    if (!id_offset) return out.bytes(encoded).status();
    if (stored_.reference_format() == ReferenceFormat::revised) out.u32(encoded.size());
    context.reader().reset();
    SLAB5_TRY_ASSIGN(const GlobalHeapId id, context.heap().insert(encoded));
    store_heap_id(element + *id_offset, id, space.sizes().offset);
    return out.status();
  }

  Datatype stored_;
};

}  // namespace

Result<ConversionPlan> plan_storing(const ConversionTask& task) {
  if (task.target.type_class() == TypeClass::string) return make_plan<StringStoring>(task);
  if (task.target.type_class() == TypeClass::reference) {
    SLAB5_NEEDS(references);
    return make_plan<ReferenceStoring>(task.target);
  }
  const ConversionTask inner = task.between(task.source.base(), task.target.base());
  SLAB5_TRY_BIND(ConversionPlan && base, inner.is_plain_copy() ? ConversionPlan() : plan_conversion(inner));
  if (base != nullptr && base->traits().partial) return task.refusal(": a sequence is written with all its members");
  return make_plan<SequenceStoring>(task, std::move(base));
}

}  // namespace slab5::internal
