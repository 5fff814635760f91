// H5S: iterators, which list a selection as runs of bytes.
#include <mutex>
#include <slab5/selected_runs.hpp>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataspace/space.hpp"

namespace slab5::capi {
namespace {

SelectedRuns runs_of_space(hid_t id) {
  const SpacePtr space = get_placed_space(id);
  return SelectedRuns::make(space->selection, space->extent).value();
}

class SelectionIterator final : public IdObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_SPACE_SEL_ITER;

  struct Listed {
    std::size_t runs = 0;
    std::size_t elements = 0;
  };

  SelectionIterator(SelectedRuns runs, std::size_t element_size, bool only_rises)
      : runs_(std::move(runs)), element_size_(element_size), only_rises_(only_rises) {}

  void reset(SelectedRuns runs) {
    const std::lock_guard lock(mutex_);
    runs_ = std::move(runs);
    done_ = 0;
  }

  Listed next(std::size_t max_runs, std::size_t max_elements, hsize_t* offsets, std::size_t* lengths) {
    const std::lock_guard lock(mutex_);
    Listed listed;
    std::uint64_t end = 0;
    const auto add_run = [&](std::uint64_t offset, std::uint64_t length) -> Result<void> {
      if (listed.runs == 0 || offset != end) {
        if (listed.runs == max_runs || (only_rises_ && offset < end)) return Error(ErrorCode::cancelled, {});
        offsets[listed.runs] = offset * element_size_;
        lengths[listed.runs++] = 0;
      }
      lengths[listed.runs - 1] += static_cast<std::size_t>(length) * element_size_;
      listed.elements += static_cast<std::size_t>(length);
      end = offset + length;
      return {};
    };
    // The only error is the one above, which says that the list is complete.
    static_cast<void>(runs_.for_each(add_run, done_, max_elements));
    done_ += listed.elements;
    return listed;
  }

 private:
  Mutex mutex_;
  SelectedRuns runs_;
  std::uint64_t done_ = 0;
  std::size_t element_size_;
  bool only_rises_;
};

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Ssel_iter_create(hid_t space, size_t element_size, unsigned flags) {
  return entry([&] {
    constexpr unsigned kKnownFlags = H5S_SEL_ITER_GET_SEQ_LIST_SORTED | H5S_SEL_ITER_SHARE_WITH_DATASPACE;
    require(element_size > 0, "the element size must be positive");
    require((flags & ~kKnownFlags) == 0, "unknown iterator flag");
    const bool only_rises = (flags & H5S_SEL_ITER_GET_SEQ_LIST_SORTED) != 0;
    return add(std::make_shared<SelectionIterator>(runs_of_space(space), element_size, only_rises));
  });
}

herr_t H5Ssel_iter_get_seq_list(hid_t iterator, size_t max_runs, size_t max_elements, size_t* run_count,
                                size_t* element_count, hsize_t* offsets, size_t* lengths) {
  return entry([&] {
    require(run_count != nullptr && element_count != nullptr, "a count is a null pointer");
    const auto [runs, elements] = get<SelectionIterator>(iterator)->next(
        max_runs, max_elements, required(offsets, "offsets"), required(lengths, "lengths"));
    *run_count = runs;
    *element_count = elements;
  });
}

herr_t H5Ssel_iter_reset(hid_t iterator, hid_t space) {
  return entry([&] { get<SelectionIterator>(iterator)->reset(runs_of_space(space)); });
}

herr_t H5Ssel_iter_close(hid_t iterator) {
  return entry([&] { close_id(iterator, H5I_SPACE_SEL_ITER); });
}
