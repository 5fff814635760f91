lib_sources += files(
  'storage.cpp',
)
