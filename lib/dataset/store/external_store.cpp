#include "lib/dataset/store/external_store.hpp"

#include "format/base/memory.hpp"
#include "format/base/pieces.hpp"
#include "format/header/message/external_files.hpp"
#include "format/heap/local_heap.hpp"
#include "lib/dataset/store/other_files.hpp"
#include "lib/dataset/store/plain_array.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {
namespace {

/// Saturates, so that an unlimited file makes the whole unlimited.
std::uint64_t external_capacity(std::span<const ExternalFile> files) {
  std::uint64_t capacity = 0;
  for (const ExternalFile& file : files) capacity = checked_add(capacity, file.size);
  return capacity;
}

Result<std::unique_ptr<Driver>> open_chosen(const RawFiles& chosen, std::string_view name, Access access) {
  if (chosen.files == nullptr) return fail(ErrorCode::invalid_argument, {"the driver of the raw files is null"});
  if (name == ".." || name.find_first_of("/\\:") != std::string_view::npos) {
    return fail(ErrorCode::denied, {"the name of the external file \"", name, "\" has a directory"});
  }
  SLAB5_TRY(Memory::allow_path(chosen.prefix.size() + name.size()));
  const std::string path = join({chosen.prefix, name});
  Result<std::unique_ptr<Driver>> driver = chosen.files->open(path, access);
  if (!driver) return driver.error().within(path);
  return driver;
}

/// The ranges of the files as one array, for one transfer or for many appends. It holds one file open at a time.
///
/// libhdf5 leaves a file short if its tail was never written, and that tail reads as zeros. A file has instead lost
/// bytes if it was longer earlier, if it ends within an element, or if the dataset's allocation time is early, for
/// which this class gives each file its whole length with the first write.
class ExternalBytes final : public ByteStore {
 public:
  ExternalBytes(DatasetContext& context, const DatasetDescription& description, std::span<const ExternalFile> files,
                Access access)
      : context_(context), description_(description), files_(files), access_(access) {}

  Result<void> read(std::uint64_t offset, MutableBytes target) const override {
    return for_each_piece(offset, target.size(), [&](const Piece& piece) -> Result<void> {
      if (checked_add(piece.at, piece.size) > size_) SLAB5_TRY(reach_past_end(piece));
      return driver_->read(piece.at, piece.of(target));
    });
  }

  /// An error if a file ends before these elements do.
  Result<void> check_stored(std::uint64_t offset, std::uint64_t size) const {
    return for_each_piece(offset, size, [&](const Piece& piece) {
      return checked_add(piece.at, piece.size) > size_ ? too_short(piece) : Result<void>();
    });
  }

#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes, bool /*deferred*/) const override {
    return for_each_piece(offset, bytes.size(), [&](const Piece& piece) -> Result<void> {
      // A hole would put zeros in the place of what a file has lost.
      SLAB5_TRY(piece.at > size_ ? reach_past_end(piece) : extend_if_unwritten(piece, true));
      SLAB5_TRY(driver_->write(piece.at, piece.of(bytes)));
      return note_size(std::max(size_, piece.at + piece.size));
    });
  }

  /// After the dataset has grown from `old_size` bytes: extends the files that were whole. Missing ones stay so.
  Result<void> extend_from(std::uint64_t old_size) const {
    const auto extend_if_whole = [&](const Piece& piece) {
      return size_ >= used_in(piece.file.name, old_size).end ? extend(piece.file) : Result<void>();
    };
    std::uint64_t end = 0;
    for (const ExternalFile& file : files_) {
      const std::uint64_t start = std::max(end, old_size);
      end = std::min(checked_add(end, file.size), description_.byte_size());
      if (start >= end) continue;
      const Result<void> extended = for_each_piece(start, end - start, extend_if_whole);
      if (!extended && extended.error().code() != ErrorCode::not_found) return extended;
    }
    return {};
  }
#endif

