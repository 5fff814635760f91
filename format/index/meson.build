format_sources += files(
  'dense_storage.cpp',
  'group_links.cpp',
  'message_storage.cpp',
  'named_message.cpp',
  'object_attributes.cpp',
  'symbol_table_entry.cpp',
)
format_editing_sources += files(
  'message_storage_edit.cpp',
)
