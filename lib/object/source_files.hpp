// Opens the sources of one file's virtual datasets, and its external raw storage.
#pragma once

#include <map>
#include <slab5/dataset.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "lib/dataset/store/other_files.hpp"
#include "lib/file/open_object.hpp"

namespace slab5::internal {

class OpenFile;

class SourceFiles final : public OtherFiles {
 public:
  explicit SourceFiles(OpenFile& file) : file_(file) {}

  Result<void> read_source(const SourceName& name, Freshness freshness, SourceReader use) override;
#if SLAB5_WRITE
  Result<void> edit_source(const SourceName& name, FunctionRef<Result<void>(SourceDataset&)> use) override;
#endif
  Result<std::unique_ptr<Driver>> open_raw(std::string_view name, Access access) override;
  std::uint64_t note_raw_size(const std::string& name, std::uint64_t size) override;

 private:
  /// The parts of a handle. A whole one would keep its own file open for ever.
  struct Kept {
    /// Null for the file itself.
    std::shared_ptr<OpenFile> file;
    std::shared_ptr<OpenObject> object;
    std::string path;
  };

  struct NameHash {
    std::size_t operator()(const SourceName& name) const {
      return 3 * std::hash<std::string>()(name.file) + std::hash<std::string>()(name.dataset);
    }
  };
  /// Once it is full, a new source takes the place of the oldest.
  struct Ring {
    /// The keys of `kept_`.
    std::vector<const SourceName*> places;
    std::size_t oldest = 0;
  };

  /// A file on a server is opened anew for later transfers, and must still be the version that the first one read.
  Result<void> check_version(std::string_view name, const Driver& driver);
  Result<Dataset> open(const SourceName& name);
  Result<Dataset> find_or_open(const SourceName& name);
  void keep(const SourceName& name, const Handle& source);

  OpenFile& file_;
  Mutex mutex_;
  /// The sources that were opened last, so that their cached chunks serve the next read.
  std::unordered_map<SourceName, Kept, NameHash> kept_;
  /// Only those in other files hold descriptors, so far more of the file's own stay.
  Ring own_sources_;
  Ring other_sources_;
  std::map<std::string, std::uint64_t> raw_sizes_;
  /// Hashes of the drivers' identities.
  std::map<std::string, std::uint64_t> versions_;
};

}  // namespace slab5::internal
