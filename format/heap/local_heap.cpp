#include "format/heap/local_heap.hpp"

#include "format/base/memory.hpp"

namespace slab5::internal {

Result<LocalHeap> LocalHeap::open(AddressSpace& space, Address address) {
  LocalHeap heap(space);
  SLAB5_TRY_ASSIGN(heap.header_, space.load({Structure::local_heap, address, heap.header_size()}));
  Cursor in = heap.header_.cursor();
  in.signature("HEAP");
  in.version(0, 0);
  in.skip(3);
  heap.data_size_ = in.length("data segment size");
  heap.free_list_ = in.length_or_unlimited("offset to head of free list");
  heap.data_ = in.address("address of data segment");
  SLAB5_TRY(in.status());
  SLAB5_TRY(space.check_bounds({Structure::local_heap_data, heap.data_, heap.data_size_}));
  if (Prefetcher* const prefetcher = space.prefetcher()) {
    // A search for one name meets several slices, one after another.
    prefetcher->expect(heap.data_, std::min<std::uint64_t>(heap.data_size_, 4 * kMiB));
  }
  // The specification ends the list with all ones, and libhdf5 with 1.
  if (heap.free_list_ == unlimited) heap.free_list_ = kEndOfFreeList;
  return heap;
}

std::uint64_t LocalHeap::header_size() const {
  const Sizes sizes = space_->sizes();
  return round_up(8 + 2 * sizes.length + sizes.offset, kAlignment);
}

Extent LocalHeap::slice_extent(std::uint64_t offset) const {
  const std::uint64_t start = offset - offset % kSliceSize;
  return {Structure::local_heap_data, data_ + start, std::min(kSliceSize, data_size_ - start)};
}

Result<Bytes> LocalHeap::bytes_from(std::uint64_t offset) {
  if (offset >= data_size_) {
    return damaged(Structure::local_heap, address(), {"offset ", offset, " lies outside its ", data_size_, " bytes"});
  }
  const Extent extent = slice_extent(offset);
  if (!slice_ || slice_.address() != extent.address) {
    SLAB5_TRY_ASSIGN(slice_, space_->load(extent));
  }
  return slice_.bytes().subspan(static_cast<std::size_t>(offset % kSliceSize));
}

Result<std::string> LocalHeap::string_at(std::uint64_t offset) {
  std::string text;
  SLAB5_TRY(read_string(offset, text));
  return text;
}

Result<void> LocalHeap::read_string(std::uint64_t offset, std::string& text) {
  text.clear();
  while (true) {
    SLAB5_TRY_ASSIGN(const Bytes bytes, bytes_from(offset + text.size()));
    const std::size_t end = as_text(bytes).find('\0');
    const std::size_t size = std::min(end, bytes.size());
    SLAB5_TRY(Memory::require(2 * text.size() + size));
    text.append(as_text(bytes).data(), size);
    if (end != std::string_view::npos) return {};
    if (text.size() > space_->budget().limit()) {
      return fail(ErrorCode::limit, {"a name is longer than the memory limit of ", space_->budget().limit(), " bytes"});
    }
  }
}

Result<int> LocalHeap::compare(std::uint64_t offset, std::string_view text) {
  for (std::size_t at = 0;;) {
    SLAB5_TRY_ASSIGN(const Bytes bytes, bytes_from(offset + at));
    for (const std::byte byte : bytes) {
      const int stored = std::to_integer<int>(byte);
      if (at == text.size()) return stored;
      if (stored == 0) return -1;
      const int difference = stored - static_cast<unsigned char>(text[at++]);
      if (difference != 0) return difference;
    }
  }
}

Result<void> LocalHeap::walk(ExtentVisitor visit) const {
  SLAB5_TRY(visit(header_.extent()));
  for (std::uint64_t offset = 0; offset < data_size_; offset += kSliceSize) SLAB5_TRY(visit(slice_extent(offset)));
  return {};
}

}  // namespace slab5::internal
