// What datasets need of the files around their own. The object layer provides it.
#pragma once

#include <memory>
#include <slab5/driver.hpp>
#include <slab5/function_ref.hpp>
#include <string>

namespace slab5::internal {

class StoredDataset;

/// A virtual dataset's source, with the names' substitutions made.
struct SourceName {
  /// "." is the virtual dataset's own file.
  std::string file;
  std::string dataset;

  bool operator==(const SourceName&) const = default;
};

/// Its calls are made under the lock of the file that it belongs to, and are safe from many threads.
class OtherFiles {
 public:
  using SourceReader = FunctionRef<Result<void>(const StoredDataset&)>;
  enum class Freshness : std::uint8_t { cached, refreshed };

  /// Runs `use` under the lock of the source's file. If the source cannot be opened, `use` does not run.
  virtual Result<void> read_source(const SourceName& name, Freshness freshness, SourceReader use) = 0;
#if SLAB5_WRITE
  /// The same in a transaction of that file.
  virtual Result<void> edit_source(const SourceName& name, FunctionRef<Result<void>(StoredDataset&)> use) = 0;
#endif
  /// A file of external raw storage, if the caller permits it.
  virtual Result<std::unique_ptr<Driver>> open_raw(std::string_view name, Access access) = 0;

 protected:
  ~OtherFiles() = default;
};

}  // namespace slab5::internal
