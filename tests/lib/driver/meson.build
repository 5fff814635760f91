suites += {'driver': files('driver_test.cpp') + (can_write ? files('system_test.cpp') : [])}
