format_sources += files(
  'message/attribute.cpp',
  'message/dataspace.cpp',
  'message/external_files.cpp',
  'message/fill_value.cpp',
  'message/filter_pipeline.cpp',
  'message/layout.cpp',
  'message/link.cpp',
  'message/selection.cpp',
  'message/storage_info.cpp',
  'message/virtual_mappings.cpp',
  'shared_message.cpp',
  'shared_message_table.cpp',
)
format_sources += files('object_header.cpp', 'message/modification_time.cpp')
format_editing_sources += files('object_header_edit.cpp')
format_sources += files('message/datatype.cpp')
format_editing_sources += files('message/datatype_edit.cpp')
