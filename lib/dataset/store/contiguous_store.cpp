#include "lib/dataset/store/contiguous_store.hpp"

#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/store/column_strips.hpp"
#include "lib/dataset/store/distant_array.hpp"
#include "lib/dataset/store/expect_elements.hpp"
#include "lib/dataset/store/fill.hpp"

namespace slab5::internal {
namespace {

class ContiguousStore final : public ElementStore {
 public:
  ContiguousStore(DatasetContext& context, DatasetDescription& description) : ElementStore(context, description) {}

  Result<void> read(const Region& region, const ReadTransfer& transfer) const override {
    if (!is_allocated()) return transfer.fill(description_.fill(), region);
    if (context_.storage().prefetcher() != nullptr)
      return read_distant_array(context_, extent().address, region, transfer);
#if SLAB5_FAVOURS_SPEED
    SLAB5_TRY_ASSIGN(const bool is_done, strips_.read(bytes(), region, transfer));
    if (is_done) return {};
    note_read(region.size(), region.hull());
    const DiskPace pace = start_disk_reads(context_.storage(), extent().address, region, transfer.stored_size());
    if (pace == DiskPace::stream && transfer.is_copy()) return stream_array(context_, bytes(), region, transfer);
#endif
    return read_array(context_, bytes(), region, transfer);
  }
#if SLAB5_FAVOURS_SPEED
  Result<bool> read_rectangle(const Rectangle& rectangle, const ReadTransfer& transfer) const override {
    if (!is_allocated() || context_.storage().prefetcher() != nullptr) return false;
    const Runs runs = rectangle.runs_in(description_.dataspace.shape);
    if (runs.count != 1 || runs.length * transfer.stored_size() > context_.window_size()) return false;
    note_read(runs.length, runs.hull());
    Buffer<> window(context_.budget());
    SLAB5_TRY(read_run(bytes(), 0, runs, transfer, window));
    return true;
  }
#endif
  Result<std::uint64_t> stored_size() const override { return is_allocated() ? extent().size : 0; }
  Result<void> walk(ExtentVisitor visit) const override {
    return is_allocated() && extent().size != 0 ? visit(extent()) : Result<void>();
  }
  Result<void> scan(ElementVisitor visit) const override {
    return scan_array(context_, bytes(), is_allocated() ? description_.byte_size() : 0, description_.type.size(),
                      visit);
  }

#if SLAB5_WRITE
  Result<void> write(const Region& region, const WriteTransfer& transfer) override {
    if (is_allocated()) return write_in_parallel(context_, bytes(), region, transfer);
    SLAB5_TRY(save_value(description_.layout.address));
    SLAB5_TRY(description_.allocate_contiguous(context_.storage()));
    if (description_.header.defined()) SLAB5_TRY(description_.store_layout(context_.storage()));
    if (region.is_pattern() && region.size() == description_.dataspace.element_count() && !transfer.is_partial()) {
      return write_in_parallel(context_, bytes(), region, transfer.fresh());
    }
    SLAB5_TRY(fill_new_space(context_, description_, extent()));
    return write_array(context_, bytes(), region, transfer);
  }

#if SLAB5_FAVOURS_SPEED
  bool write_in_memory(const Rectangle& rectangle, const WriteTransfer& transfer) override {
    return is_allocated() &&
           write_run_in_memory(context_, extent().address, rectangle.runs_in(description_.dataspace.shape), transfer);
  }
#endif

  [[nodiscard]] bool overwrites_values() const override {
    return is_allocated() && !points_elsewhere(description_.type);
  }
#endif

 private:
  [[nodiscard]] bool is_allocated() const { return description_.layout.address.defined(); }
  [[nodiscard]] Extent extent() const {
    return {Structure::raw_data, description_.layout.address, description_.layout.size};
  }
  [[nodiscard]] FileBytes bytes() const {
    return {context_.storage(), Structure::raw_data, description_.layout.address};
  }

#if SLAB5_FAVOURS_SPEED
  void note_read(std::uint64_t count, const Hull& hull) const {
    // The device reads ahead of runs that follow each other.
    const bool follows = last_end_.load(std::memory_order_relaxed) == hull.offset;
    last_end_.store(static_cast<std::size_t>(hull.offset + hull.length), std::memory_order_relaxed);
    if (!follows || hull.runs != 1) note_scattered_read(count, hull);
  }

