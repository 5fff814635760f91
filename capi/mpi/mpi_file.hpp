// The C API's calls on a file that ranks share, in terms of <slab5/mpi.hpp>.
#pragma once

#include <slab5/mpi.hpp>
#include <thread>

#include "capi/file/collective.hpp"

namespace slab5::capi {

/// Adds the arguments of a call to its digest. `location` is the id that it is made on.
void add_arguments(mpi::Call& call, hid_t location, std::initializer_list<Change::Argument> arguments);

class MpiFile final : public CollectiveFile {
 public:
  /// `takes_independent_writes` is false for a file that is only read, or that one rank has alone.
  MpiFile(const mpi::File& file, std::int64_t communicator_number, bool takes_independent_writes)
      : file_(file), communicator_number_(communicator_number), takes_independent_writes_(takes_independent_writes) {}

  [[nodiscard]] std::int64_t communicator_number() const override { return communicator_number_; }
  void miss(const char* call) override;
  [[nodiscard]] const File& local() const override { return file_.local(); }
  Result<void> flush() override { return file_.flush(); }
  Result<void> close() override { return file_.close(); }
  std::optional<Object> change(const char* name, const Change& change, Work work) override;
  void read(const Dataset& dataset, hid_t dxpl, FunctionRef<void()> body) override;
  void write(const Dataset& dataset, hid_t dxpl, FunctionRef<void(DatasetWriter)> body) override;
  void prepare_for_writes(const Dataset& dataset) override;

 private:
  /// Runs what this rank does before a collective call. If that fails, the other ranks fail in their call.
  void prepare(const char* name, FunctionRef<void()> work) const;

  mpi::File file_;
  std::int64_t communicator_number_;
  std::thread::id opener_ = std::this_thread::get_id();
  bool takes_independent_writes_;
  /// This rank is running the work of change(), whose callbacks may call the C API.
  bool is_changing_ = false;
};

}  // namespace slab5::capi
