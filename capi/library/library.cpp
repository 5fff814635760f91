// H5: opening and closing the library, its version, and its memory.
#include "capi/library/library.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"
#include "capi/connector/native.hpp"
#include "capi/datatype/type.hpp"
#include "capi/driver/registry.hpp"
#include "capi/error/stack.hpp"
#include "capi/properties/list.hpp"
#include "capi/reference/held_reference.hpp"

namespace slab5::capi {
namespace {

std::atomic<bool> closes_at_exit{true};
std::atomic<bool> is_closing{false};

struct CloseCallbacks {
  Mutex mutex;
  std::vector<std::pair<H5_atclose_func_t, void*>> list;
};

CloseCallbacks& close_callbacks() {
  static auto& callbacks = *new CloseCallbacks;
  return callbacks;
}

/// Each interface with predefined ids makes them here. None of these may call the C API.
void make_predefined_ids() {
  open_errors();
  open_datatypes();
  open_property_lists();
  open_drivers();
  open_connectors();
}

void run_close_callbacks() {
  std::unique_lock lock(close_callbacks().mutex);
  const auto list = std::exchange(close_callbacks().list, {});
  lock.unlock();
  for (auto newest = list.rbegin(); newest != list.rend(); ++newest) newest->first(newest->second);
}

/// Closes what is in a file before the file. A failure is reported once all others have had their turn.
void close_all_ids() {
  std::exception_ptr failure;
  for (const H5I_type_t type : {H5I_ATTR, H5I_DATASET, H5I_GROUP, H5I_DATATYPE, H5I_FILE, H5I_SPACE_SEL_ITER,
                                H5I_DATASPACE, H5I_GENPROP_LST, H5I_GENPROP_CLS, H5I_ERROR_STACK}) {
    for (const hid_t id : list_ids(type)) {
      try {
        if (const auto object = remove_id(id)) object->close();
      } catch (...) {
        if (failure == nullptr) failure = std::current_exception();
      }
    }
  }
  if (failure != nullptr) std::rethrow_exception(failure);
}

}  // namespace

void open_library() {
  [[maybe_unused]] static const bool opened = [] {
    make_predefined_ids();
    std::atexit([] {
      if (closes_at_exit) H5close();
    });
    return H5_libinit_g = true;
  }();
}

}  // namespace slab5::capi

using namespace slab5::capi;

bool H5_libinit_g = false;
bool H5_libterm_g = false;

herr_t H5open() {
  return entry([] {}, Errors::keep);
}

herr_t H5close() {
  if (is_closing.exchange(true)) return 0;
  const herr_t status = entry([] {
    run_close_callbacks();
    destroy_held_references();
    close_all_ids();
  });
  is_closing = false;
  return status;
}

herr_t H5atclose(H5_atclose_func_t callback, void* context) {
  return entry([&] {
    const std::lock_guard lock(close_callbacks().mutex);
    close_callbacks().list.emplace_back(required(callback, "callback"), context);
  });
}

herr_t H5dont_atexit() { return closes_at_exit.exchange(false) ? 0 : -1; }

herr_t H5is_library_terminating(bool* answer) {
  return entry([&] { *required(answer, "answer") = is_closing; }, Errors::keep);
}

herr_t H5is_library_threadsafe(bool* answer) {
  return entry([&] { *required(answer, "answer") = SLAB5_THREADS != 0; }, Errors::keep);
}

herr_t H5get_libversion(unsigned* major, unsigned* minor, unsigned* release) {
  return entry([&] {
    give(major, kAbi.major);
    give(minor, kAbi.minor);
    give(release, kAbi.release);
  });
}

herr_t H5check_version(unsigned major, unsigned minor, unsigned /*release*/) {
  return entry(
      [&] {
        require(major == kAbi.major && (!kAbi.is_1_14() || minor == kAbi.minor),
                "the program was compiled for another ABI of libhdf5", H5E_VERSION);
      },
      Errors::keep);
}

void* H5allocate_memory(size_t size, bool clear) {
  if (size == 0) return nullptr;
  return clear ? std::calloc(size, 1) : std::malloc(size);
}

void* H5resize_memory(void* memory, size_t size) {
  if (size > 0) return std::realloc(memory, size);
  std::free(memory);
  return nullptr;
}

herr_t H5free_memory(void* memory) {
  std::free(memory);
  return 0;
}

herr_t H5garbage_collect() { return 0; }

herr_t H5set_free_list_limits(int, int, int, int, int, int) { return 0; }

herr_t H5get_free_list_sizes(size_t* regular, size_t* array, size_t* block, size_t* factory) {
  for (size_t* size : {regular, array, block, factory}) give(size, 0);
  return 0;
}
