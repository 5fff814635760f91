// H5P and H5F: the MPI-IO driver, and the settings of collective transfers.
#include <hdf5.h>

#include "capi/mpi/mpi_file.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

MPI_Info copy_of_hints(MPI_Info hints) {
  MPI_Info copy = MPI_INFO_NULL;
  if (hints != MPI_INFO_NULL) MPI_Info_dup(hints, &copy);
  return copy;
}

class MpioSettings final : public CollectiveDriver {
 public:
  MpioSettings(MPI_Comm communicator, MPI_Info hints)
      : CollectiveDriver(H5FD_MPIO),
        communicator_(mpi::Communicator::of(communicator).value()),
        hints_(copy_of_hints(hints)) {}
  ~MpioSettings() override {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0 && hints_ != MPI_INFO_NULL) MPI_Info_free(&hints_);
  }

  void give_copies(MPI_Comm* communicator, MPI_Info* hints) const {
    if (communicator != nullptr) MPI_Comm_dup(communicator_.native(), communicator);
    if (hints != nullptr) *hints = copy_of_hints(hints_);
  }

  void compare(Archive& archive) const override {
    DriverSettings::compare(archive);
    archive.number(static_cast<std::uint64_t>(MPI_Comm_c2f(communicator_.native())));
  }

  void agree(const char* name, std::initializer_list<Change::Argument> arguments,
             FunctionRef<void()> check) const override {
    mpi::Call call(name);
    try {
      check();
      add_arguments(call, H5I_INVALID_HID, arguments);
    } catch (...) {
      static_cast<void>(communicator_.agree(current_error(name), call));
      throw;
    }
    communicator_.agree({}, call).value();
  }

  void run_on_first_rank(FunctionRef<void()> work) const override {
    int rank = 0;
    MPI_Comm_rank(communicator_.native(), &rank);
    Result<void> result;
    try {
      if (rank == 0) work();
    } catch (...) {
      result = current_error("H5Fdelete");
    }
    communicator_.agree(result, mpi::Call("H5Fdelete")).value();
  }

 private:
  Result<std::shared_ptr<CollectiveFile>> join(const std::string& name, FileOptions options,
                                               Intent intent) const override {
    options.driver = nullptr;
    SLAB5_TRY_ASSIGN(const mpi::File file, intent == Intent::create
                                               ? mpi::File::create(communicator_, name, options, hints_)
                                               : mpi::File::open(communicator_, name, options, hints_));
    int ranks = 0;
    MPI_Comm_size(communicator_.native(), &ranks);
    const bool is_edited = intent == Intent::create || options.mode == Mode::read_write;
    return std::shared_ptr<CollectiveFile>(
        std::make_shared<MpiFile>(file, MPI_Comm_c2f(communicator_.native()), is_edited && ranks > 1));
  }

  mpi::Communicator communicator_;
  MPI_Info hints_;
};

/// Both a file's and a link's access list have this setting.
template <class List>
auto& collective_reads_of(List& list, hid_t id) {
  constexpr bool kIsConst = std::is_const_v<List>;
  if (auto* const file = dynamic_cast<std::conditional_t<kIsConst, const FileAccess, FileAccess>*>(&list)) {
    return file->hints.collective_metadata_reads;
  }
  auto* const link = dynamic_cast<std::conditional_t<kIsConst, const LinkAccess, LinkAccess>*>(&list);
  if (link == nullptr) reject_list_class(id);
  return link->collective_metadata_reads;
}

void require_shared_file(hid_t file) {
  get<FileHandle>(file);
  if (CollectiveFile::holding(file) == nullptr) fail(H5E_FILE, H5E_BADVALUE, "the file does not use the MPI-IO driver");
}

using LastTransfer = DatasetTransfer::Mpi::Last;

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5FD_mpio_init() {
  const auto known_id = [] {
    static const hid_t id = [] {
      auto driver = std::make_shared<DriverClass>();
      driver->name = "mpio";
      driver->number = H5_VFD_MPIO;
      return driver->id = add(driver, Owner::library);
    }();
    return id;
  };
  return entry(known_id, Errors::keep);
}

herr_t H5Pset_fapl_mpio(hid_t id, MPI_Comm communicator, MPI_Info hints) {
  return entry([&] { use_driver(id, std::make_shared<MpioSettings>(communicator, hints)); });
}

herr_t H5Pget_fapl_mpio(hid_t id, MPI_Comm* communicator, MPI_Info* hints) {
  return get_from<FileAccess>(
      id, [&](auto& list) { driver_settings<MpioSettings>(list).give_copies(communicator, hints); });
}

// No other driver of slab5's takes a communicator.
herr_t H5Pset_mpi_params(hid_t id, MPI_Comm communicator, MPI_Info hints) {
  return H5Pset_fapl_mpio(id, communicator, hints);
}

