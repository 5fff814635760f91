// A dataset as an array of Zarr's.
#pragma once

#include <slab5/dataset.hpp>
#include <string>
#include <vector>

#include "index/references.hpp"

namespace slab5::tool {

class ZarrArray {
 public:
  /// Finds out whether Zarr can express it.
  static Result<ZarrArray> of(const Dataset& dataset);

  /// That of the dataset, and then that of its elements if they are arrays.
  [[nodiscard]] Shape shape() const { return with_element_axes(options_.shape); }
  /// Adds ".zarray" and the chunks.
  Result<void> write(ReferenceWriter& references, const std::string& prefix) const;

 private:
  ZarrArray(Dataset dataset, DatasetOptions options, Datatype type);

  Result<void> choose_chunks();
  Result<void> count_stored_chunks();
  Result<void> choose_fill();
  /// Empty if the dataset marks no value as missing.
  [[nodiscard]] std::vector<std::byte> missing_value() const;
  /// A chunk of fill values as it would be stored, if this build can make one.
  Result<std::vector<std::byte>> encode_fill_chunk(std::span<const std::byte> fill) const;

  Result<void> write_stored_chunks(ReferenceWriter& references, const std::string& prefix) const;
  Result<void> write_strings(ReferenceWriter& references, const std::string& prefix) const;

  [[nodiscard]] Shape with_element_axes(Shape shape) const;
  [[nodiscard]] std::uint64_t chunk_size() const { return chunk_.element_count() * type_.size(); }
  /// Chunks are numbered in row-major order.
  [[nodiscard]] std::uint64_t chunk_number(const Shape& offset) const;
  [[nodiscard]] std::string chunk_key(std::uint64_t number) const;

  Dataset dataset_;
  DatasetOptions options_;
  Datatype type_;
  /// Within any array types.
  Datatype item_type_;
  Shape chunk_;
  Shape grid_;
  std::uint64_t stored_chunks_ = 0;
  std::string dtype_;
  std::string filters_;
  std::string fill_value_ = "null";
  /// In base64. Unless it is empty, it stands for each chunk that is not stored.
  std::string fill_chunk_;
};

}  // namespace slab5::tool
