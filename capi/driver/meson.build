capi_sources += files('environment.cpp', 'foreign_driver.cpp', 'image_driver.cpp', 'registry.cpp', 'ros3_calls.cpp', 'set_calls.cpp', 'single_calls.cpp')
