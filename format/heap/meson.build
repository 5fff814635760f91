format_sources += files(
  'free_space.cpp',
)
