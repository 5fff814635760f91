format_sources += files(
  'message/dataspace.cpp',
  'message/fill_value.cpp',
  'message/selection.cpp',
  'message/virtual_mappings.cpp',
  'message/filter_pipeline.cpp',
  'message/layout.cpp',
)
format_sources += files('object_header.cpp', 'message/modification_time.cpp')
format_editing_sources += files('object_header_edit.cpp')
format_sources += files('message/datatype.cpp')
format_editing_sources += files('message/datatype_edit.cpp')
