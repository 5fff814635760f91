// Runs a list of filters over chunks.
#pragma once

#include <slab5/codec.hpp>
#include <slab5/file_options.hpp>

#include "format/base/buffer.hpp"
#include "format/base/failure.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

class FilterWorkspace;
class ThreadPool;

/// One file's codecs, and the buffers and codec states that its pipelines reuse. Each running call borrows a set of
/// those, so all here is thread-safe; the budget takes the idle ones back. Making one allocates nothing.
class Codecs final : private Reclaimer {
 public:
  /// Both must outlive it. Like Budget::add(), making and destroying it must not run beside an allocation.
  Codecs(const FileOptions& options, Budget& budget);
  Codecs(const Codecs&) = delete;
  Codecs& operator=(const Codecs&) = delete;
  ~Codecs();

  /// The caller's codec, or else the built-in one, or else null.
  [[nodiscard]] const Codec* find(FilterId id) const;

#if SLAB5_WRITE
  /// Checks a new dataset's filters and completes their parameters and names, also if they were another dataset's.
  /// A filter without a codec stays as it is, so that raw chunks can be copied.
  Result<void> configure(std::span<Filter> filters, const ChunkDescription& chunk) const;
#endif

 private:
  friend class FilterWorkspace;
  friend class Pipeline;
  class WorkspaceLease;

  void reclaim(std::size_t bytes) override;
  void drop_idle();

  const FileOptions& options_;
  Budget& budget_;
  Mutex mutex_;
  FilterWorkspace* idle_ = nullptr;
};

inline Error wrong_decoded_size(std::size_t size, std::size_t expected) {
  return fail(ErrorCode::damaged, {"decodes to ", size, " bytes, not ", expected});
}

/// A view of a filter list: it costs nothing to make or copy, and is thread-safe. Errors are worded to follow the
/// chunk's name and a space: "needs filter 32015 (zstd), which this build lacks", "fails in filter 3 ...".
class Pipeline {
 public:
  /// Both must outlive it.
  Pipeline(Codecs& codecs, std::span<const Filter> filters) : codecs_(&codecs), filters_(filters) {}

  [[nodiscard]] bool empty() const { return !kHas<Feature::filters> || filters_.empty(); }
  [[nodiscard]] bool runs_on_any_thread() const;
  /// An error if a filter that `filter_mask` does not skip has no codec. decode() and encode() check this too.
  Result<void> check_codecs(std::uint32_t filter_mask = 0) const;

  /// Undoes the filters that the mask does not skip. They must give exactly `plain.size()` bytes. The last one
  /// writes straight into `plain`, which must not overlap `stored` and is undefined after a failure.
  Result<void> decode(Bytes stored, std::uint32_t filter_mask, MutableBytes plain) const;
  /// The same, but they may give fewer bytes. Returns how many.
  Result<std::size_t> decode_at_most(Bytes stored, std::uint32_t filter_mask, MutableBytes plain) const;

#if SLAB5_WRITE
  /// How many buffers of a chunk's size encode() may need.
  [[nodiscard]] std::size_t buffers() const { return std::min<std::size_t>(filters_.size(), 3) + 1; }
  /// Whether a filter that cannot be skipped gets the output of another, which it may refuse whatever the values.
  [[nodiscard]] bool may_refuse() const {
    return std::any_of(filters_.begin() + 1, filters_.end(),
                       [](const Filter& filter) { return !filter.optional && filter.id != FilterId::fletcher32; });
  }
  /// Replaces the content of `stored`, whose capacity is worth keeping for the next chunk. Returns the filter mask:
  /// the optional filters that were skipped. With a `pool`, some codecs encode a large chunk in pieces, which gives
  /// other bytes, but the same for any number of threads.
  Result<std::uint32_t> encode(Bytes plain, Buffer<>& stored, ThreadPool* pool = nullptr) const;
#endif

 private:
  /// The most bytes that a chunk has when it reaches filter `end`.
  [[nodiscard]] std::uint64_t bound_before(std::size_t end, std::uint32_t filter_mask, std::uint64_t plain_size) const;

  Codecs* codecs_;
  std::span<const Filter> filters_;
};

}  // namespace slab5::internal