herr_t H5Pget_mpi_params(hid_t id, MPI_Comm* communicator, MPI_Info* hints) {
  return get_from<FileAccess>(id, [&](auto& list) {
    if (CollectiveDriver::of(list) != nullptr)
      return driver_settings<MpioSettings>(list).give_copies(communicator, hints);
    if (communicator != nullptr) *communicator = MPI_COMM_NULL;
    if (hints != nullptr) *hints = MPI_INFO_NULL;
  });
}

herr_t H5Pset_dxpl_mpio(hid_t id, H5FD_mpio_xfer_t mode) {
  return set_in<DatasetTransfer>(id, [&](auto& list) {
    require(is_within(mode, H5FD_MPIO_INDEPENDENT, H5FD_MPIO_COLLECTIVE),
            "the mode is neither independent nor collective");
    list.mpi.is_collective = mode == H5FD_MPIO_COLLECTIVE;
  });
}

herr_t H5Pget_dxpl_mpio(hid_t id, H5FD_mpio_xfer_t* mode) {
  return get_from<DatasetTransfer>(
      id, [&](auto& list) { give(mode, list.mpi.is_collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT); });
}

herr_t H5Pget_mpio_actual_io_mode(hid_t id, H5D_mpio_actual_io_mode_t* mode) {
  return get_from<DatasetTransfer>(id, [&](auto& list) {
    give(mode, list.mpi.last == LastTransfer::collective_chunks  ? H5D_MPIO_CHUNK_COLLECTIVE
               : list.mpi.last == LastTransfer::collective_array ? H5D_MPIO_CONTIGUOUS_COLLECTIVE
                                                                 : H5D_MPIO_NO_COLLECTIVE);
  });
}

herr_t H5Pget_mpio_actual_chunk_opt_mode(hid_t id, H5D_mpio_actual_chunk_opt_mode_t* mode) {
  return get_from<DatasetTransfer>(id, [&](auto& list) {
    give(mode, list.mpi.last == LastTransfer::collective_chunks ? H5D_MPIO_LINK_CHUNK : H5D_MPIO_NO_CHUNK_OPTIMIZATION);
  });
}

herr_t H5Pget_mpio_no_collective_cause(hid_t id, uint32_t* own_cause, uint32_t* global_cause) {
  return get_from<DatasetTransfer>(id, [&](auto& list) {
    for (uint32_t* const cause : {own_cause, global_cause}) {
      give(cause, list.mpi.last == LastTransfer::independent ? H5D_MPIO_SET_INDEPENDENT : H5D_MPIO_COLLECTIVE);
    }
  });
}

herr_t H5Pset_dxpl_mpio_collective_opt(hid_t id, H5FD_mpio_collective_opt_t /*choice*/) {
  return set_in<DatasetTransfer>(id, [](auto& /*list*/) {});
}

herr_t H5Pset_dxpl_mpio_chunk_opt(hid_t id, H5FD_mpio_chunk_opt_t /*choice*/) {
  return set_in<DatasetTransfer>(id, [](auto& /*list*/) {});
}

herr_t H5Pset_dxpl_mpio_chunk_opt_num(hid_t id, unsigned /*chunks_per_rank*/) {
  return set_in<DatasetTransfer>(id, [](auto& /*list*/) {});
}

herr_t H5Pset_dxpl_mpio_chunk_opt_ratio(hid_t id, unsigned /*percent_of_ranks*/) {
  return set_in<DatasetTransfer>(id, [](auto& /*list*/) {});
}

herr_t H5Pset_all_coll_metadata_ops(hid_t id, hbool_t is_collective) {
  return entry(
      [&] { changeable_list(id)->edit([&](Settings& list) { collective_reads_of(list, id) = is_collective; }); });
}

herr_t H5Pget_all_coll_metadata_ops(hid_t id, hbool_t* is_collective) {
  return entry([&] { give(is_collective, collective_reads_of(*get<PropertyList>(id)->snapshot(), id)); });
}

herr_t H5Pset_coll_metadata_write(hid_t id, hbool_t is_collective) {
  return set_in<FileAccess>(id, [&](auto& list) { list.hints.collective_metadata_writes = is_collective; });
}

herr_t H5Pget_coll_metadata_write(hid_t id, hbool_t* is_collective) {
  return get_from<FileAccess>(id, [&](auto& list) { give(is_collective, list.hints.collective_metadata_writes); });
}

herr_t H5Fset_mpi_atomicity(hid_t file, hbool_t is_atomic) {
  return entry([&] {
    require_shared_file(file);
    if (is_atomic) refuse("independent writes of ranks to the same elements may mix");
  });
}

herr_t H5Fget_mpi_atomicity(hid_t file, hbool_t* is_atomic) {
  return entry([&] {
    require_shared_file(file);
    *required(is_atomic, "is_atomic") = false;
  });
}
