// What datasets need of the files around their own. The object layer provides it.
#pragma once

#include <memory>
#include <slab5/driver.hpp>
#include <slab5/function_ref.hpp>
#include <string>

#include "lib/dataset/store/element_store.hpp"

namespace slab5::internal {

class ChunkedStore;
class VirtualStore;

/// What a virtual dataset needs of a dataset that it maps.
class SourceDataset {
 public:
  [[nodiscard]] virtual const Dataspace& dataspace() const = 0;
  [[nodiscard]] virtual const ElementStore& store() const = 0;
  /// The same as store() for that layout, and else null.
  [[nodiscard]] virtual const ChunkedStore* chunked_store() const = 0;
  [[nodiscard]] virtual const VirtualStore* virtual_store() const = 0;
  /// Whether it has changes that are only in memory.
  [[nodiscard]] virtual bool is_dirty() const = 0;
  /// The caller makes sure that the destination has a place for each of the region's ordinals.
  virtual Result<void> read(const Region& region, const Destination& destination) const = 0;
  /// The same, as if nothing had been written.
  virtual Result<void> read_fill(const Region& region, const Destination& destination) const = 0;
#if SLAB5_WRITE
  virtual Result<void> write(const Region& region, const Source& source) = 0;
  /// Changes nothing, and fails if write() would refuse the values.
  virtual Result<void> check_write(const Region& region, const Source& source) = 0;
#endif

 protected:
  ~SourceDataset() = default;
};

/// A virtual dataset's source, with the names' substitutions made.
struct SourceName {
  /// "." is the virtual dataset's own file.
  std::string file;
  std::string dataset;

  auto operator<=>(const SourceName&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// Its calls are made under the lock of the file that it belongs to, and are safe from many threads.
class OtherFiles {
 public:
  using SourceReader = FunctionRef<Result<void>(const SourceDataset&)>;
  enum class Freshness : std::uint8_t { cached, refreshed };

  /// Runs `use` under the lock of the source's file. If the source cannot be opened, `use` does not run.
  virtual Result<void> read_source(const SourceName& name, Freshness freshness, SourceReader use) = 0;
#if SLAB5_WRITE
  /// The same in a transaction of that file.
  virtual Result<void> edit_source(const SourceName& name, FunctionRef<Result<void>(SourceDataset&)> use) = 0;
#endif
  /// A file of external raw storage, if the caller permits it.
  virtual Result<std::unique_ptr<Driver>> open_raw(std::string_view name, Access access) = 0;
  /// Notes the size of such a file, and returns the largest that it has had since the HDF5 file was opened.
  virtual std::uint64_t note_raw_size(const std::string& name, std::uint64_t size) = 0;

 protected:
  ~OtherFiles() = default;
};

}  // namespace slab5::internal
