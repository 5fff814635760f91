#include "lib/filter/pipeline.hpp"

#include <array>
#include <functional>

#include "format/value/filter_pipeline.hpp"
#include "lib/driver/huge_pages.hpp"
#include "lib/filter/built_in.hpp"
#include "lib/filter/pieces.hpp"
#include "lib/thread/thread_pool.hpp"

namespace slab5::internal {
namespace {

/// Keeps a long pipeline from a file from multiplying its filters' bounds into a vast buffer.
constexpr std::uint64_t kMostPipelineGrowth = 16;

bool is_skipped(std::uint32_t filter_mask, std::size_t index) { return (filter_mask >> index & 1U) != 0; }

Error failure_in(const Filter& filter, const Error& error) {
  return within(error, {"fails in ", describe_filter(filter)});
}

/// Room for `size` bytes, without the copy of the old content that growing would make.
Result<MutableBytes> reuse_buffer(Buffer<>& buffer, std::uint64_t size) {
  const bool is_new = size > buffer.capacity();
  if (is_new) buffer = Buffer<>(buffer.budget());
  SLAB5_TRY(buffer.resize(size));
  if (is_new) prefer_huge_pages(buffer.data(), buffer.size());
  return buffer.span();
}

}  // namespace

/// What one running call uses. Between two filters a chunk lies in one of two buffers.
class FilterWorkspace final : public CodecCall {
 public:
  explicit FilterWorkspace(Budget& budget) : stages_{Buffer<>(budget), Buffer<>(budget)}, scratch_(budget) {}

  void prepare(const Filter& filter, MutableBytes room) {
    running_ = filter.id;
    parameters = filter.parameters;
    is_optional = filter.optional;
    output = room;
  }
  /// The buffer that does not hold `input`.
  Buffer<>& free_stage() {
    const Buffer<>& first = stages_[0];
    const bool is_taken =
        std::less_equal()(first.begin(), input.data()) && std::less()(input.data(), first.begin() + first.capacity());
    return stages_[is_taken ? 1 : 0];
  }

  Result<MutableBytes> scratch(std::uint64_t size) override { return reuse_buffer(scratch_, size); }
  std::unique_ptr<CodecState>& state() override {
    for (auto& [id, state] : states_) {
      if (id == running_) return state;
    }
    return states_.emplace_back(running_, nullptr).second;
  }

#if SLAB5_FAVOURS_SPEED
  Result<void> share_out(std::size_t count, PieceTask task);

  Codecs* codecs = nullptr;
  /// Null unless other threads may help with this chunk.
  ThreadPool* pool = nullptr;
#endif
  FilterWorkspace* next_idle = nullptr;

 private:
  std::array<Buffer<>, 2> stages_;
  Buffer<> scratch_;
  FilterId running_{};
  std::vector<std::pair<FilterId, std::unique_ptr<CodecState>>> states_;
};

class Codecs::WorkspaceLease {
 public:
  WorkspaceLease(Codecs& codecs, Bytes input, [[maybe_unused]] ThreadPool* pool = nullptr) : codecs_(codecs) {
    const Guard guard(codecs.mutex_);
    workspace_ = codecs.idle_ != nullptr ? codecs.idle_ : new FilterWorkspace(codecs.budget_);
    codecs.idle_ = workspace_->next_idle;
    workspace_->input = input;
    workspace_->verify_checksums = codecs.options_.verify_checksums;
#if SLAB5_FAVOURS_SPEED
    workspace_->codecs = &codecs;
    workspace_->pool = pool;
#endif
  }
  WorkspaceLease(const WorkspaceLease&) = delete;
  WorkspaceLease& operator=(const WorkspaceLease&) = delete;
  ~WorkspaceLease() {
    const Guard guard(codecs_.mutex_);
    workspace_->next_idle = std::exchange(codecs_.idle_, workspace_);
  }

  FilterWorkspace& operator*() const { return *workspace_; }

