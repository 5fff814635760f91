// Sends a rank's elements of one tile, its *part*, to the rank that writes the tile.
//
// A part travels as messages of a bounded size, so its receiver needs no more memory than one of them. Each holds
// groups of runs, each followed by its stored elements, and says whether it is the last. The elements of its last group
// may instead follow as a message of their own, straight from the caller's buffer.
#pragma once

#include "mpi/rank_values.hpp"
#include "mpi/team.hpp"

namespace slab5::internal {

class PartSender {
 public:
  PartSender(Team& team, RankValues& values, Budget& budget) : team_(team), values_(values), bytes_(budget) {}

  /// After a failure the receiver still gets a part, which is empty.
  Result<void> add(int rank, const Region& part);
  /// Starts to send all that has been added.
  void start();
  /// Waits until it has been received.
  void finish();

 private:
  struct Outgoing {
    int rank;
    /// In `bytes_`. It is empty for a part that is.
    Range range;
    /// The elements that follow it on their own.
    Bytes borrowed{};
  };

  Result<void> pack(int rank, const Region& part);
  Result<void> start_message(int rank);
  Result<void> pack_runs(const WriteTransfer& transfer, const Runs& runs);

  Team& team_;
  RankValues& values_;
  Buffer<> bytes_;
  std::vector<Outgoing> messages_;
};

class PartReceiver {
 public:
  /// `runs` say where in the tile the elements go, which lie one after another in `elements`.
  using Visitor = FunctionRef<void(const Runs& runs, Bytes elements)>;

  PartReceiver(const Team& team, std::size_t element_size, Budget& budget)
      : team_(team), element_size_(element_size), room_(budget) {}

  /// Takes the memory that it needs, while a failure can still be agreed on.
  Result<void> prepare();
  /// The next part from that rank.
  void receive(int rank, Visitor visit);

 private:
  const Team& team_;
  std::size_t element_size_;
  Buffer<> room_;
};

}  // namespace slab5::internal