  /// No commit knows of these files, so what has been written is made durable here.
  Result<void> sync() const {
    // A sync is never repeated, since the system may have dropped what it could not write.
    if (driver_ == nullptr || access_ == Access::read || !synced_) return synced_;
    if (context_.options().durability == Durability::kill && !driver_->costs().syncs_atomically) return {};
    return synced_ = about(driver_->sync(), *open_);
  }

 private:
  /// The part of a transfer that lies in one range.
  struct Piece {
    const ExternalFile& file;
    /// Where the range starts in the array.
    std::uint64_t range_start;
    /// Where the piece starts in the file, and in the transfer.
    std::uint64_t at;
    std::uint64_t done;
    std::uint64_t size;

    template <class Byte>
    [[nodiscard]] std::span<Byte> of(std::span<Byte> transfer) const {
      return transfer.subspan(static_cast<std::size_t>(done), static_cast<std::size_t>(size));
    }
  };
  struct UsedBytes {
    std::uint64_t start = unlimited;
    std::uint64_t end = 0;
  };

  static Result<void> about(const Result<void>& result, const ExternalFile& file) {
    return result ? result : within(result.error(), {"external file \"", file.name, "\""});
  }

  [[nodiscard]] bool keeps_files_whole() const { return description_.allocation_time == AllocationTime::early; }

  [[nodiscard]] Error too_short(const Piece& piece) const {
    return fail(ErrorCode::damaged,
                {"it has ", size_, " bytes, but elements lie up to byte ", checked_add(piece.at, piece.size)});
  }

  [[nodiscard]] bool ends_within_element(const Piece& piece) const {
    return size_ > piece.file.offset &&
           (piece.range_start + (size_ - piece.file.offset)) % description_.type.size() != 0;
  }

  /// An error unless what follows the open file's end may be taken for zeros.
  Result<void> reach_past_end(const Piece& piece) const {
    if (size_ < largest_size_) {
      return fail(ErrorCode::damaged, {"it was truncated while in use, from ", largest_size_, " to ", size_, " bytes"});
    }
    if (access_ != Access::read) SLAB5_TRY(extend_if_unwritten(piece, false));
    if (checked_add(piece.at, piece.size) <= size_ || context_.options().external.fill_missing_sources) return {};
    return keeps_files_whole() || ends_within_element(piece) ? too_short(piece) : Result<void>();
  }

  /// The hull of what the array's first `size` bytes take in the file of that name.
  [[nodiscard]] UsedBytes used_in(std::string_view name, std::uint64_t size) const {
    UsedBytes used;
    for (const ExternalFile& file : files_) {
      const std::uint64_t part = std::min(size, file.size);
      size -= part;
      if (part == 0 || file.name != name) continue;
      used = {std::min(used.start, file.offset), std::max(used.end, checked_add(file.offset, part))};
    }
    return used;
  }

  Result<void> extend_if_unwritten(const Piece& piece, bool is_written) const {
    if (!keeps_files_whole() || size_ > piece.file.offset) return {};
    const UsedBytes used = used_in(piece.file.name, description_.byte_size());
    const bool writes_all = is_written && piece.at <= size_ && piece.at + piece.size >= used.end;
    return size_ <= used.start && !writes_all ? extend(piece.file) : Result<void>();
  }

  /// Gives the open file its whole length, unless that would hide a truncation.
  Result<void> extend(const ExternalFile& file) const {
    const std::uint64_t end = used_in(file.name, description_.byte_size()).end;
    if (end <= size_ || size_ < largest_size_) return {};
    SLAB5_TRY(driver_->truncate(end));
    return note_size(end);
  }

  Result<void> note_size(std::uint64_t size) const {
    const Result<OtherFiles*> others = context_.other_files();
    size_ = size;
    largest_size_ = others ? (*others)->note_raw_size(open_->name, size) : size;
    return {};
  }

