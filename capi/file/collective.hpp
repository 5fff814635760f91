// Where the C API's calls meet a file that the ranks of an MPI job share. Only capi/mpi implements such a file, so in
// the other libraries each function here just runs what it is given.
#pragma once

#include <H5Ipublic.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>

#include "capi/base/entry.hpp"
#include "capi/driver/registry.hpp"
#include "capi/file/location.hpp"

namespace slab5::capi {

/// One number for each axis of the dataset that a call is made on.
struct Coordinates {
  const hsize_t* numbers = nullptr;
};

/// The elements of the attribute that a call is made on.
struct AttributeValues {
  hid_t memory_type = H5I_INVALID_HID;
  const void* buffer = nullptr;
};

inline std::span<const std::byte> bytes_at(const void* start, std::size_t size) {
  return {static_cast<const std::byte*>(start), start != nullptr ? size : 0};
}

/// A call that changes a file. All ranks make it, and must agree on its arguments.
struct Change {
  /// An id stands for its type, extent, list or object.
  using Argument = std::variant<hid_t, hsize_t, const char*, Coordinates, AttributeValues, std::span<const std::byte>>;

  /// Any id in the file.
  hid_t location = H5I_INVALID_HID;
  std::initializer_list<Argument> arguments{};
  /// The name of the attribute whose id it returns, if it does.
  const char* attribute = nullptr;
};

/// Stores elements that are ready for slab5.
using DatasetWriter =
    FunctionRef<Result<void>(const Dataset&, const ConstElements&, const Selection&, const TransferOptions&)>;

class CollectiveFile {
 public:
  /// It gives the object that it has made, if any.
  using Work = FunctionRef<std::optional<Object>()>;

  virtual ~CollectiveFile() = default;

  /// Null unless the object is in a file that ranks share.
  static std::shared_ptr<CollectiveFile> holding(const Object& object);
  static std::shared_ptr<CollectiveFile> holding(hid_t id);
  /// The same at the start of a collective call. If the id is invalid, it tells the ranks that may be waiting.
  static std::shared_ptr<CollectiveFile> for_call(hid_t id, const char* call);

  /// The names under which the ranks compare these calls.
  static constexpr const char* kFlush = "flush";
  static constexpr const char* kRead = "H5Dread";
  static constexpr const char* kWrite = "write";

  /// The same for all files on one communicator.
  [[nodiscard]] virtual std::int64_t communicator_number() const = 0;
  /// It does not wait. The other ranks' next collective call fails if it has this name.
  virtual void miss(const char* call) = 0;
  [[nodiscard]] virtual const File& local() const = 0;
  virtual Result<void> flush() = 0;
  virtual Result<void> close() = 0;
  /// Only the first rank runs `work`, and all get its object or its failure.
  virtual std::optional<Object> change(const char* call, const Change& change, Work work) = 0;
  /// Each rank runs `body`, which is one H5Dread() or H5Dwrite().
  virtual void read(const Dataset& dataset, hid_t dxpl, FunctionRef<void()> body) = 0;
  virtual void write(const Dataset& dataset, hid_t dxpl, FunctionRef<void(DatasetWriter)> body) = 0;
  /// After all ranks have opened a dataset.
  virtual void prepare_for_writes(const Dataset& dataset) = 0;
};

/// The settings of a driver whose files are opened by all ranks together.
class CollectiveDriver : public DriverSettings {
 public:
  using DriverSettings::DriverSettings;
  enum class Intent : bool { open, create };

  /// Null for a list with another driver.
  static const CollectiveDriver* of(const FileAccess& access) {
    return dynamic_cast<const CollectiveDriver*>(access.driver.get());
  }
  /// Gives the file on this rank, which CollectiveFile::holding() knows until close_on_all_ranks().
  Result<File> open(const std::string& name, const FileOptions& options, Intent intent) const;
  /// All ranks fail unless they give the same arguments, and `check` passes on each.
  virtual void agree(const char* call, std::initializer_list<Change::Argument> arguments,
                     FunctionRef<void()> check) const = 0;
  /// All ranks wait for it, and fail if it does.
  virtual void run_on_first_rank(FunctionRef<void()> work) const = 0;

 private:
  virtual Result<std::shared_ptr<CollectiveFile>> join(const std::string& name, FileOptions options,
                                                       Intent intent) const = 0;
};

/// Runs the checks of a call that opens, creates or deletes a file with the access list `fapl`.
void check_with_ranks(const char* call, hid_t fapl, std::initializer_list<Change::Argument> arguments,
                      FunctionRef<void()> check);
/// Comes before the checks of a call that flushes the file of `id`.
inline void start_flush_with_ranks(hid_t id) { CollectiveFile::for_call(id, CollectiveFile::kFlush); }
Result<void> flush_on_all_ranks(const File& file);
Result<void> close_on_all_ranks(const File& file);
void read_with_ranks(hid_t dataset, hid_t dxpl, FunctionRef<void()> body);
void write_with_ranks(hid_t dataset, hid_t dxpl, FunctionRef<void(DatasetWriter)> body);
/// Takes the new id of any object, and returns it.
hid_t opened_with_ranks(hid_t id);

/// The two halves of collective() for a body that gives a new id, and one that gives a new object.
hid_t make_id_with_ranks(CollectiveFile& file, const char* call, const Change& change, FunctionRef<hid_t()> body);
Location make_object_with_ranks(CollectiveFile& file, const char* call, const Change& change,
                                FunctionRef<Location()> body);

/// Runs `body` on the first rank, and gives its outcome to all. A failure is thrown.
template <class Body>
auto change_with_ranks(CollectiveFile& file, const char* call, const Change& change, const Body& body) {
  using Made = decltype(body());
  if constexpr (kIsResult<Made>) {
    return as_result([&] { return change_with_ranks(file, call, change, [&] { return body().value(); }); });
  } else if constexpr (std::is_void_v<Made>) {
    file.change(call, change, [&]() -> std::optional<Object> {
      body();
      return std::nullopt;
    });
  } else if constexpr (std::is_same_v<Made, Location>) {
    return make_object_with_ranks(file, call, change, body);
  } else {
    return make_id_with_ranks(file, call, change, body);
  }
}

/// Wraps a `body` that changes the file, and returns nothing, a new id, or the Location of a new object, or a Result of
/// one of these. The wrapper borrows the arguments, so it must run within the statement that makes it.
template <class Body>
auto collective(const Change& change, const Body& body, const char* call = __builtin_FUNCTION()) {
  return [&change, &body, call] {
    const std::shared_ptr<CollectiveFile> file = CollectiveFile::for_call(change.location, call);
    return file == nullptr ? body() : change_with_ranks(*file, call, change, body);
  };
}

}  // namespace slab5::capi
