#include "capi/datatype/steps.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <slab5/convert.hpp>

#include "capi/base/entry.hpp"
#include "capi/datatype/reference_layout.hpp"

namespace slab5::capi {
namespace {

template <class T>
T load_part(const std::byte* element) {
  T part;
  std::memcpy(&part, element, sizeof part);
  return part;
}

template <class T>
void store_part(std::byte* element, const T& part) {
  std::memcpy(element, &part, sizeof part);
}

std::byte* allocate_part(PartLayout layout, std::size_t size, StepContext& context) {
  if (layout == PartLayout::slab5) return context.arena.allocate(size).value();
  const TransferSettings& settings = context.settings;
  void* const memory =
      settings.allocate != nullptr ? settings.allocate(size, settings.allocate_context) : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<std::byte*>(memory);
}

void release_part(void* memory, const TransferSettings& settings) {
  if (memory == nullptr) return;
  settings.release != nullptr ? settings.release(memory, settings.release_context) : std::free(memory);
}

VariableValue load_string(PartLayout layout, const std::byte* element) {
  if (layout == PartLayout::slab5) return load_part<VariableValue>(element);
  const auto* const text = load_part<const char*>(element);
  return {text, text != nullptr ? std::strlen(text) : 0};
}

/// An empty sequence counts as a null one.
VariableValue load_sequence(PartLayout layout, const std::byte* element) {
  auto value = load_part<VariableValue>(element);
  if (layout == PartLayout::c) {
    const auto sequence = load_part<hvl_t>(element);
    value = {sequence.p, sequence.len};
  }
  return value.data != nullptr && value.size > 0 ? value : VariableValue();
}

template <std::size_t Size>
void copy_sized_elements(const ElementRun run) {
  for (std::size_t i = 0; i < run.count; ++i) std::memcpy(run.to(i), run.from(i), Size);
}

ElementStep reclaiming_sequences(const Type& type) {
  return [base = reclaiming_step(*type.base), size = type.base->size](const ElementRun& run, StepContext& context) {
    for (std::size_t i = 0; i < run.count; ++i) {
      const auto sequence = load_part<hvl_t>(run.to(i));
      if (sequence.len == 0 || sequence.p == nullptr) continue;
      auto* const elements = static_cast<std::byte*>(sequence.p);
      if (base) base({elements, size, elements, size, sequence.len}, context);
      release_part(elements, context.settings);
    }
  };
}

}  // namespace

void copy_elements(const ElementRun& run, std::size_t size) {
  if (run.source_stride == size && run.target_stride == size) {
    std::copy_n(run.source, run.count * size, run.target);
    return;
  }
  switch (size) {
    case sizeof(std::uint8_t): return copy_sized_elements<sizeof(std::uint8_t)>(run);
    case sizeof(std::uint16_t): return copy_sized_elements<sizeof(std::uint16_t)>(run);
    case sizeof(std::uint32_t): return copy_sized_elements<sizeof(std::uint32_t)>(run);
    case sizeof(std::uint64_t): return copy_sized_elements<sizeof(std::uint64_t)>(run);
    default:
      for (std::size_t i = 0; i < run.count; ++i) std::memcpy(run.to(i), run.from(i), size);
  }
}

std::size_t size_of_elements(std::uint64_t count, std::size_t size) {
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) {
    fail(H5E_RESOURCE, H5E_OVERFLOW, "memory cannot hold " + std::to_string(count) + " elements");
  }
  return static_cast<std::size_t>(bytes);
}

ElementStep or_copy(ElementStep step, std::size_t size) {
  if (step) return step;
  return [size](const ElementRun& run, StepContext& /*context*/) { copy_elements(run, size); };
}

ElementStep converting_step(Datatype source, Datatype target) {
  convert_elements({source}, {target}, Overflow::clip).value();
  return [from = std::move(source), to = std::move(target)](const ElementRun& run, StepContext& /*context*/) {
    // slab5 converts packed elements.
    std::vector<std::byte> gathered(run.source_stride != from.size() ? run.count * from.size() : 0);
    std::vector<std::byte> converted(run.target_stride != to.size() ? run.count * to.size() : 0);
    if (!gathered.empty())
      copy_elements({run.source, run.source_stride, gathered.data(), from.size(), run.count}, from.size());
    convert_elements({from, {gathered.empty() ? run.source : gathered.data(), run.count * from.size()}},
                     {to, {converted.empty() ? run.target : converted.data(), run.count * to.size()}}, Overflow::clip)
        .value();
    if (!converted.empty())
      copy_elements({converted.data(), to.size(), run.target, run.target_stride, run.count}, to.size());
  };
}

ElementStep members_step(std::vector<MemberStep> members) {
  return [parts = std::move(members)](const ElementRun& run, StepContext& context) {
    // Member by member, over as many elements as stay in the cache.
    constexpr std::size_t kCachedBytes = 64 * 1024;
    const std::size_t block = kCachedBytes / std::max(run.source_stride, run.target_stride) + 1;
    for (std::size_t first = 0; first < run.count; first += block) {
      for (const auto& [source_offset, target_offset, step] : parts) {
        step({run.from(first) + source_offset, run.source_stride, run.to(first) + target_offset, run.target_stride,
              std::min(block, run.count - first)},
             context);
      }
    }
  };
}

