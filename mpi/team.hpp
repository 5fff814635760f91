// The ranks of a communicator, and every kind of message that passes between them.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <slab5/mpi.hpp>
#include <vector>

#include "mpi/packet.hpp"

namespace slab5::internal {

/// Bits that each rank sets for itself, and of which all ranks learn the union.
using RankFlags = std::uint64_t;
/// A packet for, or from, each of some ranks.
using PacketsByRank = std::map<int, Packet>;

/// Rank 0 is the *leader*, and the others are *followers*. The calls are collective, but for those that name a rank.
/// A failure of MPI's messages ends the job, since the ranks could not agree on it.
class Team {
 public:
  static constexpr int kLeader = 0;

  /// What the ranks have found out about each other.
  struct Verdict {
    /// The error of the lowest rank that has one, or else one that says how the calls differ.
    Result<void> status;
    RankFlags flags = 0;
    bool calls_differ = false;
  };
  /// A sum over the ranks before this one, and over all.
  struct Sums {
    std::uint64_t before = 0;
    std::uint64_t total = 0;
  };

  /// It is kept as an attribute of `communicator`.
  static Result<std::shared_ptr<Team>> of(MPI_Comm communicator);
  explicit Team(MPI_Comm original);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool leads() const { return rank_ == kLeader; }
  /// Not collective, but the same on all ranks if each takes one for every file. The first is 1.
  std::uint64_t next_file_number() { return ++files_; }

  /// One reduction, unless something is wrong. Every collective call starts with it, so calls that differ still meet.
  [[nodiscard]] Verdict agree(const mpi::Call& call, const Result<void>& own, RankFlags flags = 0);
  /// Not collective, and it does not wait. It stands in for this rank in the others' next agreement, which fails if its
  /// call has the name of `call`, and otherwise starts again.
  void miss(const mpi::Call& call);
  [[nodiscard]] std::uint64_t largest(std::uint64_t value) const;
  [[nodiscard]] Sums sum(std::uint64_t value) const;

  /// Replaces the others' packets with the root's.
  void broadcast(Packet& packet, int root = kLeader) const;
  /// The leader gets the packet of each rank, and the others nothing.
  [[nodiscard]] std::vector<Packet> gather(const Packet& own) const;
  /// Each rank gets its own of the leader's packets, whose size it knows.
  [[nodiscard]] Packet scatter(const std::vector<Packet>& packets, std::size_t own_size) const;
  /// No rank need know who sends to it, and the cost follows the number of packets, not that of the ranks.
  PacketsByRank exchange(const PacketsByRank& outgoing);

  /// Messages of elements between two ranks, which arrive in order. The bytes must stay until finish_sends().
  void start_send(int rank, Bytes bytes);
  void finish_sends();
  /// Gives the part of `room` that the message fills.
  [[nodiscard]] Bytes receive(int rank, MutableBytes room) const;

 private:
  /// What a rank brings to an agreement, and then the union over all ranks. Values that are compared go with their
  /// complement: they are all equal if no bit is set in both.
  struct Ballot {
    using Compared = std::array<std::uint64_t, 2>;

    Compared digest{};
    Compared name{};
    /// The rank that misses the call.
    Compared absent{};
    std::uint64_t has_failed = 0;
    RankFlags flags = 0;
  };
  struct MissedCall {
    Ballot ballot;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void start_vote(Ballot& ballot, MPI_Request& request) const;
  [[nodiscard]] int lowest_rank_where(bool holds) const;
  [[nodiscard]] Error first_error(const Result<void>& own) const;
  [[nodiscard]] Error describe_difference(const mpi::Call& call) const;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  /// For agreements alone, since one that a rank has missed may still be under way during other collective operations.
  MPI_Comm agreements_ = MPI_COMM_NULL;
  std::deque<MissedCall> missed_;
  int rank_ = 0;
  int size_ = 0;
  std::uint64_t files_ = 0;
  unsigned exchanges_ = 0;
  std::vector<MPI_Request> sends_;
};

}  // namespace slab5::internal
