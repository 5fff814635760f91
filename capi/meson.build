# libhdf5's C API and ABI. It sees slab5's public headers only.
capi_option = get_option('capi').disable_auto_if(meson.is_subproject() or meson.is_cross_build())
capi_option = capi_option.require(can_write and (has['bare_metal'] or (has['file_system'] and threads_dep.found())),
  error_message: 'the C API needs write and, except on bare metal, file_system and threads')
capi_option = capi_option.require(get_option('max_rank') == 32 and (has['bare_metal'] or get_option('b_staticpic')),
  error_message: 'the C API needs max_rank=32 and b_staticpic')
capi_option = capi_option.require(host_machine.system() not in ['windows', 'darwin'],
  error_message: 'the C API needs a system with ELF shared libraries')
has_capi = capi_option.allowed()
if not has_capi
  subdir_done()
endif

# Each directory adds its sources. Those of the second list need an operating system.
capi_sources = []
capi_system_sources = []
subdir('attribute')
subdir('base')
subdir('connector')
subdir('dataspace')
subdir('datatype')
subdir('dataset')
subdir('error')
subdir('file')
subdir('group')
subdir('high_level')
subdir('library')
subdir('link')
subdir('object')
subdir('reference')
subdir('driver')
subdir('filter')
subdir('plugin')
subdir('properties')
capi_sources += has['bare_metal'] ? files('bare_metal.cpp') : capi_system_sources

capi_includes = include_directories('include')
capi_all_includes = [internal_includes, public_includes, remote_includes, capi_includes]
capi_install_dir = get_option('libdir') / 'slab5/hdf5'
# C lets a caller pass any int as an enum.
capi_args = warning_args + feature_args + ['-DSLAB5_HDF5_BUILD'] + cpp.get_supported_arguments('-fno-sanitize=enum')
# A cross file for bare metal turns these off for the whole build.
capi_args += has['bare_metal'] ? ['-fexceptions', '-frtti', '-ffunction-sections', '-fdata-sections'] : []

# The table of refused calls defines them without their parameters, so it must not share a unit with their declarations.
capi_refused = static_library('capi_refused', 'refused/refused.cpp',
  include_directories: capi_all_includes,
  cpp_args: capi_args,
  gnu_symbol_visibility: 'hidden')

# All libraries share these objects, and each adds one source from abi/.
capi_common = static_library('capi_common', capi_sources,
  include_directories: capi_all_includes,
  cpp_args: capi_args,
  link_whole: has['remote'] ? [capi_refused, slab5_remote_archive] : capi_refused,
  gnu_symbol_visibility: 'hidden')

capi_installed = {'include_directories': capi_all_includes, 'cpp_args': capi_args, 'install': true,
                  'install_dir': capi_install_dir}
capi_archive = static_library('hdf5', 'abi/abi_320.cpp', link_whole: [capi_common, slab5_archive], kwargs: capi_installed)
install_subdir('include', install_dir: capi_install_dir)
if has['bare_metal']
  capi_dep = declare_dependency(link_with: capi_archive, include_directories: capi_includes)
  meson.override_dependency('slab5-hdf5', capi_dep)
  subdir_done()
endif

capi_dependencies = lib_dependencies + dependency('dl')
# The library is never unloaded, since its exit handler and its threads' error stacks outlive a dlclose.
capi_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-Bsymbolic-functions',
                  '-Wl,-z,nodelete']
capi_shared = capi_installed + {'link_whole': capi_common, 'link_with': slab5_archive, 'link_args': capi_link_args,
                                'dependencies': capi_dependencies, 'link_depends': 'exports.map'}
# A RUNPATH, unlike an RPATH, would hide the program's own search path. The system's libstdc++ or libdeflate would then
# be loaded first, and stand in for the newer one that the program's other libraries need.
capi_drop_in = capi_shared + {'link_args': capi_link_args + '-Wl,--disable-new-dtags'}
capi_library = shared_library('hdf5', 'abi/abi_320.cpp', soversion: '320', kwargs: capi_drop_in)
# This spelling makes no link named libhdf5.so, which belongs to the other.
capi_library_310 = shared_library('hdf5.so', 'abi/abi_310.cpp', name_suffix: '310', kwargs: capi_drop_in)

capi_high_level = capi_installed + {'install_rpath': '$ORIGIN'}
capi_hl_library = shared_library('hdf5_hl', 'abi/high_level.cpp', soversion: '320', link_with: capi_library,
  kwargs: capi_high_level)
capi_hl_library_310 = shared_library('hdf5_hl.so', 'abi/high_level.cpp', name_suffix: '310',
  link_with: capi_library_310, kwargs: capi_high_level)

# What `slab5 run` gives to glibc's loader.
has_capi_redirect = cpp.has_header_symbol('link.h', 'LAV_CURRENT')
if has_capi_redirect
  capi_redirect = shared_module('slab5_redirect', 'redirect/redirect.cpp', kwargs: capi_installed,
    override_options: ['b_sanitize=none'])
endif

capi_dep = declare_dependency(link_with: capi_library, include_directories: capi_includes)
meson.override_dependency('slab5-hdf5', capi_dep)

install_data('cmake/hdf5-config.cmake', 'cmake/hdf5-config-version.cmake', install_dir: capi_install_dir / 'cmake')
import('pkgconfig').generate(name: 'slab5-hdf5', description: 'The C API of libhdf5, on slab5', version: '2.2.0',
  libraries: ['-L${libdir}/slab5/hdf5', '-Wl,-rpath,${libdir}/slab5/hdf5', '-lhdf5'],
  libraries_private: [capi_dependencies, '-lstdc++', '-lm'],
  extra_cflags: '-I${libdir}/slab5/hdf5/include')

if has_mpi
  subdir('mpi')
endif
