// Writes elements that must change with the metadata or not at all, which only the leader's journal can see to.
#include "lib/convert/stored_parts.hpp"
#include "mpi/parts.hpp"
#include "mpi/routes.hpp"

namespace slab5::internal {
namespace {

/// Gathers runs that the leader receives into writes of a bounded size.
class LeaderWrite {
 public:
  explicit LeaderWrite(StoredDataset& dataset)
      : dataset_(dataset), runs_(dataset.context().budget()), elements_(dataset.context().budget()) {}

  Result<void> add(const Runs& runs, Bytes elements) {
    std::uint64_t ordinal = elements_.size() / type().size();
    for (std::uint64_t at = 0; at < runs.count; ++at, ordinal += runs.length) {
      SLAB5_TRY(runs_.push_back({runs.at(at).offset, ordinal, runs.length, 0}));
    }
    SLAB5_TRY(elements_.append(elements));
    return elements_.size() < dataset_.context().window_size() ? Result<void>() : flush();
  }

  Result<void> flush() {
    if (runs_.empty()) return {};
    SLAB5_TRY_ASSIGN(const auto source, StoredElements::make(type(), elements_.span(), elements_.budget()));
    SLAB5_TRY(dataset_.write_stored(Region(dataset_.dataspace().shape, runs_.span()), source->transfer(mode())));
    runs_.clear();
    elements_.clear();
    return {};
  }

 private:
  [[nodiscard]] const Datatype& type() const { return dataset_.description().type; }
  [[nodiscard]] WriteMode mode() const { return {.deferred = points_elsewhere(type())}; }

  StoredDataset& dataset_;
  Buffer<Run> runs_;
  Buffer<> elements_;
};

/// It receives every part even after a failure, since the ranks wait for that.
Result<void> receive_all(const Team& team, PartReceiver& receiver, StoredDataset* dataset) {
  std::optional<LeaderWrite> write;
  if (dataset != nullptr) write.emplace(*dataset);
  Result<void> status;
  for (int rank = 0; rank < team.size(); ++rank) {
    receiver.receive(rank, [&](const Runs& runs, Bytes elements) {
      if (write && status) status = write->add(runs, elements);
    });
  }
  return write && status ? write->flush() : status;
}

}  // namespace

Result<void> write_through_leader(SharedEdit& edit, RankValues& values) {
  Team& team = edit.file().team();
  Budget& budget = edit.dataset().context().budget();
  PartSender sender(team, values, budget);
  PartReceiver receiver(team, values.element_size(), budget);
  Result<void> prepared = sender.add(Team::kLeader, values.region());
  if (prepared && team.leads()) prepared = receiver.prepare();
  SLAB5_TRY(edit.agree(prepared));

  sender.start();
  bool has_received = false;
  const Result<Packet> written = edit.step([&](StoredDataset& dataset, Packet& /*answer*/) {
    has_received = true;
    return receive_all(team, receiver, &dataset);
  });
  if (team.leads() && !has_received) static_cast<void>(receive_all(team, receiver, nullptr));
  sender.finish();
  return written ? Result<void>() : written.error();
}

}  // namespace slab5::internal