  Result<void> open(const ExternalFile& file) const {
    if (driver_ != nullptr && open_->name == file.name) return {};
    SLAB5_TRY(sync());
    driver_.reset();
    const RawFileChoice& chosen = context_.options().external.raw_files;
    const auto open_permitted = [&](OtherFiles* others) { return others->open_raw(file.name, access_); };
    SLAB5_TRY_ASSIGN(std::unique_ptr<Driver> driver, chosen ? open_chosen(*chosen, file.name, access_)
                                                            : context_.other_files().and_then(open_permitted));
    const Result<std::uint64_t> size = driver->size();
    if (!size) return about(size.error(), file);
    driver_ = std::move(driver);
    open_ = &file;
    return note_size(*size);
  }

  Result<void> for_each_piece(std::uint64_t offset, std::uint64_t size,
                              FunctionRef<Result<void>(const Piece&)> transfer) const {
    const Guard lock(mutex_);
    SLAB5_TRY(synced_);
    std::uint64_t done = 0;
    std::uint64_t end = 0;
    for (const ExternalFile& file : files_) {
      if (done == size) break;
      const std::uint64_t start = std::exchange(end, checked_add(end, file.size));
      const std::uint64_t next = offset + done;
      if (next >= end) continue;
      const Piece piece{file, start, checked_add(file.offset, next - start), done, std::min(size - done, end - next)};
      SLAB5_TRY(open(file));
      SLAB5_TRY(about(transfer(piece), file));
      done += piece.size;
    }
    return {};
  }

  DatasetContext& context_;
  const DatasetDescription& description_;
  std::span<const ExternalFile> files_;
  Access access_;
  mutable Mutex mutex_;
  mutable std::unique_ptr<Driver> driver_;
  mutable const ExternalFile* open_ = nullptr;
  /// The size of the open file, and the largest that it has been seen to have.
  mutable std::uint64_t size_ = 0;
  mutable std::uint64_t largest_size_ = 0;
  mutable Result<void> synced_;
};

class ExternalStore final : public ElementStore {
 public:
  ExternalStore(DatasetContext& context, DatasetDescription& description, ExternalFileList list)
      : ElementStore(context, description), list_(std::move(list)) {}

  Result<void> check_capacity() const {
    const std::uint64_t capacity = external_capacity(list_.files);
    if (description_.byte_size() <= std::min(capacity, kOverflow - 1)) return {};
    return damaged(Structure::object_header, description_.header,
                   {"its external files hold ", capacity, " bytes, but its elements take ", description_.byte_size()});
  }

