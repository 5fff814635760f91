format_sources += files(
  'dense_storage.cpp',
  'group_links.cpp',
  'message_storage.cpp',
  'named_message.cpp',
  'object_attributes.cpp',
  'chunk/array_index.cpp',
  'chunk/btree_v1_index.cpp',
  'chunk/btree_v2_index.cpp',
  'chunk/extensible_array_index.cpp',
  'chunk/fixed_array_index.cpp',
  'chunk/implicit_index.cpp',
  'chunk/single_chunk_index.cpp',
  'chunk/slot_grid.cpp',
  'chunk_index.cpp',
  'symbol_table.cpp',
  'symbol_table_node.cpp',
  'symbol_table_entry.cpp',
)
format_editing_sources += files(
  'message_storage_edit.cpp',
)
