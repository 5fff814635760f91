capi_system_sources += files('plugins.cpp')
