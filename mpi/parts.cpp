#include "mpi/parts.hpp"

namespace slab5::internal {
namespace {

/// Starts each message, unless it is empty. Its size keeps what follows aligned.
enum class Sequel : std::uint64_t { none, follows };

/// It is the same on all ranks, whatever their budgets.
std::uint64_t elements_per_message(std::size_t element_size) {
  return std::max<std::uint64_t>(1, 512 * kKiB / element_size);
}

std::uint64_t largest_message(std::size_t element_size) {
  return sizeof(Sequel) + sizeof(Runs) + elements_per_message(element_size) * element_size;
}

template <SentAsBytes T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace

Result<void> PartSender::add(int rank, const Region& part) {
  const std::size_t earlier = messages_.size();
  Result<void> packed = pack(rank, part);
  if (!packed) messages_.resize(earlier);
  if (messages_.size() == earlier) messages_.push_back({rank, {}});
  return packed;
}

Result<void> PartSender::start_message(int rank) {
  messages_.push_back({rank, {bytes_.size(), sizeof(Sequel)}});
  return bytes_.append(bytes_of(Sequel::none));
}

Result<void> PartSender::pack(int rank, const Region& part) {
  if (part.empty()) return {};
  const WriteTransfer transfer = values_.transfer();
  const auto put = [&](const Runs& runs) { return pack_runs(transfer, runs); };
  const std::uint64_t most = elements_per_message(values_.element_size());
  SLAB5_TRY(start_message(rank));
  return part.for_each([&](const Runs& runs) { return for_each_bounded(runs, most, put); });
}

Result<void> PartSender::pack_runs(const WriteTransfer& transfer, const Runs& runs) {
  const std::uint64_t count = runs.length * runs.count;
  const auto size = static_cast<std::size_t>(count * values_.element_size());
  if (const Outgoing& last = messages_.back();
      !last.borrowed.empty() || last.range.size + sizeof(Runs) + size > largest_message(values_.element_size())) {
    copy_bytes(bytes_of(Sequel::follows), bytes_.data() + last.range.start);
    SLAB5_TRY(start_message(last.rank));
  }
  Outgoing& message = messages_.back();
  SLAB5_TRY(bytes_.append(bytes_of(runs)));
  message.range.size += sizeof(Runs);
  constexpr std::size_t kWorthOwnMessage = 64 * kKiB;
  if (size >= kWorthOwnMessage && (runs.count == 1 || runs.pitch == runs.length)) {
    message.borrowed = transfer.direct({.ordinal = runs.ordinal, .length = count});
    if (!message.borrowed.empty()) return {};
  }
  SLAB5_TRY(bytes_.make_room(size));
  SLAB5_TRY(bytes_.resize(bytes_.size() + size));
  message.range.size += size;
  return transfer.collect(bytes_.end() - size, 0,
                          Runs{0, runs.ordinal, runs.length, runs.count, runs.length, runs.pitch});
}

void PartSender::start() {
  for (const Outgoing& message : messages_) {
    team_.start_send(message.rank, part_of(bytes_.span(), 0, message.range));
    if (!message.borrowed.empty()) team_.start_send(message.rank, message.borrowed);
  }
}

void PartSender::finish() {
  team_.finish_sends();
  messages_.clear();
  bytes_.clear();
}

Result<void> PartReceiver::prepare() {
  constexpr std::size_t kLargestElement = 1024 * kMiB;
  if (element_size_ <= kLargestElement) return room_.resize(largest_message(element_size_));
  return fail(ErrorCode::limit, {"an element of ", element_size_, " bytes is too large to send to another rank"});
}

void PartReceiver::receive(int rank, Visitor visit) {
  for (Sequel sequel = Sequel::follows; sequel == Sequel::follows;) {
    PacketReader in(team_.receive(rank, room_.span()));
    sequel = in.at_end() ? Sequel::none : in.get<Sequel>();
    while (!in.at_end()) {
      const auto runs = in.get<Runs>();
      const auto size = static_cast<std::size_t>(runs.length * runs.count * element_size_);
      visit(runs, in.at_end() ? team_.receive(rank, room_.span()) : in.take(size));
    }
  }
}

}  // namespace slab5::internal
