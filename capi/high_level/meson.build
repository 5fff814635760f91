capi_sources += files(
  'append_calls.cpp',
  'attributes.cpp',
  'dimension_scale_calls.cpp',
  'file_image_calls.cpp',
  'image_calls.cpp',
  'lite_calls.cpp',
  'nested_calls.cpp',
  'packet_table_calls.cpp',
  'records.cpp',
  'table.cpp',
  'table_calls.cpp',
  'watch_calls.cpp',
)
capi_system_sources += files('tool_calls.cpp')
