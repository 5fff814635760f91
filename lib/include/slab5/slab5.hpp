// The whole public API, but for what few programs need: inspect.hpp, mutate.hpp, path_end.hpp, space_info.hpp and the
// headers for other libraries and conventions. The typed calls are defined only through this header.
#pragma once

#include <slab5/convert.hpp>
#include <slab5/copy.hpp>
#include <slab5/detail/typed_calls.hpp>
#include <slab5/dimension_scales.hpp>
#include <slab5/drivers.hpp>
#include <slab5/encoding.hpp>
#include <slab5/file.hpp>
#include <slab5/header_info.hpp>
#include <slab5/memory_block.hpp>
#include <slab5/recover.hpp>
#include <slab5/selected_runs.hpp>
#include <version>

#ifdef __cpp_lib_mdspan
#include <slab5/mdspan.hpp>
#endif
