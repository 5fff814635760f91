format_sources += files(
  'message/dataspace.cpp',
  'message/layout.cpp',
)
