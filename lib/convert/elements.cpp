// Arena and Value.
#include <slab5/detail/element.hpp>
#include <slab5/elements.hpp>

#include "format/base/memory.hpp"
#include "lib/convert/converter.hpp"

namespace slab5 {

using internal::fail;

struct Arena::State {
  /// Its bytes follow it.
  struct alignas(std::max_align_t) Page {
    Page* older;
    std::size_t size;

    std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    end_references();
    free_pages(newest);
  }

  static void free_pages(Page* page) {
    while (page != nullptr) internal::Memory::release(std::exchange(page, page->older));
  }
  void end_references() {
    for (Reference* const reference : references) reference->~Reference();
    references.clear();
  }
  Result<void> add_page(std::uint64_t needed) {
    // Pages grow with what has been handed out, so that a few small values take little.
    const std::uint64_t size = std::max(needed, std::clamp<std::uint64_t>(handed_out, 256, internal::kMiB));
    constexpr std::size_t kMore = sizeof(Page) + (internal::kFavoursSpeed ? detail::kArenaReach : 0);
    void* const memory =
        size < PTRDIFF_MAX - kMore ? internal::Memory::allocate(kMore + static_cast<std::size_t>(size)) : nullptr;
    if (memory == nullptr) return fail(ErrorCode::limit, {"out of memory for ", size, " bytes"});
    newest = ::new (memory) Page{newest, static_cast<std::size_t>(size)};
    used = 0;
    return {};
  }

  Page* newest = nullptr;
  std::size_t used = 0;
  std::uint64_t handed_out = 0;
  std::vector<Reference*> references;
};

Arena::Arena(Arena&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}

Arena& Arena::operator=(Arena&& other) noexcept {
  delete std::exchange(state_, std::exchange(other.state_, nullptr));
  return *this;
}

Arena::~Arena() { delete state_; }

Result<std::byte*> Arena::allocate(std::uint64_t size) {
  if (state_ == nullptr) state_ = new State;
  State& state = *state_;
  const std::uint64_t taken = internal::round_up(size, alignof(std::max_align_t));
  if (state.newest == nullptr || taken > state.newest->size - state.used) SLAB5_TRY(state.add_page(taken));
  state.handed_out += size;
  return state.newest->bytes() + std::exchange(state.used, state.used + static_cast<std::size_t>(taken));
}

Result<Reference*> Arena::add(Reference reference) {
  SLAB5_TRY_ASSIGN(std::byte* const memory, allocate(sizeof(Reference)));
  state_->handed_out +=
      reference.file.size() + reference.attribute.size() + reference.selection.coordinates().size_bytes();
  return state_->references.emplace_back(::new (memory) Reference(std::move(reference)));
}

std::span<Reference* const> Arena::references() const noexcept {
  return state_ != nullptr ? state_->references : std::span<Reference* const>();
}

std::uint64_t Arena::size() const noexcept { return state_ != nullptr ? state_->handed_out : 0; }

void Arena::clear() noexcept {
  if (state_ == nullptr || state_->newest == nullptr) return;
  state_->end_references();
  State::free_pages(std::exchange(state_->newest->older, nullptr));
  state_->used = 0;
  state_->handed_out = 0;
}

struct Value::State {
  Datatype type;
  std::vector<std::byte> element;
  Arena arena;
};

Value::Value(Datatype type, std::span<const std::byte> element, Arena arena)
    : state_(
          std::make_shared<const State>(State{std::move(type), {element.begin(), element.end()}, std::move(arena)})) {}

ConstElements Value::elements() const& noexcept {
  return has_value() ? ConstElements{state()->type, state()->element} : ConstElements();
}

OwningView<ConstElements, Value> Value::elements() const&& noexcept { return {elements(), *this}; }

Result<void> Value::read_elements(const Elements& target, Overflow overflow) const {
  if (!has_value()) return fail(ErrorCode::not_found, {"there is no value"});
  if (state()->element.size() != state()->type.size() || target.bytes.size() != target.type.size()) {
    return fail(ErrorCode::invalid_argument, {"a value of ", state()->element.size(), " bytes and room for ",
                                              target.bytes.size(), " are not one element each"});
  }
  SLAB5_TRY_ASSIGN(const auto converter, internal::Converter::in_memory(state()->type, target.type, overflow));
  internal::ConversionContext context(target.arena);
  return converter.convert(state()->element.data(), target.bytes.data(), 1, &context);
}

}  // namespace slab5
