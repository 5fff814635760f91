capi_sources += files(
  'comparison_calls.cpp',
  'extent_calls.cpp',
  'iterator_calls.cpp',
  'large_union.cpp',
  'query_calls.cpp',
  'select_calls.cpp',
  'selections.cpp',
  'space.cpp',
)
