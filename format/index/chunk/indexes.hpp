// The six chunk indexes, for ChunkIndex::open() to choose from.
#pragma once

#include "format/index/chunk_index.hpp"

namespace slab5::internal {

/// What each index is opened with. The chunk shape has the rank of the maximum shape.
struct ChunkedDataset {
  AddressSpace& space;
  const LayoutMessage& layout;
  const Shape& max_shape;
  bool filtered;
};

std::unique_ptr<ChunkIndex> open_btree_v1_index(const ChunkedDataset& dataset);
std::unique_ptr<ChunkIndex> open_single_chunk_index(const ChunkedDataset& dataset);
std::unique_ptr<ChunkIndex> open_implicit_index(const ChunkedDataset& dataset);
std::unique_ptr<ChunkIndex> open_fixed_array_index(const ChunkedDataset& dataset);
std::unique_ptr<ChunkIndex> open_extensible_array_index(const ChunkedDataset& dataset);
std::unique_ptr<ChunkIndex> open_btree_v2_index(const ChunkedDataset& dataset);

/// How ChunkIndex::for_each() and walk() reach an index. As virtual functions they would be linked into every program
/// that only looks chunks up.
struct ChunkIndexWalks {
  Result<void> (*visit_chunks)(const ChunkIndex&, ChunkVisitor);
  Result<void> (*visit_extents)(const ChunkIndex&, ExtentVisitor);

  template <class Index>
  static constexpr ChunkIndexWalks of() {
    return {[](const ChunkIndex& index, ChunkVisitor visit) {
              return static_cast<const Index&>(index).visit_chunks(visit);
            },
            [](const ChunkIndex& index, ExtentVisitor visit) {
              return static_cast<const Index&>(index).visit_extents(visit);
            }};
  }
};

extern const ChunkIndexWalks kBTreeV1Walks;
extern const ChunkIndexWalks kSingleChunkWalks;
extern const ChunkIndexWalks kImplicitWalks;
extern const ChunkIndexWalks kFixedArrayWalks;
extern const ChunkIndexWalks kExtensibleArrayWalks;
extern const ChunkIndexWalks kBTreeV2Walks;

inline bool has_chunk(const ChunkRecord& record) { return record.address.defined(); }

inline Error outside_chunk_index(ChunkPosition first) {
  return fail(ErrorCode::limit, {"the dataset's index has no place for the chunks from ", Shape(first)});
}

}  // namespace slab5::internal
