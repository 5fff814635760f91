format_sources += files(
  'free_space.cpp',
)
format_sources += files('global_heap.cpp')
format_editing_sources += files('global_heap_edit.cpp')
