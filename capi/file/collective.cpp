#include "capi/file/collective.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <vector>

#include "capi/attribute/attribute_handle.hpp"
#include "capi/base/threads.hpp"
#include "capi/dataset/dataset_handle.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

struct CollectiveFiles {
  Mutex mutex;
  std::vector<std::shared_ptr<CollectiveFile>> open;
};

CollectiveFiles& collective_files() {
  static auto& files = *new CollectiveFiles;
  return files;
}

/// Spares a program without MPI all look-ups.
std::atomic<bool> has_opened_collectively{false};

/// For a call that has an invalid id, and so does not say which of this rank's communicators may be waiting for it.
void miss_on_all_communicators(const char* call) {
  const std::lock_guard lock(collective_files().mutex);
  std::set<std::int64_t> told;
  for (const std::shared_ptr<CollectiveFile>& file : collective_files().open) {
    if (told.insert(file->communicator_number()).second) file->miss(call);
  }
}

/// Null unless `id` is a list of that class.
template <class List>
std::shared_ptr<const List> find_settings(hid_t id) {
  const std::shared_ptr<PropertyList> list = find<PropertyList>(id);
  return list != nullptr ? std::dynamic_pointer_cast<const List>(list->snapshot()) : nullptr;
}

/// As CollectiveFile::for_call(), and null too if the list is invalid.
std::shared_ptr<CollectiveFile> file_for_transfer(hid_t dataset, hid_t dxpl, const char* call) {
  if (!has_opened_collectively) return nullptr;
  const std::shared_ptr<DatasetHandle> handle = find<DatasetHandle>(dataset);
  if (handle == nullptr) {
    const auto list = find_settings<DatasetTransfer>(dxpl);
    if (list != nullptr && list->mpi.is_collective) miss_on_all_communicators(call);
    return nullptr;
  }
  auto file = CollectiveFile::holding(handle->dataset());
  if (file == nullptr || dxpl == H5P_DEFAULT || find_settings<DatasetTransfer>(dxpl) != nullptr) return file;
  file->miss(call);
  return nullptr;
}

/// Closes an id that the program will not get, unless it is released.
class NewId {
 public:
  NewId() = default;
  NewId(const NewId&) = delete;
  NewId& operator=(const NewId&) = delete;
  ~NewId() { remove_id(id_); }

  hid_t keep(hid_t id) { return id_ = id; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

}  // namespace

std::shared_ptr<CollectiveFile> CollectiveFile::holding(const Object& object) {
  if (!has_opened_collectively) return nullptr;
  const std::lock_guard lock(collective_files().mutex);
  for (const std::shared_ptr<CollectiveFile>& file : collective_files().open) {
    if (file->local().shares_file_with(object)) return file;
  }
  return nullptr;
}

std::shared_ptr<CollectiveFile> CollectiveFile::holding(hid_t id) {
  const std::shared_ptr<ObjectHandle> handle = has_opened_collectively ? find_handle(id) : nullptr;
  return handle != nullptr ? holding(handle->object()) : nullptr;
}

std::shared_ptr<CollectiveFile> CollectiveFile::for_call(hid_t id, const char* call) {
  if (!has_opened_collectively) return nullptr;
  if (const std::shared_ptr<ObjectHandle> handle = find_handle(id)) return holding(handle->object());
  miss_on_all_communicators(call);
  return nullptr;
}

Result<File> CollectiveDriver::open(const std::string& name, const FileOptions& options, Intent intent) const {
  SLAB5_TRY_ASSIGN(const std::shared_ptr<CollectiveFile> file, join(name, options, intent));
  const std::lock_guard lock(collective_files().mutex);
  collective_files().open.push_back(file);
  has_opened_collectively = true;
  return file->local();
}

void check_with_ranks(const char* call, hid_t fapl, std::initializer_list<Change::Argument> arguments,
                      FunctionRef<void()> check) {
  const auto access = find_settings<FileAccess>(fapl);
  const CollectiveDriver* const ranks = access != nullptr ? CollectiveDriver::of(*access) : nullptr;
  ranks != nullptr ? ranks->agree(call, arguments, check) : check();
}

Result<void> flush_on_all_ranks(const File& file) {
  const std::shared_ptr<CollectiveFile> shared = CollectiveFile::holding(file);
  return shared != nullptr ? shared->flush() : file.flush();
}

Result<void> close_on_all_ranks(const File& file) {
  const std::shared_ptr<CollectiveFile> shared = CollectiveFile::holding(file);
  if (shared == nullptr) return file.close();
  Result<void> closed = shared->close();
  const std::lock_guard lock(collective_files().mutex);
  std::erase(collective_files().open, shared);
  return closed;
}

void read_with_ranks(hid_t dataset, hid_t dxpl, FunctionRef<void()> body) {
  const std::shared_ptr<CollectiveFile> file = file_for_transfer(dataset, dxpl, CollectiveFile::kRead);
  file != nullptr ? file->read(get<DatasetHandle>(dataset)->dataset(), dxpl, body) : body();
}

void write_with_ranks(hid_t dataset, hid_t dxpl, FunctionRef<void(DatasetWriter)> body) {
  if (const auto file = file_for_transfer(dataset, dxpl, CollectiveFile::kWrite))
    return file->write(get<DatasetHandle>(dataset)->dataset(), dxpl, body);
  body([](const Dataset& target, const ConstElements& source, const Selection& selection,
          const TransferOptions& options) { return target.write_elements(source, selection, options); });
}

hid_t opened_with_ranks(hid_t id) {
  const std::shared_ptr<CollectiveFile> file = id_type(id) == H5I_DATASET ? CollectiveFile::holding(id) : nullptr;
  if (file == nullptr) return id;
  NewId opened;
  file->prepare_for_writes(get<DatasetHandle>(opened.keep(id))->dataset());
  return opened.release();
}

hid_t make_id_with_ranks(CollectiveFile& file, const char* call, const Change& change, FunctionRef<hid_t()> body) {
  NewId made;
  const Location object = make_object_with_ranks(file, call, change, [&] { return location_of(made.keep(body())); });
  if (const hid_t id = made.release(); id >= 0) return id;
  return change.attribute != nullptr ? add_attribute(object, change.attribute).value()
                                     : add_object(object, object.object);
}

Location make_object_with_ranks(CollectiveFile& file, const char* call, const Change& change,
                                FunctionRef<Location()> body) {
  std::optional<Object> made = file.change(call, change, [&] { return std::optional(body().object); });
  return {location_of(change.location).opening, *std::move(made)};
}

}  // namespace slab5::capi
