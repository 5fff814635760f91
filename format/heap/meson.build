format_sources += files(
  'fractal_heap.cpp',
  'fractal_heap_header.cpp',
  'free_space.cpp',
  'global_heap.cpp',
  'local_heap.cpp',
)
format_editing_sources += files(
  'fractal_heap_edit.cpp',
  'heap_holes.cpp',
  'local_heap_edit.cpp',
  'value_heap_edit.cpp',
)
