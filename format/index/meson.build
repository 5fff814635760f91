format_sources += files(
  'symbol_table_entry.cpp',
)
