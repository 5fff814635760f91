#include "lib/dataset/store/element_store.hpp"

#include "lib/dataset/store/plain_array.hpp"

namespace slab5::internal {

bool ElementStore::is_allocated() const {
  return description_.layout.layout == Layout::compact || description_.layout.address.defined() || is_external();
}

void ElementStore::note_scattered_read([[maybe_unused]] std::uint64_t count, [[maybe_unused]] const Hull& hull,
                                       [[maybe_unused]] std::uint64_t times) const {
#if SLAB5_FAVOURS_SPEED
  const std::size_t size = description_.type.size();
  const std::uint64_t cost = cost_of_reading(context_, count, hull, size);
  kept_.note_avoidable(checked_multiply(times, cost - std::min(cost, count * size)));
#endif
}

#if SLAB5_WRITE

Result<void> ElementStore::resize(const Shape& /*old_shape*/, bool /*overwritten*/) {
  return fail(ErrorCode::invalid_argument, {"only a dataset with chunks or external storage can change its shape"});
}

Result<void> ElementStore::destroy() { return walk(context_.storage().releaser()); }

#endif

}  // namespace slab5::internal
