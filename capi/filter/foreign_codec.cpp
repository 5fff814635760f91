#include "capi/filter/foreign_codec.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "capi/base/threads.hpp"
#include "capi/filter/registry.hpp"

namespace slab5::capi {
namespace {

/// A buffer of the kind that a filter's function frees and replaces.
struct FilterBuffer final : CodecState {
  FilterBuffer() = default;
  FilterBuffer(const FilterBuffer&) = delete;
  FilterBuffer& operator=(const FilterBuffer&) = delete;
  ~FilterBuffer() override { std::free(bytes); }

  void* bytes = nullptr;
};

/// It runs whichever function has its number at the time.
class ForeignCodec final : public Codec {
 public:
  explicit ForeignCodec(FilterId id) : id_(id) {}

  [[nodiscard]] FilterId id() const override { return id_; }
  Output decode(CodecCall& call) const override {
    return run(call, H5Z_FLAG_REVERSE | (call.verify_checksums ? 0 : H5Z_FLAG_SKIP_EDC));
  }
  Output encode(CodecCall& call) const override { return run(call, 0); }
  /// Nothing is known of it, and its own results may be larger still.
  [[nodiscard]] std::uint64_t encoded_bound(std::span<const std::uint32_t> parameters,
                                            std::uint64_t size) const override {
    return Codec::encoded_bound(parameters, size > UINT64_MAX / 2 ? size : 2 * size);
  }
  [[nodiscard]] bool runs_on_any_thread() const override { return false; }

 private:
  Output run(CodecCall& call, unsigned flags) const {
    const auto filter = find_filter(static_cast<H5Z_filter_t>(id_));
    if (filter == nullptr || filter->run == nullptr) {
      return Error(ErrorCode::unsupported, "it is not registered, and no plugin in HDF5_PLUGIN_PATH has it");
    }
    auto buffer = std::make_unique<FilterBuffer>();
    std::size_t room = std::max<std::size_t>(call.input.size(), 1);
    buffer->bytes = std::malloc(room);
    if (buffer->bytes == nullptr) return Error(ErrorCode::limit, "out of memory");
    std::copy(call.input.begin(), call.input.end(), static_cast<std::byte*>(buffer->bytes));

    // std::uint32_t is no `unsigned` on every target.
    const std::vector<unsigned> parameters(call.parameters.begin(), call.parameters.end());
    const std::lock_guard lock(mutex_);
    const std::size_t size = filter->run(flags | (call.is_optional ? H5Z_FLAG_OPTIONAL : 0), parameters.size(),
                                         parameters.data(), call.input.size(), &room, &buffer->bytes);
    if (size == 0 || buffer->bytes == nullptr) return Error(ErrorCode::io, "the filter returned failure");
    const std::span result(static_cast<const std::byte*>(buffer->bytes), size);
    call.state() = std::move(buffer);
    return result;
  }

  FilterId id_;
  /// libhdf5 runs one filter at a time, so some keep their state in variables of their own.
  mutable RecursiveMutex mutex_;
};

}  // namespace

const Codec* find_foreign_codec(FilterId id) {
  if (runs_built_in(static_cast<H5Z_filter_t>(id))) return nullptr;
  static Mutex mutex;
  static auto& codecs = *new std::map<FilterId, ForeignCodec>;
  const std::lock_guard lock(mutex);
  return &codecs.try_emplace(id, id).first->second;
}

}  // namespace slab5::capi
