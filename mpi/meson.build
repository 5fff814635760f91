# Many processes that write one file. Only this library, and the C API's variant for MPI, link MPI.
mpi_option = get_option('mpi').require(can_write and has['file_system'] and has['threads'],
  error_message: 'MPI needs write, file_system and threads')
mpi_dep = dependency('mpi', language: 'cpp', required: mpi_option, include_type: 'system')
has_mpi = mpi_dep.found()
if not has_mpi
  subdir_done()
endif

mpi_sources = files(
  'allocation.cpp',
  'call.cpp',
  'element_file.cpp',
  'handles.cpp',
  'parts.cpp',
  'rank_heap.cpp',
  'rank_values.cpp',
  'route_leader.cpp',
  'route_owners.cpp',
  'shared_file.cpp',
  'shared_file_open.cpp',
  'shared_storage.cpp',
  'shared_write.cpp',
  'team.cpp',
  'tiles.cpp',
  'value_digest.cpp',
)
mpi_includes = include_directories('include')
mpi_archive = static_library('slab5-mpi', mpi_sources,
  include_directories: [internal_includes, public_includes, mpi_includes],
  cpp_args: library_args + feature_args,
  dependencies: mpi_dep,
  gnu_symbol_visibility: 'inlineshidden',
  install: true)

slab5_mpi_dep = declare_dependency(link_with: mpi_archive, include_directories: mpi_includes,
  dependencies: [slab5_dep, mpi_dep])
meson.override_dependency('slab5-mpi', slab5_mpi_dep)

install_subdir('include/slab5', install_dir: get_option('includedir'))
import('pkgconfig').generate(mpi_archive, description: 'Writes one HDF5 file from many MPI ranks',
  libraries: [slab5_library, mpi_dep])
