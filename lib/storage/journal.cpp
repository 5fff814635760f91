#include "lib/storage/journal.hpp"

#include "format/base/checksum.hpp"
#include "format/base/cursor.hpp"

namespace slab5::internal {

using journal_format::EntryKind;

Result<std::optional<Journal>> Journal::find(Device& device, Budget& budget, std::uint64_t lowest) {
  using namespace journal_format;
  for (std::uint64_t end = device.members()[0].stored;;) {
    Result<std::optional<Journal>> journal = find_before(device, budget, end);
    if (!journal || *journal || end <= lowest) return journal;
    end = std::min(end - 1, checked_add(page_start(lowest), kReach));
    end -= std::min(end, (device.base() + end) % kBlockSize);
    if (end <= lowest) return journal;
  }
}

Result<std::optional<Journal>> Journal::find_before(Device& device, Budget& budget, std::uint64_t end) {
  using namespace journal_format;
  const std::optional<Journal> none;
  if (end < kTrailerSize) return none;
  std::array<std::byte, kTrailerSize> trailer{};
  SLAB5_TRY(device.read(end - kTrailerSize, trailer, Locality::scattered));
  const DecodeContext context;
  Cursor in(trailer, context, Structure::raw_data, {});
  in.signature(kSignature);
  const std::uint32_t version = in.u32("version");
  const Range place{in.u64("address of the journal"), in.u64("size of the journal")};
  const Bytes summed = in.all().first(in.position());
  if (!in.ok() || checked_add(place.start, place.size) != end - kTrailerSize) return none;
  // Any other may be what is left of a journal that was cut off, without a sync.
  if (end != device.members()[0].stored && version != kBuriableVersion) return none;

  const JournalRecord whole = JournalRecord::of_version_1(device, place);
  SLAB5_TRY_ASSIGN(const std::uint32_t seed, version == 1 ? whole.checksum() : 0);
  if (in.u32("checksum") != lookup3(summed, seed)) return none;
  if (version == 0 || version > kBuriableVersion) {
    return fail(ErrorCode::unsupported,
                {"it has an unfinished commit with a journal of version ", version, ", not 1 to ", kBuriableVersion});
  }
  SLAB5_TRY_ASSIGN(const std::optional<Journal> journal,
                   version == 1 ? std::optional(Journal(device, place, whole))
                                : read_slots(device, place, second_slot(place, version == kBuriableVersion)));
  SLAB5_TRY_ASSIGN(const bool fits, journal ? journal->fits_file(budget) : false);
  return fits ? journal : none;
}

Result<std::optional<Journal>> Journal::read_slots(Device& device, Range place, std::uint64_t second) {
  using namespace journal_format;
  SLAB5_TRY_ASSIGN(std::optional<JournalRecord> last, JournalRecord::read(device, place, place.start));
  std::optional<JournalRecord> other;
  if (second >= (last ? last->end() : place.start) && second < place.end()) {
    SLAB5_TRY_ASSIGN(other, JournalRecord::read(device, place, second));
  }
  const auto follows = [](const std::optional<JournalRecord>& later, const std::optional<JournalRecord>& earlier) {
    return later && earlier && (later->footer().flags & kIsFirst) == 0 &&
           later->footer().previous == earlier->footer().checksum;
  };
  if (!last || follows(other, last)) std::swap(last, other);
  if (!last) return std::optional<Journal>();
  Journal journal(device, place, *last);
  if (follows(last, other) && (last->footer().flags & kFollowsSync) == 0) journal.previous_ = other;
  return std::optional(journal);
}

Result<void> Journal::for_each(JournalRecord::Visitor visit) const {
  if (previous_) SLAB5_TRY(previous_->for_each(visit));
  return last_.for_each(visit);
}

Result<bool> Journal::is_applied(const JournalEntry& entry) const {
  bool is_same = true;
  SLAB5_TRY(for_each_piece(entry.target.size, [&](std::uint64_t offset, MutableBytes present) -> Result<void> {
    if (!is_same) return {};
    std::array<std::byte, kPieceSize> wanted{};
    SLAB5_TRY(device_->read(entry.target.start + offset, present, Locality::clustered));
    SLAB5_TRY(device_->read(entry.source + offset, {wanted.data(), present.size()}, Locality::clustered));
    is_same = std::equal(present.begin(), present.end(), wanted.begin());
    return {};
  }));
  return is_same;
}

Result<bool> Journal::is_unfinished() const {
  bool is_finished = true;
  SLAB5_TRY(last_.for_each([&](const JournalEntry& entry) -> Result<void> {
    SLAB5_TRY_ASSIGN(is_finished, is_finished ? is_applied(entry) : false);
    return {};
  }));
  return !is_finished;
}

/// A byte of metadata must have its old value, its new one, or one from before a write that was not synced.
Result<bool> Journal::fits_file(Budget& budget) const {
  Overlay earlier(*device_, budget);
  SLAB5_TRY(find_earlier_bytes(earlier));
  bool fits = true;
  SLAB5_TRY(last_.for_each([&](const JournalEntry& entry) -> Result<void> {
    if (entry.kind != EntryKind::metadata) return {};
    return for_each_piece(entry.target.size, [&](std::uint64_t offset, MutableBytes present) -> Result<void> {
      std::array<std::byte, kPieceSize> before{};
      std::array<std::byte, kPieceSize> after{};
      SLAB5_TRY(device_->read(entry.target.start + offset, present, Locality::clustered));
      SLAB5_TRY(device_->read(entry.old_bytes() + offset, {before.data(), present.size()}, Locality::clustered));
      SLAB5_TRY(device_->read(entry.source + offset, {after.data(), present.size()}, Locality::clustered));
      std::array<bool, kPieceSize> passes{};
      for (std::size_t i = 0; i < present.size(); ++i) passes[i] = present[i] == before[i] || present[i] == after[i];
      SLAB5_TRY(earlier.cover(entry.target.start + offset, {before.data(), present.size()}));
      for (std::size_t i = 0; i < present.size(); ++i) fits = fits && (passes[i] || present[i] == before[i]);
      return {};
    });
  }));
  return fits;
}

/// Finds what the disk held before the writes that may not have been synced. Only entries of metadata record that. For
/// the others the patch points at its own place in the file, so that any byte there is accepted.
Result<void> Journal::find_earlier_bytes(Overlay& earlier) const {
  const auto note = [&](const JournalEntry& entry) {
    return earlier.insert({entry.target, entry.kind == EntryKind::metadata ? entry.old_bytes() : entry.target.start});
  };
  if (previous_) SLAB5_TRY(previous_->for_each(note));
  return last_.for_each(
      [&](const JournalEntry& entry) { return entry.kind == EntryKind::written ? note(entry) : Result<void>(); });
}

/// What the file has already is not read from the journal, which a writer that is still alive would soon overwrite.
Result<void> Journal::show_in(Overlay& overlay) const {
  return for_each([&](const JournalEntry& entry) -> Result<void> {
    SLAB5_TRY_ASSIGN(const bool is_there, is_applied(entry));
    return is_there ? overlay.erase(entry.target) : overlay.insert({entry.target, entry.source});
  });
}

#if SLAB5_WRITE

Result<void> Journal::replay() const {
  // The writer may have been killed before it synced the journal.
  SLAB5_TRY(device_->sync());
  SLAB5_TRY(for_each([&](const JournalEntry& entry) { return last_.apply(entry); }));
  SLAB5_TRY(device_->sync());
  SLAB5_TRY(device_->cut(device_->members()[0], place_.start));
  // Later writes may overwrite one record and spare the older one, which a power cut must not then bring back.
  return device_->sync();
}

#endif

}  // namespace slab5::internal
