format_sources += files(
  'message/dataspace.cpp',
)