 private:
  Codecs& codecs_;
  FilterWorkspace* workspace_;
};

#if SLAB5_FAVOURS_SPEED

Result<void> FilterWorkspace::share_out(std::size_t count, PieceTask task) {
  return pool->parallel_for(count, [&](std::size_t index, unsigned /*worker*/) {
    const Codecs::WorkspaceLease lease(*codecs, {});
    FilterWorkspace& piece = *lease;
    piece.running_ = running_;
    piece.parameters = parameters;
    return task(index, piece);
  });
}

std::size_t count_pieces(const CodecCall& call) {
  const bool is_shared = static_cast<const FilterWorkspace&>(call).pool != nullptr;
  return is_shared ? std::max<std::size_t>(1, call.input.size() / kPieceOfAChunk) : 1;
}

Result<void> share_out(CodecCall& call, std::size_t count, PieceTask task) {
  return static_cast<FilterWorkspace&>(call).share_out(count, task);
}

#endif

Codecs::Codecs(const FileOptions& options, Budget& budget) : options_(options), budget_(budget) { budget_.add(*this); }

Codecs::~Codecs() {
  budget_.remove(*this);
  drop_idle();
}

void Codecs::reclaim(std::size_t /*bytes*/) {
  if (!mutex_.try_lock()) return;
  drop_idle();
  mutex_.unlock();
}

void Codecs::drop_idle() {
  while (kHas<Feature::filters> && idle_ != nullptr) delete std::exchange(idle_, idle_->next_idle);
}

const Codec* Codecs::find(FilterId id) const {
  for (const auto& codec : options_.codecs) {
    if (codec != nullptr && codec->id() == id) return codec.get();
  }
  const Codec* const found = options_.find_codec ? options_.find_codec(id) : nullptr;
  return found != nullptr ? found : built_in_codec(id);
}

bool Pipeline::runs_on_any_thread() const {
  if (!SLAB5_THREADS) return true;
  return std::all_of(filters_.begin(), filters_.end(), [&](const Filter& filter) {
    const Codec* const codec = codecs_->find(filter.id);
    return codec == nullptr || codec->runs_on_any_thread();
  });
}

Result<void> Pipeline::check_codecs(std::uint32_t filter_mask) const {
  if (empty()) return {};
  for (std::size_t index = 0; index < filters_.size(); ++index) {
    const Filter& filter = filters_[index];
    if (!is_skipped(filter_mask, index) && codecs_->find(filter.id) == nullptr) return missing_codec(filter);
  }
  return {};
}

std::uint64_t Pipeline::bound_before(std::size_t end, std::uint32_t filter_mask, std::uint64_t plain_size) const {
  std::uint64_t bound = plain_size;
  for (std::size_t index = 0; index < end; ++index) {
    const Filter& filter = filters_[index];
    if (!is_skipped(filter_mask, index)) bound = codecs_->find(filter.id)->encoded_bound(filter.parameters, bound);
  }
  return std::min(bound, checked_multiply(kMostPipelineGrowth, plain_size + 4 * kKiB));
}

Result<void> Pipeline::decode(Bytes stored, std::uint32_t filter_mask, MutableBytes plain) const {
  SLAB5_TRY_ASSIGN(const std::size_t size, decode_at_most(stored, filter_mask, plain));
  return size == plain.size() ? Result<void>() : wrong_decoded_size(size, plain.size());
}

Result<std::size_t> Pipeline::decode_at_most(Bytes stored, std::uint32_t filter_mask, MutableBytes plain) const {
  SLAB5_NEEDS(filters);
  SLAB5_TRY(check_codecs(filter_mask));
  const Codecs::WorkspaceLease lease(*codecs_, stored);
  FilterWorkspace& call = *lease;
  const auto first = static_cast<std::size_t>(std::countr_one(filter_mask));
  for (std::size_t index = filters_.size(); index-- > first;) {
    if (is_skipped(filter_mask, index)) continue;
    MutableBytes room = plain;
    if (index != first) {
      SLAB5_TRY_ASSIGN(room, reuse_buffer(call.free_stage(), bound_before(index, filter_mask, plain.size())));
    }
    const Filter& filter = filters_[index];
    call.prepare(filter, room);
    const Codec::Output decoded = codecs_->find(filter.id)->decode(call);
    if (!decoded) return failure_in(filter, decoded.error());
    call.input = *decoded;
  }
  if (call.input.size() > plain.size()) return wrong_decoded_size(call.input.size(), plain.size());
  if (call.input.data() != plain.data()) copy_bytes(call.input, plain.data());
  return call.input.size();
}

#if SLAB5_WRITE

Result<void> Codecs::configure(std::span<Filter> filters, const ChunkDescription& chunk) const {
  if (filters.size() > kMaxFilters) {
    return fail(ErrorCode::invalid_argument, {"a dataset takes ", kMaxFilters, " filters, not ", filters.size()});
  }
  for (Filter& filter : filters) {
    if (filter.id == FilterId{}) return fail(ErrorCode::invalid_argument, {"0 is no filter's number"});
    const Codec* const codec = find(filter.id);
    if (codec == nullptr) continue;
    if (auto done = codec->configure(filter, chunk); !done) return done.error().within(describe_filter(filter));
    if (filter.name.empty()) filter.name = filter_name(filter.id);
  }
  return {};
}

namespace {

/// Some readers ignore filter masks, so a filter is skipped only where libhdf5 and its plugins skip it: if it fails.
/// There szip, lzf and blosc get no more room than their input takes, so they also fail on a chunk that they enlarge.
bool should_skip(const Filter& filter, Bytes input, const Codec::Output& encoded) {
  if (!filter.optional) return false;
  // Skipping for want of memory would make the file's bytes depend on the machine.
  if (!encoded) return encoded.error().code() != ErrorCode::limit;
  // szip's room does not include the size in front of its stream.
  if (filter.id == FilterId::szip) return encoded->size() > input.size() + sizeof(std::uint32_t);
  return (filter.id == FilterId::lzf || filter.id == FilterId::blosc) && encoded->size() > input.size();
}

}  // namespace

Result<std::uint32_t> Pipeline::encode(Bytes plain, Buffer<>& stored, ThreadPool* pool) const {
  SLAB5_NEEDS(filters);
  SLAB5_TRY(check_codecs());
  const Codecs::WorkspaceLease lease(*codecs_, plain, pool);
  FilterWorkspace& call = *lease;
  std::uint32_t filter_mask = 0;
  for (std::size_t index = 0; index < filters_.size(); ++index) {
    const Filter& filter = filters_[index];
    const Codec& codec = *codecs_->find(filter.id);
    Buffer<>& target = index + 1 == filters_.size() ? stored : call.free_stage();
    SLAB5_TRY_ASSIGN(const auto room, reuse_buffer(target, codec.encoded_bound(filter.parameters, call.input.size())));
    call.prepare(filter, room);
    call.holds_elements = call.input.data() == plain.data() && call.input.size() == plain.size();
    const Codec::Output encoded = codec.encode(call);
    if (should_skip(filter, call.input, encoded)) {
      filter_mask |= 1U << index;
    } else if (encoded) {
      call.input = *encoded;
    } else {
      return failure_in(filter, encoded.error());
    }
  }
  SLAB5_TRY(stored.resize(call.input.size()));
  if (call.input.data() != stored.data()) copy_bytes(call.input, stored.data());
  return filter_mask;
}

#endif

}  // namespace slab5::internal
