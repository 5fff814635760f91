format_sources += files(
  'error.cpp',
  'selection.cpp',
  'selection_algebra.cpp',
  'shape.cpp',
  'structure.cpp',
)
