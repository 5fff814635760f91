// An n-dimensional array in a file.
#pragma once

#include <slab5/dataset_types.hpp>
#include <slab5/function_ref.hpp>
#include <slab5/object.hpp>

namespace slab5 {

class SLAB5_API Dataset : public Object {
 public:
  /// Its type as memory holds it, which always serves for the untyped calls.
  Result<Datatype> datatype() const;
  /// The address of its datatype, if that is a committed one.
  Result<Address> committed_type() const;
  /// Its shape and maximum shape, with what has been appended so far.
  Result<Dataspace> dataspace() const;
  /// Empty for a scalar and for the null dataspace.
  Result<Shape> shape() const;
  /// The options that would create a dataset like this one, each stated in full but for `committed_type`.
  Result<DatasetOptions> options() const;
  Result<Layout> layout() const;
  /// Bytes that the elements take in the file.
  Result<std::uint64_t> stored_size() const;
  /// Which elements may hold values of their own, so that a reader can skip the rest of a sparse dataset. Elements in
  /// no entry all read as the fill value, and where entries overlap the later one holds. The map of a virtual dataset
  /// follows those of its sources; one that cannot be opened, or may have buffered chunks, counts as allocated.
  Result<std::vector<AllocationEntry>> allocation_map() const;
  /// Where contiguous elements start. Undefined for other layouts, and before the first write.
  Result<Address> data_address() const;

  /// The selected elements, converted to T: one element, a flat or a nested container, or an Array.
  /// A nested one has the selection's shape, less as many axes of length 1 as it must. An array type adds axes,
  /// and so does an opaque one, of bytes.
  template <class T>
  Result<T> read(const Selection& selection = {}, const TransferOptions& options = {}) const;
  /// Reads into the caller's container or span, which must have exactly the right size.
  template <class Target>
  Result<void> read_into(Target&& target, const Selection& selection = {}, const TransferOptions& options = {}) const;
  /// Overwrites the selected elements. A flat container must have as many; a nested one, their shape.
  template <class T>
  Result<void> write(const T& values, const Selection& selection = {}, const TransferOptions& options = {}) const;
  /// read() and write() for one member of a compound. Writing it keeps the others.
  template <class T>
  Result<T> read_column(std::string_view member, const Selection& selection = {},
                        const TransferOptions& options = {}) const;
  template <class T>
  Result<void> write_column(std::string_view member, const T& values, const Selection& selection = {},
                            const TransferOptions& options = {}) const;
  /// Adds one or more whole slices along the first unlimited axis. They are buffered, so an error of the disk or of a
  /// filter may come from a later call, at the latest from File::flush() or File::close().
  template <class T>
  Result<void> append(const T& values, Overflow overflow = Overflow::error) const;

  /// read_into(), write() and append() for a type that is known only at run time. The bytes are those of exactly the
  /// selected elements, or of the memory shape, or of whole slices.
  Result<void> read_elements(const Elements& target, const Selection& selection = {},
                             const TransferOptions& options = {}) const;
  Result<void> write_elements(const ConstElements& source, const Selection& selection = {},
                              const TransferOptions& options = {}) const;
  Result<void> append_elements(const ConstElements& source, Overflow overflow = Overflow::error) const;
  /// Streams the selected elements, in order, in batches that keep to the memory budget. A batch and the parts that
  /// it points to live until `receive` returns. It takes `const Elements&` and returns `Result<void>`. It may call the
  /// library, and may throw.
  template <class Receiver>
  Result<void> read_batches(const Datatype& type, Receiver&& receive, const Selection& selection = {},
                            Overflow overflow = Overflow::error) const;

  /// Grows or shrinks it within its maximum shape; a SWMR writer may only grow it. What that exposes reads as the fill
  /// value, or with external storage as what the files hold. Other datasets need chunks for it.
  Result<void> resize(const Shape& shape) const;
  /// Object::refresh(), with this view for as long as the dataset stays open. It does nothing to other layouts.
  Result<void> set_virtual_view(const VirtualView& view) const;
  /// The sources that a virtual dataset lacks or that are too small, and the external raw files that are too short.
  Result<std::vector<Error>> missing_sources() const;

  /// The chunks that are stored, in the order of the index. ErrorCode::wrong_type unless the dataset is chunked.
  Result<std::vector<ChunkInfo>> chunks() const;
  /// The one whose first element is at `offset`. ErrorCode::not_found if it has not been written.
  Result<ChunkInfo> chunk_info(const Shape& offset) const;
  /// A number that changes whenever this process changes chunks(), and with other edits of the file.
  Result<std::uint64_t> chunks_revision() const;
  /// Passes the elements to the driver, for a program that reads the file by itself at their addresses. Unlike
  /// File::flush() it promises nothing about a crash, and commits only if some bytes cannot get there otherwise.
  Result<void> write_out() const;
  Result<ChunkIndexKind> chunk_index() const;
  /// The stored bytes of the chunk whose first element is at `offset`, whatever filters this build has.
  /// ErrorCode::not_found if it has not been written.
  Result<RawChunk> read_chunk(const Shape& offset) const;
  /// Stores bytes that have been through the filters already, but for those in `filter_mask`. Without filters they
  /// are exactly a chunk's. Elements past the extent should hold the fill value, since growing may show them.
  /// ErrorCode::wrong_type for variable-length values and references.
  Result<void> write_chunk(const Shape& offset, std::span<const std::byte> bytes, std::uint32_t filter_mask = 0) const;

  /// A reference to some of its elements.
  Result<Reference> region_reference(const Selection& selection) const;

 private:
  using Object::Object;

  Result<void> stream_batches(const Datatype& type, FunctionRef<Result<void>(const Elements&)> receive,
                              const Selection& selection, Overflow overflow) const;
};

}  // namespace slab5
