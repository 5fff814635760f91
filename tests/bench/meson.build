if has['remote']
  executable('remote_reader', 'remote_reader.cpp', dependencies: [slab5_remote_dep, dependency('zlib', required: false, disabler: true)],
    build_by_default: false)
endif

libhdf5_prefix = get_option('libhdf5')
if libhdf5_prefix == '' or not can_write
  subdir_done()
endif

libhdf5_dep = declare_dependency(
  dependencies: [cpp.find_library('hdf5', dirs: libhdf5_prefix / 'lib'),
    cpp.find_library('hdf5_hl', dirs: libhdf5_prefix / 'lib')],
  include_directories: include_directories(libhdf5_prefix / 'include', is_system: true))

# The codecs' libraries come with slab5's.
bare_codecs = has['blosc'] and has['bzip2'] and has['lz4'] and has['szip'] and has['zstd']

executable('slab5_bench', 'benchmark.cpp', 'everyday.cpp', 'everyday_arrays.cpp', 'everyday_codecs.cpp',
  'everyday_objects.cpp', 'everyday_types.cpp', 'libhdf5_calls.cpp', 'libhdf5_library.cpp', 'limits.cpp',
  'everyday_containers.cpp', 'everyday_layouts.cpp', 'everyday_names.cpp', 'everyday_strings.cpp', 'everyday_tables.cpp',
  'slab5_library.cpp', 'workloads.cpp',
  cpp_args: ['-DLIBHDF5_PREFIX="@0@"'.format(libhdf5_prefix)] + (bare_codecs ? ['-DBARE_CODECS'] : []),
  dependencies: [slab5_dep, libhdf5_dep, dependency('libdeflate'), dependency('liblzf', required: false),
    dependency('threads')])
executable('slab5_growth', 'features.cpp', 'growth.cpp', dependencies: [slab5_dep, dependency('threads')])
