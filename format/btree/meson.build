format_sources += files(
  'btree_v1.cpp',
  'btree_v2.cpp',
)
format_editing_sources += files(
  'btree_v1_edit.cpp',
  'btree_v2_edit.cpp',
)
