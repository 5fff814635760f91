format_sources += files(
  'cache_image.cpp',
  'driver_information.cpp',
  'extension.cpp',
  'superblock.cpp',
)
