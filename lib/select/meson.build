lib_sources += files(
  'partition.cpp',
  'placement.cpp',
  'region.cpp',
)
