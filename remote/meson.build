# libslab5-remote. It sees slab5's public headers only, and loads libcurl itself; curl.hpp says why.
remote_includes = include_directories('include')
remote_args = ['-DSLAB5_REMOTE=@0@'.format(has['remote'].to_int())]
if not has['remote']
  slab5_remote_dep = declare_dependency()
  subdir_done()
endif

remote_dependencies = [found['remote'].partial_dependency(compile_args: true, includes: true), threads_dep,
                       dependency('dl')]
slab5_remote_archive = static_library('slab5-remote', files(sources['remote']),
  include_directories: [internal_includes, public_includes, remote_includes],
  cpp_args: library_args,
  dependencies: remote_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
  install: true)

slab5_remote_dep = declare_dependency(link_with: slab5_remote_archive, include_directories: remote_includes,
  dependencies: slab5_dep)
meson.override_dependency('slab5-remote', slab5_remote_dep)
install_subdir('include/slab5', install_dir: get_option('includedir'))
import('pkgconfig').generate(slab5_remote_archive, description: 'Reads HDF5 files over HTTP and S3', requires: 'slab5')
