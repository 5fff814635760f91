public_includes = [format_includes, include_directories('include')]

# Only old C libraries keep pthread_atfork() apart.
if has['file_system'] and not has['windows'] and not cpp.has_function('pthread_atfork')
  lib_dependencies += dependency('threads')
endif

# The sources are compiled once. The tests of the library's parts link this archive, whatever is installed.
library_kind = get_option('default_library')
slab5_archive = static_library('slab5', files(sources['lib']),
  include_directories: [internal_includes, public_includes],
  cpp_args: library_args + feature_args,
  dependencies: lib_dependencies,
  link_whole: format_library,
  gnu_symbol_visibility: 'inlineshidden',
  install: library_kind != 'shared')

slab5_library = slab5_archive
if library_kind != 'static'
  exports = '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'
  slab5_library = shared_library('slab5',
    link_whole: slab5_archive,
    dependencies: lib_dependencies,
    link_args: host_machine.system() in ['darwin', 'windows'] ? [] : exports,
    link_depends: 'exports.map',
    version: meson.project_version(),
    install: true)
endif

slab5_dep = declare_dependency(link_with: slab5_library, include_directories: public_includes)
meson.override_dependency('slab5', slab5_dep)

slab5_internal_dep = declare_dependency(
  link_with: slab5_archive,
  include_directories: [internal_includes, public_includes],
  dependencies: lib_dependencies,
  compile_args: feature_args)

install_subdir('include/slab5', install_dir: get_option('includedir'))
import('pkgconfig').generate(slab5_library, description: 'Reads and writes HDF5 files')
subdir('package')
