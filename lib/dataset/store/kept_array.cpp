#include "lib/dataset/store/kept_array.hpp"

namespace slab5::internal {

Result<ChunkCache::Pin> CachedArrays::load(ChunkPosition key, const Region& region, Read read) {
  const Datatype& stored = description_.type;
  drop();
  was_used_ = true;
  SLAB5_TRY_BIND(ChunkCache::Pin && array, context_.cache().make(key, region.size() * stored.size()));
  SLAB5_TRY_BIND(const Converter& copy, Converter::for_reading(stored, stored, Overflow::error));
  ConversionContext unused(context_.heap());
  const Elements elements{stored, array->bytes()};
  const Placement packed(context_.budget());
  SLAB5_TRY(read(region, ReadTransfer({elements, packed, Overflow::error}, copy, unused)));
  context_.cache().insert(cached_, *array);
  return array;
}

bool KeptArray::can_keep() const {
  const Storage& storage = context_.storage();
  return description_.byte_size() <= context_.budget().share(share::kCleanChunks) && !storage.is_swmr() &&
         storage.costs().buffers_raw_data && storage.driver()->view().empty();
}

ChunkCache::Pin KeptArray::load(Read read) {
  // Another thread may be at it.
  if (avoidable_.exchange(0) == 0) return nullptr;
  Result<ChunkCache::Pin> loaded = CachedArrays::load({}, Region(description_.dataspace.shape), read);
  avoidable_.store(0, kOrder);
  return loaded ? *std::move(loaded) : nullptr;
}

}  // namespace slab5::internal
