capi_sources += files('entry.cpp', 'id_calls.cpp', 'ids.cpp', 'threads.cpp')
