// Work that is spread over the cores.
#pragma once

#include <cstddef>
#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>

namespace slab5::tool {

/// 1 in a build without threads.
std::size_t core_count();

/// Runs the tasks from 0 to `count` on at most `workers` threads, of which the caller's is worker 0. After a failure
/// no more are started, and the error is that of the lowest task that failed.
Result<void> run_parallel(std::size_t count, std::size_t workers,
                          FunctionRef<Result<void>(std::size_t task, std::size_t worker)> run);

}  // namespace slab5::tool