  Result<void> read(const Region& region, const ReadTransfer& transfer) const override {
    return with_bytes(Access::read,
                      [&](const ExternalBytes& bytes) { return read_array(context_, bytes, region, transfer); });
  }
  Result<std::uint64_t> stored_size() const override { return description_.byte_size(); }
  Result<void> walk(ExtentVisitor visit) const override {
    SLAB5_TRY_BIND(const LocalHeap& heap, LocalHeap::open(context_.storage(), list_.heap));
    return heap.walk(visit);
  }
  Result<void> scan(ElementVisitor visit) const override {
    return with_bytes(Access::read, [&](const ExternalBytes& bytes) {
      return scan_array(context_, bytes, description_.byte_size(), description_.type.size(), visit);
    });
  }
  /// Only the first file that is too short. One that cannot be opened fails every read, so it needs no mention.
  Result<void> list_missing(std::vector<Error>& errors) const override {
    const Result<void> stored = with_bytes(
        Access::read, [&](const ExternalBytes& bytes) { return bytes.check_stored(0, description_.byte_size()); });
    if (!stored && stored.error().code() == ErrorCode::damaged) errors.push_back(stored.error());
    return {};
  }
  [[nodiscard]] bool is_external() const override { return true; }
  Result<void> describe(DatasetOptions& options) const override {
    options.external_files = list_.files;
    return {};
  }

#if SLAB5_WRITE
  Result<void> write(const Region& region, const WriteTransfer& transfer) override {
    if (transfer.is_deferred()) {
      return fail(
          ErrorCode::unsupported,
          {"variable-length values and references cannot be written to external files, which no commit covers"});
    }
    if (context_.storage().editor().in_savepoint())
      return fail(ErrorCode::unsupported, {"a transaction cannot change external files"});
    return with_bytes(Access::open_or_create, [&](const ExternalBytes& bytes) -> Result<void> {
      SLAB5_TRY(write_array(context_, bytes, region, transfer));
      // The write-back of the new shape syncs what is appended to a file that stays open.
      return kept_ && transfer.appends() ? Result<void>() : bytes.sync();
    });
  }
  Result<void> sync() override { return kept_ ? kept_->sync() : Result<void>(); }
  /// Only the first axis can change, so no element moves. What it exposes is whatever the files hold there.
  Result<void> resize(const Shape& old_shape, bool overwritten) override {
    const Shape& shape = description_.dataspace.shape;
    if (!shape.empty() && !std::equal(shape.begin() + 1, shape.end(), old_shape.begin() + 1)) {
      return fail(ErrorCode::invalid_argument, {"external storage can be resized only along the first axis"});
    }
    SLAB5_TRY(check_capacity());
    // Zeros that the write replaces at once would double the wear of flash memory.
    if (overwritten && context_.options().external.raw_files) {
      if (!kept_) kept_.emplace(context_, description_, list_.files, Access::open_or_create);
      return {};
    }
    if (description_.allocation_time != AllocationTime::early) return {};
    return with_bytes(Access::read_write, [&](const ExternalBytes& bytes) -> Result<void> {
      SLAB5_TRY(bytes.extend_from(old_shape.element_count() * description_.type.size()));
      // The write that follows syncs the same files.
      return overwritten ? Result<void>() : bytes.sync();
    });
  }
#endif

 private:
  Result<void> with_bytes(Access access, FunctionRef<Result<void>(const ExternalBytes&)> use) const {
    return kept_ ? use(*kept_) : use(ExternalBytes(context_, description_, list_.files, access));
  }

  ExternalFileList list_;
  /// From the first append on, if the caller has chosen the raw files' driver.
  std::optional<ExternalBytes> kept_;
};

}  // namespace

Result<std::unique_ptr<ElementStore>> open_external_store(DatasetContext& context, DatasetDescription& description,
                                                          const ObjectHeader& header) {
  Cursor in = header.cursor(header.find(MessageType::external_files).value_or(Message{}));
  SLAB5_TRY_ASSIGN(ExternalFileList list, decode_external_files(in, context.storage()));
  auto store = std::make_unique<ExternalStore>(context, description, std::move(list));
  SLAB5_TRY(store->check_capacity());
  return std::unique_ptr<ElementStore>(std::move(store));
}

#if SLAB5_WRITE

Result<void> encode_external_storage(Encoder& out, AddressSpace& space, const DatasetDescription& description,
                                     std::span<const ExternalFile> files) {
  const Dataspace& dataspace = description.dataspace;
  for (std::size_t axis = 1; axis < dataspace.rank(); ++axis) {
    if (dataspace.max_shape[axis] == dataspace.shape[axis]) continue;
    return fail(ErrorCode::invalid_argument, {"external storage can grow only along the first axis"});
  }
  if (external_capacity(files.first(files.size() - 1)) == unlimited) {
    return fail(ErrorCode::invalid_argument, {"only the last external file may be unlimited"});
  }
  const std::uint64_t needed = checked_multiply(dataspace.max_shape.element_count(), description.type.size());
  if (external_capacity(files) < needed && !dataspace.is_null) {
    return fail(ErrorCode::invalid_argument, {"the external files hold ", external_capacity(files),
                                              " bytes, too few for the maximum shape ", dataspace.max_shape});
  }
  return encode_external_files(out, files, space);
}

#endif

}  // namespace slab5::internal

slab5::RawFileChoice slab5::raw_files(DriverChoice files, std::string_view prefix) {
  return std::make_shared<internal::RawFiles>(internal::RawFiles{std::move(files), std::string(prefix)});
}
