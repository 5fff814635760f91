#include "mpi/shared_file.hpp"

namespace slab5::internal {

Result<void> SharedFile::check_writable() const {
  Result<void> status = health_;
  if (status && open_file().is_closed()) status = Error(ErrorCode::closed, "the file is closed");
  if (status && !is_edited_) status = Error(ErrorCode::read_only, "the file is open for reading only");
  return status ? status : status.error().within(local().name());
}

Result<RankFlags> SharedFile::agree(mpi::Call call, const Result<void>& own, RankFlags flags) {
  // All ranks close at once, so none is waiting for this one.
  if (is_closed_) return Error(ErrorCode::closed, "the file is closed").within(local().name());
  if (is_leading_) return Error(ErrorCode::locked, "an edit cannot make a collective call").within(local().name());
  if (elements().was_written()) flags |= kHasWritten;
  call.mention("in").mention(local().name()).add(number_);
  const Team::Verdict verdict = team_->agree(call, own, flags);
  if (verdict.calls_differ) {
    close_files_being_closed(*team_);
  } else if ((verdict.flags & kHasWritten) != 0) {
    elements().forget_writes();
    needs_sync_ = has_new_elements_ = true;
  }
  if (verdict.status) return verdict.flags;
  has_failed_call_ = true;
  return verdict.status.error();
}

Result<void> SharedFile::agree_without_file(Team& team, const mpi::Call& call, const Result<void>& own) {
  const Team::Verdict verdict = team.agree(call, own);
  if (verdict.calls_differ) close_files_being_closed(team);
  return verdict.status;
}

Result<Packet> SharedFile::lead(LeaderWork work, const Publication& publication) {
  const Packet outcome = team_->leads() ? take_step(work, publication) : await_step();
  PacketReader in(outcome.bytes());
  in.get<Order>();
  const Result<void> status = in.get_result();
  Packet answer(in.get_bytes());
  const Result<void> published = in.get_result();
  Result<void> seen = published;
  if (seen && !team_->leads() && publication.changes != Publication::Changes::none) {
    seen = apply_update(in.get_bytes(), publication, status.has_value());
  }
  if (!seen && health_) {
    health_ = seen.error().within("the ranks no longer see the same file");
    // Its reads must fail too.
    if (!team_->leads()) static_cast<void>(local().close());
  }
  has_failed_call_ = has_failed_call_ || !status || !published;
  SLAB5_TRY(status);
  if (!published) return published.error().within(local().name());
  return answer;
}

Packet SharedFile::take_step(LeaderWork work, const Publication& publication) {
  const bool edits = storage_ && !open_file().is_closed();
  if (edits) {
    storage_->allow_edits(true);
    storage_->prepare_for_commit(std::exchange(has_new_elements_, false));
  }
  is_leading_ = true;
  Packet answer;
  const Result<void> status = work(answer);
  constexpr std::size_t kUsualUpdate = 4 * kKiB;
  Packet update;
  update.reserve(kUsualUpdate);
  Result<void> published;
  if (edits && !open_file().is_closed()) {
    published = make_update(publication, update);
    storage_->allow_edits(false);
  }
  is_leading_ = false;

  Packet outcome;
  outcome.reserve(kUsualUpdate);
  outcome.put(Order::finish_step);
  outcome.put_result(status);
  outcome.put_bytes(answer.bytes());
  outcome.put_result(published);
  outcome.put_bytes(update.bytes());
  team_->broadcast(outcome);
  return outcome;
}

Result<void> SharedFile::make_update(const Publication& publication, Packet& update) {
  if (publication.changes == Publication::Changes::none) return storage_->hand_over();
  if (publication.changes == Publication::Changes::so_far) return storage_->make_update(update);
  SLAB5_TRY(open_file().write_back());
  SLAB5_TRY(storage_->settle(!publication.is_element_write));
  SLAB5_TRY(storage_->make_update(update));
  storage_->forget_changes();
  return {};
}

Packet SharedFile::await_step() {
  for (Packet order;;) {
    team_->broadcast(order);
    if (PacketReader(order.bytes()).get<Order>() == Order::finish_step) return order;
    static_cast<void>(team_->agree(mpi::Call("sync"), elements().sync()));
  }
}

// The leader's storage decides when it syncs, be that for a flush or for a commit of its own accord.
Result<void> SharedFile::sync_all_ranks() {
  if (!is_leading_ || !std::exchange(needs_sync_, false)) return {};
  Packet order;
  order.put(Order::sync);
  team_->broadcast(order);
  return team_->agree(mpi::Call("sync"), elements().sync()).status;
}

Result<void> SharedFile::apply_update(Bytes update, const Publication& publication, bool has_succeeded) {
  // There is none if the leader's program has closed its local handle.
  if (update.empty()) return {};
  OpenFile& file = open_file();
  const FileLock lock(file, FileLock::Kind::exclusive);
  SLAB5_TRY(lock.status());
  SLAB5_TRY_ASSIGN(const std::vector<Address> replaced, storage_->apply_update(update));
  ++file.generation_;
  file.forget_marked_survivors();
  for (const Address address : replaced) {
    const std::shared_ptr<OpenObject> object = has_succeeded ? file.find_open(address) : nullptr;
    if (object != nullptr) object->deleted = true;
  }
  if (file.lists().forget_last()) {
    file.objects_.for_each([](OpenObject& object) { object.links = object.attributes = {}; });
  }
  if (publication.any_dataset) {
    for (const auto& object : file.objects_.select([](const OpenObject&) { return true; })) reload_dataset(*object);
  } else if (const auto object = publication.dataset.defined() ? file.find_open(publication.dataset) : nullptr) {
    reload_dataset(*object);
  }
  return {};
}

void SharedFile::reload_dataset(OpenObject& object) const {
  if (object.deleted || object.dataset == nullptr) return;
  const auto reload = [&](const ObjectHeader& header) { return object.dataset->reload(header); };
  // One that cannot be read again must not go on with what it knew. A new handle may still open it.
  if (!open_file().header(object.address).and_then(reload)) object.deleted = true;
}

Result<void> SharedFile::flush() {
  SLAB5_TRY(agree(mpi::Call("flush"), is_edited_ ? check_writable() : Result<void>()));
  if (!is_edited_) return {};
  SLAB5_TRY(lead([&](Packet& /*answer*/) { return local().flush(); }, {}));
  if (final_path_.empty()) return {};
  // The staged file has taken the old one's name, or has been copied over it.
  health_ = elements().open(std::exchange(final_path_, {}), Access::read_write);
  SLAB5_TRY(agree(mpi::Call("flush"), check_writable()));
  return {};
}

}  // namespace slab5::internal
