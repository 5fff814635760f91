lib_sources += files(
  'bit_packing.cpp',
  'built_in.cpp',
  'codec/fletcher32.cpp',
  'codec/nbit_fields.cpp',
  'codec/shuffle.cpp',
  'factories.cpp',
  'pipeline.cpp',
  'transpose.cpp',
)

libdeflate_dep = dependency('libdeflate', required: get_option('libdeflate'))
deflate_dep = libdeflate_dep.found() ? libdeflate_dep : dependency('zlib', required: get_option('zlib'))
if deflate_dep.found()
  lib_sources += files(libdeflate_dep.found() ? 'codec/deflate_libdeflate.cpp' : 'codec/deflate_zlib.cpp')
endif

# The codecs that a build may lack, and what each needs. libaec and bzip2 come without a pkg-config file.
no_library = declare_dependency()
absent = dependency('', required: false)
optional_codecs = {
  'deflate': deflate_dep,
  'szip': cpp.find_library('sz', has_headers: 'szlib.h', required: get_option('szip')),
  'nbit': get_option('nbit').allowed() ? no_library : absent,
  'scaleoffset': get_option('scaleoffset').allowed() ? no_library : absent,
  'bzip2': cpp.find_library('bz2', has_headers: 'bzlib.h', required: get_option('bzip2')),
  'lzf': dependency('liblzf', required: get_option('lzf'), include_type: 'system'),
  'blosc': dependency('blosc', version: '>= 1.16', required: get_option('blosc')),
  'lz4': dependency('liblz4', required: get_option('lz4')),
  'bitshuffle': get_option('bitshuffle').allowed() ? no_library : absent,
  'zstd': dependency('libzstd', version: '>= 1.4', required: get_option('zstd')),
}
foreach name, library : optional_codecs
  feature_args += '-DSLAB5_@0@=@1@'.format(name.to_upper(), library.found().to_int())
  summary(name, library.found(), bool_yn: true, section: 'Filters')
  if library.found()
    lib_sources += files('codec' / name + '.cpp')
    lib_dependencies += library
  endif
endforeach
