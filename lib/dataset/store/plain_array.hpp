// Transfers to and from elements that lie row-major in a range of bytes: contiguous data, or an unfiltered chunk.
#pragma once

#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/element_store.hpp"

namespace slab5::internal {

/// Where an array's bytes are. Reads may come from many threads at once.
class ByteStore {
 public:
  virtual Result<void> read(std::uint64_t offset, MutableBytes target) const = 0;
  /// The bytes where they lie, if that is in memory, and else in `spare`.
  virtual Result<Bytes> fetch(std::uint64_t offset, std::uint64_t size, Buffer<>& spare) const;
#if SLAB5_WRITE
  /// `deferred` is as for Storage::write_deferred().
  virtual Result<void> write(std::uint64_t offset, Bytes bytes, bool deferred) const = 0;
#if SLAB5_FAVOURS_SPEED
  /// As Editor::start_gathering().
  [[nodiscard]] virtual bool start_gathering(std::uint64_t /*offset*/, std::uint64_t /*size*/) const { return false; }
#endif
#endif

 protected:
  ~ByteStore() = default;
};

/// Bytes of the HDF5 file itself.
class FileBytes final : public ByteStore {
 public:
  FileBytes(Storage& storage, Structure kind, Address address) : storage_(storage), address_(address), kind_(kind) {}

  [[nodiscard]] Address address() const { return address_; }
  Result<void> read(std::uint64_t offset, MutableBytes target) const override {
    return storage_.read(kind_, address_ + offset, target);
  }
  Result<Bytes> fetch(std::uint64_t offset, std::uint64_t size, Buffer<>& spare) const override;
#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes, bool deferred) const override;
#if SLAB5_FAVOURS_SPEED
  [[nodiscard]] bool start_gathering(std::uint64_t offset, std::uint64_t size) const override {
    return storage_.editor().start_gathering({address_.value + offset, size});
  }
#endif
#endif

 private:
  Storage& storage_;
  Address address_;
  Structure kind_;
};

/// The largest box of at most `elements` whose elements follow each other in the region's array.
Shape window_shape(const Region& region, std::uint64_t elements);

/// About how many bytes could be copied in the time that read_array() takes for `count` elements with this hull.
std::uint64_t cost_of_reading(const DatasetContext& context, std::uint64_t count, const Hull& hull,
                              std::size_t element_size);

/// One run, whose offset counts from the array's element `base`.
Result<void> read_run(const ByteStore& bytes, std::uint64_t base, const Runs& run, const ReadTransfer& transfer,
                      Buffer<>& window);
/// The array has the region's extent. These stream through a window that keeps to the budget, or need none.
/// The caller may keep `window` for the next array.
Result<void> read_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                        const ReadTransfer& transfer, Buffer<>& window);
inline Result<void> read_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                               const ReadTransfer& transfer) {
  Buffer<> window(context.budget());
  return read_array(context, bytes, region, transfer, window);
}
/// The same a window at a time, and on one thread; see DiskPace::stream.
Result<void> stream_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                          const ReadTransfer& transfer);
/// `size` bytes, in pieces of whole elements.
Result<void> scan_array(DatasetContext& context, const ByteStore& bytes, std::uint64_t size, std::size_t element_size,
                        ElementVisitor visit);

#if SLAB5_WRITE
Result<void> write_array(DatasetContext& context, const ByteStore& bytes, const Region& region,
                         const WriteTransfer& transfer);
/// Editor::write_in_memory() for the array at that address. False too for several runs.
bool write_run_in_memory(DatasetContext& context, Address array, const Runs& run, const WriteTransfer& transfer);
/// write_array(), with other threads to collect the elements where that pays.
Result<void> write_in_parallel(DatasetContext& context, const FileBytes& bytes, const Region& region,
                               const WriteTransfer& transfer);
#endif

}  // namespace slab5::internal
