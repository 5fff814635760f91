format_sources += files(
  'buffer.cpp',
  'checksum.cpp',
  'cursor.cpp',
  'failure.cpp',
  'pieces.cpp',
  'sort.cpp',
)
format_editing_sources += files('encoder.cpp')
