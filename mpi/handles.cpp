// The public calls.
#include "lib/object/fit_value.hpp"
#include "mpi/call.hpp"
#include "mpi/routes.hpp"
#include "mpi/shared_write.hpp"

namespace slab5::mpi {
namespace {

using internal::call_on;
using internal::Handles;
using internal::Packet;
using internal::SharedFile;
using Made = std::optional<slab5::Object>;

/// For a call whose `path` starts at `group`.
Call call_below(std::string_view name, const slab5::Group& group, std::string_view path) {
  std::string whole = group.path();
  internal::extend_path(whole, path);
  return Call(name).mention(whole).add(group.address().value).add_text(path);
}

Result<void> allocate_on_leader(const slab5::Dataset& dataset, const Shape& earlier = {}) {
  return Handles::of(dataset).edit_dataset(
      [&](internal::StoredDataset& stored) { return internal::allocate_plain_values(stored, earlier); });
}

/// The leader's part of edit_together().
Result<void> edit_on_leader(SharedFile& file, const EditScope& scope, File::Edit work, Made& made, Packet& answer) {
  const bool allocates_growth = scope.allocates && scope.dataset != nullptr;
  SLAB5_TRY_ASSIGN(const Shape earlier, allocates_growth ? scope.dataset->shape() : Shape());
  SLAB5_TRY_ASSIGN(made, work());
  if (allocates_growth) SLAB5_TRY(allocate_on_leader(*scope.dataset, earlier));
  if (!made) return {};
  if (!made->shares_file_with(file.local())) {
    return detail::locate(*made, Error(ErrorCode::unsupported, "it is in a file that the ranks do not share"));
  }
  if (scope.allocates && made->kind() == ObjectKind::dataset) SLAB5_TRY(allocate_on_leader(*made->as_dataset()));
  answer.put(made->address());
  answer.put_text(made->path());
  return {};
}

/// `own` is how this rank's preparations have gone.
Result<Made> edit_together(SharedFile& file, const Call& call, const Result<void>& own, const EditScope& scope,
                           File::Edit work) {
  SLAB5_TRY(file.agree(call, own ? file.check_writable() : own));
  Made made;
  const internal::Publication publication{.dataset = scope.dataset != nullptr ? scope.dataset->address() : Address(),
                                          .any_dataset = scope.any_dataset};
  const auto lead = [&](Packet& answer) { return edit_on_leader(file, scope, work, made, answer); };
  SLAB5_TRY_ASSIGN(const Packet answer, file.lead(lead, publication));
  if (file.team().leads() || answer.size() == 0) return made;
  internal::PacketReader in(answer.bytes());
  const auto address = in.get<Address>();
  SLAB5_TRY_ASSIGN(made, Handles::open(Handles::of(file.local()).file, address, std::string(in.get_text())));
  return made;
}

/// The same for work that makes no object.
Result<void> change_together(SharedFile& file, const Call& call, const Result<void>& own, const EditScope& scope,
                             FunctionRef<Result<void>()> work) {
  SLAB5_TRY(edit_together(file, call, own, scope, [&]() -> Result<Made> {
    SLAB5_TRY(work());
    return Made();
  }));
  return {};
}

/// The same for work that makes a dataset. One that is contiguous gets its space.
Result<slab5::Dataset> create_together(SharedFile& file, Call call, Result<void> own, const DatasetOptions& options,
                                       FunctionRef<Result<slab5::Dataset>()> create) {
  internal::add_options(call, options);
  if (own) own = call.add_values(file.local(), options.fill.elements());
  SLAB5_TRY_ASSIGN(const Made made, edit_together(file, call, own, {}, [&]() -> Result<Made> {
                     SLAB5_TRY_ASSIGN(const slab5::Dataset dataset, create());
                     if (dataset.layout().value_or(Layout::chunked) == Layout::contiguous)
                       SLAB5_TRY(allocate_on_leader(dataset));
                     return Made(dataset);
                   }));
  return made->as_dataset();
}

}  // namespace

Result<Communicator> Communicator::of(MPI_Comm communicator) {
  SLAB5_TRY_ASSIGN(std::shared_ptr<internal::Team> team, internal::Team::of(communicator));
  return Communicator(std::move(team));
}

MPI_Comm Communicator::native() const noexcept { return team_->communicator(); }

Result<void> Communicator::agree(const Result<void>& own, const Call& call) const {
  return SharedFile::agree_without_file(*team_, call, own);
}

Result<void> Object::store_attribute(std::string_view name, const Staged& value,
                                     const AttributeOptions& options) const {
  Call call = call_on("set_attribute", object_);
  internal::add_options(call.describe(name).add_shape(value.shape).add_type(value.elements.type), options);
  const Result<void> own =
      value.status ? call.add_values(object_, value.elements) : detail::locate(object_, value.status.error());
  return change_together(*file_, call, own, {},
                         [&] { return detail::write_attribute(object_, name, value.shape, value.elements, options); });
}

Result<void> Object::remove_attribute(std::string_view name) const {
  return change_together(*file_, call_on("remove_attribute", object_).describe(name), {}, {},
                         [&] { return object_.remove_attribute(name); });
}

Result<void> Dataset::write_staged(Staged values, const Selection& selection, const TransferOptions& options,
                                   Mode mode) const {
  const auto route = mode == Mode::collective ? internal::write_collectively : internal::write_independently;
  std::optional<Result<void>> written;
  const auto write = [&](const TransferOptions& fitted) {
    written = route(*shared_file(), dataset_, {values.status, values.elements, selection, fitted});
    return Result<void>();
  };
  // An empty container has no shape to fit.
  if (values.status && !values.elements.bytes.empty()) {
    values.status = internal::fit_selected(dataset_, values.shape, values.elements, selection, options, {}, write);
  }
  // The other ranks must hear of this one, even if it has failed.
  if (!written) SLAB5_TRY(write(options));
  return *written;
}

Result<std::uint64_t> Dataset::append_staged(Staged values, Overflow overflow) const {
  if (values.status && !values.elements.bytes.empty()) {
    values.status = internal::fit_appended(dataset_, values.shape, values.elements);
  }
  return internal::append_collectively(*shared_file(), dataset_,
                                       {values.status, values.elements, {}, {.overflow = overflow}});
}

Result<void> Dataset::write_elements(const ConstElements& source, const Selection& selection,
                                     const TransferOptions& options) const {
  return internal::write_collectively(*shared_file(), dataset_, {{}, source, selection, options});
}

Result<void> Dataset::write_elements_independently(const ConstElements& source, const Selection& selection,
                                                   const TransferOptions& options) const {
  return internal::write_independently(*shared_file(), dataset_, {{}, source, selection, options});
}

Result<std::uint64_t> Dataset::append_elements(const ConstElements& source, Overflow overflow) const {
  return internal::append_collectively(*shared_file(), dataset_, {{}, source, {}, {.overflow = overflow}});
}

Result<void> Dataset::resize(const Shape& shape) const {
  return change_together(*shared_file(), call_on("resize", dataset_).add_shape(shape), {}, {.dataset = &dataset_},
                         [&] { return dataset_.resize(shape); });
}

Result<void> Dataset::allocate() const {
  return change_together(*shared_file(), call_on("allocate", dataset_), {}, {.dataset = &dataset_},
                         [&] { return allocate_on_leader(dataset_); });
}

Result<Group> Group::group(std::string_view path) const {
  SLAB5_TRY_ASSIGN(const slab5::Group found, group_.group(path));
  SLAB5_TRY(check_shared(found));
  return Group(shared_file(), found);
}

Result<Dataset> Group::dataset(std::string_view path) const {
  SLAB5_TRY_ASSIGN(const slab5::Dataset found, group_.dataset(path));
  return share(found);
}

Result<Dataset> Group::share(const slab5::Dataset& dataset) const {
  SLAB5_TRY(check_shared(dataset));
  return Dataset(shared_file(), dataset);
}

Result<void> Group::check_shared(const slab5::Object& object) const {
  if (object.shares_file_with(group_)) return {};
  return detail::locate(object, Error(ErrorCode::unsupported, "it is in another file, which only local() can read"));
}

Result<Group> Group::create_group(std::string_view path, const GroupOptions& options) const {
  Call call = call_below("create_group", group_, path);
  internal::add_options(call, options);
  SLAB5_TRY_ASSIGN(const Made made, edit_together(*shared_file(), call, {}, {}, [&]() -> Result<Made> {
                     SLAB5_TRY_ASSIGN(const slab5::Group created, group_.create_group(path, options));
                     return Made(created);
                   }));
  SLAB5_TRY_ASSIGN(const slab5::Group created, made->as_group());
  return Group(shared_file(), created);
}

Result<Dataset> Group::create_dataset(std::string_view path, const Datatype& type,
                                      const DatasetOptions& options) const {
  SLAB5_TRY_ASSIGN(const slab5::Dataset created,
                   create_together(*shared_file(), call_below("create_dataset", group_, path).add_type(type), {},
                                   options, [&] { return group_.create_dataset(path, type, options); }));
  return share(created);
}

Result<Dataset> Group::write_staged(std::string_view path, const Staged& value, const DatasetOptions& options) const {
  Call call = call_below("write", group_, path);
  call.add_shape(value.shape).add_type(value.elements.type);
  const Result<void> own =
      value.status ? call.add_values(group_, value.elements) : detail::locate(group_, value.status.error(), path);
  SLAB5_TRY_ASSIGN(const slab5::Dataset created, create_together(*shared_file(), call, own, options, [&] {
                     return detail::write_new(group_, path, value.shape, value.elements, options);
                   }));
  return share(created);
}

Result<void> Group::remove(std::string_view path, const RemoveOptions& options) const {
  Call call = call_below("remove", group_, path);
  call.add(options.keep_referenced ? 1 : 0).add(options.detach_scales ? 1 : 0);
  return change_together(*shared_file(), call, {}, {}, [&] { return group_.remove(path, options); });
}

File::File(const std::shared_ptr<SharedFile>& file) noexcept : Group(file, file->local()), local_file_(file->local()) {}

Result<File> File::create(MPI_Comm communicator, std::string_view path, const FileOptions& options, MPI_Info hints) {
  SLAB5_TRY_ASSIGN(const Communicator own, Communicator::of(communicator));
  return create(own, path, options, hints);
}

Result<File> File::open(MPI_Comm communicator, std::string_view path, const FileOptions& options, MPI_Info hints) {
  SLAB5_TRY_ASSIGN(const Communicator own, Communicator::of(communicator));
  return open(own, path, options, hints);
}

Result<File> File::create(const Communicator& communicator, std::string_view path, const FileOptions& options,
                          MPI_Info hints) {
  SLAB5_TRY_ASSIGN(const auto file,
                   SharedFile::open(communicator.team_, path, options, hints, SharedFile::Intent::create));
  return File(file);
}

Result<File> File::open(const Communicator& communicator, std::string_view path, const FileOptions& options,
                        MPI_Info hints) {
  SLAB5_TRY_ASSIGN(const auto file,
                   SharedFile::open(communicator.team_, path, options, hints, SharedFile::Intent::open));
  return File(file);
}

Result<void> File::run_transaction(FunctionRef<Result<void>()> work) const {
  return change_together(*shared_file(), Call("edit"), {}, {.any_dataset = true},
                         [&] { return local().transaction(work); });
}

Result<Made> File::run_edit(const Call& call, const EditScope& scope, Edit work) const {
  return edit_together(*shared_file(), call, {}, scope, work);
}

Result<void> File::agree(const Result<void>& own, const Call& call) const {
  SLAB5_TRY(shared_file()->agree(call, own));
  return {};
}

void File::miss(const Call& call) const { shared_file()->miss(call); }

Result<void> File::flush() const { return shared_file()->flush(); }

Result<void> File::close() const { return shared_file()->close(); }

}  // namespace slab5::mpi
