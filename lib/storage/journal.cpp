// Finds, checks, applies and writes the commit journal.
#include "lib/storage/journal.hpp"

#include "format/base/checksum.hpp"
#include "format/base/encoder.hpp"

namespace slab5::internal {

Result<std::optional<Journal>> Journal::find(Device& device) {
  const std::optional<Journal> none;
  const std::uint64_t end = device.members()[0].stored;
  if (end < kTrailerSize) return none;
  std::array<std::byte, kTrailerSize> trailer{};
  SLAB5_TRY(device.read(end - kTrailerSize, trailer, Locality::scattered));
  const DecodeContext context;
  Cursor in(trailer, context, Structure::raw_data, {});
  in.signature(kSignature);
  const std::uint32_t version = in.u32("version");
  const Range records{in.u64("address of the records"), in.u64("size of the records")};
  const Bytes summed = in.all().first(in.position());
  if (!in.ok() || checked_add(records.start, records.size) != end - kTrailerSize) return none;

  const Journal journal(device, records);
  SLAB5_TRY_ASSIGN(const std::uint32_t checksum, journal.checksum());
  if (in.u32("checksum") != lookup3(summed, checksum)) return none;
  if (version != kVersion) {
    return fail(ErrorCode::unsupported,
                {"it has an unfinished commit with a journal of version ", version, ", not ", kVersion});
  }
  SLAB5_TRY_ASSIGN(const bool fits, journal.fits_file());
  return fits ? std::optional(journal) : none;
}

Result<std::uint32_t> Journal::checksum() const {
  static_assert(kPieceSize == 512, "the checksum is chained over pieces of this size");
  std::uint32_t sum = 0;
  SLAB5_TRY(for_each_piece(records_.size, [&](std::uint64_t offset, MutableBytes piece) {
    Result<void> result = device_->read(records_.start + offset, piece, Locality::clustered);
    sum = lookup3(piece, sum);
    return result;
  }));
  return sum;
}

Result<void> Journal::for_each(FunctionRef<Result<void>(const Record&)> visit) const {
  for (std::uint64_t at = records_.start; at < records_.end();) {
    std::array<std::byte, kRecordPrefixSize> prefix{};
    SLAB5_TRY(device_->read(at, prefix, Locality::clustered));
    const DecodeContext context;
    Cursor in(prefix, context, Structure::raw_data, {});
    const Record record{{in.u64("address"), in.u64("size")}, checked_add(at, kRecordPrefixSize)};
    at = checked_add(record.content, checked_multiply(record.target.size, 2));
    const DeviceMember& member = device_->member_at(record.target.start);
    const std::uint64_t bound = member.start == 0 ? records_.start : member.stored;
    if (at > records_.end() || !fits_within(record.target.start, record.target.size, bound)) {
      return fail(ErrorCode::damaged,
                  {"damaged commit journal at address ", records_.start, ": a record is out of bounds"});
    }
    SLAB5_TRY(visit(record));
  }
  return {};
}

Result<bool> Journal::fits_file() const {
  bool fits = true;
  SLAB5_TRY(for_each([&](const Record& record) {
    return for_each_piece(record.target.size, [&](std::uint64_t offset, MutableBytes present) -> Result<void> {
      std::array<std::byte, kPieceSize> before{};
      std::array<std::byte, kPieceSize> after{};
      const std::uint64_t content = record.content + offset;
      SLAB5_TRY(device_->read(record.target.start + offset, present, Locality::clustered));
      SLAB5_TRY(device_->read(content, {before.data(), present.size()}, Locality::clustered));
      SLAB5_TRY(device_->read(content + record.target.size, {after.data(), present.size()}, Locality::clustered));
      for (std::size_t i = 0; i < present.size(); ++i)
        fits = fits && (present[i] == before[i] || present[i] == after[i]);
      return {};
    });
  }));
  return fits;
}

Result<void> Journal::show_in(Overlay& overlay) const {
  return for_each([&](const Record& record) {
    return overlay.insert({record.target, record.content + record.target.size});
  });
}

#if SLAB5_WRITE

Result<void> Journal::apply() const {
  return for_each([&](const Record& record) {
    return device_->copy({record.content + record.target.size, record.target.size}, record.target.start);
  });
}

Result<void> JournalWriter::add(Range range, Source source) {
  // Changes this close share a record, so that a block and its checksum mostly change in one write.
  constexpr std::uint64_t kLongestGap = 16 * kKiB;
  Range changed;
  SLAB5_TRY(for_each_piece(range.size, [&](std::uint64_t offset, MutableBytes before) -> Result<void> {
    const std::uint64_t address = range.start + offset;
    std::array<std::byte, kPieceSize> buffer{};
    const MutableBytes after(buffer.data(), before.size());
    SLAB5_TRY(device_.read(address, before, Locality::clustered));
    SLAB5_TRY(source(address, after));
    if (as_text(before) == as_text(after)) return {};
    if (!changed.empty() && address - changed.end() > kLongestGap)
      SLAB5_TRY(add_record(std::exchange(changed, {}), source));
    const auto same_start = std::mismatch(before.begin(), before.end(), after.begin()).first - before.begin();
    const auto up_to_last = before.rend() - std::mismatch(before.rbegin(), before.rend(), after.rbegin()).first;
    changed = Range::between(changed.empty() ? address + same_start : changed.start, address + up_to_last);
    return {};
  }));
  return changed.empty() ? Result<void>() : add_record(changed, source);
}

Result<void> JournalWriter::add_record(Range target, Source source) {
  std::array<std::byte, Journal::kRecordPrefixSize> prefix{};
  Encoder(prefix, {}).u64(target.start).u64(target.size);
  SLAB5_TRY(append(prefix));
  SLAB5_TRY(device_.copy(target, records_.end()));
  records_.size += target.size;
  return for_each_piece(target.size, [&](std::uint64_t offset, MutableBytes piece) -> Result<void> {
    SLAB5_TRY(source(target.start + offset, piece));
    return append(piece);
  });
}

Result<void> JournalWriter::append(Bytes bytes) {
  SLAB5_TRY(device_.write(records_.end(), bytes));
  records_.size += bytes.size();
  return {};
}

Result<Journal> JournalWriter::finish() {
  const Journal journal(device_, records_);
  SLAB5_TRY_ASSIGN(const std::uint32_t checksum, journal.checksum());
  std::array<std::byte, Journal::kTrailerSize> trailer{};
  Encoder out(trailer, {});
  out.text(Journal::kSignature).u32(Journal::kVersion).u64(records_.start).u64(records_.size);
  out.u32(lookup3(Bytes(trailer).first(out.size()), checksum));
  SLAB5_TRY(device_.write(records_.end(), trailer));
  SLAB5_TRY(device_.flush());
  return journal;
}

#endif

}  // namespace slab5::internal
