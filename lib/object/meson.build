lib_sources += files(
  'external_path.cpp',
)
