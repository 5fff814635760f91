format_sources += files(
  'error.cpp',
  'shape.cpp',
  'structure.cpp',
)