ElementStep array_step(std::size_t length, ElementStep base, std::size_t source_size, std::size_t target_size) {
  if (!base) return {};
  return [=, step = std::move(base)](const ElementRun& run, StepContext& context) {
    if (run.source_stride == length * source_size && run.target_stride == length * target_size) {
      return step({run.source, source_size, run.target, target_size, run.count * length}, context);
    }
    for (std::size_t i = 0; i < run.count; ++i)
      step({run.from(i), source_size, run.to(i), target_size, length}, context);
  };
}

ElementStep sequence_step(Layouts layouts, ElementStep base, std::size_t source_size, std::size_t target_size) {
  return [=, step = std::move(base)](const ElementRun& run, StepContext& context) {
    const bool borrows = layouts.target == PartLayout::slab5 && !step && !context.copies_parts;
    for (std::size_t i = 0; i < run.count; ++i) {
      VariableValue value = load_sequence(layouts.source, run.from(i));
      std::byte* elements = nullptr;
      if (value.data != nullptr && !borrows) {
        const std::size_t size = size_of_elements(value.size, target_size);
        const auto* const source = static_cast<const std::byte*>(value.data);
        value.data = elements = allocate_part(layouts.target, size, context);
        step ? std::memset(elements, 0, size) : std::memcpy(elements, source, size);
        if (step) step({source, source_size, elements, target_size, value.size}, context);
      }
      layouts.target == PartLayout::c ? store_part(run.to(i), hvl_t{value.size, elements})
                                      : store_part(run.to(i), value);
    }
  };
}

ElementStep string_step(Layouts layouts) {
  return [layouts](const ElementRun run, StepContext& context) {
    const bool borrows = layouts.target == PartLayout::slab5 && !context.copies_parts;
    for (std::size_t i = 0; i < run.count; ++i) {
      VariableValue text = load_string(layouts.source, run.from(i));
      if (text.data != nullptr && !borrows) {
        std::byte* const copy = allocate_part(layouts.target, text.size + 1, context);
        text.data = std::memcpy(copy, text.data, text.size);
        copy[text.size] = std::byte{0};
      }
      layouts.target == PartLayout::c ? store_part(run.to(i), text.data) : store_part(run.to(i), text);
    }
  };
}

ElementStep reference_step(Layouts layouts, ReferenceFormat format) {
  return [layouts, format](const ElementRun& run, StepContext& context) {
    const Reference null;
    for (std::size_t i = 0; i < run.count; ++i) {
      if (layouts.target == PartLayout::c) {
        const auto* const reference = static_cast<const Reference*>(load_part<const void*>(run.from(i)));
        reference_to_element(reference != nullptr ? *reference : null, format, context.place, run.to(i));
      } else {
        Reference reference = reference_in_element(run.from(i), format, context.place);
        store_part<const void*>(run.to(i),
                                reference.is_null() ? nullptr : context.arena.add(std::move(reference)).value());
      }
    }
  };
}

ElementStep chained_step(ElementStep first, std::size_t middle_size, ElementStep second, ElementStep finish) {
  return [middle_size, to_middle = std::move(first), from_middle = std::move(second), last = std::move(finish)](
             const ElementRun& run, StepContext& context) {
    std::vector<std::byte> middle(size_of_elements(run.count, middle_size));
    to_middle({run.source, run.source_stride, middle.data(), middle_size, run.count}, context);
    // What `last` frees cannot be borrowed.
    const bool copied_parts = std::exchange(context.copies_parts, context.copies_parts || last);
    from_middle({middle.data(), middle_size, run.target, run.target_stride, run.count}, context);
    context.copies_parts = copied_parts;
    if (last) last({middle.data(), middle_size, middle.data(), middle_size, run.count}, context);
  };
}

ElementStep reclaiming_step(const Type& type) {
  if (!has_pointers(type)) return {};
  switch (type.type_class) {
    case H5T_STRING:
      return [](const ElementRun& run, StepContext& context) {
        for (std::size_t i = 0; i < run.count; ++i) release_part(load_part<void*>(run.to(i)), context.settings);
      };
    case H5T_REFERENCE:
      return [format = type.reference_format](const ElementRun& run, StepContext& /*context*/) {
        for (std::size_t i = 0; i < run.count; ++i) release_reference(run.to(i), format);
      };
    case H5T_VLEN: return reclaiming_sequences(type);
    case H5T_ARRAY: return array_step(type.repeats(), reclaiming_step(*type.base), type.base->size, type.base->size);
    default: break;
  }
  std::vector<MemberStep> members;
  for (const TypeMember& member : type.members) {
    if (ElementStep step = reclaiming_step(*member.type))
      members.push_back({member.offset, member.offset, std::move(step)});
  }
  return members_step(std::move(members));
}

}  // namespace slab5::capi
