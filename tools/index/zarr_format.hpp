// HDF5's datatypes, filters and fill values in the terms of Zarr's format 2.
#pragma once

#include <slab5/dataset.hpp>
#include <span>
#include <string>

namespace slab5::tool {

/// "Zarr cannot express `what`".
Error beyond_zarr(const std::string& what);

// Each gives JSON, or beyond_zarr().

Result<std::string> zarr_dtype(const Datatype& type);
/// With the names of numcodecs.
Result<std::string> zarr_filters(std::span<const Filter> filters);
/// `element` has the type, for which there is a zarr_dtype().
Result<std::string> zarr_fill_value(const Datatype& type, std::span<const std::byte> element);

}  // namespace slab5::tool
