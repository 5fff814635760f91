#include "mpi/team.hpp"

#include <climits>
#include <numeric>

#include "format/base/failure.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {
namespace {

/// A rank may start an exchange while another is still in the one before, so exchanges take the first two in turn.
constexpr int kElementsTag = 2;

/// MPI counts in an int. Elements travel in small pieces, and lists of chunks are refused long before this.
int message_size(std::size_t size) {
  if (size > INT_MAX) {
    print_warning("a message between ranks would pass 2 GiB");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return static_cast<int>(size);
}

std::size_t received_size(const MPI_Status& status) {
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return static_cast<std::size_t>(size);
}

/// Where each of the packets of these sizes starts, when they follow each other.
std::vector<int> starts_of(const std::vector<int>& sizes) {
  std::vector<int> starts;
  starts.reserve(sizes.size());
  std::size_t total = 0;
  for (const int size : sizes) starts.push_back(message_size(std::exchange(total, total + size)));
  return starts;
}

std::array<std::uint64_t, 2> to_compare(std::uint64_t value) { return {value, ~value}; }
bool differs(const std::array<std::uint64_t, 2>& united) { return (united[0] & united[1]) != 0; }

bool is_mpi_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

int team_attribute() {
  static const int key = [] {
    const auto release = [](MPI_Comm, int, void* team, void*) {
      delete static_cast<std::shared_ptr<Team>*>(team);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr);
    return made;
  }();
  return key;
}

}  // namespace

Result<std::shared_ptr<Team>> Team::of(MPI_Comm communicator) {
  if (!is_mpi_running()) return fail(ErrorCode::invalid_argument, {"MPI has not been initialised, or has ended"});
  if (communicator == MPI_COMM_NULL) return fail(ErrorCode::invalid_argument, {"the communicator is null"});
  int holds = 0;
  MPI_Comm_test_inter(communicator, &holds);
  if (holds != 0) return fail(ErrorCode::invalid_argument, {"an intercommunicator cannot open a file"});
  std::shared_ptr<Team>* kept = nullptr;
  MPI_Comm_get_attr(communicator, team_attribute(), static_cast<void*>(&kept), &holds);
  if (holds == 0) {
    kept = new std::shared_ptr<Team>(std::make_shared<Team>(communicator));
    MPI_Comm_set_attr(communicator, team_attribute(), kept);
  }
  return *kept;
}

Team::Team(MPI_Comm original) {
  MPI_Comm_dup(original, &communicator_);
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_dup(communicator_, &agreements_);
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
}

Team::~Team() {
  if (!is_mpi_running()) return;
  MPI_Comm_free(&agreements_);
  MPI_Comm_free(&communicator_);
}

// MPI does not match a blocking reduction with one that does not block, so none of them does.
void Team::start_vote(Ballot& ballot, MPI_Request& request) const {
  MPI_Iallreduce(MPI_IN_PLACE, &ballot, sizeof ballot / sizeof(std::uint64_t), MPI_UINT64_T, MPI_BOR, agreements_,
                 &request);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow a request from one function to another.
void Team::miss(const mpi::Call& call) {
  for (int is_done = 1; is_done != 0 && !missed_.empty();) {
    MPI_Test(&missed_.front().request, &is_done, MPI_STATUS_IGNORE);
    if (is_done != 0) missed_.pop_front();
  }
  MissedCall& missed = missed_.emplace_back();
  missed.ballot = {.name = to_compare(call.name_digest()), .absent = to_compare(static_cast<std::uint64_t>(rank_))};
  start_vote(missed.ballot, missed.request);
}

Team::Verdict Team::agree(const mpi::Call& call, const Result<void>& own, RankFlags flags) {
  for (; !missed_.empty(); missed_.pop_front()) MPI_Wait(&missed_.front().request, MPI_STATUS_IGNORE);
  Ballot all;
  const auto lacks_a_rank = [&] { return all.absent != Ballot::Compared{}; };
  do {
    all = {to_compare(call.digest()), to_compare(call.name_digest()), {}, own ? 0U : 1U, flags};
    MPI_Request request = MPI_REQUEST_NULL;
    start_vote(all, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } while (lacks_a_rank() && differs(all.name));
  if (lacks_a_rank()) {
    const std::string who = differs(all.absent) ? std::string("several ranks") : join({"rank ", all.absent[0]});
    return {Error(ErrorCode::invalid_argument, join({who, ": an invalid id is given to ", call.description()}))};
  }
  Verdict verdict{{}, all.flags, differs(all.digest)};
  if (all.has_failed != 0) {
    verdict.status = first_error(own);
  } else if (verdict.calls_differ) {
    verdict.status = describe_difference(call);
  }
  return verdict;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int Team::lowest_rank_where(bool holds) const {
  int lowest = holds ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, communicator_);
  return lowest;
}

Error Team::first_error(const Result<void>& own) const {
  const int failed = lowest_rank_where(!own);
  Packet packet;
  packet.put_result(own);
  broadcast(packet, failed);
  const Error error = PacketReader(packet.bytes()).get_result().error();
  return size_ == 1 ? error : error.within(join({"rank ", failed}));
}

Error Team::describe_difference(const mpi::Call& call) const {
  const auto call_of = [&](int rank) {
    Packet packet;
    packet.put(call.digest());
    packet.put_text(call.description());
    broadcast(packet, rank);
    PacketReader in(packet.bytes());
    const auto digest = in.get<std::uint64_t>();
    return std::pair(digest, std::string(in.get_text()));
  };
  const auto [digest, first] = call_of(kLeader);
  const int other = lowest_rank_where(digest != call.digest());
  const std::string second = call_of(other).second;
  return {ErrorCode::invalid_argument,
          join({"the ranks make different collective calls: rank 0 calls ", first, ", but rank ", other, " calls ",
                first == second ? std::string("it with other arguments") : second})};
}

std::uint64_t Team::largest(std::uint64_t value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MAX, communicator_);
  return value;
}

Team::Sums Team::sum(std::uint64_t value) const {
  std::uint64_t through_own = 0;
  MPI_Scan(&value, &through_own, 1, MPI_UINT64_T, MPI_SUM, communicator_);
  Sums sums{through_own - value, through_own};
  MPI_Bcast(&sums.total, 1, MPI_UINT64_T, size_ - 1, communicator_);
  return sums;
}

void Team::broadcast(Packet& packet, int root) const {
  std::uint64_t size = packet.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, root, communicator_);
  if (rank_ != root) {
    packet = Packet();
    packet.extend(static_cast<std::size_t>(size));
  }
  MPI_Bcast(const_cast<std::byte*>(packet.bytes().data()), message_size(packet.size()), MPI_BYTE, root, communicator_);
}

std::vector<Packet> Team::gather(const Packet& own) const {
  const int own_size = message_size(own.size());
  std::vector<int> sizes(leads() ? size_ : 0);
  MPI_Gather(&own_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, kLeader, communicator_);
  std::vector<std::byte> all(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  MPI_Gatherv(own.bytes().data(), own_size, MPI_BYTE, all.data(), sizes.data(), starts_of(sizes).data(), MPI_BYTE,
              kLeader, communicator_);
  std::vector<Packet> packets;
  packets.reserve(sizes.size());
  PacketReader in(all);
  for (const int size : sizes) packets.emplace_back(in.take(size));
  return packets;
}

Packet Team::scatter(const std::vector<Packet>& packets, std::size_t own_size) const {
  std::vector<int> sizes;
  sizes.reserve(packets.size());
  Packet all;
  for (const Packet& packet : packets) {
    sizes.push_back(message_size(packet.size()));
    all.append(packet.bytes());
  }
  Packet own;
  MPI_Scatterv(all.bytes().data(), sizes.data(), starts_of(sizes).data(), MPI_BYTE, own.extend(own_size).data(),
               message_size(own_size), MPI_BYTE, kLeader, communicator_);
  return own;
}

// The non-blocking consensus of Hoefler, Siebert and Lumsdaine: a rank enters a barrier once its own packets have been
// received, and goes on receiving until all ranks have entered it.
PacketsByRank Team::exchange(const PacketsByRank& outgoing) {
  const int tag = static_cast<int>(exchanges_++ % kElementsTag);
  PacketsByRank incoming;
  std::vector<MPI_Request> sends;
  for (const auto& [rank, packet] : outgoing) {
    if (rank == rank_) {
      incoming[rank] = packet;
    } else {
      MPI_Issend(packet.bytes().data(), message_size(packet.size()), MPI_BYTE, rank, tag, communicator_,
                 &sends.emplace_back());
    }
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int all_sent = 0, all_received = 0; all_received == 0;) {
    int has_arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator_, &has_arrived, &status);
    if (has_arrived != 0) {
      const MutableBytes room = incoming[status.MPI_SOURCE].extend(received_size(status));
      MPI_Recv(room.data(), message_size(room.size()), MPI_BYTE, status.MPI_SOURCE, tag, communicator_,
               MPI_STATUS_IGNORE);
    } else if (all_sent != 0) {
      MPI_Test(&barrier, &all_received, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &all_sent, MPI_STATUSES_IGNORE);
      if (all_sent != 0) MPI_Ibarrier(communicator_, &barrier);
    }
  }
  return incoming;
}

void Team::start_send(int rank, Bytes bytes) {
  // A synchronous send keeps a rank that many others write to from buffering all their messages.
  MPI_Issend(bytes.data(), message_size(bytes.size()), MPI_BYTE, rank, kElementsTag, communicator_,
             &sends_.emplace_back());
}

void Team::finish_sends() {
  MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
  sends_.clear();
}

Bytes Team::receive(int rank, MutableBytes room) const {
  MPI_Status status;
  MPI_Recv(room.data(), message_size(room.size()), MPI_BYTE, rank, kElementsTag, communicator_, &status);
  return room.first(received_size(status));
}

}  // namespace slab5::internal
