# The same objects as in libhdf5, and the calls for MPI.
capi_mpi_args = ['-DH5_HAVE_PARALLEL=1']
capi_mpi_library = shared_library('hdf5_mpi', '../abi/abi_320.cpp', 'mpi_calls.cpp', 'mpi_file.cpp', soversion: '320',
  gnu_symbol_visibility: 'inlineshidden',
  kwargs: capi_shared + {
    'cpp_args': capi_args + capi_mpi_args,
    'include_directories': [capi_all_includes, mpi_includes],
    'link_with': [mpi_archive, slab5_archive],
    'dependencies': capi_dependencies + mpi_dep,
    'link_depends': '../exports.map',
  })

capi_mpi_dep = declare_dependency(link_with: capi_mpi_library, include_directories: capi_includes,
  compile_args: capi_mpi_args, dependencies: mpi_dep)
meson.override_dependency('slab5-hdf5-mpi', capi_mpi_dep)

import('pkgconfig').generate(name: 'slab5-hdf5-mpi', description: 'The C API of parallel libhdf5, on slab5',
  version: '2.2.0',
  libraries: ['-L${libdir}/slab5/hdf5', '-Wl,-rpath,${libdir}/slab5/hdf5', '-lhdf5_mpi', mpi_dep],
  extra_cflags: ['-I${libdir}/slab5/hdf5/include', capi_mpi_args])
