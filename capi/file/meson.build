capi_sources += files('collective.cpp', 'info_calls.cpp', 'location.cpp', 'open_calls.cpp', 'opening.cpp',
  'options.cpp', 'path_finder.cpp', 'recent_datasets.cpp', 'resolver.cpp', 'shared_file.cpp')
capi_system_sources += files('external_paths.cpp')
