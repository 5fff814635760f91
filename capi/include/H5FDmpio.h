/* Files that the ranks of an MPI job share. The flags of slab5-hdf5-mpi define H5_HAVE_PARALLEL. */
#ifndef H5FDmpio_H
#define H5FDmpio_H

#ifdef H5_HAVE_PARALLEL

/* Otherwise <mpi.h> brings in the C++ bindings that MPI 3 has dropped, and needs their library. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include "H5FDpublic.h"

#define H5_HAVE_PARALLEL_FILTERED_WRITES 1

#define H5FD_MPIO (H5FD_mpio_init())
#define H5FD_MPIO_VALUE H5_VFD_MPIO

#define H5D_ONE_LINK_CHUNK_IO_THRESHOLD 0
#define H5D_MULTI_CHUNK_IO_COL_THRESHOLD 60

typedef enum H5FD_mpio_xfer_t { H5FD_MPIO_INDEPENDENT = 0, H5FD_MPIO_COLLECTIVE } H5FD_mpio_xfer_t;

typedef enum H5FD_mpio_chunk_opt_t {
  H5FD_MPIO_CHUNK_DEFAULT = 0,
  H5FD_MPIO_CHUNK_ONE_IO,
  H5FD_MPIO_CHUNK_MULTI_IO
} H5FD_mpio_chunk_opt_t;

typedef enum H5FD_mpio_collective_opt_t {
  H5FD_MPIO_COLLECTIVE_IO = 0,
  H5FD_MPIO_INDIVIDUAL_IO
} H5FD_mpio_collective_opt_t;

typedef enum H5D_mpio_actual_chunk_opt_mode_t {
  H5D_MPIO_NO_CHUNK_OPTIMIZATION = 0,
  H5D_MPIO_LINK_CHUNK,
  H5D_MPIO_MULTI_CHUNK
} H5D_mpio_actual_chunk_opt_mode_t;

typedef enum H5D_mpio_actual_io_mode_t {
  H5D_MPIO_NO_COLLECTIVE = 0x0,
  H5D_MPIO_CHUNK_INDEPENDENT = 0x1,
  H5D_MPIO_CHUNK_COLLECTIVE = 0x2,
  H5D_MPIO_CHUNK_MIXED = 0x3,
  H5D_MPIO_CONTIGUOUS_COLLECTIVE = 0x4
} H5D_mpio_actual_io_mode_t;

/* slab5 gives only the first two. */
typedef enum H5D_mpio_no_collective_cause_t {
  H5D_MPIO_COLLECTIVE = 0x00,
  H5D_MPIO_SET_INDEPENDENT = 0x01,
  H5D_MPIO_DATATYPE_CONVERSION = 0x02,
  H5D_MPIO_DATA_TRANSFORMS = 0x04,
  H5D_MPIO_MPI_OPT_TYPES_ENV_VAR_DISABLED = 0x08,
  H5D_MPIO_NOT_SIMPLE_OR_SCALAR_DATASPACES = 0x10,
  H5D_MPIO_NOT_CONTIGUOUS_OR_CHUNKED_DATASET = 0x20,
  H5D_MPIO_PARALLEL_FILTERED_WRITES_DISABLED = 0x40,
  H5D_MPIO_ERROR_WHILE_CHECKING_COLLECTIVE_POSSIBLE = 0x80,
  H5D_MPIO_NO_SELECTION_IO = 0x100,
  H5D_MPIO_NO_COLLECTIVE_MAX_CAUSE = 0x200
} H5D_mpio_no_collective_cause_t;

H5_DLL hid_t H5FD_mpio_init(void);

/* Collective. The getter gives duplicates, which the program frees. */
H5_DLL herr_t H5Pset_fapl_mpio(hid_t fapl, MPI_Comm communicator, MPI_Info hints);
H5_DLL herr_t H5Pget_fapl_mpio(hid_t fapl, MPI_Comm* communicator, MPI_Info* hints);
H5_DLL herr_t H5Pset_mpi_params(hid_t fapl, MPI_Comm communicator, MPI_Info hints);
H5_DLL herr_t H5Pget_mpi_params(hid_t fapl, MPI_Comm* communicator, MPI_Info* hints);

H5_DLL herr_t H5Pset_dxpl_mpio(hid_t dxpl, H5FD_mpio_xfer_t mode);
H5_DLL herr_t H5Pget_dxpl_mpio(hid_t dxpl, H5FD_mpio_xfer_t* mode);

/* What the last transfer with the list has done. */
H5_DLL herr_t H5Pget_mpio_actual_io_mode(hid_t dxpl, H5D_mpio_actual_io_mode_t* mode);
H5_DLL herr_t H5Pget_mpio_actual_chunk_opt_mode(hid_t dxpl, H5D_mpio_actual_chunk_opt_mode_t* mode);
H5_DLL herr_t H5Pget_mpio_no_collective_cause(hid_t dxpl, uint32_t* own_cause, uint32_t* global_cause);

/* These only tune libhdf5. slab5 checks them, and gives back those that have a getter. */
H5_DLL herr_t H5Pset_dxpl_mpio_collective_opt(hid_t dxpl, H5FD_mpio_collective_opt_t choice);
H5_DLL herr_t H5Pset_dxpl_mpio_chunk_opt(hid_t dxpl, H5FD_mpio_chunk_opt_t choice);
H5_DLL herr_t H5Pset_dxpl_mpio_chunk_opt_num(hid_t dxpl, unsigned chunks_per_rank);
H5_DLL herr_t H5Pset_dxpl_mpio_chunk_opt_ratio(hid_t dxpl, unsigned percent_of_ranks);
H5_DLL herr_t H5Pset_all_coll_metadata_ops(hid_t access_list, hbool_t is_collective);
H5_DLL herr_t H5Pget_all_coll_metadata_ops(hid_t access_list, hbool_t* is_collective);
H5_DLL herr_t H5Pset_coll_metadata_write(hid_t fapl, hbool_t is_collective);
H5_DLL herr_t H5Pget_coll_metadata_write(hid_t fapl, hbool_t* is_collective);

/* MPI-IO's atomic mode is refused. */
H5_DLL herr_t H5Fset_mpi_atomicity(hid_t file, hbool_t is_atomic);
H5_DLL herr_t H5Fget_mpi_atomicity(hid_t file, hbool_t* is_atomic);

#endif

#endif