  mutable ColumnStrips strips_{context_, description_};
  /// The offset behind the last read's elements.
  mutable std::atomic<std::size_t> last_end_ = 0;
#endif
};

/// The elements within a layout message, for the length of one call.
class CompactBytes final : public ByteStore {
 public:
  static Result<CompactBytes> open(AddressSpace& space, const DatasetDescription& description) {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space, description.header));
    const std::optional<Message> message = header.find(MessageType::layout);
    if (!message || !fits_within(description.layout.compact_offset, description.byte_size(), message->size)) {
      return damaged(Structure::object_header, description.header, {"the compact elements are gone"});
    }
    return CompactBytes(space, header.block(*message), message->offset + description.layout.compact_offset);
  }

  Result<void> read(std::uint64_t offset, MutableBytes target) const override {
    copy_bytes(at(offset, target.size()), target.data());
    return {};
  }
  Result<Bytes> fetch(std::uint64_t offset, std::uint64_t size, Buffer<>& /*spare*/) const override {
    return at(offset, size);
  }
#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes, bool /*deferred*/) const override {
    SLAB5_TRY_ASSIGN(const MutableBytes target, space_->modify(block_, start_ + offset, bytes.size()));
    copy_bytes(bytes, target.data());
    return {};
  }
#endif

 private:
  CompactBytes(AddressSpace& space, Block block, std::size_t start)
      : space_(&space), block_(std::move(block)), start_(start) {}

  [[nodiscard]] Bytes at(std::uint64_t offset, std::uint64_t size) const {
    return block_.bytes().subspan(start_ + static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
  }

  [[maybe_unused]] AddressSpace* space_;
  Block block_;
  std::size_t start_;
};

class CompactStore final : public ElementStore {
 public:
  CompactStore(DatasetContext& context, DatasetDescription& description) : ElementStore(context, description) {}

  Result<void> read(const Region& region, const ReadTransfer& transfer) const override {
    SLAB5_TRY_BIND(const CompactBytes& bytes, CompactBytes::open(context_.storage(), description_));
    return read_array(context_, bytes, region, transfer);
  }
  Result<std::uint64_t> stored_size() const override { return description_.layout.size; }
  Result<void> scan(ElementVisitor visit) const override {
    SLAB5_TRY_BIND(const CompactBytes& bytes, CompactBytes::open(context_.storage(), description_));
    return scan_array(context_, bytes, description_.byte_size(), description_.type.size(), visit);
  }

#if SLAB5_WRITE
  Result<void> write(const Region& region, const WriteTransfer& transfer) override {
    SLAB5_TRY_BIND(const CompactBytes& bytes, CompactBytes::open(context_.storage(), description_));
    return write_array(context_, bytes, region, transfer);
  }
#endif
};

Result<void> check_stated_size(const DatasetDescription& description) {
  const std::uint64_t needed = description.byte_size();
  if (needed != kOverflow && needed <= description.layout.size) return {};
  return damaged(Structure::object_header, description.header,
                 {"the layout has ", description.layout.size, " bytes for ", description.dataspace.element_count(),
                  " elements of ", description.type.size()});
}

}  // namespace

Result<std::unique_ptr<ElementStore>> open_contiguous_store(DatasetContext& context, DatasetDescription& description) {
  LayoutMessage& layout = description.layout;
  if (layout.version < 3) layout.size = description.byte_size();
  if (layout.address.defined() && description.byte_size() != 0) {
    SLAB5_TRY(check_stated_size(description));
    SLAB5_TRY(context.storage().check_bounds({Structure::raw_data, layout.address, description.byte_size()}));
  }
  return std::make_unique<ContiguousStore>(context, description);
}

Result<std::unique_ptr<ElementStore>> open_compact_store(DatasetContext& context, DatasetDescription& description) {
  SLAB5_TRY(check_stated_size(description));
  return std::make_unique<CompactStore>(context, description);
}

}  // namespace slab5::internal
