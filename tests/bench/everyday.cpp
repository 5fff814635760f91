#include "everyday.hpp"

#include "limits.hpp"

namespace slab5::bench {

/// `steps` make the file that `look` is to find.
Workload& Everyday::add(const std::string& name, const std::vector<Job>& steps, const Job& timed, const Job& look) {
  const auto digest_by = [=](Library& library) {
    std::uint64_t digest = 0;
    library.run(look, name, &digest);
    return digest;
  };
  const auto verify = [=, expected = std::make_shared<std::uint64_t>()](Library& library) {
    if (*expected == 0) {
      const auto judge = make_libhdf5(library.prefix() + "expected-", false);
      for (const Job& step : steps) judge->run(step, name);
      *expected = digest_by(*judge);
      std::filesystem::remove(judge->path(name));
    }
    return *expected != 0 && digest_by(library) == *expected;
  };
  return workloads_.emplace_back(Workload{
      .name = name, .file = name, .run = [=](Library& library) { library.run(timed, name); }, .verify = verify});
}

Workload& Everyday::add_write(const std::string& name, const Job& make, const Job& look) {
  return add(name, {make}, make, look);
}

Workload& Everyday::add_read(const std::string& name, const Job& make, const Job& look) {
  Workload& workload = add(name, {make}, look, look);
  workload.prepare = [=](Library& library) { library.run(make, name); };
  return workload;
}

Workload& Everyday::add_cold_read(const std::string& name, const Job& make, const Job& look) {
  Workload& workload = add_read(name, make, look);
  workload.reset = [=](Library& library) { sync_file(library.path(name), PageCache::drop); };
  return workload;
}

Workload& Everyday::add_edit(const std::string& name, const Job& make, const Job& change, const Job& look) {
  Workload& workload = add(name, {make, change}, change, look);
  workload.prepare = [=](Library& library) {
    library.run(make, name);
    std::filesystem::rename(library.path(name), library.path(name + "-original"));
  };
  workload.reset = [=](Library& library) {
    std::filesystem::remove(library.path(name));
    std::filesystem::copy_file(library.path(name + "-original"), library.path(name));
    sync_file(library.path(name), PageCache::keep);
  };
  workload.edits = true;
  workload.syncs = true;
  return workload;
}

}  // namespace slab5::bench
