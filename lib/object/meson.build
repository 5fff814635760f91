lib_sources += files(
  'dimension_scales.cpp',
  'external_path.cpp',
  'source_files.cpp',
)
lib_sources += files('attribute.cpp', 'call.cpp', 'file.cpp', 'linked_files.cpp', 'group.cpp', 'handle.cpp', 'listing.cpp',
  'object.cpp', 'open_file.cpp', 'open_object.cpp', 'path_walk.cpp')
lib_editing_sources += files('attribute_edit.cpp', 'group_edit.cpp', 'link_count.cpp', 'new_link.cpp', 'open_file_edit.cpp')
lib_sources += files('dataset.cpp')
lib_editing_sources += files('copier.cpp', 'copier_dataset.cpp', 'copy.cpp')
lib_sources += files('typed_calls.cpp')
lib_editing_sources += files('recover.cpp')
